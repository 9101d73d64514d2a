"""Every route is walked, so that none is public by accident."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from assessment.crowds.links import personal_link
from tests.fixtures import do_hit

PUBLIC = {
    "healthz",
    "login",
    "login-link",
    "admin:login",
    "api-schema",
    # Each of these needs a secret in its address.
    "stored-video",
    "rating-open",
    "rating-crowd",
    "rating-personal",
    "rating-state",
    "rating-consent",
    "rating-claim",
    "rating-save",
    "leaderboard",
    *(f"team-{page}" for page in ("link", "videos", "run", "report")),
    *(f"api-team{call}" for call in ("", "-runs", "-run", "-primary", "-report")),
}
METHODS = ("get", "post", "put", "patch", "delete")


def routes(patterns, prefix="/", namespace=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).strip("^$")
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from routes(pattern.url_patterns, route, inner)
        else:
            yield f"{namespace}{pattern.name}", route


def filled(route, pk):
    route = re.sub(r"\(\?P<\w+>([\w|]+)\)", lambda group: group[1].partition("|")[0], route)
    return re.sub(r"\(\?P<\w+>[^)]*\)|<[\w:]+>", str(pk), route)


@pytest.mark.parametrize("visitor", ["stranger", "assessor"])
def test_nothing_else_is_reachable(make_campaign, visitor):
    campaign = make_campaign()
    assessor = do_hit(campaign).assessor
    client = Client(
        headers={"Authorization": f"Token {assessor.token}"} if visitor == "assessor" else {}
    )
    if visitor == "assessor":
        assert client.get(personal_link(assessor, "http://testserver")).status_code == 200
    every = list(routes(get_resolver().url_patterns))
    assert {name for name, _ in every} > PUBLIC
    for name, route in every:
        if name in PUBLIC:
            continue
        for method in METHODS:
            response = getattr(client, method)(filled(route, campaign.pk))
            to_login = response.status_code == 302 and "/login/" in response["Location"]
            assert to_login or response.status_code == 401, (method, route, response.status_code)


def test_public_routes_with_a_wrong_secret_give_nothing(make_campaign, client):
    make_campaign()
    for name, route in routes(get_resolver().url_patterns):
        if name in PUBLIC and "<" in route:
            assert client.get(filled(route, "0" * 32)).status_code in (404, 405), route
