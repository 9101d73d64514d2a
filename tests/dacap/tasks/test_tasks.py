import csv
import hashlib
import io
import json
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from assessment.campaigns.creating import create_campaign
from assessment.campaigns.presentation import present_system
from assessment.models import Campaign
from assessment.results.metric_jobs import start_creating
from captioning.datasets.deleting import Videos, delete
from captioning.datasets.importing import store_captions
from captioning.datasets.queries import captions_of, references_of
from captioning.datasets.renaming import rename
from captioning.errors import UserError
from captioning.jobs import cancel_job
from dacap.tasks import organising, releasing
from dacap.tasks.models import Run, Task, Team
from tests.rounds import rate, scorer

DAY = timedelta(days=1)


@pytest.fixture
def task(make_dataset):
    task = organising.open_task(make_dataset(videos=24, systems=()), timezone.now() + DAY, 2)
    organising.add_teams(task, ["good", "poor", "new"])
    return task


def captions(words, videos=24):
    return {f"v{n}": f"{words} sees thing {n} there" for n in range(videos)}


def call(team, method="get", path="", status=200, **sent):
    address = f"/api/team/{Team.objects.get(name=team).token}/{path}"
    response = getattr(Client(enforce_csrf_checks=True), method)(address, sent)
    assert response.status_code == status, response.content
    return response.content and response.json()


def send(team, content, status=201, name="run.json", **more):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    return call(team, "post", "runs/", status, file=SimpleUploadedFile(name, content), **more)


def test_a_run_gets_a_receipt_and_the_primary_one_is_the_teams_system(task):
    receipt = send("good", captions("first"))
    digest = hashlib.sha256(json.dumps(captions("first")).encode()).hexdigest()
    assert [receipt[key] for key in ("number", "sha256", "videos", "primary")] == [
        *(1, digest, 24, True)
    ]
    assert send("good", captions("first")) == receipt
    assert not send("good", captions("second"))["primary"]
    assert "may have 2 runs" in send("good", captions("third"), 400)["detail"]
    assert captions_of(task.dataset) == {"good": captions("first")}
    assert "Mark another" in call("good", "delete", "runs/1/", 400)["detail"]
    call("good", "post", "runs/2/primary/")
    assert captions_of(task.dataset) == {"good": captions("second")}
    call("good", "delete", "runs/1/", 204)
    assert send("good", captions("third"), primary="true")["number"] == 3
    assert [(run["number"], run["primary"]) for run in call("good")["runs"]] == [
        *((2, False), (3, True))
    ]
    assert "poor has no run 2" in call("poor", "post", "runs/2/primary/", 400)["detail"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (captions("a", 21), "lacks 3 of the 24 videos: v21, v22, v23"),
        ({f"x{n}": "a cat" for n in range(24)}, "no video for 24 ids"),
        (json.dumps(captions("a")).encode()[:-40], "run.json"),
        (dict.fromkeys(captions("a"), ""), "Every caption"),
        (b"", "run.json is empty"),
    ],
)
def test_a_faulty_run_is_refused_with_its_cause(task, content, cause):
    detail = send("good", content, 400)["detail"]
    assert cause in detail
    assert "/tmp" not in detail
    assert not Run.objects.exists()
    assert task.dataset.videos.count() == 24


def test_warnings_tell_nothing_of_the_references(task):
    copied = {video: texts[0] for video, texts in references_of(task.dataset).items()}
    assert send("good", copied)["notes"] == []
    notes = send("poor", captions("a", 25) | {"v3": ""})["notes"]
    assert [note[:26] for note in notes] == [
        "The task has no video for ",
        "The run has an empty capti",
    ]
    assert task.dataset.videos.count() == 24


def test_only_a_real_link_may_send_over_a_megabyte(task, client):
    padded = json.dumps(captions("a")).encode() + b" " * 2**21
    send("good", padded)
    sent = {"file": SimpleUploadedFile("run.json", padded)}
    assert client.post(f"/api/team/{'0' * 32}/runs/", sent).status_code == 413


def test_the_deadline_holds_unless_a_team_is_given_more_time(task):
    send("good", captions("a"))
    send("good", captions("b"))
    organising.open_task(task.dataset, timezone.now() - DAY)
    for refused in (
        send("poor", captions("a"), 400),
        call("good", "post", "runs/2/primary/", 400),
        call("good", "delete", "runs/2/", 400),
    ):
        assert "The deadline passed" in refused["detail"]
    organising.extend_deadline(Team.objects.get(name="poor"), timezone.now() + DAY)
    send("poor", captions("a"))


def test_a_team_takes_no_systems_name_unasked(make_dataset):
    task = organising.open_task(make_dataset(), timezone.now() + DAY)
    with pytest.raises(UserError, match="has a system named 'good'"):
        organising.add_teams(task, ["other", "good"])
    assert not Team.objects.exists()
    organising.add_teams(task, ["good"], adopt=True)
    assert organising.primary_systems(task) == ["good"]


def test_from_runs_to_a_release_through_the_api(task, admin_client, client):
    def post(path, status=200, **sent):
        response = admin_client.post(f"/api/{path}", sent, "application/json")
        assert response.status_code == status, response.content
        return response.json()

    def listed():
        rows = client.get(f"{link}leaderboard.json").json()["rankings"][0]["systems"]
        return [(row["name"], row["cluster"]) for row in rows]

    own = f"datasets/{task.dataset_id}/task/"
    assert "No team has sent" in post(f"{own}campaign/", 400)["detail"]
    send("good", captions("doog"))
    send("poor", captions("roop"))
    campaign = Campaign.objects.get(pk=post(f"{own}campaign/", 201, ratings=2, hit_size=40)["id"])
    assert campaign.systems == ["good", "poor"]
    assert "no longer change" in send("good", captions("b"), 400, primary="true")["detail"]
    release = f"campaigns/{campaign.pk}/release/"
    assert "no ranking yet" in post(release, 400)["detail"]
    rate(campaign, scorer())
    call("good", path="report/", status=404)
    assert post(release)["link"] is None
    assert client.get(f"/leaderboard/{campaign.release.token}/").status_code == 404
    assert call("poor", path="report/")["rankings"][0]["own"]["place"] == 2
    link = post(release, leaderboard=True)["link"]

    send("new", captions("wen"))
    post(f"{own}late/", confirm=post(f"{own}late/", 409)["confirm"])
    rate(campaign, scorer())
    assert listed() == [("good", 1), ("poor", 2)]
    call("new", path="report/", status=404)
    post(release, leaderboard=True)
    assert [name for name, _ in listed()] == ["good", "new", "poor"]

    present_system(campaign, "good", role="withdrawn")
    organising.rename_team(Team.objects.get(name="new"), "renamed")
    assert listed() == [("renamed", 1), ("poor", 2)]
    assert "good" not in json.dumps(call("poor", path="report/"))
    call("good", path="report/", status=404)
    admin_client.delete(f"/api/{release}")
    assert client.get(link).status_code == 404
    call("poor", path="report/", status=404)


def test_from_runs_to_a_release_in_the_terminal(make_dataset, dacap, client):
    make_dataset(videos=24, systems=())
    assert "2099-01-31 23:59 UTC" in dacap("task", "open", "clips", "--deadline", "2099-01-31")
    rows = list(csv.DictReader(io.StringIO(dacap("task", "teams", "clips", "good", "poor", "x"))))
    assert client.get(rows[2]["link"]).status_code == 200
    dacap("task", "team", "clips", "x", "--rename", "new", "--renew-link")
    assert client.get(rows[2]["link"]).status_code == 404
    send("good", captions("doog"))
    send("poor", captions("roop"))
    assert "2 systems" in dacap("task", "campaign", "clips", "--ratings", 2, "--hit-size", 40)
    rate(Campaign.objects.get(), scorer())
    send("new", captions("wen"))
    assert "3 systems" in dacap("task", "late", "clips", "--yes")
    link = dacap("task", "release", "clips", "--leaderboard", "--show", "pseudonyms").strip()
    page = client.get(link).text
    assert call("good", path="report/")["pseudonym"] in page
    assert "good" not in page
    dacap("task", "team", "clips", "new", "--remove", "--yes")
    assert list(captions_of(Task.objects.get().dataset)) == ["good", "poor"]


def test_teams_go_with_their_dataset_and_that_is_said_first(task, admin_client, dacap, capsys):
    send("good", captions("a"))
    said = "3 teams, with their links and 1 run"
    assert said in admin_client.get(f"/datasets/{task.dataset_id}/delete/").text
    assert said in admin_client.get(f"/api/datasets/{task.dataset_id}/deletion/").json()["goes"]
    dacap("remove", "dataset", "clips", "--yes")
    assert said in capsys.readouterr().err
    assert not Team.objects.exists()
    assert not Run.objects.exists()


def test_two_files_in_one_request_are_not_taken_for_one(task):
    files = [SimpleUploadedFile("run.json", json.dumps(captions(w)).encode()) for w in "ab"]
    assert "one file in each" in call("good", "post", "runs/", 400, file=files)["detail"]
    assert not Run.objects.exists()


def test_a_team_is_told_of_its_own_fields_and_not_of_flags(task):
    assert "Name one with text_field" in send("good", [{"a": 1, "b": "x", "c": "y"}], 400)["detail"]


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ("2031-06-30", "2031-06-30T23:59:59Z"),
        ("2031-06-30-12:00", "2031-07-01T11:59:59Z"),
        ("2031-06-30T12:00", "2031-06-30T12:00:00Z"),
        ("2031-06-30 12:00+02:00", "2031-06-30T10:00:00Z"),
        ("2031-06-31", None),
        ("9999-12-31T23:00-05:00", None),
    ],
)
def test_a_day_alone_means_its_end(task, admin_client, sent, stored):
    reply = admin_client.post(f"/api/datasets/{task.dataset_id}/task/", {"deadline": sent})
    assert reply.status_code == (200 if stored else 400)
    assert stored is None or reply.json()["deadline"] == stored


def test_saving_the_terms_moves_no_deadline_that_was_left_alone(task, admin_client):
    address = f"/datasets/{task.dataset_id}/teams/"
    fields = re.findall(r'name="([\w-]+)" value="([^"]*)"', admin_client.get(address).text)
    sent = dict(fields) | {"do": "terms", "split": task.split, "most_runs": 3}
    for deadline in (task.deadline, task.deadline + DAY):
        organising.open_task(task.dataset, deadline)
        assert admin_client.post(address, sent).status_code == 302
        assert (Task.objects.get().deadline, Task.objects.get().most_runs) == (deadline, 3)
    admin_client.post(
        address,
        sent
        | {"deadline": "2031-06-30T12:00", "initial-deadline": deadline.strftime("%Y-%m-%d %H:%M")},
    )
    assert Task.objects.get().deadline.isoformat() == "2031-06-30T12:00:00+00:00"


def test_a_teams_own_deadline_is_later_and_can_be_taken_back(task, dacap):
    with pytest.raises(UserError, match="must be later"):
        organising.change_team(Team.objects.get(name="good"), "other", timezone.now())
    assert "2099-01-31" in dacap("task", "team", "clips", "good", "--until", "2099-01-31")
    assert "2099-01-31" not in dacap("task", "team", "clips", "good", "--no-extension")


def test_a_primary_run_is_held_while_its_campaign_is_built(task):
    send("good", captions("doog"))
    send("good", captions("other"))
    job = start_creating("study", task.dataset, systems=["good"])
    assert "no longer change" in call("good", "post", "runs/2/primary/", 400)["detail"]
    assert send("new", captions("wen"))["primary"]
    cancel_job(job)
    call("good", "post", "runs/2/primary/")


def test_a_teams_system_stays_its_run_or_the_organiser_is_told(task):
    send("good", captions("a"))
    send("good", captions("b"))
    with pytest.raises(UserError, match="Rename the team instead"):
        rename(task.dataset.systems.get(), "poor")
    organising.rename_team(Team.objects.get(name="good"), "better")
    delete(Videos(task.dataset, ["v23"]))
    call("better", "post", "runs/2/primary/")
    assert captions_of(task.dataset) == {"better": captions("b", 23)}
    assert "replaced" not in str(organising.warnings_before_rating(task))
    store_captions(task.dataset, "better", captions("c", 23), replace=True)
    assert "of better were replaced" in str(organising.warnings_before_rating(task))


def test_releasing_again_keeps_the_terms_and_pseudonyms_outlast_a_take_down(task, dacap, client):
    send("good", captions("doog"))
    send("poor", captions("roop"))
    rate(campaign := create_campaign("study", task.dataset, ratings=2, hit_size=40), scorer())
    terms = "--leaderboard", "--no-reports", "--show", "pseudonyms"
    link = dacap("task", "release", "study", *terms).strip()
    assert dacap("task", "release", "study").strip() == link
    call("good", path="report/", status=404)
    dacap("task", "unrelease", "study")
    assert releasing.release_of(campaign) is None
    page = client.get(dacap("task", "release", "study", "--leaderboard").strip())
    assert (page.status_code, "good" in page.text) == (200, False)
    assert client.get(link).status_code == 404


def test_links_for_others_have_the_public_address(task, admin_client, settings):
    settings.PUBLIC_URL = "https://dacap.example.org"
    own = f"datasets/{task.dataset_id}"
    invited = {"do": "invite", "role": "viewer"}
    for reply, start in (
        (admin_client.get(f"/{own}/teams/"), "t"),
        (admin_client.get(f"/api/{own}/teams/"), "t"),
        (admin_client.post(f"/{own}/members/", invited, follow=True), "join"),
        (admin_client.post(f"/api/{own}/links/", invited), "join"),
    ):
        assert f"https://dacap.example.org/{start}/" in reply.text
