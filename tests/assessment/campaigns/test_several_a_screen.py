"""A campaign of several captions a screen, from its plan to its exports."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from django.db import connection

from assessment.campaigns.creating import create_campaign, draft_campaign
from assessment.campaigns.estimate import estimate_campaign
from assessment.campaigns.extending import extend_campaign
from assessment.campaigns.progress import campaign_progress
from assessment.collection.admission import OPEN_LINK, admit
from assessment.collection.content import assignment_content
from assessment.collection.offering import claim_hit
from assessment.collection.saving import Answer, OutOfTurn, submit_rating
from assessment.collection.texts import DEFAULTS
from assessment.models import Campaign, Rating
from assessment.results.findings import campaign_result
from assessment.results.metric_jobs import build_campaign
from assessment.results.reports.exports import EXPORTS, export
from captioning.errors import UserError
from captioning.support.progress import silent
from tests.fixtures import careless_score, do_hit
from tests.jobs import run_waiting_jobs


@pytest.fixture
def dataset(make_dataset, fake_java):
    fake_java()
    return make_dataset(videos=60)


@pytest.fixture
def campaign(dataset):
    """Three HITs, each of 8 screens of systems and 8 of controls."""
    return create_campaign("c", dataset, per_screen=3, videos=24, hit_size=48, reward=Decimal(2))


@pytest.fixture
def assignment(campaign):
    return claim_hit(admit(campaign, OPEN_LINK))


def scores():
    return list(Rating.objects.order_by("item__position").values_list("score", flat=True))


def test_a_screen_is_saved_whole_or_not_at_all_and_only_the_last_can_change(assignment):
    def send(screen, given, changes=0):
        return submit_rating(assignment.token, screen, Answer(given, 1, changes))

    for wrong in (50, [1, 2], [1, 2, 3, 4], [1, None, 3], [1, 2, 101]):
        with pytest.raises(UserError, match=r"takes 3 scores|whole number"):
            send(1, wrong)
    assert [send(1, given).rated_elsewhere for given in ([1, 2, 3], [1, 2, 3], [3, 2, 1])] == [
        *(False, False, True)
    ]
    send(1, [4, 5, 6], changes=1)
    assignment.refresh_from_db()
    assert assignment_content(assignment)["last"]["score"] == [4, 5, 6]
    send(2, None)
    with pytest.raises(OutOfTurn):
        send(1, [7, 8, 9], changes=2)
    assert scores() == [4, 5, 6, None, None, None]
    assert campaign_progress(assignment.hit.campaign).ratings == 3


@pytest.mark.django_db(transaction=True)
def test_different_screens_sent_at_once_never_mix(assignment):
    def send(score, changes):
        try:
            submit_rating(assignment.token, 1, Answer([score] * 3, 1, changes))
        finally:
            connection.close()

    for changes in (0, 1):
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(send, range(10 * changes, 10 * changes + 6), [changes] * 6))
        assert len(scores()) == 3 and {score // 10 for score in scores()} == {changes}
        assert len(set(scores())) == 1


def test_the_page_is_told_of_videos_and_captions_alone(assignment):
    content = assignment_content(assignment)
    assert {tuple(screen) for screen in content["items"]} == {("video", "seconds", "caption")}
    assert [len(screen["caption"]) for screen in content["items"]] == [3] * 16
    assert [screen["fits"] for screen in content["practice"]] == [[True, False], [False, True]]


def test_from_ratings_to_exports_that_give_the_same_result(campaign, dacap, tmp_path):
    do_hit(campaign, careless_score)
    for _ in range(3):
        do_hit(campaign)
    result = campaign_result(campaign)
    assert sorted(verdict.status for verdict in result.assessors) == ["dropped", *["kept"] * 3]
    assert result.headline.startswith("good is best") and result.pairs[0].wins == 1
    assert [system.captions for system in result.systems] == [24] * 3
    assert "|design:guarded-(8+4+4)x3|" in result.signature
    files = {name: export(campaign, name) for name in EXPORTS if not name.endswith(".pdf")}
    assert b"up to 3 captions side by side" in files["methods.txt"]
    items = list(csv.DictReader(io.StringIO(files["items.csv"].decode())))
    places = [(row["round"], row["screen"], row["slot"]) for row in items[2:4]]
    assert places == [("1", "1", "3"), ("1", "2", "1")]
    (tmp_path / "r.csv").write_bytes(files["ratings.csv"])
    again = json.loads(dacap("score", tmp_path / "r.csv", "--json"))
    assert again == json.loads(json.dumps(result.to_dict()))
    assert campaign_result(campaign, "classic").systems[0].name == "good"


def test_a_pilot_informs_the_plan_and_its_extension_takes_that_length(campaign, dacap):
    with pytest.raises(UserError, match="a pilot needs 3 kept assessors"):
        dacap("plan", "--pilot", "c")
    for _ in range(3):
        do_hit(campaign)
    planned = json.loads(dacap("plan", "--pilot", "c", "--json"))
    assert (planned["videos"], planned["per_screen"]) == (60, 3)
    # These assessors took moments.
    usual = json.loads(dacap("plan", "--dataset", "clips", "--per-screen", 3, "--json"))
    assert planned["hours"] < usual["hours"] / 100
    assert extend_campaign(campaign, 36, hit_size=78) == 2
    assert do_hit(campaign).hit.size == 78
    assert "guarded-(8+4+4)x3-(18+4+4)x3|" in campaign_result(campaign).signature


@pytest.mark.parametrize("options", [{"per_screen": 3}, {"per_screen": 2}, {"per_screen": 6}])
def test_plan_estimate_and_layout_agree(dataset, dacap, options):
    hits = draft_campaign(dataset, **options).hits
    estimate = estimate_campaign(dataset, **options)
    asked = ("plan", "--dataset", "clips", "--per-screen", options["per_screen"])
    planned = json.loads(dacap(*asked, "--json"))
    assert planned["hits"] == estimate.hits == len(hits)
    assert planned["hit_items"] == max(map(len, hits)) <= planned["hit_size"]
    assert planned["detectable_gap"] == pytest.approx(estimate.detectable_gap)
    printed = " ".join(dacap(*asked).split())
    assert f"Captions a screen {estimate.per_screen} 1" in printed
    assert f"Create with --hit-size {planned['hit_size']} 100" in printed


def test_the_form_prices_both_and_recommends_the_cheaper(dataset, admin_client):
    dataset.videos.update(seconds=30)
    form = {"do": "campaign", "systems": ["good", "fair", "poor"]}
    page = admin_client.post(f"/datasets/{dataset.pk}/campaign/estimate/", form)
    assert [design.per_screen for design in page.context["designs"]] == [3, 1]
    assert "Recommended: 3 captions a screen" in page.text
    several, single = page.context["designs"]
    alone = page.context["estimate"]
    assert single.hours == pytest.approx(alone.hours + alone.assignments * 2 / 60)
    assert several.hours == estimate_campaign(dataset, per_screen=3).hours


def test_a_large_campaign_is_laid_out_by_a_job_that_can_run_twice(
    dataset, admin_client, monkeypatch
):
    monkeypatch.setattr("dacap.pages.campaigns.creating.MOST_WHILE_WAITING", 10)
    form = {"do": "campaign", "name": "big", "systems": ["good", "poor"], "per_screen": 2}
    path, form = f"/datasets/{dataset.pk}/campaign/", form | {"reward": "1.50"}
    assert "/jobs/" in admin_client.post(path, form).url
    assert "already being built" in admin_client.post(path, form).text
    assert not Campaign.objects.exists()
    [job] = run_waiting_jobs()
    campaign = Campaign.objects.get()
    assert (job.state, job.stage, job.done) == ("done", "Laying out HITs", campaign.hits.count())
    assert (campaign.per_screen, campaign.reward) == (2, Decimal("1.50"))
    assert build_campaign(dataset, silent, **job.arguments).summary == job.summary


def test_the_wording_for_one_caption_can_be_typed_in(campaign, admin_client):
    form = {"do": "texts", "back": DEFAULTS["back"]}
    admin_client.post(f"/campaigns/{campaign.pk}/settings/", form)
    campaign.refresh_from_db()
    assert campaign.texts == {"back": DEFAULTS["back"]}


@pytest.mark.parametrize(
    ("options", "hit_size", "label"),
    [
        ({"per_screen": 3, "controls": 5, "hit_size": 54}, 80, "(16+5+5)x3"),
        ({"per_screen": 3, "controls": 3, "hit_size": 24}, 78, "(18+4+4)x3"),
        ({"controls": 12, "hit_size": 72}, 80, "44+12+12+12"),
        ({"controls": 7, "hit_size": 40}, 100, "70+10+10+10"),
        ({"hit_size": 100}, 30, "12+6+6+6"),
    ],
)
def test_another_length_keeps_the_controls_that_were_asked_for(dataset, options, hit_size, label):
    campaign = create_campaign("c", dataset, videos=24, **options)
    extend_campaign(campaign, 36, hit_size=hit_size)
    assert campaign.designs[-1].label == label


def test_the_bill_for_another_length_gives_its_minutes_and_warnings(campaign):
    campaign.clips.update(seconds=60)
    bills = []
    extend_campaign(campaign, 18, bills.append, hit_size=78)
    extend_campaign(campaign, 18, bills.append)
    # 78 captions, each 20 s to watch, about 1 s to read and 4 s to answer.
    assert "The longest takes about 33 minutes to rate, after 2 for" in bills[0].question
    assert "tire and give up beyond 30" in bills[0].question
    assert "minutes" not in bills[1].question
