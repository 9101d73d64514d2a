"""Real servers on loopback, each in a temporary folder, and dacap's own processes beside a test.

The settings import this before pytest can, hence PYTEST_DONT_REWRITE.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from django.db import connection

from tests import needs

BUCKET = "dacap-test"


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, stop=signal.SIGTERM, **options):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(stop)


@contextmanager
def postgres_server():
    """Yields a DATABASE_URL."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")), reverse=True)
    tools, port = Path(needs.program("initdb", *debian)).resolve().parent, free_port()
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL will not run as root.
        owner = {"cwd": folder, "user": "postgres" if os.geteuid() == 0 else None}
        if owner["user"]:
            shutil.chown(folder, "postgres")
        setup = ["--no-sync", "--auth=trust", "--username=dacap", "--encoding=UTF8", "--no-locale"]
        subprocess.run([tools / "initdb", *setup, "data"], check=True, capture_output=True, **owner)
        command = [tools / "postgres", "-F", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
        with running(command, signal.SIGQUIT, stderr=subprocess.DEVNULL, **owner):
            ready = [tools / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
            wait_for(lambda: subprocess.call(ready) == 0)
            yield f"postgres://dacap@127.0.0.1:{port}/postgres"


@contextmanager
def redis_server():
    """Yields a DACAP_REDIS_URL."""
    port = free_port()
    command = [needs.program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with tempfile.TemporaryDirectory() as folder, running(command, cwd=folder):
        wait_for(lambda: listens(port))
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def s3_server():
    """Yields the environment for an empty bucket on moto."""
    import boto3

    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port]
    with running(command, stderr=subprocess.DEVNULL):
        wait_for(lambda: listens(port))
        keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
        client = boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys)
        client.create_bucket(Bucket=BUCKET)
        yield {
            **{name.upper(): value for name, value in keys.items()},
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "DACAP_S3_BUCKET": BUCKET,
            "DACAP_S3_ENDPOINT": endpoint,
        }


def environment_for(home, **more):
    return {
        **os.environ,
        "DJANGO_SETTINGS_MODULE": "dacap.settings",
        "DACAP_HOME": str(home),
    } | more


def run_dacap(environment, *arguments):
    command = [sys.executable, needs.ROOT / "manage.py", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def client_of(server):
    """It is patient, since a server announces itself while its researchers' desk still starts."""
    return httpx.Client(base_url=server.address, trust_env=False, timeout=60)


@pytest.fixture
def instance(transactional_db, settings, tmp_path):
    """The environment in which dacap's processes share this test's database, files and queue."""
    settings.HOME = tmp_path / "home"
    settings.MEDIA_ROOT = settings.HOME / "files"
    settings.HOME.mkdir()
    database = f"sqlite:///{connection.settings_dict['NAME']}"
    return environment_for(settings.HOME, DATABASE_URL=database)


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite: about SQLite itself, so left out on PostgreSQL")


def pytest_collection_modifyitems(config, items):
    """On PostgreSQL, run only what uses the database from this process, and no browser."""
    if connection.vendor == "sqlite":
        return

    def is_wanted(item):
        used = set(item.fixturenames)
        database = item.get_closest_marker("django_db") or used & {"db", "transactional_db"}
        own_processes = "instance" in used or "browser" in item.path.parts
        return database and not own_processes and not item.get_closest_marker("sqlite")

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)
