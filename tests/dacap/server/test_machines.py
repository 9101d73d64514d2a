"""A study moves from a laptop to PostgreSQL, Redis and S3, and gains a worker elsewhere."""

import json
import subprocess
import sys

import httpx
import pytest

from benchmarks.load.server import Server
from dacap.home.backup import back_up
from tests import needs
from tests.fixtures import do_hit
from tests.services import (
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
