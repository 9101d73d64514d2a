from datetime import timedelta

import pytest
from django.utils import timezone

from assessment.campaigns.administration import (
    change_settings,
    close_campaign,
    erase_assessor,
    open_campaign,
    overrule_verdict,
    pause_campaign,
)
from assessment.campaigns.creating import create_campaign
from assessment.campaigns.extending import extend_campaign
from assessment.campaigns.progress import campaign_progress, reported_videos
from assessment.collection.admission import INVITATION, OPEN_LINK, admit
from assessment.collection.offering import Refusal, claim_hit
from assessment.collection.saving import Answer, save_rating
from assessment.crowds.links import completion_codes
from assessment.models import Assignment, Rating, State
from captioning.errors import UserError
from tests.fixtures import careful_score, careless_score, do_hit


@pytest.fixture
def three_hits(make_campaign):
    return make_campaign(videos=6, hit_size=24)


def arrive(campaign, source=OPEN_LINK):
    return claim_hit(admit(campaign, source))


def let_claims_expire():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def test_people_get_different_hits_until_all_are_taken(three_hits):
    assert [arrive(three_hits).hit.number for _ in range(3)] == [1, 2, 3]
    assert arrive(three_hits) == Refusal.BUSY


def test_claiming_again_returns_the_unfinished_hit(three_hits):
    assessor = admit(three_hits, OPEN_LINK)
    assert claim_hit(assessor) == claim_hit(assessor)


def test_a_campaign_finishes_itself(three_hits):
    assessor = admit(three_hits, OPEN_LINK)
    assert [do_hit(three_hits, assessor=assessor).hit.number for _ in range(3)] == [1, 2, 3]
    assert arrive(three_hits) == Refusal.DONE
    progress = campaign_progress(three_hits)
    assert (progress.complete, progress.people_needed, progress.ratings) == (True, 0, 72)
    assert progress.sentence == "3 of 3 HITs complete. No more people are needed."


def test_nobody_rates_a_hit_twice(make_campaign):
    campaign = make_campaign(ratings=2)
    first = do_hit(campaign)
    assert claim_hit(first.assessor) == Refusal.DONE
    assert do_hit(campaign).hit == first.hit
    assert campaign_progress(campaign).complete


def test_a_dropped_assessor_gets_no_more_and_their_hit_is_offered_again(three_hits):
    failed = do_hit(three_hits, careless_score)
    assert claim_hit(failed.assessor) == Refusal.DONE
    assert arrive(three_hits).hit == failed.hit
    assert Rating.objects.count() == 24


def test_classic_gives_a_second_chance(make_campaign):
    campaign = make_campaign(videos=6, hit_size=24, method="classic")
    assessor = do_hit(campaign, careless_score).assessor
    do_hit(campaign, careless_score, assessor)
    assert claim_hit(assessor) == Refusal.DONE


def test_a_hit_is_offered_no_more_than_its_cap(make_campaign):
    campaign = make_campaign()
    change_settings(campaign, attempts_per_hit=2)
    do_hit(campaign, careless_score)
    do_hit(campaign, careless_score)
    assert arrive(campaign) == Refusal.DONE
    progress = campaign_progress(campaign)
    assert (progress.hits_capped, progress.complete, progress.people_needed) == (1, False, 0)
    change_settings(campaign, attempts_per_hit=3)
    assert arrive(campaign).hit.number == 1


def test_the_people_needed_allow_for_those_who_fail(three_hits):
    assert campaign_progress(three_hits).people_needed == 3
    do_hit(three_hits, careless_score)
    progress = campaign_progress(three_hits)
    assert (progress.assignments_needed, progress.people_needed, progress.dropped) == (3, 6, 1)


def test_it_pauses_when_most_fail_and_stays_open_once_reopened(three_hits):
    for _ in range(6):
        do_hit(three_hits, careless_score)
    assert arrive(three_hits) == Refusal.PAUSED
    assert three_hits.pause_reason.startswith("6 of the last 6 assessors failed the controls.")
    open_campaign(three_hits)
    do_hit(three_hits, careless_score)
    assert campaign_progress(three_hits).state == State.OPEN


def test_it_pauses_when_the_videos_play_for_nobody(three_hits):
    for _ in range(6):
        do_hit(three_hits, lambda item: None)
    assert arrive(three_hits) == Refusal.PAUSED
    assert "6 assessors failed the controls or reported their videos" in three_hits.pause_reason


def test_an_abandoned_hit_is_offered_again_yet_can_still_be_finished(make_campaign):
    campaign = make_campaign()
    abandoned = arrive(campaign)
    assert arrive(campaign) == Refusal.BUSY
    let_claims_expire()
    assert arrive(campaign).hit == abandoned.hit
    assert do_hit(campaign, assessor=abandoned.assessor).finished_at


def test_claims_from_the_open_link_are_capped_and_expire(three_hits):
    change_settings(three_hits, open_claims=1)
    arrive(three_hits)
    assert arrive(three_hits) == Refusal.BUSY
    assert arrive(three_hits, INVITATION).hit.number == 2
    let_claims_expire()
    assert arrive(three_hits).hit.number == 1


def test_pausing_lets_work_under_way_finish(three_hits):
    begun = arrive(three_hits)
    pause_campaign(three_hits)
    assert arrive(three_hits) == Refusal.PAUSED
    assert do_hit(three_hits, assessor=begun.assessor).finished_at


def test_closing_ends_idle_work(three_hits):
    begun = arrive(three_hits)
    close_campaign(three_hits)
    assert claim_hit(begun.assessor) == begun
    let_claims_expire()
    assert claim_hit(begun.assessor) == Refusal.CLOSED


def test_an_overrule_or_erasure_changes_what_is_offered(make_campaign):
    campaign = make_campaign()
    assessor = do_hit(campaign, careless_score).assessor
    overrule_verdict(assessor, True, "Read the scale backwards")
    assert campaign_progress(campaign).complete
    erase_assessor(assessor)
    assert (campaign_progress(campaign).complete, Rating.objects.count()) == (False, 0)


def test_reporting_every_video_earns_no_verdict_and_only_one_more_hit(three_hits):
    assessor = do_hit(three_hits, lambda item: None).assessor
    do_hit(three_hits, lambda item: None, assessor)
    assert claim_hit(assessor) == Refusal.DONE
    assert campaign_progress(three_hits).undecided == 1
    assert (reported_videos(three_hits), campaign_progress(three_hits).mostly_reported) == ([], 2)
    assert completion_codes(three_hits) == []


def test_a_broken_video_is_listed_and_costs_nobody_their_code(make_campaign):
    campaign = make_campaign()
    done = do_hit(campaign, lambda item: None if item.clip.name == "v3" else careful_score(item))
    assert reported_videos(campaign) == [("v3", 1)]
    assert [code for *_, code in completion_codes(campaign)] == [done.code]
    change_settings(campaign, assessors_per_hit=3)
    do_hit(campaign), do_hit(campaign)
    assert reported_videos(campaign) == []


def test_a_closed_campaign_needs_nobody(three_hits):
    close_campaign(three_hits)
    progress = campaign_progress(three_hits)
    assert progress.people_needed == 0
    assert progress.sentence == "0 of 3 HITs complete. The campaign is closed, and offers no more."


def test_the_effective_number_of_assessors_follows_their_shares(three_hits):
    keen = do_hit(three_hits).assessor
    do_hit(three_hits, assessor=keen), do_hit(three_hits)
    assert campaign_progress(three_hits).effective_assessors == pytest.approx(9 / 5)


def test_an_extended_campaign_needs_people_again(make_dataset):
    campaign = create_campaign("pilot", make_dataset(videos=24), videos=12)
    do_hit(campaign)
    extend_campaign(campaign, 12)
    assert arrive(campaign).hit.number == 2


def test_each_rating_renews_the_claim(make_campaign):
    campaign = make_campaign()
    begun = arrive(campaign)
    let_claims_expire()
    save_rating(begun.token, 1, Answer(50))
    assert arrive(campaign) == Refusal.BUSY


def test_no_overrule_keeps_someone_whose_scores_never_vary(three_hits):
    assessor = do_hit(three_hits, lambda item: 50).assessor
    with pytest.raises(UserError, match="cannot be kept"):
        overrule_verdict(assessor, True, "Seemed careful")


def test_a_panel_is_told_of_its_hits_and_not_asked_for_people(make_dataset):
    campaign = create_campaign("c", make_dataset(videos=24), hit_size=42, assessors=2)
    # Both people do one of the three.
    left = "0 of 3 HITs complete. The panel of 2 has 4 HITs left to do in all."
    assert campaign_progress(campaign).sentence == left
    do_hit(campaign, careless_score)
    assert campaign_progress(campaign).sentence == f"{left} Anyone who was dropped needs replacing."
    for _ in range(4):
        do_hit(campaign)
    assert campaign_progress(campaign).sentence == "3 of 3 HITs complete."
