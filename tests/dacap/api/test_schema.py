"""The published schema is valid, and no request made from it is a server error."""

import os

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis import GenerationMode

from assessment.collection.admission import INVITATION, admit
from assessment.collection.offering import claim_hit
from captioning.jobs import start_job
from tests.fixtures import do_hit

# Raise it for a longer hunt.
EXAMPLES = int(os.environ.get("DACAP_TEST_EXAMPLES", 3))


@pytest.fixture
def real_values(make_campaign, settings):
    """For a path, values of its parameters that exist, so that requests get past the 404."""
    settings.ALLOWED_HOSTS = ["localhost"]
    campaign = make_campaign(ratings=2)
    assessor, dataset = do_hit(campaign).assessor, campaign.dataset
    begun = claim_hit(admit(campaign, INVITATION))
    rows = {
        "campaigns": campaign,
        "assessors": assessor,
        "datasets": dataset,
        "videos": dataset.videos.first(),
        "systems": dataset.systems.first(),
        "jobs": start_job("metrics", dataset),
    }

    def values(path):
        owner = rows.get(path.partition("/{id}")[0].rpartition("/")[2])
        return {
            "campaign_id": campaign.pk,
            "dataset_id": dataset.pk,
            "token": begun.token if "rating/hits" in path else begun.assessor.token,
            **({"id": owner.pk} if owner else {}),
        }

    return values


@pytest.fixture
def application():
    # As in Django's test client: closing the connection would end the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_the_schema_is_valid(dacap, db, tmp_path):
    dacap("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/campaigns/{id}/results/" in (tmp_path / "schema.yml").read_text()


def test_the_browsable_page_loads_nothing_from_outside(admin_client):
    page = admin_client.get("/api/docs/").content.decode()
    assert "/static/drf_spectacular_sidecar/" in page
    assert "https://" not in page


def test_schemathesis_finds_no_server_error(application, real_values, authorization):
    schema = schemathesis.openapi.from_wsgi("/api/schema/?format=json", application)
    statuses = []

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=[*HealthCheck])
    @given(strategies.data())
    def fuzz(cases, data):
        case = data.draw(cases)
        real = real_values(case.path)
        case.path_parameters = {k: real.get(k, v) for k, v in (case.path_parameters or {}).items()}
        with transaction.atomic():
            response = case.call(headers={"Authorization": authorization})
            transaction.set_rollback(True)
        assert response.status_code < 500, case
        statuses.append(response.status_code)

    for found in schema.get_all_operations():
        operation = found.ok()
        fuzz(operation.as_strategy())
        if operation.body:
            fuzz(operation.as_strategy(GenerationMode.NEGATIVE))
    assert {200, 201, 202, 204, 400} <= set(statuses)
