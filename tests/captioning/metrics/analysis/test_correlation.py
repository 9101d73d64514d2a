import csv
import json

import numpy as np
import pytest

from captioning.metrics.analysis.correlation import correlate, williams
from captioning.metrics.imported import with_imported
from captioning.metrics.scores import Scores, corpus_scores
from captioning.metrics.systems import score_systems
from tests import needs


def scored(missing=(), **metrics):
    statistics = {name: np.array(values, float) for name, values in metrics.items()}
    videos = tuple(map(str, range(len(next(iter(metrics.values()))))))
    return Scores(videos, corpus_scores(statistics), statistics, "", missing=missing)


def by_video(values):
    return {str(number): value for number, value in enumerate(values)}


def test_trecvid_2020(trecvid):
    references, captions, expected = trecvid
    z = {}
    with needs.data("trecvid2020/caption-scores.csv").open() as file:
        for row in csv.DictReader(file):
            z.setdefault(row["SYS"], {})[row["SID"]] = float(row["Z.SCR"])
    meteor = {s: dict(zip(references, expected[s]["METEOR"][1], strict=True)) for s in captions}
    trust = correlate(with_imported(score_systems(references, captions), {"jar": meteor}), z)

    pearson = {one.metric: round(one.pearson, 2) for one in trust.captions.metrics}
    assert [pearson[name] for name in ("BLEU-4", "ROUGE-L", "jar", "CIDEr")] == [
        0.21, 0.39, 0.50, 0.56,
    ]  # fmt: skip
    assert trust.headline == "CIDEr follows people most closely (r = 0.56 over 1,538 captions)."
    assert (trust.systems.n, trust.captions.n) == (6, 1538)
    assert trust.systems.warnings[0].startswith("Only 6 systems")
    # The file rates a video 0, which has no references.
    assert trust.captions.warnings == ("2 rated captions with no metric scores, left out.",)


def test_williams_keeps_its_error_rate():
    """Two metrics that follow people equally well, and each other closely."""
    random = np.random.default_rng(0)
    cover = [[1, 0.5, 0.5], [0.5, 1, 0.8], [0.5, 0.8, 1]]
    samples = random.multivariate_normal([0, 0, 0], cover, (3000, 25))
    p = [williams(*np.corrcoef(sample.T)[np.triu_indices(3, 1)], 25)[1] for sample in samples]
    assert np.mean(np.array(p) < 0.05) == pytest.approx(0.05, abs=0.012)


def test_the_spearman_matrix():
    rows = {"A": (1, 40), "B": (2, 30), "C": (4, 20), "D": (3, 10), "unrated": (9, 9)}
    systems = {name: scored(up=[up], down=[down]) for name, (up, down) in rows.items()}
    level = correlate(systems, {}, {"A": -1, "B": 0, "C": 0.1, "D": 2}).systems
    assert (level.n, level.names) == (4, ("DA", "down", "up"))
    np.testing.assert_allclose(level.spearman, [[1, -1, 0.8], [-1, 1, -0.8], [0.8, -0.8, 1]])
    assert "unrated" in level.warnings[0]


def test_each_metric_has_its_own_n_and_less_may_be_better():
    random = np.random.default_rng(0)
    z = random.normal(size=200)
    weak = np.where(np.arange(200) < 50, z + random.normal(0, 3, 200), np.nan)
    systems = {"A": scored(missing=("199",), errors=random.normal(-z, 0.2), weak=weak)}
    level = correlate(systems, {"A": by_video(z)}).captions
    assert [(one.metric, one.n) for one in level.metrics] == [("errors", 199), ("weak", 50)]
    assert level.metrics[0].pearson < -0.9
    [test] = level.williams
    assert (test.better, test.worse, test.n, test.significant) == ("errors", "weak", 50, True)
    assert level.warnings == (
        "1 rated caption with no metric scores, left out.",
        "Too few rated captions to judge weak (50).",
    )


def test_kendall_allows_for_ties():
    level = correlate({"A": scored(m=[1, 1, 2, 3])}, {"A": by_video([1, 2, 4, 3])}).captions
    assert level.metrics[0].kendall == pytest.approx((4 - 1) / (5 * 6) ** 0.5)


@pytest.mark.parametrize("z", [[], [1], [1, 2], [1, 1, 1, 1], [1, 3, 2], [1, 3, 2, 5]])
@pytest.mark.filterwarnings("error")
def test_too_little_data_gives_warnings_and_no_nan(z):
    systems = {"A": scored(flat=[2, 2, 2, 2], one=[1, 2, 3, 4], same=[2, 4, 6, 8])}
    trust = correlate(systems, {"A": by_video(z)})
    assert json.dumps(trust.to_dict(), allow_nan=False)
    assert "too few to tell metrics apart" in trust.captions.warnings[0]
    assert "follows people most closely" not in trust.headline
    assert not any(test.significant for test in trust.captions.williams)


@pytest.mark.parametrize("name", ["CIDEr", "Match", "Judge-accuracy"])
def test_one_of_dacaps_metrics_that_runs_against_people_is_never_said_to_follow_them(name):
    z, noise = np.random.default_rng(0).normal(size=(2, 200))
    alone = correlate({"A": scored(**{name: -z})}, {"A": by_video(z)})
    assert alone.headline == (
        f"No metric is shown to follow people here: at best r = -1.00 over 200 captions ({name}). "
        f"People tend to prefer what scores lower on {name} (r = -1.00)."
    )
    beside = correlate({"A": scored(**{name: noise / 9 - z}, STS=z + noise)}, {"A": by_video(z)})
    assert beside.headline.startswith("STS follows people most closely")
    assert [(test.better, test.worse) for test in beside.captions.williams] == [("STS", name)]


def test_an_imported_distance_is_turned_round_whatever_its_name():
    z = np.random.default_rng(0).normal(size=200)
    systems = with_imported({"A": scored(STS=np.ones(200))}, {"WMD": {"A": by_video(-z)}})
    assert correlate(systems, {"A": by_video(z)}).headline == (
        "WMD follows people most closely (r = -1.00 over 200 captions, taking less as better)."
    )
