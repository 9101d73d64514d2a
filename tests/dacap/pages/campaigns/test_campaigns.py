import re
from decimal import Decimal
from html import unescape

import pytest

from assessment.campaigns.administration import change_settings
from assessment.campaigns.creating import create_campaign
from assessment.collection.texts import DEFAULTS
from assessment.crowds.links import add_panel, panel_settings
from assessment.models import Campaign, Rating
from assessment.results.findings import campaign_findings
from assessment.results.reports.exports import export
from captioning.models import Job, StoredScore
from tests.fixtures import careless_score, do_hit

FORM = {"systems": ["good", "poor"], "split": "all", "ratings": 2, "method": "guarded", "seed": 0}


@pytest.fixture
def campaign(make_campaign):
    return make_campaign(ratings=2)


def test_the_estimate_needs_no_name_and_matches_the_campaign(send, make_dataset):
    keys = [make_dataset().pk]
    estimate = send("estimate", keys, "campaign", reward="1.25", **FORM).context["estimate"]
    assert "12 can be rated" in send("estimate", keys, "campaign", videos=13, **FORM).text
    assert not Campaign.objects.exists()
    send("new-campaign", keys, "campaign", name="pilot", reward="1.25", **FORM)
    campaign = Campaign.objects.get()
    assert (campaign.systems, campaign.reward) == (["good", "poor"], Decimal("1.25"))
    assert (estimate.hits, estimate.cost) == (campaign.hits.count(), Decimal("2.50"))
    assert Job.objects.get().arguments["campaign"] == campaign.pk
    again = send("new-campaign", keys, "campaign", name="pilot", **FORM)
    assert "There is already a campaign named" in again.text


def test_a_campaign_is_paused_closed_and_opened(send, campaign):
    for state in ("paused", "closed", "open"):
        assert f"study is {state}." in send("campaign", [campaign.pk], "state", state=state).text
        assert Campaign.objects.get().state == state


def test_more_ratings_raise_the_cap_unless_it_was_changed_too(send, visit, campaign):
    shown = visit("campaign-settings", campaign.pk).context["forms"]["offering"].initial
    fields = {name: value for name, value in shown.items() if value is not None}
    fields["assessors_per_hit"] = 9
    keys = [campaign.pk]
    low = send("campaign-settings", keys, "offering", **fields | {"attempts_per_hit": 3})
    assert "cannot be lower" in low.text
    send("campaign-settings", keys, "offering", **fields)
    assert Campaign.objects.values_list("assessors_per_hit", "attempts_per_hit").get() == (9, 13)


def test_only_texts_that_differ_are_stored(send, campaign):
    as_sent = {key: text.replace("\n", "\r\n") for key, text in DEFAULTS.items()}
    send("campaign-settings", [campaign.pk], "texts", **as_sent | {"next": "Weiter", "low": ""})
    assert Campaign.objects.get().texts == {"next": "Weiter"}


def test_a_pilot_is_extended(send, make_dataset):
    keys = [make_dataset(videos=30).pk]
    send("new-campaign", keys, "campaign", name="pilot", videos=15, **FORM)
    keys = [Campaign.objects.get().pk]
    assert "16 cannot be added" in send("campaign-settings", keys, "extend", videos=16).text
    send("campaign-settings", keys, "extend", videos=15)
    assert Campaign.objects.get().videos == 30


def as_a_browser_sends(page, do):
    """The inputs of one form, as the page has them."""
    form = next(part for part in page.text.split("<form") if f'name="do" value="{do}"' in part)
    inputs = [dict(re.findall(r'([a-z]+)="([^"]*)"', tag)) for tag in form.split("<input")[1:]]
    fields = {one["name"]: unescape(one.get("value", "")) for one in inputs}
    areas = re.findall(r'<textarea name="(\w+)"[^>]*>\n(.*?)</textarea>', form, re.DOTALL)
    fields |= {name: unescape(text) for name, text in areas}
    unticked = [one["name"] for one in inputs if one["type"] == "checkbox"]
    return {k: v.replace("\n", "\r\n") for k, v in fields.items() if k not in (*unticked, "do")}


def test_an_extension_shows_its_cost_first(send, visit, make_dataset):
    campaign = create_campaign("pilot", make_dataset(videos=30), videos=15, reward=Decimal(2))
    keys = [campaign.pk]
    form = as_a_browser_sends(visit("campaign-settings", *keys), "extend")
    bill = send("campaign-settings", keys, "extend", **form | {"videos": 15})
    assert "2.00 in pay, and 8.00 at most" in bill.text and Campaign.objects.get().videos == 15
    send("campaign-settings", keys, "extend", **as_a_browser_sends(bill, "extend"))
    assert Campaign.objects.get().videos == 30


def test_an_older_tab_undoes_no_newer_change(send, visit, campaign):
    keys, page = [campaign.pk], visit("campaign-settings", campaign.pk)
    offering, texts = (as_a_browser_sends(page, do) for do in ("offering", "texts"))
    change_settings(campaign, reward=Decimal("3.00"), texts={"next": "Weiter"})
    send("campaign-settings", keys, "offering", **offering | {"idle_minutes": 45})
    send("campaign-settings", keys, "texts", **texts | {"consent": "Other terms."})
    stored = Campaign.objects.values_list("reward", "idle_minutes", "texts")
    assert stored.get() == (3, 45, {"next": "Weiter", "consent": "Other terms."})
    clash = send("campaign-settings", keys, "offering", **offering | {"reward": "2.50"})
    assert "Someone has changed “Pay for one HIT”" in clash.text and stored.get()[0] == 3
    send("campaign-settings", keys, "offering", **as_a_browser_sends(clash, "offering"))
    assert stored.get()[:2] == (Decimal("2.50"), 45)


def test_a_panel_shows_its_settings_and_keeps_those_that_are_not_changed(
    send, visit, campaign, admin_client
):
    add_panel(campaign, id_parameter="who", code="SHARED", finish_url="https://example.org/done")
    new = as_a_browser_sends(visit("recruit", campaign.pk), "panel")
    page = send("recruit", [campaign.pk], "panel", **new | {"no_work_url": "https://example.org/"})
    assert all(shown in page.text for shown in ("?who=", "SHARED", "example.org/done"))
    filled = as_a_browser_sends(visit("recruit", campaign.pk, panel="panel"), "panel")
    admin_client.post(
        f"{page.request['PATH_INFO']}?panel=panel", filled | {"do": "panel", "code": ""}
    )
    assert list(panel_settings(campaign.crowds.get()).values()) == [
        *("who", "", "https://example.org/done", "", "https://example.org/")
    ]


def test_a_campaign_is_renamed_unless_the_name_is_taken(send, campaign, make_campaign, dacap):
    make_campaign("taken")
    assert (
        "already a campaign"
        in send("campaign-settings", [campaign.pk], "rename", name="taken").text
    )
    send("campaign-settings", [campaign.pk], "rename", name="second")
    dacap("campaign", "rename", "second", "third")
    assert Campaign.objects.get(token=campaign.token).name == "third"


def test_invitations_and_panels_give_their_links(send, visit, campaign):
    assert "either names or a number" in send("recruit", [campaign.pk], "invite").text
    send("recruit", [campaign.pk], "invite", names="=first\r\n\r\nsecond")
    first = f"http://testserver/a/{campaign.assessors.first().token}/"
    assert visit("invitations", campaign.pk).text.splitlines()[1] == f"'=first,{first}"
    page = send("recruit", [campaign.pk], "panel", name="sona", id_parameter="who")
    assert f"/p/{campaign.crowds.get().token}/?who=" in page.text


def test_an_assessor_is_found_overruled_and_erased(send, visit, campaign):
    do_hit(campaign)
    careless = do_hit(campaign, careless_score).assessor
    keys = [campaign.pk, careless.pk]

    def dropped():
        rows = visit("assessors", campaign.pk, standing="dropped").context["rows"]
        return [(assessor, verdict.status) for assessor, verdict in rows]

    assert dropped() == [(careless, "dropped")]
    assert visit("assessor", *keys).text.count("<circle") == 54
    assert "needs a reason" in send("assessor", keys, "overrule", decision="keep").text
    assert (
        "Kept by overrule" in send("assessor", keys, "overrule", decision="keep", reason="x").text
    )
    assert dropped() == []
    assert "54 ratings in 1 HIT" in visit("erase-assessor", *keys).text
    send("erase-assessor", keys, "")
    assert Rating.objects.count() == 54


def test_a_campaign_with_ratings_is_archived_and_one_without_is_deleted(send, make_campaign):
    rated, unrated = make_campaign("rated"), make_campaign("unrated")
    do_hit(rated)
    for campaign in (rated, unrated):
        send("delete-campaign", [campaign.pk], "")
    assert list(Campaign.objects.values_list("name", "state")) == [("rated", "archived")]


def test_every_number_leads_to_its_own_captions(admin_client, visit, campaign):
    assert "There are no ratings yet." in visit("results", campaign.pk).text
    do_hit(campaign)
    page = visit("results", campaign.pk, method="classic").context
    assert page["result"].headline == campaign_findings(campaign, "classic").result.headline
    for line, link, cells in page["rows"]:
        behind = admin_client.get(link).context
        raw = [example.raw for example in behind["page"]]
        assert (behind["name"], behind["method"]) == (line.name, "classic")
        assert f"{sum(raw) / len(raw):.1f}" == line.raw
        if line.cluster:
            cider = cells[page["table"].metrics.index("CIDEr")]
            values = [example.metric for example in admin_client.get(cider.link).context["page"]]
            assert f"{100 * sum(values) / len(values):.1f}" == cider.text


@pytest.mark.parametrize(("limit", "value"), [("FEW_CAPTIONS", 35), ("SHORT_CHARACTERS", 0.01)])
def test_a_large_campaigns_ranking_does_not_wait_for_its_metrics(
    visit, campaign, monkeypatch, limit, value
):
    monkeypatch.setattr(f"assessment.results.findings.{limit}", value)
    do_hit(campaign)
    early = {name: export(campaign, name) for name in ("ratings.csv", "items.csv", "pairs.csv")}
    first = visit("results", campaign.pk)
    assert 'data-refresh="0"' in first.text
    assert (first.context["table"].metrics, StoredScore.objects.count()) == ((), 0)
    whole = visit("results", campaign.pk, wait=1).context["table"]
    assert "CIDEr" in whole.metrics
    assert [line.z for line in whole.lines] == [line.z for line in first.context["table"].lines]
    assert visit("results", campaign.pk).context["table"] == whole
    assert early == {name: export(campaign, name) for name in early}


def test_downloads_and_figures_follow_the_method_and_the_ratings(visit, campaign):
    do_hit(campaign)
    table = visit("download", campaign.pk, "table.tex", method="classic")
    assert (
        table.content == export(campaign, "table.tex", "classic") != export(campaign, "table.tex")
    )
    assert table["Content-Disposition"] == 'attachment; filename="study-table.tex"'
    assert visit("download", campaign.pk, "secret-key").status_code == 404
    before = visit("figure", campaign.pk, "ranking").content
    do_hit(campaign, lambda item: 95 if item.kind == "reference" else item.position % 9)
    assert visit("figure", campaign.pk, "ranking").content != before
