from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import reverse
from rest_framework.authtoken.models import Token

from dacap.accounts.tokens import renew_token


def test_a_token_is_shown_once_and_ends_the_one_before(send, visit):
    first, second = (send("account", [], "renew").context["key"] for _ in range(2))
    assert Token.objects.get().key == second != first
    assert second not in visit("account").text
    send("account", [], "revoke")
    assert not Token.objects.exists()


def test_reloading_the_new_tokens_page_keeps_the_token(send, admin_client):
    shown = send("account", [], "renew")
    assert shown.context["key"] in shown.text
    # A browser reloads by repeating the request that gave the page.
    reloaded = admin_client.generic(shown.request["REQUEST_METHOD"], shown.request["PATH_INFO"])
    assert reloaded.status_code == 200
    assert Token.objects.get().key == shown.context["key"] not in reloaded.text


def test_deleting_an_account_does_not_show_its_token(admin_client):
    other = User.objects.create_user("second")
    key = renew_token(other)
    chosen = {"action": "delete_selected", "_selected_action": other.pk}
    url = reverse("admin:auth_user_delete", args=[other.pk])
    for page in admin_client.get(url), admin_client.post("/admin/auth/user/", chosen):
        assert "<li>second</li>" in page.text
        assert key not in page.text
    admin_client.post(url, {"post": "yes"})
    assert not Token.objects.exists()


def test_the_admin_manages_accounts_and_nothing_else(admin_client):
    assert list(admin.site._registry) == [User]
    fields = {"username": "second", "usable_password": "false"}
    page = admin_client.post(reverse("admin:auth_user_add"), fields, follow=True)
    assert (page.status_code, page.context["original"].username) == (200, "second")


def test_a_stranger_gets_plain_error_pages(client, db):
    missing = client.get("/no/such/page/")
    assert (missing.status_code, "There is no such page" in missing.text) == (404, True)
    assert "Overview" not in missing.text
