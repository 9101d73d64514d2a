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
