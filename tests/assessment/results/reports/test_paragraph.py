import json
from decimal import Decimal

from assessment.campaigns.administration import change_settings, close_campaign
from assessment.campaigns.creating import create_campaign
from assessment.campaigns.extending import extend_campaign
from assessment.results.findings import campaign_findings
from assessment.results.reports.paragraph import methods_paragraph
from tests.fixtures import do_hit


def paragraph(campaign):
    return methods_paragraph(campaign, campaign_findings(campaign))


def test_each_hit_is_described_by_the_watching_rule_that_it_had(make_campaign):
    campaign = make_campaign(min_watch=0.4, ratings=2)
    campaign.clips.update(seconds=10)
    do_hit(campaign)
    change_settings(campaign, min_watch=None)
    assert "play it for at least 0.4 s, or to its end, and rated" in paragraph(campaign)
    assert "less of the video" not in paragraph(campaign)
    do_hit(campaign)
    assert "or to its end (in 1 HIT) or to its end (in 1 HIT), and rated" in paragraph(campaign)
    assert "In 54 ratings, less of the video had been played" in paragraph(campaign)


def test_videos_and_hits_count_once_they_are_rated(make_dataset):
    campaign = create_campaign("c", make_dataset(videos=30), videos=12)
    assert "We set out to evaluate 3 systems" in paragraph(campaign)
    do_hit(campaign)
    extend_campaign(campaign, 12)
    assert "on 12 videos drawn at random from 30" in paragraph(campaign)
    assert "formed 1 task" in paragraph(campaign)
    assert not any("small study" in note for note in campaign.notes)
    close_campaign(campaign)
    assert "It ended with 1 of 2 HITs complete." in paragraph(campaign)


def test_pay_is_what_each_hit_was_taken_on(make_campaign):
    campaign = make_campaign(ratings=3, reward=Decimal("2.00"))
    do_hit(campaign)
    change_settings(campaign, reward=Decimal("3.00"))
    assert "and paid 2.00, or " in paragraph(campaign)
    do_hit(campaign)
    assert "and paid 2.00 to 3.00, or " in paragraph(campaign)
    change_settings(campaign, reward=None)
    do_hit(campaign)
    assert "the pay for 1 HIT is not on record" in paragraph(campaign)
    change_settings(campaign, reward=Decimal("9.00"))
    assert "is taken to have earned 2.00 to 9.00" in paragraph(campaign)
    assert "The pay for 1 HIT was not recorded at the time." in paragraph(campaign)


def test_this_panel_only_reaches_the_paragraph_and_the_ratings_file(make_campaign, dacap, tmp_path):
    campaign = make_campaign(ratings=2)
    do_hit(campaign), do_hit(campaign)
    assert "share an assessor or a video" in paragraph(campaign)
    dacap("campaign", "set", "study", "--panel-only")
    assert "treating the panel of assessors as fixed" in paragraph(campaign)
    (tmp_path / "ratings.csv").write_text(dacap("campaign", "ratings", "study"))
    again = json.loads(dacap("score", tmp_path / "ratings.csv", "--json"))
    result = campaign_findings(campaign).result
    assert (again["headline"], again["signature"]) == (result.headline, result.signature)
    assert "is best for this panel only" in result.headline


def test_a_small_extension_has_fewer_repeats(make_dataset):
    campaign = create_campaign("c", make_dataset(videos=13), videos=12, method="classic")
    assert "and 6 repeated items." in paragraph(campaign)
    extend_campaign(campaign, 1)
    assert "and up to 6 repeated items." in paragraph(campaign)
