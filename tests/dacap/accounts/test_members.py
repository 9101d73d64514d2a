import csv
import io
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from assessment.campaigns.creating import create_campaign
from assessment.results.metric_jobs import start_creating
from captioning.errors import UserError
from captioning.jobs import cancel_job, start_job
from captioning.models import Dataset, Job
from dacap.accounts.access import role_in
from dacap.accounts.members import make_link, set_role
from dacap.accounts.models import JoinLink
from dacap.accounts.signin import anyone_has_password, sign_in_link
from tests.dacap.accounts.lab import member, signed_in
from tests.jobs import run_waiting_jobs

PASSWORD = "seven plain words"
NEWCOMER = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def dataset(make_dataset):
    return make_dataset()


@pytest.fixture
def hidden(make_dataset):
    """Its dataset, campaign and captioner are each named `taken`."""
    hidden = make_dataset("taken")
    create_campaign("taken", hidden)
    hidden.captioners.create(name="taken", settings={"model": "s2vt"}, epochs=1, folder="x")
    return hidden


def api(user):
    client = signed_in(user)

    def call(method, path, status=200, **sent):
        response = getattr(client, method)(f"/api/{path}", sent, content_type="application/json")
        assert response.status_code == status, response.content
        return response.content and response.json()

    return call


def test_a_link_makes_one_account_with_its_role(dataset, client):
    owner = api(member(dataset, "owner"))
    links = f"datasets/{dataset.pk}/links/"
    link = owner("post", links, 201, role="editor", note="a colleague")["link"]
    assert [(one["note"], "link" in one) for one in owner("get", links)["results"]] == [
        ("a colleague", False)
    ]
    assert "Join clips as an editor" in client.get(link).text
    assert client.post(link, NEWCOMER | {"password2": "other"}).status_code == 400
    assert client.post(link, NEWCOMER, follow=True).context["dataset"] == dataset
    newcomer = User.objects.get(username="newcomer")
    assert (role_in(newcomer, dataset.pk), newcomer.is_superuser) == ("editor", False)
    assert Client().post(link, NEWCOMER | {"username": "second"}).status_code == 404
    assert owner("get", links)["count"] == 0
    assert not anyone_has_password()
    client.get(sign_in_link("newcomer", ""))
    assert not User.objects.filter(is_superuser=True).exists()


def test_a_link_raises_a_role_and_never_lowers_one(dataset):
    editor = member(dataset, "editor")
    for offered, then, links_left in (("viewer", "editor", 1), ("owner", "owner", 1)):
        signed_in(editor).post(f"/join/{make_link(dataset, offered)[1]}/")
        assert (role_in(editor, dataset.pk), JoinLink.objects.count()) == (then, links_left)


@pytest.mark.parametrize("end", ["age", "revoked", "demoted", "switched off", "no administrator"])
def test_a_link_ends(dataset, client, admin_user, end):
    owner = member(dataset, "owner")
    link, secret = make_link(dataset, "owner", by=admin_user if "admin" in end else owner)
    assert client.get(f"/join/{secret}/").status_code == 200
    {
        "age": lambda: JoinLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        "revoked": lambda: api(owner)("delete", f"datasets/{dataset.pk}/links/{link.pk}/", 204),
        "demoted": lambda: set_role(dataset, owner, "editor"),
        "switched off": lambda: User.objects.update(is_active=False),
        "no administrator": lambda: User.objects.update(is_superuser=False),
    }[end]()
    assert client.post(f"/join/{secret}/", NEWCOMER).status_code == 404


def test_a_change_of_role_holds_at_once_and_the_last_owner_stays(dataset):
    owner, other = member(dataset, "owner"), member(dataset, "viewer")
    own = f"datasets/{dataset.pk}/"
    first, second = (f"{own}members/{one.pk}/" for one in dataset.members.all())
    as_owner, as_other = api(owner), api(other)
    assert "only owner" in as_owner("delete", first, 400)["detail"]
    assert "only owner" in signed_in(owner).post(f"/{own}members/", {"do": "leave"}).text
    as_other("patch", second, 403, role="owner")
    assert as_owner("patch", second, role="owner")["role"] == "owner"
    as_other("delete", first, 204)
    as_owner("get", own, 404)


def test_members_in_the_terminal(dataset, dacap, client):
    def members(action, *more):
        rows = csv.DictReader(io.StringIO(dacap("members", action, "clips", *more)))
        return [(row["name"], row["role"]) for row in rows]

    client.post(dacap("members", "invite", "clips", "viewer").strip(), NEWCOMER)
    dacap("members", "invite", "clips", "owner", "--note", "later")
    assert members("list") == [("newcomer", "viewer"), ("later", "owner")]
    assert members("revoke", JoinLink.objects.get().pk) == [("newcomer", "viewer")]
    assert members("set", "newcomer", "owner") == [("newcomer", "owner")]
    assert members("remove", "newcomer") == []
    with pytest.raises(UserError, match="no account 'nobody'"):
        members("set", "nobody", "owner")


@pytest.mark.parametrize("name", ["taken", "free"])
def test_a_taken_name_is_like_any_other(dataset, hidden, name):
    user = member(dataset, "owner", "me")
    call, pages, own = api(user), signed_in(user), f"me/{name}"
    made = call("post", "datasets/", 201, name=name)
    assert (made["name"], role_in(user, made["id"])) == (own, "owner")
    assert (
        pages.post("/", {"do": "dataset", "name": name})["Location"] == f"/datasets/{made['id']}/"
    )
    call("delete", f"datasets/{made['id']}/", 204)
    assert call("patch", f"datasets/{dataset.pk}/", name="clips")["name"] == "clips"
    assert call("patch", f"datasets/{dataset.pk}/", name=name)["name"] == own

    campaign = call("post", "campaigns/", 201, name=name, dataset=dataset.pk)
    assert campaign["name"] == own
    assert call("patch", f"campaigns/{campaign['id']}/", name="x")["name"] == "me/x"
    pages.post(f"/campaigns/{campaign['id']}/settings/", {"do": "rename", "name": name})
    assert dataset.campaigns.get().name == own
    call("delete", f"campaigns/{campaign['id']}/", 204)
    sent = {"do": "campaign", "name": name, "systems": ["good", "poor"]}
    pages.post(f"/datasets/{dataset.pk}/campaign/", sent)
    assert dataset.campaigns.get().name == own

    captioner = dataset.captioners.create(name="mine", settings={"model": "s2vt"}, epochs=1)
    pages.post(f"/captioners/{captioner.pk}/rename/", {"do": "rename", "name": name})
    assert dataset.captioners.get().name == own
    captioner.delete()
    call("post", f"datasets/{dataset.pk}/jobs/train/", 202, model="s2vt", name=name)
    pages.post(
        f"/datasets/{dataset.pk}/captioners/", {"do": "train", "model": "s2vt", "name": name}
    )
    assert [job.arguments["name"] for job in dataset.jobs.filter(kind="train")] == [own, own]


def test_a_hidden_thing_in_a_body_is_like_an_absent_one(dataset, hidden):
    call, pilot = api(member(dataset, "owner")), hidden.campaigns.get()
    for path, field, key in (
        ("campaigns/", "dataset", hidden.pk),
        ("campaigns/estimate/", "dataset", f"{hidden.pk}.0"),
        ("campaigns/plan/", "dataset", hidden.pk),
        ("campaigns/plan/", "pilot", pilot.pk),
    ):
        sent = {"name": "x", "hourly_pay": 9, "gap": 0.2}
        assert call("post", path, 404, **sent, **{field: key}) == call(
            "post", path, 404, **sent, **{field: 987654}
        )
    caption = f"datasets/{dataset.pk}/jobs/caption/"
    assert call("post", caption, 403, captioner="taken") == call(
        "post", caption, 403, captioner="x"
    )
    job = start_job("caption", dataset, captioner="gone")
    run_waiting_jobs()
    assert call("get", f"jobs/{job.pk}/")["message"] == "There is no captioner named 'gone'."
    cancel_job(job := start_job("caption", dataset, captioner="taken"))
    call("post", f"jobs/{job.pk}/resume/", 403)
    for kind, size in (("datasets", 1), ("campaigns", 0), ("captioners", 0), ("jobs", 2)):
        assert call("get", f"{kind}/")["count"] == size


def test_an_editor_works_but_cannot_spend(dataset, admin_user):
    campaign, user = create_campaign("study", dataset), member(dataset, "editor")
    call, pages, own = api(user), signed_in(user), f"campaigns/{campaign.pk}/"
    assert call("patch", own, texts={"title": "Rate"})["link"] is None
    call("patch", own, 403, name="x", assessors_per_hit=9)
    call("delete", own, 403, name="x")
    for state, status in (("paused", 302), ("open", 403)):
        assert pages.post(f"/{own}", {"do": "state", "state": state}).status_code == status

    asked = {"name": "big", "model": "m", "endpoint": "http://127.0.0.1:9/v1"}
    prompt = f"datasets/{dataset.pk}/jobs/prompt/"
    requests = call("post", prompt, 409, **asked)["requests"]
    call("post", prompt, 403, requests=requests, **asked)
    call("post", f"datasets/{dataset.pk}/jobs/metrics/", 403, requests=1)
    call("post", f"{own}jobs/metrics/", 403, metrics=["judge"], requests=1)
    assert pages.post(f"/{own}results/", {"do": "metrics", "confirm": "key"}).status_code == 403
    workbench, form = f"/datasets/{dataset.pk}/captioners/", {"do": "prompt", **asked}
    key = pages.post(workbench, form).context["bill"].key
    assert pages.post(workbench, form | {"confirm": key}).status_code == 403
    assert not Job.objects.exists()
    paid = api(admin_user)("post", prompt, 202, requests=requests, **asked)["id"]
    call("post", f"jobs/{paid}/cancel/")
    call("post", f"jobs/{paid}/resume/", 403)
    free = call("post", f"datasets/{dataset.pk}/jobs/metrics/", 202)["id"]
    call("post", f"jobs/{free}/cancel/")
    call("post", f"jobs/{free}/resume/")

    call("post", "datasets/", 403, name="my own")
    assert Dataset.objects.count() == 1


@pytest.mark.parametrize("role", ["viewer", "editor"])
def test_no_link_leads_to_a_refusal(dataset, role):
    campaign, client = create_campaign("study", dataset), signed_in(member(dataset, role))
    waiting, seen = {"/"}, set()
    while waiting:
        seen.add(page := waiting.pop())
        reply = client.get(page)
        assert reply.status_code == 200, page
        links = re.findall(r'<a [^>]*href="(/[^"?#]*/)["?#]', reply.text)
        waiting |= set(links) - seen
    assert f"/campaigns/{campaign.pk}/results/" in seen
    assert (f"/datasets/{dataset.pk}/teams/" in seen) == (role == "editor")


def test_a_jobs_buttons_are_shown_only_to_those_who_may_press_them(make_dataset):
    dataset = make_dataset()
    cancel_job(start_creating("study", dataset))
    job = start_creating("another", dataset)
    for role, buttons in (("viewer", []), ("editor", ["Cancel"]), ("owner", ["Cancel", "Resume"])):
        client = signed_in(member(dataset, role))
        for address in ("/", "/jobs/", f"/datasets/{dataset.pk}/"):
            page = client.get(address).text
            assert [word for word in ("Cancel", "Resume") if f">{word}<" in page] == buttons
        assert (">Cancel<" in client.get(f"/jobs/{job.pk}/").text) == bool(buttons)
