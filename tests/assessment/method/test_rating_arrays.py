import pandas as pd
import pytest

from assessment.method.rating_arrays import check_ratings
from captioning.errors import UserError


def frame(**columns):
    usual = {"assessor": "a", "hit": 1, "system": list("wxyz"), "video": "v", "kind": "system"}
    return pd.DataFrame(usual | {"score": 50} | columns)


def test_each_round_has_its_own_hits_and_screens():
    ratings = check_ratings(frame(round=[1, "1.0", 2, 2], screen=1, video=list("uuvv")))
    assert ratings.hit.tolist() == ratings.screen.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("columns", "rating"),
    [
        ({"screen": 1, "slot": [1, 1, 2, 3]}, [0, 0, 1, 2]),
        ({"screen": [1, 1, 2, 2], "slot": 1}, [0, 0, 1, 1]),
        ({"screen": 1, "slot": 1, "round": [1, 1, 2, 2], "hit": [1, 2, 1, 1]}, [0, 1, 2, 2]),
        ({"screen": 1, "slot": 1, "assessor": list("aabb")}, [0, 0, 1, 1]),
        ({"screen": [1, 1, None, None], "slot": [None, None, 1, 1]}, [0, 1, 2, 3]),
        ({"screen": 1, "slot": 1, "item": list("ijkl")}, [0, 1, 2, 3]),
        ({"screen": 1}, [0, 1, 2, 3]),
        ({"slot": 1}, [0, 1, 2, 3]),
    ],
)
def test_without_items_a_slot_is_one_rating(columns, rating):
    assert check_ratings(frame(**columns)).rating.tolist() == rating


def test_a_slot_with_two_scores_is_refused():
    with pytest.raises(UserError, match=r"row 1: .* screen and slot of row 0.* If `slot` means"):
        check_ratings(frame(screen=1, slot=[1, 1, 2, 3], score=[10, 20, 30, 40]))


def answers(**columns):
    """Two systems' captions, each on two questions."""
    return frame(system=list("xxyy"), question=["coverage", "accuracy"] * 2).assign(**columns)


@pytest.mark.parametrize(
    "columns",
    [
        {},
        {"question": ["coverage", "accuracy", "Coverage ", "ACCURACY"]},
        {"item": list("iijj")},
        {"item": list("ijkl")},
        {"screen": [1, 1, 2, 2]},
    ],
)
def test_an_item_has_a_rating_for_each_question(columns):
    ratings = check_ratings(answers(score=[1, 2, 3, 4], **columns))
    assert ratings.questions == ["coverage", "accuracy"]
    assert ratings.item.tolist() == [0, 0, 1, 1]
    assert ratings.once.all()
    assert ratings.item_once.tolist() == ratings.coverage.tolist() == [True, False] * 2
    assert ratings.accuracy.tolist() == [False, True] * 2
    assert ratings.screen is None


def test_a_shared_caption_is_one_item_and_several_items_make_a_screen():
    assert check_ratings(answers(item="i", screen=1)).rating.tolist() == [0, 1, 0, 1]
    assert check_ratings(answers(item="i", screen=1)).screen is None
    assert check_ratings(answers(screen=1, slot=[1, 1, 2, 2])).screen.tolist() == [0] * 4


def test_copies_are_paired_within_a_question():
    ratings = check_ratings(answers(system="x", kind=["reference"] * 2 + ["shortened"] * 2))
    assert [rows.tolist() for rows in ratings.pairs("shortened", ("reference",))] == [
        [2, 3],
        [0, 1],
    ]


@pytest.mark.parametrize(
    ("columns", "accuracy", "coverage"),
    [
        ({"question": list("pqpq")}, [1, 1], [1, 1]),
        ({"question": list("pqpq"), "measures": ["", "Accuracy", "", ""]}, [0, 1], [0, 0]),
        ({"measures": ["other", None] * 2}, [0, 1], [0, 0]),
        ({"measures": "metres"}, [0, 1], [1, 0]),
    ],
)
def test_what_each_question_measures(columns, accuracy, coverage):
    ratings = check_ratings(answers(**columns))
    assert (ratings.accuracy[:2].tolist(), ratings.coverage[:2].tolist()) == (accuracy, coverage)


def test_an_items_figures_stand_on_all_its_rows():
    ratings = check_ratings(answers(words=["", "12", "7", "n/a"], minor=1, major=[0, 0, 2, 2]))
    assert (ratings.words.tolist(), ratings.major.tolist()) == ([12, 12, 7, 7], [0, 0, 2, 2])
    assert pd.isna(ratings.planted).all()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"words": [3, 3, 4, -1]}, "row 3: `words` is '-1', which is not a count"),
        ({"words": [3, 3, 4, 5]}, "row 3: it is the same item as row 2, but `words` differs"),
        ({"planted": 1, "found": [0, 0, 2, 2]}, "row 2: more sentences were found"),
        ({"question": ["p", "q", "p", ""]}, "row 3: the question is empty"),
        ({"measures": ["both", "both", "both", "truth"]}, "row 3: `measures` is accuracy or"),
        ({"measures": ["both", "both", "both", "other"]}, "row 3: accuracy measures other here"),
        ({"item": list("iijj"), "video": list("uuuv")}, "row 3: .* row 2, but another video"),
    ],
)
def test_a_fault_in_the_columns_of_questions_and_marks_names_its_row(columns, message):
    with pytest.raises(UserError, match=message):
        check_ratings(answers(**columns))


def test_columns_that_mean_something_else_are_passed_over():
    ratings = check_ratings(
        frame(video=list("uuvv"), question=["Who?", "Who?", "Why?", "Why?"], words="a dog", major=3)
    )
    assert ratings.questions == ["overall"]
    assert pd.isna([ratings.words, ratings.major]).all()
