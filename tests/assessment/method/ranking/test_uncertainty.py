import numpy as np
import pytest
from scipy import stats

from assessment.method import score
from assessment.method.planning.sample_size import Spread
from benchmarks.studies import Scenario
from captioning.support.significance import holm


def with_z(ratings):
    own = ratings.drop_duplicates("item").groupby("assessor").score
    mean, deviation = ratings.assessor.map(own.mean()), ratings.assessor.map(own.std())
    return ratings.assign(z=(ratings.score - mean) / deviation)


def gap(ratings):
    first, second = ratings.groupby(["system", "video"]).z.mean().groupby("system").mean()
    return first - second


def jackknife(ratings, *unit):
    gaps = [gap(ratings.drop(rows.index)) for _, rows in ratings.groupby(list(unit))]
    return np.var(gaps) * (len(gaps) - 1)


@pytest.mark.parametrize(("seed", "people"), [(0, 11), (1, 11), (2, 11), (3, 3), (4, 5)])
def test_guarded_p_equals_the_jackknife_done_the_slow_way(seed, people):
    scenario = Scenario(12, 4, (0.6, 0), 0.4, Spread(0.3, 0.6, 0.6, 0.5), people, system_items=6)
    ratings = with_z(scenario.run(np.random.default_rng(seed)).sample(frac=0.7, random_state=0))
    by_assessor, by_video = jackknife(ratings, "assessor"), jackknife(ratings, "video")
    both = by_assessor + by_video - jackknife(ratings, "assessor", "video")
    error = np.sqrt(max(both, by_assessor, by_video))
    freedom = 1 / (ratings.assessor.value_counts(normalize=True) ** 2).sum() - 1
    (pair,) = score(ratings, keep_all=True).pairs
    assert pair.p == pytest.approx(2 * stats.t.sf(abs(gap(ratings)) / error, freedom))


def test_this_panel_only_is_the_paired_t_test_over_videos():
    ratings = with_z(Scenario(50, 3, (0.3, 0), assessors=4).run(np.random.default_rng(0)))
    first, second = ratings.groupby(["system", "video"]).z.mean().unstack().to_numpy()
    result = score(ratings, keep_all=True, panel_only=True)
    assert "for this panel only" in result.headline and "|panel:only|" in result.signature
    usual = score(ratings, keep_all=True)
    assert "panel" not in usual.headline + usual.signature and usual.pairs[0].p > result.pairs[0].p
    assert result.pairs[0].p == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert result.systems[0].interval == pytest.approx(
        tuple(stats.ttest_1samp(first, 0).confidence_interval())
    )
    shift = result.detectable_gap / stats.sem(first - second)
    assert stats.nct.sf(stats.t.isf(0.025, 49), 49, shift) == pytest.approx(0.8)


def test_a_system_that_one_assessor_of_many_rated_cannot_be_tested():
    ratings = Scenario(420, 1, (1, 0, -1), assessors=12).run(np.random.default_rng(0))
    result = score(ratings[(ratings.system != 1) | (ratings.assessor == 0)], keep_all=True)
    assert [system.interval is None for system in result.systems] == [False, True, False]
    assert [pair.significant for pair in result.pairs] == [False, True, False]


def test_holm():
    adjusted = holm(np.array([0.04, 0.01, 0.03, 0.005, 0.9]))
    assert adjusted == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])
