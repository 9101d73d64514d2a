import time

import pytest
from django.contrib.auth.models import User
from django.test import Client
from rest_framework.authtoken.models import Token

from assessment.collection.admission import INVITATION, admit
from assessment.collection.offering import claim_hit
from captioning import limits
from dacap.home.address import settings_for
from dacap.server import middleware
from dacap.server.rate_limits import Throttle

pytestmark = pytest.mark.django_db
PUBLIC = "ratings.example.org"


@pytest.fixture
def three_a_minute(monkeypatch):
    monkeypatch.setattr(middleware, "REQUESTS", Throttle(3, 60))


def statuses(client, **meta):
    return [client.get("/healthz", **meta).status_code for _ in range(4)]


def test_a_flood_is_refused_for_its_address_alone_and_for_a_minute(
    client, three_a_minute, monkeypatch, django_assert_num_queries
):
    assert statuses(client, HTTP_X_FORWARDED_FOR="10.0.0.1") == [200, 200, 200, 429]
    with django_assert_num_queries(0):
        disguised = client.get("/healthz", HTTP_X_FORWARDED_FOR="10.0.0.9, 10.0.0.1")
    assert disguised.status_code == 429
    assert statuses(client, HTTP_X_FORWARDED_FOR="10.0.0.2") == [200, 200, 200, 429]
    later = time.monotonic() + 61
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert statuses(client, HTTP_X_FORWARDED_FOR="10.0.0.1") == [200, 200, 200, 429]


def test_only_this_machine_has_no_limit_and_nobody_can_claim_to_be_it(client, three_a_minute):
    assert statuses(client) == [200] * 4
    assert statuses(client, REMOTE_ADDR="10.0.0.1", HTTP_X_FORWARDED_FOR="127.0.0.1")[-1] == 429


def test_an_unknown_host_is_told_what_to_set(client):
    reply = client.get("/healthz", HTTP_HOST=PUBLIC)
    assert (reply.status_code, "DACAP_PUBLIC_URL" in reply.text) == (400, True)


def send(client, size, **meta):
    """Only the stated size is large, so a refusal cannot have read the body."""
    return client.generic("POST", "/healthz", "x", CONTENT_LENGTH=str(size), **meta).status_code


def test_sizes_are_refused_unread(client):
    user = User.objects.create_user("first")
    token, large = Token.objects.create(user=user), limits.STRANGER_BYTES + 1
    assert send(client, large - 1) == 200
    assert send(client, large) == 413
    assert send(client, large, HTTP_AUTHORIZATION="Token wrong") == 413
    assert send(client, large, HTTP_AUTHORIZATION=f"Token {token.key}") == 200
    client.force_login(user)
    assert send(client, limits.UPLOAD_BYTES) == 200
    assert send(client, limits.UPLOAD_BYTES + 1) == 413


def test_only_assessors_pages_can_be_framed_and_none_runs_inline_script(client, make_campaign):
    rating, login = client.get(f"/r/{make_campaign().token}/", follow=True), client.get("/login/")
    for page in (rating, login):
        policy = dict(rule.split(" ", 1) for rule in page["Content-Security-Policy"].split("; "))
        assert policy.get("script-src", policy["default-src"]) == "'self'"
        assert policy.get("frame-ancestors") == ("'none'" if page is login else None)
        assert page.get("X-Frame-Options") == ("DENY" if page is login else None)
        assert page["Referrer-Policy"] == "same-origin"


@pytest.fixture
def public(settings):
    for name, value in settings_for(f"https://{PUBLIC}", "").items():
        setattr(settings, name, value)
    User.objects.create_user("first", password="secret")


def sign_in(origin, **meta):
    client = Client(enforce_csrf_checks=True, HTTP_HOST=origin.split("/")[2], **meta)
    form = {"username": "first", "password": "secret"}
    form["csrfmiddlewaretoken"] = client.get("/login/").cookies["csrftoken"].value
    return client.post("/login/", form, HTTP_ORIGIN=origin)


@pytest.mark.parametrize("told", [{"HTTP_X_FORWARDED_PROTO": "https"}, {}])
def test_the_public_address_is_secure_whether_or_not_the_proxy_says_so(public, told):
    reply = sign_in(f"https://{PUBLIC}", **told)
    assert (reply["Location"], reply.cookies["sessionid"]["secure"]) == ("/", True)
    assert reply["Strict-Transport-Security"].startswith("max-age=2592000")


def test_plain_http_goes_to_the_public_address(public, client):
    reply = client.get("/login/", HTTP_HOST=PUBLIC, HTTP_X_FORWARDED_PROTO="http")
    assert reply["Location"] == f"https://{PUBLIC}/login/"


def test_loopback_still_works_beside_a_public_address(public):
    reply = sign_in("http://127.0.0.1:8000")
    assert (reply["Location"], reply.cookies["sessionid"]["secure"]) == ("/", "")
    assert "Strict-Transport-Security" not in reply


def test_a_hit_goes_on_at_a_new_public_address(make_campaign, client, request):
    assessor = admit(make_campaign(), INVITATION)
    claim_hit(assessor)
    api = f"/api/rating/assessors/{assessor.token}/"
    before = client.get(api).json()
    request.getfixturevalue("public")
    moved = Client(HTTP_HOST=PUBLIC)
    assert moved.get(api).json() == before
    assert moved.head(before["hit"]["items"][0]["video"]).status_code == 200
    rating = {"position": 1, "score": 50}
    assert moved.post(before["hit"]["save_url"], rating, "application/json").status_code == 200
