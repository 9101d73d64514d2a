from decimal import Decimal

import pytest

from assessment.campaigns.bills import Unconfirmed, agreed_to
from assessment.collection.admission import admit
from assessment.crowds.prolific import studies
from assessment.crowds.tending import tend_rounds
from tests.fixtures import careless_score, do_hit
from tests.rounds import MERITS, scorer

EQUAL = dict.fromkeys(MERITS, 60)


@pytest.fixture
def published(make_campaign, prolific):
    """Three rounds of 3 HITs. Gives the campaign, and its study as Prolific holds it."""
    design = {"until": "best", "rounds": 3, "per_screen": 3, "hit_size": 42}
    campaign = make_campaign(videos=54, reward=Decimal(3), **design)
    draft = studies.draft_study(campaign)
    with pytest.raises(
        Unconfirmed, match=r"3 places .* up to 10 in all.* 12.00 now and 40.00"
    ) as bill:
        studies.publish_study(campaign, agreed_to(""))
    studies.publish_study(campaign, agreed_to(bill.value.bill.key))
    return campaign, lambda: prolific.studies[draft.id]


def fill(campaign, study, score):
    """Every place is taken and finished, as Prolific then records."""
    places = study()["total_available_places"]
    for person in range(study().get("places_taken", 0), places):
        do_hit(campaign, score, admit(campaign, "prolific", f"p{person}"))
    study().update(places_taken=places, status="AWAITING REVIEW")
    tend_rounds()
    tend_rounds()
    return study()["total_available_places"]


def test_places_follow_the_rounds_and_stop_with_them(published):
    score = scorer(EQUAL)
    assert [fill(*published, score) for _ in range(3)] == [6, 9, 9]
    published[0].refresh_from_db()
    assert published[0].state == "closed"


def test_places_never_pass_the_total_that_was_agreed(published, admin_client):
    campaign, study = published
    careful = scorer(EQUAL)

    def two_are_careless(item):
        return (careless_score if campaign.assessors.count() <= 2 else careful)(item)

    assert [fill(campaign, study, two_are_careless) for _ in range(4)] == [5, 8, 10, 10]
    assert (
        "more than the 10 places agreed to" in admin_client.get(f"/campaigns/{campaign.pk}/").text
    )


@pytest.mark.parametrize("how", ["here", "there", "repriced"])
def test_a_study_that_was_stopped_or_repriced_gets_no_places(published, how):
    campaign, study = published
    for person in range(3):
        do_hit(campaign, scorer(EQUAL), admit(campaign, "panel", f"p{person}"))
    if how == "here":
        studies.stop_study(campaign)
    elif how == "there":
        study().update(status="COMPLETED", places_taken=1)
    else:
        study().update(status="AWAITING REVIEW", places_taken=3, reward=900)
    tend_rounds()
    assert campaign.held_rounds.count() == 2 and study()["total_available_places"] == 3
