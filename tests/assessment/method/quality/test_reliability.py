import pandas as pd
import pytest
from scipy import stats

from assessment.formats.ratings import read_ratings
from assessment.method import Overrule, judge
from captioning.errors import UserError
from tests import needs
from tests.rated import careful, controls, frame, opinions

GOOD = list(range(90, 100))


def verdict(rows, *arguments, **options):
    (only,) = judge(frame(rows), *arguments, **options)
    return only


def test_classic_filter_matches_wmt22():
    verdicts = judge(read_ratings(needs.data("wmt22/all.csv.gz")), "classic")
    official = pd.read_csv(needs.data("wmt22/all.official-assessors.csv"), index_col="assessor").p
    assert len(verdicts) == 428 and all(v.kept for v in verdicts)
    assert [v.id for v in verdicts if abs(v.degraded_p / official[v.id] - 1) > 1e-5] == ["M0250"]


def test_a_careful_assessor_is_kept_with_scipys_figures():
    found = verdict(careful("a"))
    assert (found.status, found.pairs, found.mismatches, found.ratings) == ("kept", 10, 10, 30)
    assert (found.degraded_drop, found.mismatch_drop) == (45.5, 90)
    paired = stats.ttest_rel(range(40, 60, 2), GOOD, alternative="less")
    ranked = stats.mannwhitneyu(range(10), GOOD, alternative="less", method="asymptotic")
    assert (found.degraded_p, found.mismatch_p) == pytest.approx((paired.pvalue, ranked.pvalue))
    assert found.reason == (
        "Scored captions of other videos 90.0 points below the right ones (p < 0.001), "
        "and degraded captions 45.5 points below their originals."
    )


@pytest.mark.parametrize(
    ("degraded", "mismatches", "guarded", "classic", "words"),
    [
        ([50] * 10, GOOD, "dropped", "kept", "level with the right ones"),
        ([50] * 10, [s - 25 for s in GOOD], "kept", "kept", "25.0 points below"),
        ([50] * 10, [s - 24 for s in GOOD], "dropped", "kept", "at least 25 points"),
        ([50] * 10, [0] * 4 + [100] * 6, "dropped", "kept", "too unevenly"),
        ([50] * 10, [0], "undecided", "kept", "too few of them"),
        (GOOD, [0] * 10, "dropped", "dropped", "level with their originals"),
        ([100] * 10, [0] * 10, "dropped", "dropped", "5.5 points above their originals"),
        ([80, 100] * 5, [0] * 10, "kept", "dropped", "4.5 points below their originals"),
        ([50] * 5, [0] * 10, "undecided", "kept", "a verdict needs 6"),
        ([50], [0] * 10, "undecided", "undecided", "Rated 1 degraded caption along"),
    ],
)
def test_each_rule(degraded, mismatches, guarded, classic, words):
    rows = controls("a", GOOD, degraded, mismatches)
    assert (verdict(rows).status, verdict(rows, "classic").status) == (guarded, classic)
    assert words in verdict(rows).reason


@pytest.mark.parametrize(("pairs", "status"), [(29, "kept"), (30, "dropped")])
def test_ignoring_wording_fails_from_thirty_pairs(pairs, status):
    rows = controls("a", [85] * pairs, ([69, 100] * 15)[:pairs], range(pairs))
    assert verdict(rows).status == status


def test_equal_drops_are_certain():
    assert verdict(controls("a", [90, 80], [60, 50]), "classic").degraded_p == 0


def test_ratings_with_no_mismatches_get_the_classic_test():
    assert verdict(controls("a", [90, 91, 92], [50, 40, 45])).status == "kept"
    assert verdict(controls("a", GOOD, [80, 100] * 5)).status == "dropped"


def test_the_original_is_the_last_system_row_of_the_same_hit_or_else_the_reference():
    rows = [
        ("a", "h1", "S", "v1", "system", 10),
        ("a", "h1", "S", "v1", "degraded", 50),
        ("a", "h1", "S", "v1", "system", 70),
        ("a", "h1", "S", "v1", "reference", 100),
        ("a", "h1", "S", "v1", "repeat", 0),
        ("a", "h1", "S", "v2", "reference", 90),
        ("a", "h1", "S", "v2", "degraded", 50),
        ("a", "h2", "S", "v2", "degraded", 0),
        ("a", "h1", "T", "v2", "degraded", 0),
    ]
    found = verdict(rows, "classic")
    assert (found.pairs, found.degraded_drop) == (2, 30)


@pytest.mark.parametrize("score", [50, 33.3])
def test_nothing_keeps_an_assessor_whose_scores_never_vary(score):
    rows = controls("a", *[[score] * 10] * 3)
    for options in ({}, {"keep_all": True}, {"overrules": {"a": Overrule(True, "a colleague")}}):
        found = verdict(rows, **options)
        assert found.status == "dropped" and "never vary" in found.reason


def test_an_overrule_gives_both_reasons():
    found = verdict(careful("a"), overrules={"a": Overrule(False, "Wrote  system B")})
    assert (found.status, found.overruled) == ("dropped", True)
    assert found.reason.startswith("Overruled by the researcher: Wrote system B. Otherwise kept: ")
    with pytest.raises(UserError, match="needs a reason"):
        Overrule(True, " ")


def test_a_status_is_the_same_alone_and_among_others():
    everyone = [careful("a"), controls("b", GOOD, [50] * 7, GOOD[:8]), controls("c", [9], [1], [0])]
    together = judge(frame([row for rows in everyone for row in rows]))
    assert together == [verdict(rows) for rows in everyone]


def test_signs_of_haste_drop_nobody():
    rows = [(*row, 2, 10) for row in opinions("a", S=[70] * 12) + careful("a")]
    (found,) = judge(frame(rows, "seconds", "video_seconds"))
    assert found.kept
    assert found.signs == (
        "Typically played only 20% of a video.",
        "Gave the same score 12 times in a row.",
    )


def test_runs_follow_position_and_end_with_the_hit():
    rows = [("a", "h1", "S", f"v{n}", "system", [5, 9][n % 2], n % 2 * 10 + n) for n in range(8)]
    rows += [("a", "h2", "S", "v9", "system", 9, 1)]
    assert judge(frame(rows, "position"))[0].longest_run == 4


def test_repeats_far_apart_are_a_sign():
    repeats = [("a", "h1", "S", f"v{n}", "repeat", 60 + n) for n in range(5)]
    found = verdict(opinions("a", S=range(5)) + repeats)
    assert found.signs == ("Scored repeated captions 60 points apart on average.",)


def test_agreement_is_with_the_other_kept_assessors():
    rising = range(0, 100, 5)
    rows = careful("a") + careful("b") + opinions("a", S=rising) + opinions("b", S=rising)
    a, b, c = judge(frame(rows + opinions("c", S=rising[::-1])))
    assert (a.agreement, b.agreement, c.agreement) == pytest.approx((1, 1, -1))
    assert (a.signs, c.signs) == ((), ("Hardly agrees with other assessors (correlation -1.00).",))


def test_a_column_given_twice_is_refused():
    ratings = frame(careful("a"))
    with pytest.raises(UserError, match="more than one column named score"):
        judge(pd.concat([ratings, ratings["score"]], axis=1))


@pytest.mark.parametrize(("first_sights", "status"), [(2, "kept"), (3, "dropped")])
def test_references_must_score_high_before_their_copy_gives_them_away(first_sights, status):
    rows = controls("a", [5] * first_sights + [95] * (10 - first_sights), [0] * 10, range(10))
    # Rows 0 to 9 are the references, and 10 to 19 their copies.
    order = [row if row < first_sights or row > 9 else 100 + row for row in range(30)]
    (verdict,) = judge(frame(rows).assign(position=order))
    assert verdict.status == status
