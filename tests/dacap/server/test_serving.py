import asyncio
import json
import os
import random
import re
import signal
import socket
import subprocess
import threading
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import httpx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import Sum
from django.urls import reverse

from assessment.campaigns.creating import create_campaign
from assessment.models import Assignment, Item, Rating
from assessment.results.findings import campaign_result
from benchmarks.load.crowd import Crowd
from benchmarks.load.data import make_campaign
from benchmarks.load.scenarios import stored_scores
from benchmarks.load.server import DACAP, Server
from captioning.errors import UserError
from captioning.jobs import start_job
from captioning.jobs.uploads import keep_uploads
from captioning.models import Dataset, Job
from dacap.server.serving import serve
from tests.captioning.jobs import slow
from tests.rounds import MERITS, scorer
from tests.services import client_of, run_dacap, running, wait_for

KILLS = 20
on_linux = pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="reads /proc")


def has_loaded(pid, library):
    """A job's process may end while it is being looked at."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return library in Path(f"/proc/{pid}/maps").read_text()


@pytest.mark.long
def test_twenty_kills_under_load_lose_and_double_nothing(instance):
    # Ratings flow while the rest of a server starts, so an assessor may do a HIT or two each time.
    campaign = make_campaign(videos=1000, systems=5, video_bytes=1)
    rng = random.Random(0)
    with Server(instance, "--queue", "none") as server:
        crowd = Crowd(campaign, server.port)
        tally = crowd.tally
        # With no connection left open, each new server has to recover the database by itself.
        connection.close()
        load = threading.Thread(target=asyncio.run, args=[crowd.run(20)], daemon=True)
        load.start()
        for kill in range(KILLS):
            goal = len(tally.acknowledged) + rng.randint(40, 160)
            wait_for(lambda goal=goal: len(tally.acknowledged) >= goal or tally.errors)
            server.kill(children=kill % 2 == 0)
            server.start()
        crowd.stopping = True
        load.join()
    assert not tally.errors
    assert tally.unanswered >= KILLS
    assert stored_scores(tally) == tally.acknowledged
    answered = Assignment.objects.aggregate(total=Sum("answered"))["total"]
    assert Rating.objects.count() == answered == len(tally.acknowledged) >= 40 * KILLS
    assert connection.cursor().execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@on_linux
def test_a_first_run_from_the_link_to_a_job_and_a_kill(instance, tiny_video):
    with Server(instance) as server, client_of(server) as web:
        assert server.address == f"http://127.0.0.1:{server.port}"
        assert web.get("/healthz").json() == {"status": "ok"}
        assert web.get("/admin/").status_code == 302
        web.get(server.process.stdout.readline().removeprefix("Sign in: ").strip())
        assert web.get("/admin/").status_code == 200

        uploads = keep_uploads([SimpleUploadedFile("cat.mp4", tiny_video.read_bytes())])
        start_job("videos", Dataset.objects.create(name="pets"), uploads=uploads)
        job = wait_for(lambda: Job.objects.exclude(finished_at=None).first())
        assert (job.state, job.summary) == ("done", "1 video file")

        family = server.family()
        assert len(family) >= 3
        assert not any(has_loaded(pid, "libtorch") for pid in family)
        server.process.kill()
        wait_for(lambda: not server.family(), seconds=10)


@on_linux
def test_a_web_process_that_dies_is_started_again(instance):
    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(f"{server.address}/healthz", trust_env=False).is_success

    with Server(instance, "--queue", "none") as server:
        children = set(server.family()) - {server.process.pid}
        (web,) = (pid for pid in children if has_loaded(pid, "_granian"))
        os.kill(web, signal.SIGKILL)
        wait_for(lambda: web not in server.family() and answers())
        assert server.process.poll() is None


def test_a_sign_in_link_leads_to_the_port_that_is_served(instance):
    with Server(instance, "--queue", "none") as server:
        assert run_dacap(instance, "login").stdout.startswith(f"{server.address}/login/link/")


def test_a_stop_hands_the_job_back_where_terminating_is_killing(instance, settings, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from multiprocessing.process import BaseProcess\n"
        "BaseProcess.terminate = BaseProcess.kill  # as on Windows\n"
    )
    settings.JOB_KINDS = slow.JOB_KINDS
    job = start_job("slow", Dataset.objects.create(name="clips"))
    windows = instance | {"PYTHONPATH": str(tmp_path), "DJANGO_SETTINGS_MODULE": slow.__name__}
    with Server(windows) as server:
        wait_for(Job.objects.filter(state="running", done=1).exists)
        server.process.terminate()
        server.process.wait(30)
    job.refresh_from_db()
    assert (job.state, job.crashes) == ("queued", 0)


CHILDREN_WAIT = """
import os, pathlib, sys, time
here = pathlib.Path(__file__).parent
if "--multiprocessing-fork" in sys.orig_argv:
    (here / f"{os.getpid()}.waiting").touch()
    while not (here / "go").exists():
        time.sleep(0.05)
"""
SERVER_IS_LATE = """
import time
from granian import Granian
def late(self, shutdown=Granian.shutdown):
    while not self.interrupt_children:
        time.sleep(0.05)
    shutdown(self)
Granian.shutdown = late
"""


@on_linux
def test_ctrl_c_while_the_children_start_is_quiet(instance, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(CHILDREN_WAIT)
    with running(
        [*DACAP, "serve", "--port", 0],
        signal.SIGKILL,
        env=instance | {"PYTHONPATH": str(tmp_path)},
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as server:
        wait_for(lambda: len(list(tmp_path.glob("*.waiting"))) == 4)
        os.killpg(server.pid, signal.SIGINT)
        (tmp_path / "go").touch()
        assert server.communicate(timeout=120)[1] == b""
    assert server.returncode == 0


@on_linux
def test_a_stop_is_no_failure_when_a_web_process_acts_on_it_first(instance, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SERVER_IS_LATE)
    with Server(instance | {"PYTHONPATH": str(tmp_path)}, "--queue", "none") as server:
        os.killpg(server.process.pid, signal.SIGTERM)
        assert server.process.wait(120) == 0


def test_a_port_in_use_is_named_even_if_its_owner_would_share_it():
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as other:
        port = other.getsockname()[1]
        with pytest.raises(UserError, match=f"^Port {port} is in use"):
            serve("127.0.0.1", port)


def test_a_campaign_runs_through_its_rounds_across_a_kill(instance, make_dataset, tmp_path):
    design = {"until": "ranking", "rounds": 4, "per_screen": 3, "hit_size": 42}
    campaign = create_campaign("study", make_dataset(videos=96), **design)
    score = scorer(dict.fromkeys(MERITS, 60))

    def take_part(web):
        """Returns the address of their state, or None if there was no HIT for them."""
        page = web.get(reverse("rating-open", args=[campaign.token]), follow_redirects=True)
        data = json.loads(re.search('id="page-data"[^>]*>(.*?)<', page.text)[1])
        if data["state"]["stage"] != "consent":
            return None
        consent = {"agreed": True, "version": data["consent_version"]}
        api = f"{data['api']}consent/?open={campaign.token}"
        address = web.post(api, json=consent).json()["hit"]["save_url"]
        items = Item.objects.filter(hit__assignments__token=address.split("/")[-3])
        for screen, own in groupby(items.order_by("position"), lambda item: item.screen):
            answer = {"position": screen, "score": [*map(score, own)], "seconds_played": 1}
            web.post(address, json=answer).raise_for_status()
        return data["api"]

    with Server(instance, "--queue", "none") as server:
        for person in range(1, 30):
            with client_of(server) as web:
                if not (state := take_part(web)):
                    break
                if person in (4, 8):
                    # This request ends the round. The server dies before it, or while it works.
                    with suppress(httpx.TimeoutException):
                        web.get(state, timeout=0.001 if person == 4 else 0.05)
                    server.kill()
                    server.start()
    campaign.refresh_from_db()
    assert (person, campaign.state) == (17, "closed")
    assert list(campaign.hits.values_list("round", flat=True)) == sorted([1, 2, 3, 4] * 4)
    (tmp_path / "r.csv").write_text(run_dacap(instance, "campaign", "ratings", "study").stdout)
    alone = json.loads(run_dacap(instance, "score", str(tmp_path / "r.csv"), "--json").stdout)
    own = campaign_result(campaign).to_dict()
    assert all(alone[key] == own[key] for key in ("systems", "pairs", "rounds", "signature"))
