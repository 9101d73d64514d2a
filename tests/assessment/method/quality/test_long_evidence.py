from itertools import chain

import pandas as pd
import pytest

from assessment.method import judge


def rows(kind, scores, **figures):
    return [{"kind": kind, "score": score, "words": 100, **figures} for score in scores]


def verdict(*groups, questions=None):
    items = [{"item": n, "video": f"v{n}", **row} for n, row in enumerate(chain(*groups))]
    frame = pd.DataFrame(items).assign(assessor="a", hit=1, system="s")
    if questions:
        frame = pd.concat(
            frame.assign(question=name, score=score(frame)) for name, score in questions.items()
        )
    return judge(frame.reset_index(drop=True))[0]


def marked(found, others=0, mismatches=(5, 10, 15)):
    marks = {"minor": 0, "major": 0, "marked_words": others, "planted": 0, "found": 0}
    planted = [rows("planted", [40], **marks | {"planted": 3, "found": n}) for n in found]
    systems = rows("system", [60, 70, 80], **marks)
    return verdict(systems, rows("mismatch", mismatches, **marks), *planted)


@pytest.mark.parametrize(
    ("given", "status", "reason"),
    [
        (((2, 1),), "kept", "60.0 points below the right ones. Marked 3 of 6 planted sentences"),
        (((1, 1),), "dropped", "Marked 2 of 6 planted sentences; it takes half."),
        (((3, 3), 100), "dropped", "but also 100% of a typical description"),
        (((3, 3), 60), "kept", "Marked 6 of 6 planted sentences, and 60%"),
        (((3, 3), 0, (46, 46, 46)), "dropped", "24.0 points below the right ones; they must"),
        (((3, 3), 0, (0, 0, 75)), "dropped", "for true on 1 of 3 screens"),
        (((3, 3), 0, (0,)), "undecided", "Rated 1 description of another video"),
    ],
)
def test_one_hit_with_marks(given, status, reason):
    found = marked(*given)
    assert found.status == status and reason in found.reason


def test_without_marks_the_evidence_of_reading_builds_over_hits():
    def after(planted):
        intact = rows("system", [60, 70, 80] * 20)
        return verdict(intact, rows("mismatch", [5, 9]), rows("planted", planted))

    assert after([90] * 9).kept and "Too few planted texts" in after([90] * 9).reason
    assert not after([90] * 10).kept
    assert after([58, 69, 81] * 4).kept and not after([58, 69, 81] * 10).kept
    assert after([40, 50, 60] * 10).kept


def test_a_control_is_evidence_only_on_the_question_that_it_damages():
    groups = [rows(kind, [70, 71] * 6) for kind in ("system", "planted", "shortened", "mismatch")]

    def lowers(*kinds):
        return lambda frame: frame["score"] - 60 * frame["kind"].isin(kinds)

    fair = {
        "accuracy": lowers("planted", "mismatch"),
        "coverage": lowers("shortened", "mismatch"),
        "fluency": lowers("system"),
    }
    assert verdict(*groups, questions=fair).mismatch_drop == 60
    assert verdict(*groups, questions=fair).kept
    swapped = fair | {"accuracy": fair["coverage"], "coverage": fair["accuracy"]}
    assert not verdict(*groups, questions=swapped).kept


@pytest.mark.parametrize(("seconds", "flagged"), [(14, True), (16, False)])
def test_going_faster_than_reading_is_flagged(seconds, flagged):
    found = verdict(rows("system", [60, 70, 80], screen_seconds=seconds))
    assert ("Typically went faster than reading: 429 words a minute." in found.signs) == flagged
