"""A study on PostgreSQL, Redis and S3, with a worker elsewhere or a second server."""

import json
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest
from redis import Redis

from benchmarks.load.server import Server
from captioning import limits
from dacap.home.backup import back_up
from tests import needs
from tests.fixtures import do_hit
from tests.services import (
    client_of,
    environment_for,
    postgres_server,
    redis_server,
    run_dacap,
    running,
    s3_server,
)

START_JOBS_AND_WAIT = """
import json, sys, time, django
django.setup()
from django.core.files.uploadedfile import SimpleUploadedFile
from captioning.jobs import start_job
from captioning.jobs.uploads import keep_uploads
from captioning.models import Dataset, Job

dataset = Dataset.objects.get()
uploads = keep_uploads([SimpleUploadedFile("new.mp4", sys.stdin.buffer.read())])
start_job("videos", dataset, uploads=uploads)
start_job("extract", dataset, backbone="pixels")
start_job("train", dataset, model="s2vt", name="net", epochs=1)
start_job("caption", dataset, captioner="net", split="all")
while Job.objects.filter(finished_at=None).exists():
    time.sleep(0.2)
jobs = [job.message or job.summary for job in Job.objects.order_by("pk")]
print(json.dumps([jobs, dataset.videos.get(name="new").file]))
"""


@pytest.fixture
def services():
    with postgres_server() as database, redis_server() as redis, s3_server() as bucket:
        yield {"DATABASE_URL": database, "DACAP_REDIS_URL": redis, **bucket}


def test_workers_and_a_server_that_share_no_folder(
    instance, services, dacap, make_campaign, tiny_video, tmp_path, fake_java
):
    fake_java()
    campaign = make_campaign()
    do_hit(campaign)
    dacap("split", campaign.dataset.name)
    results = json.loads(dacap("results", "study", "--json"))
    back_up(tmp_path / "laptop.zip")

    def machine(name):
        (tmp_path / name / "tmp").mkdir(parents=True)
        return environment_for(tmp_path / name, TMPDIR=str(tmp_path / name / "tmp"), **services)

    def succeed(environment, *arguments):
        finished = run_dacap(environment, *arguments)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    web, gpu = machine("web"), machine("gpu")
    succeed(web, "restore", tmp_path / "laptop.zip")
    worker = [sys.executable, needs.ROOT / "manage.py", "worker"]
    with Server(web, "--queue", "none") as server, running(worker, env=gpu):
        output = subprocess.check_output(
            [sys.executable, "-c", START_JOBS_AND_WAIT],
            input=tiny_video.read_bytes(),
            env=web,
            cwd=needs.ROOT,
            timeout=600,
        )
        jobs, file = json.loads(output)
        assert jobs == [
            "1 video file",
            "pixels@8: features for 13 videos",
            "net is trained, and keeps epoch 1",
            "net: 13 captions",
        ]
        signed = httpx.get(f"{server.address}/{file}", trust_env=False).headers["Location"]
        assert signed.startswith(services["DACAP_S3_ENDPOINT"])
        assert "X-Amz-Signature=" in signed
        start = httpx.get(signed, headers={"Range": "bytes=4-7"}, trust_env=False)
        assert (start.content, start.headers["Content-Type"]) == (b"ftyp", "video/mp4")
        succeed(web, "backup", tmp_path / "cloud.zip")
    for name in ("web", "gpu"):
        assert not {"files", "dacap.sqlite3", "queue.sqlite3"} & {
            path.name for path in (tmp_path / name).iterdir()
        }

    back_home = environment_for(tmp_path / "laptop")
    succeed(back_home, "restore", tmp_path / "cloud.zip")
    assert json.loads(succeed(back_home, "results", "study", "--json")) == results
    assert (tmp_path / "laptop/files" / file).read_bytes()[4:8] == b"ftyp"
    assert list((tmp_path / "laptop/files").rglob("*.safetensors"))


SHARE_A_CAMPAIGN = """
import asyncio, json, sys, django
django.setup()
from dacap.home.folder import prepare_home
prepare_home()
from django.db.models import Count, Sum
from assessment.models import Assignment, Rating
from benchmarks.load.browser import Browser
from benchmarks.load.crowd import Crowd
from benchmarks.load.data import make_campaign
from benchmarks.load.scenarios import stored_scores

campaign = make_campaign(videos=140, systems=3, video_bytes=1, ratings=1)

class TwoAtOnce(Crowd):
    # Each POST goes to both servers, as when a proxy gives up on one and tries the other.
    async def _ask(self, browser, path, body=None):
        if body is None:
            return await super()._ask(browser, path)
        other = Browser(int(sys.argv[2]))
        replies = await asyncio.gather(*(Crowd._ask(self, b, path, body) for b in (browser, other)))
        other.close()
        return replies[0]

crowd = TwoAtOnce(campaign, int(sys.argv[1]))
asyncio.run(crowd.run(16))
tally, hits = crowd.tally, campaign.hits.annotate(taken=Count("assignments"))
print(json.dumps({
    "as acknowledged": stored_scores(tally) == tally.acknowledged,
    "ratings": [Rating.objects.count(), Assignment.objects.aggregate(n=Sum("answered"))["n"]],
    "taken": [hit.taken for hit in hits],
    "items": sum(hit.size for hit in hits),
    "ends": sorted(tally.errors),
}))
"""


@pytest.mark.long
def test_two_servers_share_a_campaign_and_their_limits(tmp_path):
    with postgres_server() as database, ExitStack() as redis:
        url = redis.enter_context(redis_server())
        shared = {"DATABASE_URL": database, "DACAP_REDIS_URL": url, "DACAP_SECRET_KEY": "k" * 50}
        one, two = (environment_for(tmp_path / name, **shared) for name in ("one", "two"))
        with (
            Server(one, "--queue", "none", "--processes", "2") as first,
            Server(two, "--queue", "none") as second,
        ):
            crowd = [sys.executable, "-c", SHARE_A_CAMPAIGN, str(first.port), str(second.port)]
            done = json.loads(subprocess.check_output(crowd, env=one, cwd=needs.ROOT, timeout=300))
            assert done["as acknowledged"]
            assert set(done["ends"]) <= {"no HIT: busy", "no HIT: done"}
            assert done["taken"] == [1] * 6
            assert done["ratings"] == [done["items"]] * 2

            def guess(server):
                with client_of(server) as web:
                    form = {"username": "first", "password": "wrong"}
                    form["csrfmiddlewaretoken"] = web.get("/login/").cookies["csrftoken"]
                    return web.post("/login/", data=form).status_code

            def ask(server, address="10.0.0.1"):
                proxied = {"headers": {"X-Forwarded-For": address}, "trust_env": False}
                return httpx.get(f"{server.address}/healthz", **proxied).status_code

            tries = limits.SIGN_IN_TRIES_PER_NAME
            assert [guess(s) for s in [first, second] * (tries // 2 + 1)] == [200] * tries + [
                429
            ] * 2
            assert ask(first) == 200
            counts = Redis.from_url(url)
            (count,) = counts.keys("dacap_requests:*")
            assert b"10.0.0.1" not in count
            counts.incrby(count, limits.REQUESTS_PER_MINUTE - 2)
            assert [ask(second), ask(first), ask(second)] == [200, 429, 429]
            assert ask(second, "10.0.0.2") == 200
            redis.close()
            assert [ask(first), ask(second)] == [200, 200]
