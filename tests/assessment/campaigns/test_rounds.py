import json
from datetime import timedelta
from decimal import Decimal

import numpy as np
import pytest
from django.db.models import F
from django.utils import timezone

from assessment.campaigns import administration, rounds
from assessment.campaigns.costs import campaign_costs
from assessment.campaigns.creating import create_campaign
from assessment.campaigns.estimate import estimate_campaign, plan_for_dataset
from assessment.campaigns.extending import extend_campaign
from assessment.campaigns.presentation import present_system
from assessment.campaigns.progress import campaign_progress
from assessment.campaigns.sizing import campaign_effort
from assessment.collection.admission import OPEN_LINK, admit
from assessment.collection.dataframes import ratings_frame
from assessment.collection.offering import Refusal, claim_hit
from assessment.collection.record import campaign_record
from assessment.collection.simulation import simulate_assessor
from assessment.crowds.tending import tend_rounds
from assessment.method import plan, score
from assessment.method.quality.personas import CAREFUL
from assessment.models import Assignment, Campaign, Item
from assessment.results.findings import campaign_findings, campaign_result
from assessment.results.history import campaign_history, result_after
from assessment.results.reports.exports import export
from captioning.datasets.importing import store_captions
from captioning.datasets.queries import captions_of
from captioning.errors import UserError
from tests.descriptions import with_descriptions
from tests.fixtures import do_hit
from tests.rounds import MERITS, rate, scored_alone, scorer

EQUAL = dict.fromkeys(MERITS, 60)


@pytest.fixture
def in_rounds(make_campaign):
    """Four rounds of 4 HITs, at three captions a screen."""

    def make(**options):
        usual = {
            "until": "best",
            "rounds": 4,
            "per_screen": 3,
            "hit_size": 42,
            "reward": Decimal(2),
        }
        return make_campaign(videos=96, **usual | options)

    return make


def systems_in(campaign, number):
    items = Item.objects.filter(hit__campaign=campaign, hit__round=number)
    return {system for own in items.values_list("systems", flat=True) for system in own}


@pytest.mark.parametrize(
    "design", [{}, {"per_screen": 1, "hit_size": 36}, {"anchor": "poor"}], ids=str
)
def test_rounds_drop_the_beaten_and_end_with_the_answer(in_rounds, design, dacap, tmp_path):
    campaign = in_rounds(**design)
    most = campaign_costs(campaign).most
    present_system(campaign, "poor", "Weak")
    paid = rate(campaign, scorer(MERITS | {"fair": 61}))
    result, history = campaign_result(campaign), campaign_history(campaign)
    assert result.headline.startswith("good is best") and result.rounds.ended == "answered"
    assert campaign.state == "closed" and "answered" in campaign_progress(campaign).sentence
    assert history.rounds[0].left == ["Weak"] and systems_in(campaign, 2) == {"good", "fair"}
    assert (history.paid_hits, history.pay) == (paid, 2 * paid) and 0 < history.saved_pay < most
    assert scored_alone(campaign, dacap, tmp_path)
    assert f"looks:{len(history.rounds)}/4" in result.signature
    methods = export(campaign, "methods.txt").decode()
    assert "Holm's correction over 3 pairs" in methods and "too large" in methods
    # The same pay buys no more time than it did.
    effort = campaign_effort(campaign)
    assert campaign.designs[-1].seconds(effort) <= campaign.design.seconds(effort)


def test_equal_systems_spend_the_videos_and_no_more_than_was_stated(in_rounds):
    campaign = in_rounds(attempts_per_hit=1)
    stated, estimate = (
        campaign_costs(campaign),
        estimate_campaign(campaign.dataset, until="best", rounds=4, per_screen=3, hit_size=42),
    )
    assert rate(campaign, scorer(EQUAL)) == stated.most_hits == estimate.hits == 16
    assert campaign_result(campaign).rounds.ended == "videos"
    rated = Item.objects.filter(kind="system").values("clip").distinct().count()
    assert (campaign.videos, rated, campaign_history(campaign).saved_hits) == (96, 96, 0)
    with pytest.raises(UserError, match="runs in rounds"):
        extend_campaign(campaign, 1)


def test_a_margin_lets_equal_systems_end_as_the_same(in_rounds):
    campaign = in_rounds(margin=0.3)
    assert rate(campaign, scorer(EQUAL)) < 16
    assert {pair.within_margin for pair in campaign_result(campaign).pairs} == {"same"}


def test_a_look_stays_as_it_was_made(in_rounds):
    campaign = in_rounds()
    rate(campaign, scorer(), 5)
    first = result_after(campaign, 1)
    for assessor in campaign.assessors.all()[:2]:
        administration.overrule_verdict(assessor, False, "a test")
    assert result_after(campaign, 1) == first and "assessors" not in first
    assert campaign_result(campaign).to_dict()["rounds"]["looks"][0] == first["rounds"]["looks"][0]
    assert json.loads(export(campaign, "rounds.json"))["rounds"][0]["result"] == first


def test_nobody_waits_for_a_straggler_whose_ratings_still_count(in_rounds):
    campaign = in_rounds()
    slow = admit(campaign, OPEN_LINK)
    claim_hit(slow)
    rate(campaign, scorer(EQUAL), 3)
    assert campaign_progress(campaign).round == 1
    assert claim_hit(admit(campaign, OPEN_LINK)).hit.round == 2
    do_hit(campaign, scorer(EQUAL), slow)
    assert campaign_progress(campaign).hits_complete == 4


def test_a_crowd_that_arrives_at_once_does_not_open_every_round(in_rounds):
    campaign = in_rounds()
    offers = [claim_hit(admit(campaign, OPEN_LINK)) for _ in range(9)]
    assert offers[4:] == [Refusal.BUSY] * 5 and campaign.held_rounds.count() == 1


def test_time_alone_ends_a_round_that_only_a_slow_hit_holds_up(in_rounds):
    campaign = in_rounds()
    slow = claim_hit(admit(campaign, OPEN_LINK))
    rate(campaign, scorer(EQUAL), 3)
    tend_rounds()
    assert campaign.held_rounds.count() == 1
    Assignment.objects.filter(pk=slow.pk).update(claimed_at=F("claimed_at") - timedelta(minutes=91))
    tend_rounds()
    assert campaign.held_rounds.count() == 2


def test_an_abandoned_hit_is_offered_again(in_rounds):
    campaign = in_rounds()
    claim_hit(admit(campaign, OPEN_LINK))
    assert rate(campaign, scorer(EQUAL)) == 15 and campaign.state == "open"
    Assignment.objects.filter(finished_at=None).update(expires_at=timezone.now())
    assert rate(campaign, scorer(EQUAL)) == 1 and campaign.state == "closed"


def test_a_round_is_laid_out_once_whatever_interrupts_it(in_rounds, monkeypatch):
    campaign = in_rounds()
    rate(campaign, scorer(EQUAL), 4)

    def killed(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(rounds, "note_design", killed)
        campaign_progress(campaign)
    assert (campaign.hits.count(), campaign.held_rounds.get().ended_at) == (4, None)

    laid_out = rounds._laid_out

    def overtaken(*arguments):
        monkeypatch.setattr(rounds, "_laid_out", laid_out)
        campaign_progress(Campaign.objects.get())
        return laid_out(*arguments)

    monkeypatch.setattr(rounds, "_laid_out", overtaken)
    campaign_progress(Campaign.objects.get())
    assert (campaign.hits.count(), campaign.held_rounds.count()) == (8, 2)


def test_the_budget_ends_it_and_more_lets_it_go_on(in_rounds, dacap, tmp_path):
    campaign = in_rounds(budget=Decimal(13))
    assert campaign_costs(campaign).most == 12
    assert rate(campaign, scorer(EQUAL)) == 6
    assert campaign_result(campaign).rounds.ended == "budget" and campaign.state == "closed"
    administration.change_settings(campaign, budget=None)
    administration.open_campaign(campaign)
    rate(campaign, scorer(EQUAL, 1))
    assert campaign_result(campaign).rounds.ended == "videos" and campaign.videos == 96
    assert campaign_progress(campaign).complete and scored_alone(campaign, dacap, tmp_path)


def test_a_budget_holds_for_any_campaign_and_for_lapsed_claims(make_campaign):
    campaign = make_campaign(videos=12, hit_size=24, reward=Decimal(2), budget=Decimal(5))
    idle = admit(campaign, OPEN_LINK)
    claim_hit(idle)
    Assignment.objects.update(expires_at=timezone.now())
    assert rate(campaign, scorer()) == 2 and claim_hit(idle) == Refusal.DONE
    assert "budget allows no further HIT" in campaign_progress(campaign).sentence
    with pytest.raises(UserError, match="needs a pay"):
        administration.change_settings(campaign, reward=None)


@pytest.mark.parametrize("hits", [0, 4, 6, 14])
def test_closing_makes_a_last_look_and_opening_goes_on(in_rounds, hits):
    campaign = in_rounds()
    rate(campaign, scorer(EQUAL), hits)
    administration.close_campaign(campaign)
    assert "because it was stopped" in campaign_history(campaign).summary
    administration.open_campaign(campaign)
    rate(campaign, scorer(EQUAL, 1))
    assert campaign_result(campaign).rounds.ended == "videos"
    assert (
        Item.objects.filter(kind="system", ratings__isnull=False).values("clip").distinct().count()
        == 96
    )


def test_rounds_serve_long_descriptions_with_questions(make_dataset, dacap, tmp_path):
    def truth(video, text):
        merit = next((m for name, m in (("good", 1), ("fair", 0.9)) if name in text), 0.76)
        return merit * (f"cat{video[1:]}x" in text)

    dataset = with_descriptions(make_dataset(videos=60, simulated=True))
    asking = {"questions": "detailed", "headline": "accuracy", "mark_errors": True}
    campaign = create_campaign(
        "c", dataset, until="ranking", rounds=3, per_screen=3, hit_size=27, **asking
    )
    rng = np.random.default_rng(0)
    while campaign_progress(campaign).round:
        simulate_assessor(campaign, CAREFUL, truth, rng)
    assert [row.name for row in campaign_result(campaign).systems] == ["good", "fair", "poor"]
    assert scored_alone(campaign, dacap, tmp_path)


def test_only_the_differences_are_rated_and_the_gap_is_scaled_back(make_dataset, dacap, tmp_path):
    dataset = make_dataset(videos=100, systems=("good", "poor"))
    good, poor = captions_of(dataset, "all", ["good", "poor"]).values()
    same = {v: text.capitalize() + "." for v, text in good.items() if int(v[1:]) % 4}
    store_captions(dataset, "poor", poor | same, replace=True)
    options = {"only_differences": True, "per_screen": 2, "hit_size": 30}
    estimate, campaign = (
        estimate_campaign(dataset, **options),
        create_campaign("c", dataset, **options),
    )
    assert (estimate.videos, estimate.hits) == (campaign.videos, campaign.hits.count()) == (25, 5)
    assert not Item.objects.filter(kind="system", clip__name__in=same).exists()
    rate(campaign, scorer())
    result = campaign_result(campaign)
    assert result.pairs[0].gap == pytest.approx(score(ratings_frame(campaign)).pairs[0].gap / 4)
    assert "differences:25/100" in result.signature and scored_alone(campaign, dacap, tmp_path)
    assert len(campaign_findings(campaign).scores["good"].videos) == 100


def test_a_plan_in_rounds_gives_the_greatest_and_the_expected_cost(make_dataset, dacap):
    fixed = plan(4, 10, 10, 12, gap=0.2, per_screen=4)
    best, ranking = (
        plan(4, 10, 10, 12, gap=0.2, per_screen=4, until=u) for u in ("best", "ranking")
    )
    assert best.videos == pytest.approx(1.15 * fixed.videos, rel=0.03)
    assert (
        best.expected_cost < ranking.expected_cost and best.expected_cost < fixed.cost < best.cost
    )
    assert "Cost expected" in dacap("plan", "--systems", 4, "--gap", 0.2, "--until", "best")
    dataset, options = make_dataset(videos=96), {"until": "best", "rounds": 4, "per_screen": 3}
    planned, estimate = (
        plan_for_dataset(dataset, 12, **options),
        estimate_campaign(dataset, **options),
    )
    assert (planned.hits, planned.detectable_gap) == (estimate.hits, estimate.detectable_gap)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "classic"}, "classic tests cannot"),
        ({"rounds": 3}, "12 videos cannot make 3 rounds"),
        ({"rounds": 2, "systems": ["good"]}, "at least 2 systems"),
    ],
)
def test_rounds_that_cannot_be_are_refused(make_dataset, options, message):
    with pytest.raises(UserError, match=message):
        create_campaign("c", make_dataset(), until="best", **options)


def test_the_page_the_terminal_and_the_api_show_the_rounds(in_rounds, admin_client, dacap):
    campaign = in_rounds()
    rate(campaign, scorer(), 5)
    page = admin_client.get(f"/campaigns/{campaign.pk}/").text
    assert "No longer rated: poor." in page and "Spent: 5 HITs, or 10.00." in page
    assert (
        b"poor" in admin_client.get(f"/campaigns/{campaign.pk}/results/figures/rounds.svg").content
    )
    assert "good against poor" in admin_client.get(f"/campaigns/{campaign.pk}/rounds/1/").text
    assert admin_client.get(f"/campaigns/{campaign.pk}/rounds/2/").status_code == 404
    assert "Round 1, left: poor." in dacap("campaign", "rounds", "study")
    assert "looks:1/4" in dacap("campaign", "rounds", "study", "--round", 1)
    api = f"/api/campaigns/{campaign.pk}"
    assert [one["paid_hits"] for one in admin_client.get(f"{api}/rounds/").json()["rounds"]] == [
        4,
        1,
    ]
    assert admin_client.get(f"{api}/earlier-result/?round=1").json() == result_after(campaign, 1)


def test_erasing_assessors_does_not_hide_the_next_round(in_rounds):
    campaign = in_rounds()
    rate(campaign, scorer(EQUAL), 4)
    campaign_progress(campaign)
    for assessor in campaign.assessors.all():
        administration.erase_assessor(assessor)
    rate(campaign, scorer(EQUAL, 1))
    assert campaign_result(campaign).rounds.ended == "videos"


def test_a_finding_goes_with_the_assessors_that_it_rested_on(in_rounds):
    campaign = in_rounds(systems=["good", "poor"], attempts_per_hit=3, hit_size=28)
    rate(campaign, scorer())
    assert campaign_result(campaign).headline.startswith("good is best")
    for assessor in campaign.assessors.all():
        administration.overrule_verdict(assessor, False, "a bot")
    administration.open_campaign(campaign)
    rate(campaign, scorer(EQUAL, 1))
    result = campaign_result(campaign)
    assert not result.pairs[0].significant
    assert any("do not bear that out" in note for note in result.notes)


def test_whom_a_look_held_for_cannot_change(in_rounds):
    campaign = in_rounds()
    administration.change_settings(campaign, panel_only=True)
    rate(campaign, scorer(), 5)
    with pytest.raises(UserError, match="cannot change"):
        administration.change_settings(campaign, panel_only=False)
    unmarked = campaign_record(campaign).ratings
    assert score(unmarked).panel_only


def test_cuts_use_up_no_rounds_and_never_make_the_last_look(in_rounds):
    campaign = in_rounds()
    for seed in range(5):
        rate(campaign, scorer(EQUAL, seed), 1)
        administration.close_campaign(campaign)
        assert "because it was stopped" in campaign_history(campaign).summary
        administration.open_campaign(campaign)
    assert campaign_result(campaign).rounds.videos_used <= 30
    assert rate(campaign, scorer(EQUAL, 5)) == 11
    course = campaign_result(campaign).rounds
    assert "after 4 of 4 rounds" in course.summary and course.looks[-1].captions == 96


def test_the_last_round_ends_by_itself_once_the_panel_has_done_what_it_can(in_rounds):
    campaign = in_rounds(rounds=2, ratings=3)
    panel = [admit(campaign, OPEN_LINK) for _ in range(3)]
    for _ in range(8):
        for person in panel:
            do_hit(campaign, scorer(EQUAL), person)
    for person in panel[:2]:
        while isinstance(claim_hit(person), Assignment):
            do_hit(campaign, scorer(EQUAL), person)
    tend_rounds()
    assert not campaign_result(campaign).rounds.ended
    Assignment.objects.update(finished_at=F("finished_at") - timedelta(minutes=91))
    tend_rounds()
    assert campaign_result(Campaign.objects.get()).rounds.ended == "videos"


def test_differences_get_hits_short_enough_for_many_people(make_dataset):
    dataset = make_dataset(videos=100, systems=("good", "poor"))
    options = {"only_differences": True, "per_screen": 2}
    assert estimate_campaign(dataset, **options).hits == 13
    assert create_campaign("c", dataset, **options).hits.count() == 13
