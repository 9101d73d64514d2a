"""An option that is declared is in every way in, with nothing more written."""

from decimal import Decimal

import pytest

from assessment.campaigns.administration import CHANGEABLE
from assessment.campaigns.options import OPTIONS
from assessment.models import Campaign
from captioning.errors import UserError

CHOSEN = {
    "videos": 10,
    "ratings": 2,
    "reward": Decimal("1.50"),
    "hits_per_assessor": 3,
    "method": "classic",
    "min_watch": 0.25,
    "controls": 7,
    "attempts_per_hit": 9,
    "idle_minutes": 45,
    "open_claims": 5,
    "seed": 4,
    "anchor": "good",
    "split": "all",
    "sound": True,
    "panel_only": True,
}


def by_command(dataset, dacap, client):
    flags = []
    for name, value in CHOSEN.items():
        flag = OPTIONS[name].flag or f"--{name.replace('_', '-')}"
        flags += [flag] if value is True else [flag, value]
    dacap("campaign", "create", "c", "--dataset", dataset.name, "--as-given", *flags)


def by_form(dataset, dacap, client):
    form = {"do": "campaign", "name": "c", "systems": ["good", "fair", "poor"], **CHOSEN}
    client.post(f"/datasets/{dataset.pk}/campaign/", form)


def by_api(dataset, dacap, client):
    sent = {"name": "c", "dataset": dataset.pk, "uniform_text": False, **CHOSEN}
    client.post("/api/campaigns/", sent, "application/json")


@pytest.mark.parametrize("create", [by_command, by_form, by_api])
def test_each_way_in_stores_every_option(create, make_dataset, dacap, admin_client):
    create(make_dataset(), dacap, admin_client)
    campaign = Campaign.objects.get()
    assert {name: getattr(campaign, OPTIONS[name].stored_as) for name in CHOSEN} == CHOSEN
    assert not campaign.uniform_text


@pytest.mark.parametrize(
    "option", [one for one in CHANGEABLE.values() if one.is_number], ids=lambda one: one.name
)
def test_each_way_in_holds_a_setting_to_its_bounds(option, make_campaign, dacap, admin_client):
    campaign, beyond = make_campaign(), int(option.most) + 1
    with pytest.raises(UserError, match=f"{option.title} must be"):
        dacap("campaign", "set", "study", option.flag, beyond)
    sent = admin_client.patch(
        f"/api/campaigns/{campaign.pk}/", {option.name: beyond}, "application/json"
    )
    assert list(sent.json()) == [option.name]
    page = admin_client.post(
        f"/campaigns/{campaign.pk}/settings/", {"do": "offering", option.name: beyond}
    )
    assert "less than or equal" in page.context["forms"]["offering"].errors[option.name][0]


def test_a_form_encoded_change_leaves_the_flags_alone(make_campaign, admin_client):
    path = f"/api/campaigns/{make_campaign(panel_only=True).pk}/"
    changed = admin_client.patch(path, "reward=2", "application/x-www-form-urlencoded").json()
    assert (changed["reward"], changed["panel_only"]) == ("2.00", True)


def test_a_limit_can_be_lifted_again(make_campaign, dacap):
    make_campaign(hits_per_assessor=2, min_watch=1, panel_only=True)
    lifted = ("--hits-per-assessor", "none", "--min-watch", "none", "--no-panel-only")
    dacap("campaign", "set", "study", *lifted)
    stored = Campaign.objects.values_list("hits_per_assessor", "min_watch", "panel_only")
    assert stored.get() == (None, None, False)
