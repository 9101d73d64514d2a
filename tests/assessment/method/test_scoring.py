import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assessment.formats.ratings import score_file
from assessment.method import Overrule, score
from assessment.method.rating_arrays import KINDS
from benchmarks.studies import Scenario
from captioning.errors import UserError
from captioning.version import VERSION
from tests import needs
from tests.rated import as_json, careful, controls, frame, opinions

pytestmark = pytest.mark.filterwarnings("error")

HIGH, LOW = [80, 85, 70, 90, 75, 95, 88, 79], [20, 35, 10, 30, 45, 25, 15, 22]


def study(**options):
    return Scenario(**{"videos": 200, "assessors": 12} | options).run(np.random.default_rng(1))


@pytest.mark.parametrize("languages", ["lven", "ruen"])
def test_classic_gives_wmt22s_official_result(languages):
    official = json.loads(needs.data(f"wmt22/{languages}.official.json").read_text())
    result = as_json(score_file(needs.data(f"wmt22/{languages}.csv"), "classic", keep_all=True))
    for ours, theirs in zip(result["systems"], official["systems"], strict=True):
        assert {key: ours[key] for key in theirs} == pytest.approx(theirs, abs=1e-5)
    wins = {(p["better"], p["worse"]): p["p"] for p in result["pairs"] if p["significant"]}
    official_wins = {(p["better"], p["worse"]): p["p"] for p in official["significant_pairs"]}
    assert wins == pytest.approx(official_wins, rel=0.01)


def test_nine_of_the_official_russian_wins_survive_the_guarded_test():
    result = score_file(needs.data("wmt22/ruen.csv"), keep_all=True)
    official = [pair for pair in result.pairs if pair.wilcoxon_p < 0.05]
    assert len(official) == 23
    assert [pair.worse for pair in official if pair.significant] == ["ALMAnaCH-Inria.2"] * 9


@pytest.mark.parametrize(
    ("method", "basis"), [("guarded", [60, 80, 10, 90, 40, 0]), ("classic", [60, 80, 10, 90, 40])]
)
def test_z_takes_in_the_controls_and_captions_are_averaged_first(method, basis):
    rows = [
        ("a", "h1", "S", "v0", "system", 60),
        ("a", "h1", "S", "v0", "repeat", 80),
        ("a", "h1", "S", "v1", "system", 10),
        *controls("a", [90], [40], [0]),
    ]
    result = score(frame(rows), method, keep_all=True)
    (system,) = result.systems
    mean, deviation = np.mean(basis), np.std(basis, ddof=1)
    assert (system.raw, system.captions, system.ratings) == (40, 2, 3)
    assert system.z == pytest.approx((40 - mean) / deviation)
    assert (result.human.raw, result.human.z) == pytest.approx((90, (90 - mean) / deviation))
    assert result.captions.drop(columns="z").values.tolist() == [
        ["S", "v0", 70, 2, False],
        ["S", "v1", 10, 1, False],
        ["Human", "v0", 90, 1, True],
    ]


def test_rows_that_share_an_item_are_one_rating():
    rows = [
        ("a", "h1", "S", "v0", "system", 90, "i1"),
        ("a", "h1", "T", "v0", "system", 90, "i1"),
        ("a", "h1", "T", "v0", "system", 90, "i1"),
        ("a", "h1", "S", "v1", "system", 50, ""),
        ("a", "h1", "T", "v1", "system", 10, None),
    ]
    result = score(frame(rows, "item"), keep_all=True)
    assert result.assessors[0].ratings == 3
    assert [(s.name, s.z, s.ratings) for s in result.systems] == [("S", 0.5, 2), ("T", 0, 2)]


def test_a_dropped_assessor_changes_no_figure():
    rows = careful("a") + opinions("a", S=HIGH, T=LOW)
    careless = controls("b", HIGH, LOW, HIGH) + opinions("b", S=LOW, T=HIGH, U=HIGH)
    alone, both = score(frame(rows)), score(frame(rows + careless))
    assert (both.systems, both.pairs, both.human) == (alone.systems, alone.pairs, alone.human)
    assert both.headline == (
        "S is best for this panel only: the panel rates it significantly above T."
    )
    assert "No kept assessor rated U." in both.notes


def test_the_order_of_rows_changes_nothing():
    ratings = study(shared=0.5, ratings=2)
    first, second = (
        score(r, keep_all=True) for r in (ratings, ratings.sample(frac=1, random_state=0))
    )
    assert [p.wilcoxon_p for p in first.pairs] == [p.wilcoxon_p for p in second.pairs]
    assert [p.p for p in first.pairs] == pytest.approx([p.p for p in second.pairs])
    assert vars(first.split_half) == pytest.approx(vars(second.split_half))


def test_the_human_row_is_apart_from_a_system_of_that_name_and_from_holm():
    ratings = frame(careful("a", "h2") + opinions("a", Human=HIGH, T=LOW))
    result = score(ratings)
    assert [system.name for system in result.systems] == ["Human", "T"]
    assert [(p.better, p.worse) for p in result.human.pairs] == [
        ("Human (references)", "Human"),
        ("Human (references)", "T"),
    ]
    for without in (score(ratings, human=False), score(ratings.assign(anchor="T"))):
        assert without.human is None and not without.captions.human.any()
        assert without.pairs[0].p == pytest.approx(result.pairs[0].p)


def test_the_signature_names_settings_and_overrules():
    result = score(
        frame(careful("a") + careful("b")),
        overrules={"b": Overrule(False, "wrote A|B")},
        settings={"sound": "on", "design": "70+10+10+10", "simulated": "yes"},
    )
    assert result.signature == (
        "method:guarded|filter:guarded|design:70+10+10+10|sound:on|simulated:yes"
        f"|overruled:b=drop (wrote A%7CB)|version:{VERSION}"
    )


@pytest.mark.parametrize("method", ["guarded", "classic"])
@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([], "There are no ratings yet."),
        (controls("a", HIGH, HIGH, HIGH), "no assessor was kept"),
        (opinions("a", S=HIGH, T=LOW), "--keep-all"),
        (careful("a"), "no kept assessor has rated a system's caption"),
        (careful("a") + opinions("a", S=HIGH), "Only S was rated"),
        (careful("a") + opinions("a", S=HIGH, T=LOW), "Only one assessor counts"),
        (careful("a") + careful("b") + opinions("a", S=HIGH, T=LOW), "With only 2 kept"),
        (careful("a") + opinions("a", S=[90], T=[10]), "The error of S, T is unknown"),
        (careful("a") + opinions("a", S=[50] * 9, T=[50] * 9), "cannot tell"),
        (careful("a") + opinions("a", S=[100] * 2, T=[0] * 2), "cannot tell"),
        (careful("a") + opinions("a", S=[100] * 9, T=[0] * 9), "S is best"),
        (careful("a") + opinions("a", S=HIGH, T=LOW[:3]), "T has the fewest, 3"),
        (careful("a") + opinions("a", S=HIGH, s=LOW), "different systems: S, s."),
    ],
)
def test_a_thin_result_says_so(rows, words, method):
    result = as_json(score(frame(rows), method))
    assert words in " ".join([result["headline"], *result["notes"]])


def test_systems_that_share_every_caption_do_not_differ():
    result = score(study(qualities=(0, 0, 0), shared=1.0, ratings=2), keep_all=True)
    assert [(pair.gap, pair.p) for pair in result.pairs] == [(0, 1)] * 3
    assert [(s.name, s.cluster) for s in result.systems] == [("0", 1), ("1", 1), ("2", 1)]
    assert result.detectable_gap is None


def test_clusters_and_headline():
    result = score(study(videos=400, qualities=(-1, 1, 1, 0, 0)), keep_all=True)
    assert [system.cluster for system in result.systems] == [1, 1, 2, 2, 3]
    first, second = (system.name for system in result.systems[:2])
    assert (
        result.headline == f"{first} scores highest, but this study cannot tell it from {second}."
    )


def test_a_result_that_rests_on_one_assessor_says_so_and_claims_less():
    even, uneven = (score(study(ratings=5, skew=skew), keep_all=True) for skew in (0, 9))
    assert "One assessor gave 88% of the counted ratings: the result rests on them." in uneven.notes
    assert uneven.detectable_gap > 3 * even.detectable_gap


def test_split_half_reliability_tells_signal_from_noise():
    spread = Scenario(1).spread
    clear = score(study(ratings=8, qualities=np.linspace(-1, 1, 6)), keep_all=True).split_half
    assert clear.systems > 0.95 and clear.same_order > 0.95 and 0.75 < clear.captions < 0.9
    noise = study(ratings=8, qualities=(0,) * 12, spread=replace(spread, video=0, caption=0))
    unclear = score(noise, keep_all=True).split_half
    assert unclear.systems < 0.4 and unclear.captions < 0.1 and unclear.same_order < 0.65


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("score", 150, "row 2: the score '150' is not a number from 0 to 100"),
        ("score", -1, "row 2: the score '-1'"),
        ("score", "abc", "row 2: the score 'abc'"),
        ("score", "inf", "row 2: the score 'inf'"),
        ("score", None, "row 2: the score is missing"),
        ("kind", "bad", "row 2: the kind 'bad' is not one of"),
        ("assessor", None, "row 2: the assessor is empty"),
        ("system", " ", "row 2: the system is empty"),
        ("video", "", "row 2: the video is empty"),
        ("item", 1, "row 2: it has the assessor and item of row 1"),
    ],
)
def test_a_bad_row_is_named(column, value, message):
    ratings = frame(opinions("a", S=HIGH)).assign(item=range(8)).astype(object)
    ratings.loc[2, column] = value
    with pytest.raises(UserError, match=message):
        score(ratings)


def test_a_missing_column_or_method_is_named():
    with pytest.raises(UserError, match="no column 'kind'"):
        score(frame(careful("a")).drop(columns="kind"))
    with pytest.raises(UserError, match="no method 'fast'"):
        score(pd.DataFrame(), "fast")


@given(
    st.lists(
        st.tuples(
            *(st.integers(0, most) for most in (13, 1, 2, 3)),
            st.sampled_from(KINDS),
            st.sampled_from([0, 50, 100]),
        ),
        max_size=40,
    ),
    st.sampled_from(["guarded", "classic"]),
    st.sampled_from([0, 14]),
)
def test_any_ratings_give_a_consistent_result_with_no_nan(rows, method, panel):
    rows += [(n, 9, 0, n % 3, "system", mark) for n in range(panel) for mark in (10, 20 + n)]
    result = as_json(score(frame(rows), method, keep_all=True))
    z = [system["z"] for system in result["systems"]]
    assert z == pytest.approx(sorted(z, reverse=True))
    assert len(result["pairs"]) == len(z) * (len(z) - 1) // 2
    assert all(0 <= p["p"] <= 1 and p["significant"] == (p["p"] < 0.05) for p in result["pairs"])


def test_the_api_needs_no_django():
    code = "import sys, assessment.formats.ratings; from assessment.method import *; "
    code += "print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", code], cwd=needs.ROOT, text=True
    ).split()
    assert "assessment.method.planning" in modules and "django" not in modules
