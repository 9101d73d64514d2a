import numpy as np
import pandas as pd
import pytest

from assessment.formats.ratings import read_ratings, score_file
from assessment.method import score
from captioning.errors import UserError

KEYS = ["assessor", "hit", "system", "video", "kind"]


@pytest.fixture
def wide():
    rows = [(a, "h", s, f"v{v}", "system") for a in "pqr" for v in range(6) for s in "AB"]
    true, dull = np.random.default_rng(0).integers(0, 101, (2, len(rows)))
    return pd.DataFrame(rows, columns=KEYS).assign(true=true, dull=dull, comment="fine")


@pytest.fixture
def saved(tmp_path):
    def save(frame, **options):
        frame.to_csv(tmp_path / "r.csv", **{"index": False} | options)
        return tmp_path / "r.csv"

    return save


def as_long(wide):
    return wide.melt(KEYS, ["true", "dull"], "question", "score").dropna()


def z_by_question(result):
    return [system.z for own in (result, *result.questions.values()) for system in own.systems]


def test_a_wide_file_gives_the_long_files_result(wide, saved):
    wide.loc[3, "dull"] = None
    result = score_file(saved(wide), keep_all=True)
    assert list(result.questions) == ["true", "dull"]
    assert z_by_question(result) == pytest.approx(
        z_by_question(score(as_long(wide), keep_all=True))
    )


def test_a_reversed_question_is_turned_round_in_either_layout(wide, saved):
    expected = z_by_question(score(as_long(wide.assign(dull=100 - wide["dull"])), keep_all=True))
    for frame in (wide, as_long(wide)):
        result = score_file(saved(frame), keep_all=True, reverse=["Dull"])
        assert z_by_question(result) == pytest.approx(expected)
        assert "|reversed:Dull|" in result.signature


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([30] * 12 + [41] * 24, "extra never varies for one assessor"),
        (range(36), "extra counts upwards"),
        ([5, 250, 7] * 12, "extra has 250 in row 3"),
        ([1, 5, 3, 2, 2] * 7 + [4], "extra is on a shorter scale"),
    ],
)
def test_a_doubtful_column_is_refused_until_the_questions_are_named(wide, saved, values, cause):
    path = saved(wide.assign(extra=values))
    with pytest.raises(UserError, match=f"{cause}.*--questions"):
        read_ratings(path)
    assert set(read_ratings(path, questions=["true", "dull"])["question"]) == {"true", "dull"}


def test_a_question_may_be_named_like_a_known_column(wide, saved):
    path = saved(wide.rename(columns={"true": "rating", "dull": "words"}))
    assert set(read_ratings(path, questions=["rating", "words"])["question"]) == {"rating", "words"}


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"true": [5, "high", 9, 70] * 9}, {}, "row 3: the score for true 'high' is not a number"),
        ({}, {"questions": ["truth"]}, "no column named truth"),
        ({}, {"questions": ["video"]}, "video cannot be a question"),
        ({}, {"reverse": ["fun"]}, "no question named fun to reverse"),
        ({"dull": "x"}, {}, "no column named score"),
        ({"true": 3, "dull": 7}, {"questions": ["true", "dull"], "reverse": ["dull"]}, "only 7"),
    ],
)
def test_faults_are_named(wide, saved, change, options, message):
    with pytest.raises(UserError, match=message):
        read_ratings(saved(wide.assign(**change)), **options)
