import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from captioning.metrics.analysis.ordering import order_of_captions, order_of_systems, within_videos


def simulated(seed, videos=200, systems=4):
    """Videos differ in ease, and some lack ratings. Within them, the true correlation is 0.8."""
    random = np.random.default_rng(seed)
    ease, (merit, noise) = 3 * random.normal(size=videos), random.normal(size=(2, systems, videos))
    people = np.where(random.random(merit.shape) < 0.2, np.nan, ease + merit)
    return ease + 0.8 * merit + 0.6 * noise, people


@pytest.mark.parametrize("seed", range(5))
def test_the_figures_are_those_of_a_plain_count(seed):
    metric, people = (table.round(1) for table in simulated(seed))
    pairs, centred = [], []
    for column in np.stack([metric, people], axis=2).swapaxes(0, 1):
        rated = column[np.isfinite(column[:, 1])]
        centred += list(rated - rated.mean(axis=0)) if len(rated) > 1 else []
        pairs += [(a - b).round(1) for a, b in combinations(rated, 2) if a[1] != b[1]]
    gaps, agreed = np.abs(pairs)[:, 0], np.sign(np.prod(pairs, axis=1))
    least = min(gap for gap in gaps[gaps > 0] if (agreed[gaps >= gap] > 0).mean() >= 0.95)

    order = order_of_captions(metric, people)
    assert (order.pairs, order.beyond) == (len(pairs), (gaps >= least).sum())
    assert (order.accuracy, order.gap) == pytest.approx((np.mean(agreed + 1) / 2, least))
    assert within_videos(metric, people).pearson == pytest.approx(
        stats.pearsonr(*np.transpose(centred))[0]
    )


def test_videos_that_nobody_rated_take_no_room_for_their_pairs():
    metric, people = simulated(0, videos=5000, systems=50)
    people[:, 50:] = np.nan
    tracemalloc.start()
    order = order_of_captions(metric, people)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert order == order_of_captions(metric[:, :50], people[:, :50])
    assert peak < 5 * metric.nbytes


@pytest.mark.parametrize("videos", [35, 200])
def test_the_interval_holds_the_truth_95_times_in_100(videos):
    ends = np.array([within_videos(*simulated(seed, videos)).interval for seed in range(600)])
    assert 0.925 < ((ends[:, 0] < 0.8) & (ends[:, 1] > 0.8)).mean() < 0.975


def test_the_gap_holds_on_new_videos():
    metric, people = simulated(99, 20_000, 2)
    lead = (metric[0] - metric[1]) * np.sign(people[0] - people[1])
    gaps = [order_of_captions(*simulated(seed)).gap for seed in range(30)]
    assert np.mean([(lead[abs(lead) >= gap] > 0).mean() for gap in gaps]) == pytest.approx(
        0.95, abs=0.01
    )


def test_knowing_only_the_video_is_worth_a_coin():
    _, people = simulated(1)
    people = people[:, np.isfinite(people).any(axis=0)]
    metric = np.broadcast_to(np.nanmean(people, axis=0), people.shape)
    within, order = within_videos(metric, people), order_of_captions(metric, people)
    assert (within.pearson, within.reason) == (None, "it ties every pair")
    assert (order.accuracy, order.gap, order.reason) == (0.5, None, "not reached")


def test_noise_gets_no_gap():
    for seed in range(50):
        noise = np.random.default_rng(seed + 100).normal(size=(4, 200))
        assert order_of_captions(noise, simulated(seed)[1]).reason == "not reached"


def test_where_the_data_cannot_say_there_is_a_reason():
    metric, people = simulated(2, videos=10, systems=12)
    assert order_of_captions(people, people).reason == "too few videos"
    assert order_of_captions(metric[:1], people[:1]).reason == "no pairs"
    assert within_videos(metric[:1], people[:1]).reason == "too few videos"
    six = order_of_systems(np.array([1, 2, 4, 3, 5, 6.0]), np.arange(6.0))
    assert (six.accuracy, six.gap, six.reason) == (pytest.approx(14 / 15), None, "too few pairs")
    assert order_of_systems(np.arange(12.0), np.arange(12.0)).gap == 1
