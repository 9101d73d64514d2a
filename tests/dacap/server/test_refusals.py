"""Whatever refuses a request under /api/, a script can read the answer."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from captioning import limits
from captioning.models import Dataset
from dacap.accounts.tokens import renew_token
from dacap.api.datasets.views import DatasetViews


@pytest.fixture(params=["token", "session"])
def script(request, admin_user):
    headers = {"Authorization": f"Token {renew_token(admin_user)}"}
    client = Client(
        raise_request_exception=False, headers=headers if request.param == "token" else {}
    )
    if request.param == "session":
        client.force_login(admin_user)
    return client


def said(reply):
    return reply.status_code, reply.json()["detail"]


def test_too_many_files(script):
    files = [SimpleUploadedFile(f"{n}.mp4", b"x") for n in range(limits.UPLOAD_FILES + 1)]
    url = f"/api/datasets/{Dataset.objects.create(name='clips').pk}/uploads/"
    reply = script.post(url, {"kind": "videos", "files": files})
    assert said(reply) == (400, "An upload holds 5,000 files at most. Send them as a zip.")


def test_too_many_fields(script):
    reply = script.get("/api/datasets/?" + "a=1&" * 1001)
    assert said(reply) == (400, "The request has too many fields.")


def test_too_much_text(script):
    reply = script.post("/api/datasets/", {"name": "x" * 3 * limits.MEGABYTE})
    assert said(reply) == (400, "The request is too large. Send long text as a file.")


def test_json_of_any_depth(script):
    def send(depth):
        body = '{"name":' + "[" * depth + "]" * depth + "}"
        return script.post("/api/datasets/", body, "application/json")

    assert said(send(100_000)) == (400, "The JSON is nested too deeply.")
    assert {send(depth).status_code for depth in range(800, 1000, 10)} == {400}


def test_an_unknown_address(script):
    assert said(script.get("/api/nothing/"))[0] == 404


def test_a_fault_of_the_server(script, monkeypatch):
    monkeypatch.setattr(DatasetViews, "list", lambda *_: 1 / 0)
    assert said(script.get("/api/datasets/"))[0] == 500
