"""The most that a campaign can cost is stated beforehand, and nothing gets past it."""

import io
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone

from assessment.campaigns.administration import change_settings, erase_assessor
from assessment.campaigns.costs import campaign_costs
from assessment.campaigns.creating import create_campaign
from assessment.collection.admission import INVITATION, OPEN_LINK, Erased, admit
from assessment.collection.earnings import earning
from assessment.collection.offering import Refusal, claim_hit
from assessment.collection.saving import Answer, OutOfTurn, save_rating
from assessment.models import Assignment, ErasedAttempt
from captioning.errors import UserError
from tests.fixtures import careful_score, careless_score, do_hit


@pytest.fixture
def campaign(make_campaign):
    return make_campaign(reward=Decimal("2.00"))


def let_claims_expire():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def left_idle(campaign, people, ratings):
    claims = []
    for _ in range(people):
        claims.append(claim_hit(admit(campaign, OPEN_LINK)))
        for position in range(1, ratings + 1):
            save_rating(claims[-1].token, position, Answer(50))
        let_claims_expire()
    return claims


def finishes(claim, scorer=careful_score):
    try:
        for item in claim.hit.items.order_by("position"):
            save_rating(claim.token, item.position, Answer(scorer(item)))
    except OutOfTurn as error:
        assert error.reason == "lapsed"
        return False
    return True


@pytest.mark.parametrize(("ratings", "paid"), [(0, 1), (1, 4)])
def test_twelve_idle_claims_on_one_hit_stay_within_its_cap(campaign, ratings, paid):
    assert sum(map(finishes, left_idle(campaign, 12, ratings))) == paid
    assert campaign_costs(campaign).earned == paid * 2


@pytest.mark.django_db(transaction=True)
def test_idle_claims_that_are_taken_up_at_once_stay_within_the_cap(campaign):
    def take_up(claim):
        try:
            with suppress(OutOfTurn):
                save_rating(claim.token, 2, Answer(50))
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(take_up, left_idle(campaign, 8, 1)))
    assert Assignment.objects.filter(answered=2).count() == 4


def test_someone_whose_hit_went_to_others_gets_another_and_not_both(make_campaign):
    campaign = make_campaign(videos=6, hit_size=24, hits_per_assessor=1)
    [idle] = left_idle(campaign, 1, 0)
    kept = do_hit(campaign)
    assert claim_hit(idle.assessor).hit.number == 2
    erase_assessor(kept.assessor)
    assert not finishes(idle)


def test_erasure_frees_no_place_and_lets_no_panel_member_start_again(campaign):
    for member in "abcd":
        erase_assessor(do_hit(campaign, assessor=admit(campaign, "panel", member)).assessor)
    with pytest.raises(Erased):
        admit(campaign, "panel", "a")
    assert claim_hit(admit(campaign, INVITATION, "a")) == Refusal.DONE
    assert campaign_costs(campaign).earned == campaign_costs(campaign).most == 8


def test_someone_who_was_erased_before_earning_anything_may_come_again(campaign):
    erase_assessor(claim_hit(admit(campaign, "panel", "a")).assessor)
    assert do_hit(campaign, assessor=admit(campaign, "panel", "a")).finished_at


def test_the_most_counts_earlier_work_at_its_own_pay(campaign):
    assert campaign_costs(campaign).sentence.startswith("It can cost 8.00 at most, for 4 HITs")
    do_hit(campaign, careless_score)
    change_settings(campaign, reward=Decimal("3.00"))
    assert campaign_costs(campaign).most == 2 + 3 * 3
    change_settings(campaign, reward=None)
    assert campaign_costs(campaign).sentence == "At most 4 HITs can be paid for."


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_events_passes_the_stated_most(make_campaign, seed):
    campaign = make_campaign(videos=6, hit_size=24, systems=("good", "fair"), reward=Decimal(1))
    change_settings(campaign, attempts_per_hit=2)
    most, rng, claims = campaign_costs(campaign).most_hits, random.Random(seed), []
    for _ in range(60):
        event = rng.choice(["come", "come", "idle", "finish", "erase"])
        if event == "come" or not claims:
            claim = claim_hit(admit(campaign, OPEN_LINK))
            if isinstance(claim, Assignment):
                claims.append(claim)
                save_rating(claim.token, 1, Answer(50))
        elif event == "idle":
            let_claims_expire()
        elif event == "finish":
            finishes(rng.choice(claims), rng.choice([careful_score, careless_score]))
        else:
            erase_assessor(claims.pop(rng.randrange(len(claims))).assessor)
    assert 0 < earning(Assignment.objects.all()).count() + ErasedAttempt.objects.count() <= most


def test_an_extension_states_its_cost_and_asks_before_a_hit_of_controls(
    make_dataset, dacap, capsys, monkeypatch
):
    campaign = create_campaign("c", make_dataset(videos=40), videos=12, reward=Decimal("2.00"))
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    with pytest.raises(UserError, match="Nothing was done"):
        dacap("campaign", "extend", "c", "--videos", 1)
    assert "3 captions among 18 controls. Adding 12 videos would" in capsys.readouterr().err
    dacap("campaign", "extend", "c", "--videos", 24)
    assert "in 2 HITs? That is 4.00 in pay, and 16.00 at most." in capsys.readouterr().err
    assert campaign_costs(campaign).most == 24
