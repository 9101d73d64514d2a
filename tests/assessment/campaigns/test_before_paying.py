"""What a researcher is told, and offered, before anyone is paid."""

import json
from decimal import Decimal

import pytest

from assessment.campaigns.costs import campaign_costs
from assessment.campaigns.creating import create_campaign, draft_campaign
from assessment.campaigns.estimate import estimate_campaign
from assessment.campaigns.progress import campaign_progress
from assessment.collection.admission import INVITATION, admit
from assessment.collection.offering import Refusal, claim_hit
from assessment.method import plan
from assessment.models import Campaign
from assessment.results.findings import campaign_result
from assessment.results.reports.exports import EXPORTS, export
from captioning.datasets.importing import store_captions
from captioning.datasets.queries import captions_of
from captioning.errors import UserError
from tests.fixtures import do_hit


@pytest.fixture
def dataset(make_dataset):
    """Its fourth system thinks aloud, failed on two videos, and lacks ten."""
    dataset = make_dataset(videos=40)
    good = list(captions_of(dataset)["good"].items())[:30]
    own = {video: f"<think>Let me see.</think> {text} today" for video, text in good}
    store_captions(dataset, "chatty", own | dict.fromkeys(list(own)[:2], "Error: timed out"))
    return dataset


def notes_of(dataset, **options):
    drafted = draft_campaign(dataset, **options).campaign.notes
    assert set(drafted) <= set(estimate_campaign(dataset, **options).notes)
    return " ".join(drafted)


def test_failures_tags_and_gaps_are_named_with_their_remedies(dataset):
    notes = notes_of(dataset)
    assert "chatty has an error message in place of the caption for 2 of 30 videos" in notes
    assert "reasoning tags in the caption for 28 of 30" in notes and "--strip-reasoning" in notes
    assert "chatty lacks 10 videos, left out for every system" in notes
    assert "leave chatty out (--systems), or rate an empty caption" in notes
    assert "chatty" not in notes_of(dataset, systems=["good", "fair"])


def test_gaps_can_be_rated_as_empty_and_tags_stripped(dataset):
    options = {"missing": "empty", "strip_reasoning": True}
    assert "reasoning" not in notes_of(dataset, **options)
    campaign = create_campaign("c", dataset, **options)
    texts = [own["chatty"] for own in campaign.clips.values_list("captions", flat=True)]
    assert campaign.videos == estimate_campaign(dataset, **options).videos == 40
    assert (texts.count(""), sum(text.startswith("a ") for text in texts)) == (10, 28)
    assert "<think>" in captions_of(dataset)["chatty"]["v15"]


def test_a_preview_prices_and_checks_and_stores_nothing(dataset, dacap, capsys):
    create = ("campaign", "create", "c", "--dataset", "clips", "--reward", "2")
    preview = " ".join(dacap(*create, "--preview").split())
    assert "People 2 Cost 4.00 Cost at most 16.00" in preview and "error message" in preview
    assert not Campaign.objects.exists()
    dacap(*create)
    assert "People 2 Cost 4.00" in " ".join(capsys.readouterr().err.split())


def test_a_plan_takes_its_sizes_from_the_dataset(make_dataset, dacap, admin_client):
    dataset = make_dataset(videos=40)
    planned = json.loads(dacap("plan", "--dataset", "clips", "--budget", 60, "--json"))
    # Captions of 5, 4 and 4 words.
    alike = plan(3, 0.4, 13 / 3, 12, videos=40, budget=60)
    assert (planned["videos"], planned["ratings"], planned["cost"]) == (
        40,
        alike.ratings,
        alike.cost,
    )
    sent = {"dataset": dataset.pk, "hourly_pay": 12, "budget": 60}
    assert admin_client.post("/api/campaigns/plan/", sent, "application/json").json() == planned
    with pytest.raises(UserError, match="40 videos to rate, not 41"):
        dacap("plan", "--dataset", "clips", "--videos", 41)


def test_a_small_panel_shares_some_hits_and_gets_an_agreement_figure(
    make_dataset, dacap, admin_client, fake_java
):
    fake_java()
    options = {"assessors": 3, "hit_size": 36, "reward": Decimal(1)}
    dataset = make_dataset(videos=30)
    with pytest.raises(UserError, match="has 7 HITs to do\\. Allow each of them 3"):
        create_campaign("c", dataset, hits_per_assessor=1, **options)
    campaign, estimate = (
        create_campaign("c", dataset, **options),
        estimate_campaign(dataset, **options),
    )
    assert campaign_costs(campaign).most == estimate.most_cost == 7 + 5 * 3
    panel = [admit(campaign, INVITATION, f"expert-{name}") for name in "abc"]
    done = [do_hit(campaign, assessor=panel[turn % 3]).hit.number for turn in range(7)]
    assert done == [1, 1, 1, 2, 3, 4, 5] and claim_hit(panel[1]) == Refusal.DONE
    assert campaign_progress(campaign).complete and estimate.assignments == 7
    agreement = campaign_result(campaign).agreement
    assert (agreement.captions, agreement.assessors, agreement.alpha) == (18, 3, 1)

    assert "(expert-a), kept" in dacap("results", "c", "--assessors")
    for path in (
        f"/campaigns/{campaign.pk}/assessors/",
        f"/api/campaigns/{campaign.pk}/assessors/",
    ):
        assert "expert-a" in admin_client.get(path).text
    texts = [name for name in EXPORTS if not name.endswith((".svg", ".pdf", ".zip"))]
    assert [name for name in texts if b"expert-" in export(campaign, name)] == []
    assert "Krippendorff's α (interval) was 1.00" in export(campaign, "methods.txt").decode()
