from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from assessment.campaigns.administration import change_settings, close_campaign
from assessment.collection.admission import OPEN_LINK, SIMULATED, admit
from assessment.collection.offering import claim_hit
from assessment.collection.saving import (
    Answer,
    OutOfTurn,
    UnknownItem,
    record_hit,
    save_rating,
    submit_rating,
)
from assessment.models import Assignment, Rating
from captioning.errors import UserError
from tests.fixtures import do_hit


@pytest.fixture
def assignment(make_campaign):
    return claim_hit(admit(make_campaign(videos=6, hit_size=24), OPEN_LINK))


def scores():
    return list(Rating.objects.order_by("item__position").values_list("score", flat=True))


def test_a_repeated_request_stores_one_rating(assignment):
    for score in (10, 10, 99):
        assert save_rating(assignment.token, 1, Answer(score)) is False
    assert scores() == [10]


@pytest.mark.django_db(transaction=True)
def test_requests_at_once_all_succeed_and_store_one_rating(assignment):
    def send(_):
        try:
            return save_rating(assignment.token, 1, Answer(10))
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(send, range(8))) == [False] * 8
    assert scores() == [10]


def test_only_the_last_rating_can_be_changed(assignment):
    save_rating(assignment.token, 1, Answer(10))
    save_rating(assignment.token, 1, Answer(20, changes=1))
    save_rating(assignment.token, 1, Answer(10))
    save_rating(assignment.token, 2, Answer(30))
    save_rating(assignment.token, 1, Answer(20, changes=1))
    with pytest.raises(OutOfTurn):
        save_rating(assignment.token, 1, Answer(40, changes=2))
    assert scores() == [20, 30]


def test_nothing_changes_after_the_end(assignment):
    do_hit(None, assessor=assignment.assessor)
    before = scores()
    assert save_rating(assignment.token, 24, Answer(0)) is True
    with pytest.raises(OutOfTurn):
        save_rating(assignment.token, 24, Answer(0, changes=1))
    assert scores() == before


def test_no_item_can_be_skipped(assignment):
    with pytest.raises(OutOfTurn, match="Item 1 has not been rated"):
        save_rating(assignment.token, 2, Answer(10))
    for token, position in (("unknown", 1), (assignment.token, 0), (assignment.token, 25)):
        with pytest.raises(UnknownItem):
            save_rating(token, position, Answer(10))


@pytest.mark.parametrize("score", [150, -1, "abc", 50.5, True, float("nan")])
def test_a_score_off_the_scale_is_refused(score):
    with pytest.raises(UserError, match="whole number from 0 to 100"):
        Answer(score)


@pytest.mark.parametrize(
    ("min_watch", "played", "flagged"), [(None, 9.8, False), (None, 4, True), (3, 4, False)]
)
def test_a_hasty_rating_is_stored_and_flagged(make_campaign, min_watch, played, flagged):
    campaign = make_campaign(min_watch=min_watch)
    campaign.clips.update(seconds=10)
    save_rating(claim_hit(admit(campaign, OPEN_LINK)).token, 1, Answer(50, played))
    assert Rating.objects.values_list("seconds_played", "too_fast").get() == (played, flagged)


def test_a_hit_keeps_the_watching_rule_that_it_began_with(make_campaign):
    campaign = make_campaign(min_watch=3)
    campaign.clips.update(seconds=10)
    begun = claim_hit(admit(campaign, OPEN_LINK))
    change_settings(campaign, min_watch=8)
    save_rating(begun.token, 1, Answer(50, 3))
    assert not Rating.objects.get().too_fast


def test_a_score_that_was_not_stored_is_told_from_a_repeat(assignment):
    answers = [Answer(10), Answer(10), Answer(99), Answer(None)]
    replies = [submit_rating(assignment.token, 1, answer) for answer in answers]
    assert [reply.rated_elsewhere for reply in replies] == [False, False, True, True]


def test_a_closed_campaign_takes_no_rating_after_the_claim_expired(assignment):
    close_campaign(assignment.hit.campaign)
    save_rating(assignment.token, 1, Answer(10))
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    save_rating(assignment.token, 1, Answer(10))
    with pytest.raises(OutOfTurn, match="has ended"):
        save_rating(assignment.token, 2, Answer(10))


def test_a_hit_done_elsewhere_is_stored_once(assignment):
    now = timezone.now()
    answers = [Answer(score) for score in range(24)]
    stored = [record_hit(assignment.assessor, assignment.hit, answers, now, now) for _ in range(2)]
    assert (stored, scores()) == ([True, False], list(range(24)))


def test_a_panel_id_is_the_same_assessor_each_time(make_campaign):
    campaign = make_campaign()
    assert admit(campaign, "panel", "p1") == admit(campaign, "panel", "p1")
    assert admit(campaign, "panel", "p1") != admit(campaign, "other", "p1")


def test_a_real_campaign_admits_no_simulated_assessor(make_campaign):
    with pytest.raises(UserError, match="real campaign"):
        admit(make_campaign(), SIMULATED)
