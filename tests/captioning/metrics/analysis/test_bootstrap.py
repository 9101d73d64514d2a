import json

import numpy as np
import pytest
from scipy import stats

from captioning.errors import UserError
from captioning.metrics.analysis.bootstrap import bootstrap
from captioning.metrics.evaluator import Evaluator
from captioning.metrics.scores import Scores, corpus_scores
from captioning.support.significance import holm


def judged(values):
    statistics = {"judge": np.array(values, float)}
    videos = tuple(f"{number:04}" for number in range(len(values)))
    return Scores(videos, corpus_scores(statistics), statistics, "")


def test_a_mean_gets_the_interval_and_p_of_the_paired_t_test():
    random = np.random.default_rng(1)
    ease = random.normal(0, 1, 400)
    a, b = ease + random.normal(0.04, 0.2, 400), ease + random.normal(0, 0.2, 400)
    result = bootstrap({"B": judged(b), "A": judged(a)}, resamples=5000)
    half = 1.96 * stats.sem(a)
    assert result.intervals["A"]["judge"] == pytest.approx(
        (a.mean() - half, a.mean() + half), abs=half / 15
    )
    [gap] = result.pairs
    assert (gap.better, gap.worse, gap.gap) == ("A", "B", pytest.approx((a - b).mean()))
    assert stats.t.isf(gap.p / 2, 399) == pytest.approx(stats.ttest_rel(a, b).statistic, rel=0.03)


def test_equal_systems_are_seldom_told_apart():
    random = np.random.default_rng(2)
    studies = [{name: judged(random.exponential(1, 60)) for name in "ABCD"} for _ in range(200)]
    pairs = [bootstrap(systems, resamples=200).pairs for systems in studies]
    assert np.mean([any(gap.significant for gap in gaps) for gaps in pairs]) <= 0.08
    assert 0.03 <= np.mean([gap.p < 0.05 for gaps in pairs for gap in gaps]) <= 0.08


def test_bleu_is_resampled_as_a_corpus_score(trecvid):
    references, systems, _ = trecvid
    evaluator = Evaluator(references, ["bleu"])
    scored = {name: evaluator.score(systems[name]) for name in ("RUC_AIM3", "KU_ISPL")}
    result = bootstrap(scored)
    low, high = result.intervals["RUC_AIM3"]["BLEU-4"]
    assert (low + high) / 2 == pytest.approx(scored["RUC_AIM3"].corpus["BLEU-4"], abs=1e-3)
    assert scored["RUC_AIM3"].per_video["BLEU-4"].mean() < low
    assert [(gap.better, gap.significant) for gap in result.pairs] == [("RUC_AIM3", True)] * 4


def test_the_order_of_videos_changes_nothing():
    scores = judged(np.random.default_rng(3).random(40))
    turned = Scores(
        scores.videos[::-1], scores.corpus, {"judge": scores.per_video["judge"][::-1]}, ""
    )
    one, other = (bootstrap({"A": x}).intervals["A"]["judge"] for x in (scores, turned))
    assert one == pytest.approx(other, abs=1e-12)


def test_tiny_studies_claim_nothing():
    same = bootstrap({"A": judged([1, 2, 3]), "B": judged([1, 2, 3]), "C": judged([0, 1, 2])})
    assert [gap.p for gap in same.pairs] == [1, 0.25, 0.25]
    assert same.warnings == ("With 3 videos, the intervals are too narrow.",)
    alone = bootstrap({"A": judged([1]), "B": judged([0])})
    assert (alone.intervals, alone.pairs) == ({"A": {}, "B": {}}, ())


def test_captions_without_an_imported_score_are_not_zeros():
    result = bootstrap({"A": judged([5, 5, np.nan, np.nan]), "B": judged([1, 2, 3, 4])})
    assert result.intervals["A"]["judge"] == (5, 5)
    assert json.dumps(result.to_dict(), allow_nan=False)


def test_different_videos_are_refused():
    with pytest.raises(UserError, match="same videos"):
        bootstrap({"A": judged([1, 2]), "B": judged([1, 2, 3])})


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])
