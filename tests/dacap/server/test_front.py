"""What a real server does about clients that are slow, odd or heavy."""

import os
import random
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from rest_framework.authtoken.models import Token

from assessment.collection.admission import INVITATION, admit
from assessment.collection.offering import claim_hit
from assessment.models import Rating
from benchmarks.load.server import Server
from captioning import limits
from captioning.support.storage import random_name
from dacap.server.serving import ASSESSORS_NICENESS
from tests import needs
from tests.services import client_of, wait_for

pytestmark = pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="reads /proc")
SLOW = 200
VIDEO = random.Random(0).randbytes(12_000_000)


@pytest.fixture
def server(instance):
    with Server(instance, "--queue", "none") as server:
        yield server


@pytest.fixture
def key(transactional_db):
    return f"Token {Token.objects.create(user=User.objects.create_superuser('first')).key}"


@pytest.fixture
def web(server):
    with client_of(server) as web:
        yield web


@pytest.fixture
def begin(server):
    """Send the start of a request, and leave its connection open."""
    with ExitStack() as opened:

        def begin(line, *headers, body=b""):
            client = opened.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
            client.settimeout(60)
            client.connect(("127.0.0.1", server.port))
            head = "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""])
            client.sendall(head.encode("latin-1") + body)
            return client

        yield begin


def rating_path(campaign):
    return f"/api/rating/hits/{claim_hit(admit(campaign, INVITATION)).token}/ratings/"


def freeze(pid):
    """Until a thread has run and seen the signal, it still accepts a connection."""
    os.kill(pid, signal.SIGSTOP)
    threads = Path(f"/proc/{pid}/task")
    wait_for(lambda: all("\nState:\tT" in path.read_text() for path in threads.glob("*/status")))


def test_slow_clients_stall_nobody_and_are_served_whole(server, web, begin, key, make_campaign):
    campaign = make_campaign()
    path, as_json = rating_path(campaign), "Content-Type: application/json"
    video = default_storage.save(random_name("videos/1", ".mp4"), ContentFile(VIDEO))
    second = b'{"position": 2, "score": 7}'
    for _ in range(SLOW):
        sender = begin(f"POST {path}", as_json, f"Content-Length: {len(second)}", body=second[:5])
        begin("POST /login/", "Content-Length: 500000", body=b"x")
        begin("POST /api/datasets/", as_json, f"Authorization: {key}", "Content-Length: 5000000")
        reader = begin(f"GET /{video}", f"Range: bytes=5-{len(VIDEO) - 2}", "Connection: close")
        assert reader.recv(12) == b"HTTP/1.1 206"

    assert web.post(path, json={"position": 1, "score": 50}).status_code == 200
    assert web.get(f"/r/{campaign.token}/", follow_redirects=True).status_code == 200
    assert web.get("/api/datasets/", headers={"Authorization": key}).json()["count"] == 1
    assert web.get(f"/{video}").content == VIDEO
    assert web.get(f"/{video}", headers={"Range": "bytes=9-9"}).content == VIDEO[9:10]
    assert web.head(f"/{video}").headers["Content-Length"] == str(len(VIDEO))

    sender.sendall(second[5:])
    assert sender.recv(12) == b"HTTP/1.1 200"
    assert sorted(Rating.objects.values_list("score", flat=True)) == [7, 50]
    assert reader.makefile("rb").read().partition(b"\r\n\r\n")[2] == VIDEO[5:-1]
    server.process.terminate()
    assert server.process.wait(30) == 0
    wait_for(lambda: not server.family(), seconds=10)


def test_assessors_go_on_while_researchers_pages_are_stuck_or_die(server, web, make_campaign):
    campaign = make_campaign()
    assert web.get("/login/").status_code == 200
    process = max(server.family(), key=lambda pid: os.getpriority(os.PRIO_PROCESS, pid))
    freeze(process)
    with ThreadPoolExecutor(40) as pool:
        pages = [pool.submit(web.get, "/login/") for _ in range(40)]
        assert web.get(f"/r/{campaign.token}/", follow_redirects=True).status_code == 200
        assert web.post(rating_path(campaign), json={"position": 1, "score": 50}).is_success
        assert not any(page.done() for page in pages)
        os.kill(process, signal.SIGKILL)
        assert {page.result().status_code for page in pages} == {200}


def test_ratings_go_on_while_assessors_pages_are_stuck_or_die(server, web, make_campaign):
    campaign = make_campaign()
    niceness = {pid: os.getpriority(os.PRIO_PROCESS, pid) for pid in server.family()}
    own = niceness[server.process.pid] + ASSESSORS_NICENESS
    (process,) = (pid for pid in niceness if niceness[pid] == own)
    freeze(process)
    with ThreadPoolExecutor(40) as pool:
        links = [pool.submit(web.get, f"/r/{campaign.token}/") for _ in range(40)]
        assert web.post(rating_path(campaign), json={"position": 1, "score": 50}).is_success
        assert not any(link.done() for link in links)
        os.kill(process, signal.SIGKILL)
        assert {link.result().status_code for link in links} == {302}
    assert Rating.objects.get().score == 50


def test_large_and_odd_requests_reach_django_as_they_were_sent(web, begin, key):
    signed = {"Authorization": key}
    dataset = web.post("/api/datasets/", json={"name": "clips"}, headers=signed).json()["id"]
    rows = "".join(f"v{n},{'a long caption ' * 60}\n" for n in range(2000))
    assert len(rows) > limits.STRANGER_BYTES
    what = {"what": "references"}
    upload = {"files": {"files": ("r.csv", f"video,caption\n{rows}")}, "headers": signed}
    assert "2,000" in web.post(f"/api/datasets/{dataset}/uploads/", data=what, **upload).text
    unread = begin("POST /login/", f"Content-Length: {limits.STRANGER_BYTES + 1}")
    assert unread.recv(12) == b"HTTP/1.1 413"

    assert web.get("/login/").cookies["csrftoken"]
    assert web.get("/static/rating/main.js").text.startswith("import")
    assert web.get("/admin/%C3%A9/?q=%C3%A9").headers["Location"].endswith("%25C3%25A9")
    for line in ("GET /r/%FF/", "GET /r/x/?q=\xc3\xa9"):
        assert begin(line).recv(12) == b"HTTP/1.1 404"
    assert begin("GET /healthz", "Cookie: town=K\xf6ln").recv(12) == b"HTTP/1.1 200"


def test_an_upload_that_is_dropped_or_falls_silent_leaves_nothing(instance, tmp_path, request):
    (tmp_path / "sitecustomize.py").write_text(
        "from captioning import limits\nlimits.SILENT_SECONDS = 2"
    )
    instance["PYTHONPATH"] = os.pathsep.join([str(tmp_path), str(needs.ROOT)])
    begin, web = request.getfixturevalue("begin"), request.getfixturevalue("web")
    silent = [begin("POST /login/", f"Content-Length: {size}", body=b"x") for size in (9, 99_999)]
    begin("POST /login/", "Content-Length: 99999", body=b"x").close()
    assert wait_for(lambda: list(tmp_path.glob("home/scratch/*/*/body")), seconds=30)
    assert [client.recv(12) for client in silent] == [b"HTTP/1.1 408"] * 2
    assert not list(tmp_path.glob("home/scratch/*/*/body"))
    assert web.get("/healthz").status_code == 200
