from decimal import Decimal

import pytest

from assessment.campaigns.administration import close_campaign
from assessment.campaigns.bills import Unconfirmed, agreed_to
from assessment.campaigns.extending import extend_campaign
from assessment.campaigns.joining import add_systems, remove_late_systems
from assessment.campaigns.presentation import present_system
from assessment.models import Campaign, Item, Mark, Rating
from assessment.results.findings import campaign_findings, campaign_result
from assessment.results.history import result_after
from assessment.results.marks import marked_readings, marks_frame
from assessment.results.reports.exports import export
from captioning.datasets.importing import store_captions
from captioning.datasets.queries import captions_of
from captioning.errors import UserError
from tests.rounds import rate, scored_alone, scorer


@pytest.fixture
def rated(make_campaign):
    """A finished campaign, and a system `new` that has fair's caption on every so many videos."""

    def make(copies_every=1000, **options):
        usual = {"per_screen": 3, "hit_size": 42, "reward": Decimal(2)}
        campaign = make_campaign(videos=48, **usual | options)
        rate(campaign, scorer())
        fair = captions_of(campaign.dataset, "all", ["fair"])["fair"]
        own = {v: t + " now" * bool((int(v[1:]) + 1) % copies_every) for v, t in fair.items()}
        store_captions(campaign.dataset, "new", own)
        return campaign

    return make


@pytest.mark.parametrize(
    "design", [{}, {"per_screen": 1, "hit_size": 36}, {"until": "ranking", "rounds": 2}], ids=str
)
def test_a_newcomer_takes_its_place_and_leaves_the_rest_as_they_were(
    rated, design, dacap, tmp_path
):
    campaign = rated(**design)
    present_system(campaign, "good", "Ours")
    before = campaign_findings(campaign).result
    dacap("campaign", "add", "study", "--systems", "new")
    assert rate(campaign, scorer(seed=1)) > 0
    after = campaign_findings(campaign)
    assert [row.name for row in after.result.systems] == ["Ours", "fair", "new", "poor"]
    assert after.result.late == ("new",) and "new" in after.scores
    z = {row.name: row.z for row in after.result.systems}
    assert [z[row.name] for row in before.systems] == pytest.approx(
        [row.z for row in before.systems], abs=0.08
    )
    stood = result_after(campaign, campaign.held_rounds.count() - 1)
    assert [row["z"] for row in stood["systems"]] == pytest.approx([r.z for r in before.systems])
    assert "new joined later, beside Ours" in export(campaign, "methods.txt").decode()
    assert scored_alone(campaign, dacap, tmp_path)
    with pytest.raises(UserError, match=r"must stay|runs in rounds"):
        extend_campaign(campaign, 1)


@pytest.mark.parametrize(("copies_every", "fresh"), [(2, 24), (1, 0)])
def test_a_caption_that_is_already_rated_is_not_paid_for_again(rated, copies_every, fresh):
    campaign = rated(copies_every)
    assert add_systems(campaign, ["new"], videos=48).videos == fresh
    items = Item.objects.filter(hit__round=2, kind="system")
    assert items.values("clip").distinct().count() == fresh
    rate(campaign, scorer(seed=1))
    assert {row.name: row.captions for row in campaign_result(campaign).systems}["new"] == 48


def test_nothing_is_added_before_its_bill_is_agreed_to(rated):
    campaign = rated()
    with pytest.raises(
        Unconfirmed, match=r"on 36 videos, beside good, poor, in 6 HITs\? That is 12"
    ):
        add_systems(campaign, ["new"], agreed_to(""))
    stored = Campaign.objects.get()
    assert "new" not in [*stored.systems, *stored.clips.first().captions]


def test_it_can_be_taken_back_until_someone_has_begun(rated):
    campaign = rated(until="best", rounds=2)
    before = campaign_result(campaign).to_dict(), campaign.hits.count(), campaign.state
    add_systems(campaign, ["new"])
    assert campaign.state == "open" and remove_late_systems(campaign) == ["new"]
    assert (campaign_result(campaign).to_dict(), campaign.hits.count(), campaign.state) == before
    add_systems(campaign, ["new"])
    rate(campaign, scorer(), 1)
    with pytest.raises(UserError, match="may have begun"):
        remove_late_systems(campaign)


def test_what_cannot_join_is_refused(rated, make_campaign):
    campaign = rated()
    store_captions(campaign.dataset, "part", {"v0": "a cat"})
    for systems, message in ((["good"], "already has"), (["part"], "lacks 47"), (["x"], "'?x'?")):
        with pytest.raises(UserError, match=message):
            add_systems(campaign, systems)
    assert add_systems(campaign, ["part"], missing="empty").videos == 36
    running = make_campaign("other", until="best", rounds=2)
    with pytest.raises(UserError, match="rounds go on"):
        add_systems(running, ["new"])


def test_the_page_and_the_api_state_the_bill_first(rated, admin_client):
    campaign = rated()
    api, sent = f"/api/campaigns/{campaign.pk}", {"systems": ["new"], "review": True}
    bill = admin_client.post(f"{api}/add/", sent, "application/json")
    assert bill.status_code == 409
    added = admin_client.post(
        f"{api}/add/", sent | {"confirm": bill.json()["confirm"]}, "application/json"
    )
    assert added.json()["rounds"][1]["late"] == ["new"]
    page, form = f"/campaigns/{campaign.pk}/settings/", {"do": "add", "systems": ["new"]}
    admin_client.post(page, {"do": "unadd"})
    assert not campaign.held_rounds.exists()
    key = admin_client.post(page, form).context["bill"].key
    assert "Joined: new." in admin_client.post(page, form | {"confirm": key}, follow=True).text


def test_taking_it_back_opens_no_campaign_that_was_closed(rated):
    campaign = rated()
    add_systems(campaign, ["new"])
    close_campaign(campaign)
    remove_late_systems(campaign)
    assert Campaign.objects.get().state == "closed"


def test_the_bill_says_that_cut_rounds_cannot_go_on(rated):
    campaign = rated(until="ranking", rounds=4, budget=Decimal(4))
    campaign_result(campaign)
    with pytest.raises(Unconfirmed, match=r"budget has no room.*cannot go on"):
        add_systems(campaign, ["new"], agreed_to("", always_ask=False))


def test_a_wordy_newcomer_gets_hits_that_take_no_longer(rated):
    campaign = rated(per_screen=1, hit_size=60)
    short = captions_of(campaign.dataset, "all", ["new"])["new"]
    store_captions(
        campaign.dataset, "wordy", {v: f"{t.capitalize()}. " * 9 for v, t in short.items()}
    )
    with pytest.raises(Unconfirmed, match="controls are single sentences"):
        add_systems(campaign, ["wordy"], agreed_to(""))
    add_systems(campaign, ["wordy"])
    assert campaign.designs[-1].size < 0.8 * campaign.design.size


def test_reused_marks_are_shown_and_exported_as_they_are_counted(rated):
    campaign = rated(1, mark_errors=True)
    fair = [r for r in Rating.objects.filter(item__kind="system") if r.item.systems == ["fair"]]
    for one in fair[:20]:
        Mark.objects.create(
            assignment=one.assignment, item=one.item, start=0, end=1, severity="major"
        )
    add_systems(campaign, ["new"], videos=48)
    assert marks_frame(campaign)["system"].value_counts().to_dict() == {"fair": 20, "new": 20}
    assert len(marked_readings(campaign, "new")) == 20
