"""Renaming systems, taking them out of the competition, and choosing the table's columns."""

import io
import json
from decimal import Decimal
from zipfile import ZipFile

import pytest

from assessment.campaigns.administration import change_settings
from assessment.campaigns.creating import create_campaign
from assessment.campaigns.presentation import choose_columns, present_system, present_systems
from assessment.collection.admission import INVITATION, admit
from assessment.results.examples import captions_behind
from assessment.results.findings import campaign_findings
from assessment.results.reports.exports import EXPORTS, export
from captioning.errors import UserError
from tests import needs
from tests.fixtures import do_hit


@pytest.fixture
def campaign(make_dataset, fake_java):
    fake_java()
    campaign = create_campaign("study", make_dataset(videos=30), videos=12, ratings=4)
    for _ in range(3):
        do_hit(campaign)
    return campaign


def z_by_name(result):
    return {row.name: row.z for row in (*result.systems, *result.out_of_competition)}


def text(campaign, name):
    return export(campaign, name).decode()


def test_roles_change_the_ranking_and_the_signature_but_nobodys_z(campaign, dacap, tmp_path):
    before = z_by_name(campaign_findings(campaign).result)
    dacap("campaign", "system", "study", "good", "--role", "out-of-competition", "--label", "Ours")
    result = campaign_findings(campaign).result
    assert result.headline.startswith("fair is best") and len(result.pairs) == 1
    assert z_by_name(result) == {
        "Ours": before["good"],
        "fair": before["fair"],
        "poor": before["poor"],
    }
    assert [pair.significant for pair in result.out_of_competition[0].pairs] == [True, True]

    present_system(campaign, "poor", role="withdrawn")
    findings = campaign_findings(campaign)
    assert z_by_name(findings.result) == {"Ours": before["good"], "fair": before["fair"]}
    assert "|out-of-competition:Ours|withdrawn:poor|" in findings.result.signature
    assert set(findings.metrics) == {"Ours", "fair"}
    assert "withdrawn from the result: poor." in text(campaign, "methods.txt")
    (tmp_path / "r.csv").write_text(text(campaign, "ratings.csv"))
    again = json.loads(dacap("score", tmp_path / "r.csv", "--json"))
    assert again == json.loads(json.dumps(findings.result.to_dict()))


def test_a_new_name_reaches_every_export_and_page(campaign, admin_client):
    sent = {"do": "systems", "label1": "Ours", "role1": "out-of-competition"}
    unchanged = {"label0": "fair", "role0": "competing", "label2": "poor", "role2": "competing"}
    admin_client.post(f"/campaigns/{campaign.pk}/settings/", sent | unchanged)
    campaign.refresh_from_db()
    assert (campaign.labels, campaign.roles) == ({"good": "Ours"}, {"good": "out-of-competition"})
    assert [name for name in EXPORTS if b"good" in export(campaign, name)] == []
    assert captions_behind(campaign, "Ours")[0].captions[0].startswith("a ")
    rows = admin_client.get(f"/campaigns/{campaign.pk}/results/").context["rows"]
    assert [admin_client.get(link).context["name"] for _, link, _ in rows] == [
        *("fair", "poor", "Ours", "Human")
    ]


def test_names_can_be_swapped_but_not_shared_and_someone_must_compete(campaign):
    present_systems(campaign, {"good": "poor", "poor": "good"}, {})
    assert campaign_findings(campaign).result.systems[0].name == "poor"
    for labels, roles, cause in (
        ({"fair": "good"}, {}, "Two systems would be named"),
        ({"nobody": "x"}, {}, "does not rate"),
        ({}, {"fair": "best"}, "role is"),
        ({}, dict.fromkeys(campaign.systems, "withdrawn"), "must stay"),
    ):
        with pytest.raises(UserError, match=cause):
            present_systems(campaign, labels, roles)


def test_trecvids_human_run_need_not_win(dacap):
    scores = next(needs.data("trecvid2017").glob("*.csv"))
    first = json.loads(dacap("score", scores, "--json"))["systems"][0]
    result = json.loads(dacap("score", scores, "--out-of-competition", first["name"], "--json"))
    assert "HUMAN" in first["name"] and "HUMAN" not in result["headline"]
    assert result["out_of_competition"][0]["z"] == first["z"]
    with pytest.raises(UserError, match="no system is named nobody"):
        dacap("score", scores, "--withdraw", "nobody")


def test_the_table_says_what_each_column_covers_and_carries_its_warnings(campaign, dacap):
    warning = "CIDEr's weights come from only 30 videos"
    for name in ("table.tex", "table.md"):
        assert (
            "of 12 videos by the guarded method, beside automatic metrics over 30 videos"
            in text(campaign, name)
        )
    assert all(warning in text(campaign, name) for name in ("table.tex", "table.md", "table.csv"))
    dacap("campaign", "columns", "study", "bleu-4", "length")
    campaign.refresh_from_db()
    assert text(campaign, "table.md").startswith("| System | BLEU-4 | Length | Raw DA |")
    assert warning not in text(campaign, "table.tex")
    with pytest.raises(UserError, match="no column 'SPICE'"):
        choose_columns(campaign, ["SPICE"])


def test_the_paragraph_and_bundle_say_what_was_asked_of_whom_for_what(campaign):
    change_settings(campaign, texts={"statement": "It is true"}, currency="GBP", reward=Decimal(2))
    do_hit(campaign, assessor=admit(campaign, INVITATION))
    change_settings(campaign, texts={"statement": "Never shown"})
    paragraph = text(campaign, "methods.txt")
    readme = ZipFile(io.BytesIO(export(campaign, "bundle.zip"))).read("README.txt").decode()
    assert "In 3 HITs, they rated the statement “The caption describes" in paragraph
    assert "In 1 HIT, they rated the statement “It is true”" in paragraph
    assert "recruited by an open link (3), by personal invitation (1)." in paragraph
    assert "2.00 GBP" in paragraph
    for said in ("It is true", "Use any part of the slider", "by personal invitation", "GBP"):
        assert said in readme
    assert "Never shown" not in paragraph + readme
