import csv
import io
import json

import numpy as np
import pytest

from assessment.campaigns.controls import replace_control
from assessment.campaigns.creating import create_campaign
from assessment.campaigns.estimate import estimate_campaign, plan_for_dataset
from assessment.campaigns.extending import extend_campaign
from assessment.campaigns.options import CampaignOptions
from assessment.collection.admission import OPEN_LINK, admit
from assessment.collection.content import hit_content
from assessment.collection.dataframes import items_frame, ratings_frame
from assessment.collection.offering import claim_hit
from assessment.collection.simulation import simulate_assessor
from assessment.method.quality.personas import CAREFUL, NEVER_WATCHES
from assessment.models import Campaign, Item
from assessment.results.findings import campaign_result
from captioning.errors import UserError
from tests.descriptions import with_descriptions

OWN = [
    {
        "name": "invents",
        "statement": "It makes things up",
        "direction": "lower",
        "measures": "accuracy",
    },
    {"name": "style", "statement": "It reads well", "low": "No", "high": "Yes"},
]


@pytest.fixture
def dataset(make_dataset):
    return with_descriptions(make_dataset(videos=24, simulated=True))


def truth(video, text):
    sentences = text.split(". ")
    return sum(f"cat{video[1:]}x" in sentence for sentence in sentences) / len(sentences)


def kinds(campaign):
    return set(Item.objects.filter(hit__campaign=campaign).values_list("kind", flat=True))


def test_length_chooses_the_controls_unless_told_otherwise(dataset):
    assert kinds(create_campaign("a", dataset)) == {"system", "planted", "shortened", "mismatch"}
    assert "shortened" not in kinds(create_campaign("b", dataset, questions=OWN))
    assert "degraded" in kinds(create_campaign("c", dataset, controls_for="sentences"))
    assert "degraded" in kinds(create_campaign("d", dataset, method="classic"))


@pytest.mark.parametrize("per_screen", [1, 3])
def test_plan_estimate_and_campaign_agree(dataset, per_screen):
    options = {"questions": "detailed", "mark_errors": True, "per_screen": per_screen}
    planned = plan_for_dataset(dataset, 12, **options)
    estimate = estimate_campaign(dataset, **options)
    campaign = create_campaign("c", dataset, hit_size=planned.hit_size, **options)
    assert planned.hits == estimate.hits == campaign.hits.count()
    assert planned.hit_minutes == pytest.approx(estimate.minutes_per_hit, rel=0.06)
    assert planned.hit_size == campaign.design.size


@pytest.mark.parametrize("per_screen", [1, 3])
def test_a_campaign_and_its_exported_ratings_agree(dataset, per_screen, dacap, tmp_path):
    options = {"questions": OWN, "mark_errors": True, "per_screen": per_screen, "hit_size": 24}
    campaign = create_campaign("c", dataset, videos=16, **options)
    extend_campaign(campaign, 8, hit_size=27)
    rng = np.random.default_rng(0)
    for persona in (CAREFUL, NEVER_WATCHES, CAREFUL, CAREFUL):
        simulate_assessor(campaign, persona, truth, rng)
    assert [one.kept for one in campaign_result(campaign).assessors] == [True, False, True, True]
    frame = ratings_frame(campaign)
    invents = frame[(frame["question"] == "invents") & (frame["assessor"] == "simulated-001")]
    assert (invents["score"] == 100 - invents["slider"]).all()
    assert invents[invents["kind"] == "mismatch"]["slider"].mean() > 70
    (tmp_path / "r.csv").write_text(dacap("campaign", "ratings", "c"))
    alone = json.loads(dacap("score", tmp_path / "r.csv", "--json"))
    own = campaign_result(campaign).to_dict()
    assert all(alone[key] == own[key] for key in ("systems", "pairs", "assessors", "signature"))


def test_the_items_file_has_the_text_that_is_shown(dataset):
    dataset.systems.get(name="good").captions.filter(video__name="v0").update(
        text="<think>Hm.</think>## Cats\n- **one** cat\n- two cats"
    )
    campaign = create_campaign("c", dataset)
    shown = [item["caption"] for hit in campaign.hits.all() for item in hit_content(hit)["items"]]
    assert list(items_frame(campaign)["caption"]) == shown
    assert "Cats\n\n• one cat\n• two cats." in shown


def test_practice_has_a_sentence_to_mark_and_is_not_in_the_hit(dataset):
    content = hit_content(create_campaign("c", dataset, mark_errors=True, hit_size=16).hits.first())
    first, second = content["practice"]
    ((start, end),) = first["planted"][0]
    assert first["caption"][start:end][:14] not in first["caption"][:start]
    assert (first["fits"], second["fits"]) == (True, False)
    assert first["caption"] not in [item["caption"] for item in content["items"]]


@pytest.mark.parametrize("per_screen", [1, 2])
def test_a_control_can_be_drawn_again_until_its_hit_is_taken(dataset, dacap, per_screen):
    campaign = create_campaign("c", dataset, per_screen=per_screen, hit_size=24)

    def controls():
        rows = csv.DictReader(io.StringIO(dacap("campaign", "controls", "c")))
        return {row["item"]: row for row in rows if row["hit"] == "1"}

    for kind in ("planted", "shortened", "mismatch"):
        old = next(row for row in controls().values() if row["kind"] == kind)
        dacap("campaign", "controls", "c", "--replace", old["item"])
        new = controls()[old["item"]]
        assert (new["kind"], new["video"]) == (kind, old["video"])
        assert new["caption"] != old["caption"]
        assert not set(new["planted"].splitlines()) & set(old["planted"].splitlines())
        assert all(truth(new["video"], one) == 0 for one in new["planted"].splitlines())
    claim_hit(admit(campaign, OPEN_LINK))
    with pytest.raises(UserError, match="may have been seen"):
        replace_control(campaign, old["item"])
    with pytest.raises(UserError, match="no control 'h1'"):
        replace_control(campaign, "h1")


def test_the_page_and_the_api_show_and_replace_controls(dataset, admin_client):
    campaign = create_campaign("c", dataset)
    listed = admin_client.get(f"/api/campaigns/{campaign.pk}/controls/").json()["results"]
    old = next(one for one in listed if one["kind"] == "planted")
    page = f"/campaigns/{campaign.pk}/controls/?kind=planted"
    assert f"<mark>{old['planted'][0]}</mark>" in admin_client.get(page).text
    new = admin_client.post(f"/api/campaigns/{campaign.pk}/replace-control/", {"item": old["item"]})
    assert new.json()["planted"] != old["planted"]
    after = admin_client.post(page, {"do": "replace", "item": old["item"]}, follow=True)
    assert new.json()["caption"] not in [one.caption for one in after.context["controls"]]


def by_command(dataset, questions, dacap, client, tmp_path):
    (tmp_path / "q.json").write_text(json.dumps(questions), "utf-8-sig")
    dacap("campaign", "create", "c", "--dataset", dataset, "--questions", tmp_path / "q.json")


def by_form(dataset, questions, dacap, client, tmp_path):
    form = {"do": "campaign", "name": "c", "systems": ["good", "poor"], "questions": "overall"}
    client.post(
        f"/datasets/{dataset.pk}/campaign/", form | {"own_questions": json.dumps(questions)}
    )


def by_api(dataset, questions, dacap, client, tmp_path):
    sent = {"name": "c", "dataset": dataset.pk, "questions": questions}
    client.post("/api/campaigns/", sent, "application/json")


@pytest.mark.parametrize("create", [by_command, by_form, by_api])
def test_each_way_in_takes_own_questions(create, dataset, dacap, admin_client, tmp_path):
    create(dataset, OWN, dacap, admin_client, tmp_path)
    first, second = Campaign.objects.get().asked
    assert (first.direction, second.high, second.measures) == ("lower", "Yes", "other")


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ("details", "no questions named 'details'"),
        (7, "Questions are a list"),
        ([], "1 to 8 questions, not 0"),
        ([{"name": f"q{n}", "statement": "s"} for n in range(9)], "not 9"),
        ([{"name": "a"}], "needs a line of text as its statement"),
        ([{"name": "a", "statement": "s", "reverse": True}], "has 'reverse'"),
        ([{"name": "=1+1", "statement": "s"}], "heads a column"),
        ([{"name": "a", "statement": "s", "direction": "up"}], "higher or lower, not 'up'"),
        ([{"name": "a", "statement": "s"}, {"name": "A", "statement": "t"}], "Two questions"),
        ([{"name": "a", "statement": "s"}, {"name": "overall", "statement": "t"}], "is the mean"),
        ([{"name": "a", "statement": "s", "measures": "other"}], "must be accuracy"),
    ],
)
def test_bad_questions_are_refused(questions, message):
    with pytest.raises(UserError, match=message):
        CampaignOptions(questions=questions)


def test_the_question_that_controls_are_read_on_is_never_guessed_in_silence(dataset):
    unsaid = [{"name": "true", "statement": "It is true"}, {"name": "nice", "statement": "Nice"}]
    assert any(
        "on the first, true" in n for n in estimate_campaign(dataset, questions=unsaid).notes
    )


def test_questions_can_be_reworded_but_not_changed(dataset, dacap, admin_client, tmp_path):
    campaign = create_campaign("c", dataset, questions="detailed", headline="coverage")
    questions = json.loads(dacap("campaign", "questions", "c"))
    questions[1] |= {"name": "Vollständigkeit", "statement": "Nichts fehlt"}
    (tmp_path / "q.json").write_text(json.dumps(questions))
    dacap("campaign", "questions", "c", tmp_path / "q.json")
    campaign.refresh_from_db()
    assert (campaign.headline, campaign.asked[1].measures) == ("Vollständigkeit", "coverage")
    assert campaign.earlier_wordings[0]["questions"][1]["name"] == "coverage"
    path = f"/api/campaigns/{campaign.pk}/questions/"
    swapped = admin_client.post(path, {"questions": questions[::-1]}, "application/json")
    assert "Only names and wording" in swapped.json()["detail"]


@pytest.mark.parametrize(
    ("name", "statement"), [("vrai", "Est-ce vrai\u00a0?"), ("सटीकता", "می\u200cشود\u3000是")]
)
def test_questions_can_be_in_any_script(name, statement):
    [question] = CampaignOptions(questions=[{"name": name, "statement": statement}]).asked
    assert (question.name, question.statement) == (name, statement)
