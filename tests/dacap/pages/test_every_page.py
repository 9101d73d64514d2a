"""What must hold on every page: names stay text, and more data brings no more queries."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from assessment.campaigns.administration import overrule_verdict
from assessment.campaigns.creating import create_campaign
from assessment.collection.admission import admit
from assessment.crowds.links import add_panel, invite
from captioning.datasets.browsing import standings
from captioning.datasets.importing import store_captions, store_references
from captioning.jobs import start_job
from captioning.models import Captioner
from tests.fixtures import careful_score, do_hit

HOSTILE = "</title><script>alert(1)</script>\"'><b>"


def addresses(campaign):
    dataset, assessor = campaign.dataset, campaign.assessors.first()
    of_dataset = ("dataset", "videos", "upload", "workbench", "new-campaign")
    of_campaign = ("campaign", "recruit", "assessors", "results", "examples", "campaign-settings")
    routes = [
        ("home",),
        ("jobs",),
        ("account",),
        *((route, dataset.pk) for route in of_dataset),
        *((route, campaign.pk) for route in (*of_campaign, "delete-campaign", "prolific", "mturk")),
        ("pay", campaign.pk),
        ("controls", campaign.pk),
        *((route, campaign.pk, assessor.pk) for route in ("assessor", "erase-assessor")),
        ("video", dataset.pk, dataset.videos.first().pk),
        ("job", dataset.jobs.first().pk),
        ("captioner", dataset.captioners.first().pk),
        ("delete-system", dataset.systems.first().pk),
        ("rename-system", dataset.systems.first().pk),
        ("rename-dataset", dataset.pk),
        ("rename-feature-set", dataset.feature_sets.first().pk),
        ("delete-references", dataset.pk),
        ("delete-references", dataset.pk, dataset.videos.first().pk),
    ]
    examples = reverse("examples", args=[campaign.pk])
    queries = ("system=human", "system=0&metric=CIDEr&order=disputed")
    return [reverse(route, args=keys) for route, *keys in routes] + [
        f"{examples}?{query}" for query in queries
    ]


def fill(dataset, name, size):
    """A campaign with `size` of everything that a page lists."""
    campaign = create_campaign(name, dataset, ratings=size)
    for number in range(size):
        do_hit(campaign, careful_score, admit(campaign, "panel", f"{name}{number}"))
        add_panel(campaign, f"panel{number}")
        start_job("train", dataset, model="s2vt", name=f"{name}{number}")
        Captioner.objects.create(
            name=f"{name}{number}", dataset=dataset, settings={"model": "s2vt"}, epochs=1
        )
        dataset.feature_sets.create(name=f"{name}{number}", stored_settings={})
    invite(campaign, [f"{name} guest {number}" for number in range(size)])
    standings(dataset)
    return campaign


def test_more_data_brings_no_more_queries(make_dataset, admin_client):
    def queries(campaign):
        counts = []
        for address in addresses(campaign):
            admin_client.get(address)
            with CaptureQueriesContext(connection) as captured:
                assert admin_client.get(address).status_code == 200, address
            counts.append(len(captured))
        return counts

    few = queries(fill(make_dataset("small", 12, ("good", "poor")), "pilot", 1))
    large = make_dataset("large", 30, ("good", "fair", "poor", "fourth"))
    assert queries(fill(large, "study", 3)) == few


def test_names_and_captions_stay_text(make_dataset, admin_client):
    dataset = make_dataset(HOSTILE, systems=("good", HOSTILE))
    dataset.videos.filter(name="v0").update(name=HOSTILE)
    store_references(dataset, {HOSTILE: [f"{HOSTILE} is what one person wrote"]}, {})
    captions = {video.name: f"{HOSTILE} {video.pk}" for video in dataset.videos.all()}
    store_captions(dataset, HOSTILE, captions, HOSTILE, replace=True)
    campaign = fill(dataset, HOSTILE, 1)
    overrule_verdict(campaign.assessors.first(), True, HOSTILE)
    dataset.jobs.update(message=HOSTILE, summary=HOSTILE, notes=[HOSTILE])
    for address in addresses(campaign):
        html = admin_client.get(address).text
        nameless = address.endswith(("/account/", "/erase/"))
        assert nameless or "&lt;script&gt;alert(1)" in html, address
        assert "<script>alert" not in html, address
        assert "<b>" not in html, address


def test_simulated_data_says_so_wherever_it_shows(make_dataset, admin_client):
    campaign = fill(make_dataset(simulated=True), "study", 1)
    for address in addresses(campaign):
        if not address.endswith(("/delete/", "/rename/", "/erase/", "/jobs/", "/account/")):
            assert ">Simulated<" in admin_client.get(address).text, address


@pytest.mark.parametrize("query", ["page=x&split=x&method=x&standing=x&q=%00", "page=-99999999999"])
def test_a_mistyped_address_shows_the_usual_page(make_dataset, admin_client, query):
    for address in addresses(fill(make_dataset(), "study", 1)):
        assert admin_client.get(f"{address.partition('?')[0]}?{query}").status_code == 200, address
