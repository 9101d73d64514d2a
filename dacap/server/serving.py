"""`dacap serve`: this process watches over a web process and a job worker."""

import errno
import http.client
import ipaddress
import multiprocessing
import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence

from django.conf import settings
from django.db import connections
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from captioning.errors import UserError
from captioning.jobs.kinds import QUEUES
from captioning.support.subprocesses import load_in_child, start_child
from dacap.home.folder import remember_address

THREADS = 32
# Browsers hold several idle connections each, and every one counts.
CONNECTIONS = 8192
STOP_SECONDS = 5


def serve(
    host: str = "127.0.0.1",
    port: int = 8000,
    ready: Callable[[str], object] | None = None,
    queues: Sequence[str] = QUEUES,
) -> None:
    """Serve until SIGINT or SIGTERM. Port 0 means any free one.

    Once requests are answered, another thread calls `ready` with the address: "http://host:port".
    """
    address, port = _free_address(host, port)
    if not ipaddress.ip_address(address).is_loopback and not settings.PUBLIC_URL:
        # It listens on the network with no public address set, so accept any host name.
        os.environ.setdefault("DACAP_ALLOWED_HOSTS", "*")
    reached_at = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    own_name = f"[{reached_at}]" if ":" in reached_at else reached_at
    os.environ["DACAP_ALLOWED_HOSTS"] = f"{os.environ.get('DACAP_ALLOWED_HOSTS', '')},{own_name}"
    connections.close_all()
    _allow_many_files()
    multiprocessing.set_start_method("spawn", force=True)
    server = Granian(
        "dacap.wsgi.application",
        address,
        port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        blocking_threads=THREADS,
        backlog=CONNECTIONS,
        workers_kill_timeout=STOP_SECONDS,
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {"_granian": {"propagate": True}}},
    )
    stop = threading.Event()

    def announce() -> None:
        while not _answers(reached_at, port):
            if stop.wait(0.05):
                return
        url = f"http://{own_name}:{port}"
        remember_address(url)
        if ready:
            ready(url)
            connections.close_all()

    worker = threading.Thread(target=_keep_worker, args=(queues, stop))
    worker.start()
    threading.Thread(target=announce, daemon=True).start()
    try:
        server.serve(target_loader=load_in_child)
    finally:
        stop.set()
        worker.join()


def _free_address(host: str, port: int) -> tuple[str, int]:
    """Try the port first: granian shares a taken one with whoever has it, and says nothing."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise UserError(f"{host!r} is not an address of this machine.") from None
    family, *_, place = min(found, key=lambda entry: entry[0])
    # The children of a server that was just killed need a moment to let go.
    deadline = time.monotonic() + 1
    while True:
        try:
            with socket.create_server(place, family=family) as trial:
                address, port = trial.getsockname()[:2]
                return address, port
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                reason = os.strerror(error.errno or 0)
                raise UserError(f"Cannot listen on {host}, port {port}: {reason}.") from None
            if time.monotonic() > deadline:
                raise UserError(
                    f"Port {port} is in use. Stop what uses it, or choose another with --port."
                ) from None
            time.sleep(0.1)


def _allow_many_files() -> None:
    # Each connection and each uploaded file is an open file, and macOS starts with 256.
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _answers(address: str, port: int) -> bool:
    connection = http.client.HTTPConnection(address, port, timeout=5)
    try:
        connection.request("GET", "/healthz")
        return connection.getresponse().status in (200, 503)
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()


def _keep_worker(queues: Sequence[str], stop: threading.Event) -> None:
    # The wait lets the web process start first, and spaces the restarts of a failing worker.
    while queues and not stop.wait(1):
        # On Windows `terminate` kills outright, and the worker could not hand its job back.
        orders, to_worker = multiprocessing.Pipe(duplex=False)
        worker = start_child("captioning.jobs.worker.run_worker", list(queues), orders)
        while worker.is_alive() and not stop.is_set():
            worker.join(0.25)
        to_worker.send(None)
        worker.join(STOP_SECONDS)
        worker.kill()
