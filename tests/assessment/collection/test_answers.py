"""Screens with several questions, and marks."""

import pytest
from django.utils import timezone

from assessment.campaigns.administration import erase_assessor
from assessment.campaigns.progress import campaign_progress
from assessment.collection.admission import OPEN_LINK, admit
from assessment.collection.answers import Answer, read_marks
from assessment.collection.earnings import has_earned
from assessment.collection.offering import claim_hit
from assessment.collection.saving import record_hit, submit_rating
from assessment.method.text.marks import Marked
from assessment.models import Mark, Rating
from captioning.errors import UserError

MINOR, MAJOR = Marked(0, 1, "minor"), Marked(2, 5, "major")


@pytest.fixture
def claim(make_campaign):
    def claim(**options):
        options = {"questions": "detailed", "mark_errors": True} | options
        return claim_hit(admit(make_campaign(videos=6, **options), OPEN_LINK))

    return claim


def scores():
    rows = Rating.objects.order_by("item__position", "question")
    return list(rows.values_list("item__slot", "question", "score"))


def marks():
    return sorted(Mark.objects.values_list("item__slot", "start", "end", "severity"))


def test_a_screen_stores_each_slots_scores_and_marks_once(claim):
    token = claim(per_screen=2).token
    answer = Answer([[10, 20], [30, 40]], 5, marks=[[], [MAJOR, MINOR]], seconds_on_screen=9.5)
    for _ in range(2):
        assert not submit_rating(token, 1, answer).rated_elsewhere
    assert scores() == [(1, 0, 10), (1, 1, 20), (2, 0, 30), (2, 1, 40)]
    assert marks() == [(2, *MINOR), (2, *MAJOR)]
    assert {rating.seconds_on_screen for rating in Rating.objects.all()} == {9.5}
    assert submit_rating(token, 1, Answer(answer.score)).rated_elsewhere


def test_a_change_replaces_the_marks_and_a_late_copy_does_not_undo_it(claim):
    token = claim().token
    first = Answer([10, 20], marks=[[MINOR]])
    submit_rating(token, 1, first)
    submit_rating(token, 1, Answer([[10, 25]], changes=1, marks=[[MAJOR]]))
    submit_rating(token, 1, first)
    assert (scores(), marks()) == ([(1, 0, 10), (1, 1, 25)], [(1, *MAJOR)])
    submit_rating(token, 1, Answer(None, changes=2, marks=[[MAJOR]]))
    assert (scores(), marks()) == ([(1, 0, None), (1, 1, None)], [])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(10), "takes 2 scores"),
        (Answer([10, 20, 30]), "takes 2 scores"),
        (Answer([10, [20]]), "takes 2 scores"),
        (Answer([[10, 20], [30, 40]]), "takes 1 list"),
        (Answer([10, 20], marks=[[Marked(0, 5000, "minor")]]), "not within its caption"),
        (Answer([10, 20], marks=[[Marked(3, 3, "minor")]]), "not within its caption"),
        (Answer([10, 20], marks=[[MAJOR, Marked(4, 6, "minor")]]), "overlap"),
        (Answer([10, 20], marks=[[MAJOR], []]), "takes 1 list of marks"),
    ],
)
def test_an_answer_that_does_not_fit_its_screen_stores_nothing(claim, answer, cause):
    with pytest.raises(UserError, match=cause):
        submit_rating(claim().token, 1, answer)
    assert scores() == marks() == []


@pytest.mark.parametrize(
    "given", ["x", [[0, 1, "minor"]], [[[0, 1, "grave"]]], [[[True, 2, "minor"]]], [[[0, 1, []]]]]
)
def test_marks_in_another_form_are_refused(given):
    with pytest.raises(UserError, match="mark"):
        read_marks(given)


def test_marks_are_refused_where_none_were_asked_for(claim):
    with pytest.raises(UserError, match="does not ask for marks"):
        submit_rating(claim(mark_errors=False).token, 1, Answer([1, 2], marks=[[MINOR]]))


def test_a_whole_hit_is_counted_by_its_items_and_erased_with_its_marks(claim):
    assignment = claim()
    hit, now = assignment.hit, timezone.now()
    reported = hit.screens // 2
    rated = hit.screens - reported
    answers = [Answer(None)] * reported + [Answer([10, 90], marks=[[MINOR]])] * rated
    assert record_hit(assignment.assessor, hit, answers, now, now)
    assert len(marks()) == rated
    assert has_earned(assignment)
    assert campaign_progress(hit.campaign).ratings == 2 * rated
    erase_assessor(assignment.assessor)
    assert scores() == marks() == []
