import time

import pytest
from django.contrib.auth.models import User
from django.test import Client

from captioning import limits
from captioning.errors import UserError
from dacap.accounts.signin import LINK_MINUTES, anyone_has_password, sign_in_link
from dacap.server import rate_limits as throttle

pytestmark = pytest.mark.django_db
PASSWORD = "a long and unusual phrase"


@pytest.fixture(autouse=True)
def fresh_throttles(monkeypatch):
    for name in ("TRIES_BY_NAME", "TRIES_BY_ADDRESS"):
        old = getattr(throttle, name)
        monkeypatch.setattr(throttle, name, throttle.Throttle(old.most, old.seconds))


def signed_in(client):
    return "_auth_user_id" in client.session


def test_a_link_makes_an_account_with_no_password_and_works_once(dacap, client):
    link = dacap("login", "first").strip()
    assert link.startswith("http://127.0.0.1:8000/login/link/?key=")
    assert not User.objects.get(username="first").has_usable_password()
    assert client.head(link).status_code == 405
    assert client.get(link)["Location"] == "/"
    assert signed_in(client)
    second = Client()
    assert "used up or too old" in second.get(link, follow=True).text
    assert not signed_in(second)


def test_a_link_leads_where_it_was_told_to(client):
    assert client.get(sign_in_link(None, "", to="/admin/"))["Location"] == "/admin/"


def test_an_old_or_altered_link_opens_nothing(client, monkeypatch):
    link = sign_in_link("first", "")
    client.get(link[:-1])
    client.get("/login/link/")
    later = time.time() + LINK_MINUTES * 60 + 2
    monkeypatch.setattr(time, "time", lambda: later)
    client.get(link)
    assert not signed_in(client)


def test_no_name_means_the_oldest_account():
    User.objects.create_user("first")
    sign_in_link(None, "")
    assert [user.username for user in User.objects.all()] == ["first"]


def test_a_switched_off_account_stays_shut(client):
    link = sign_in_link("first", "")
    User.objects.update(is_active=False)
    client.get(link)
    assert not signed_in(client)
    with pytest.raises(UserError, match="switched off"):
        sign_in_link("first", "")


@pytest.mark.parametrize("name", ["", "two words", "x" * 151])
def test_a_bad_name_is_refused(name):
    with pytest.raises(UserError, match="1 to 150 letters"):
        sign_in_link(name, "")


def test_after_a_link_a_password_is_set_and_then_needed_to_change_it(client):
    client.get(sign_in_link("first", ""))
    assert not anyone_has_password()
    client.post("/password/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert anyone_has_password()
    client.post("/password/", {"new_password1": PASSWORD * 2, "new_password2": PASSWORD * 2})
    client.post("/logout/")
    assert not signed_in(client)
    client.post("/login/", {"username": "first", "password": PASSWORD})
    assert signed_in(client)


@pytest.mark.parametrize("page", ["/login/", "/admin/login/"])
def test_wrong_passwords_for_a_name_are_throttled_from_any_address(client, page):
    User.objects.create_superuser("first", password=PASSWORD)
    for number in range(limits.SIGN_IN_TRIES_PER_NAME):
        wrong = {"username": "first", "password": "wrong"}
        assert client.post(page, wrong, REMOTE_ADDR=f"10.0.0.{number}").status_code == 200
    refused = client.post(page, {"username": "first", "password": PASSWORD})
    assert (refused.status_code, refused["Retry-After"]) == (429, "900")
    assert not signed_in(client)
    client.get(sign_in_link("first", ""))
    assert signed_in(client)


def test_one_address_is_throttled_whatever_the_names(client):
    tries = range(limits.SIGN_IN_TRIES_PER_ADDRESS + 1)
    replies = [client.post("/login/", {"username": f"n{n}", "password": "x"}) for n in tries]
    assert [reply.status_code for reply in replies[-2:]] == [200, 429]


def test_right_passwords_are_never_throttled(client):
    User.objects.create_user("first", password=PASSWORD)
    for _ in range(limits.SIGN_IN_TRIES_PER_NAME + 1):
        reply = client.post("/login/", {"username": "first", "password": PASSWORD})
        assert reply.status_code == 302
