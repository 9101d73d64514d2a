"""`dacap serve`: this process watches over the web processes, the desks and a worker."""

import errno
import http.client
import ipaddress
import logging
import multiprocessing
import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connections
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from captioning.errors import UserError
from captioning.jobs.kinds import QUEUES
from captioning.support.subprocesses import call_in_child, holding_ctrl_c, start_child
from dacap.home.folder import remember_address

# Browsers hold several idle connections each, and every one counts.
CONNECTIONS = 8192
STOP_SECONDS, RESTART_SECONDS = 5, 1
DESK = "dacap.server.desks.keep_desk"
# Ratings come first, and jobs last.
ASSESSORS_NICENESS, RESEARCHERS_NICENESS = 6, 13


class _Server(Granian):  # type: ignore[misc,valid-type]
    """A terminal or a service manager signals every process at once, even those still starting.

    A web process may then end before granian stops it, which granian would report as a crash.
    """

    @holding_ctrl_c()
    def startup(self, *arguments: Any) -> None:
        logging.getLogger("_granian").addFilter(self._is_serving)
        super().startup(*arguments)

    def shutdown(self, *arguments: Any) -> None:
        try:
            super().shutdown(*arguments)
        except SystemExit:
            if not self.interrupt_signal:
                raise

    def _is_serving(self, _: logging.LogRecord) -> bool:
        # Only the main thread handles a signal, and it may still be waiting for the interpreter.
        time.sleep(0.1)
        return not self.interrupt_signal


def serve(
    host: str = "127.0.0.1",
    port: int = 8000,
    ready: Callable[[str], object] | None = None,
    queues: Sequence[str] = QUEUES,
    processes: int = 1,
) -> None:
    """Serve until SIGINT or SIGTERM. Port 0 means any free one.

    Once requests are answered, another thread calls `ready` with the address: "http://host:port".
    """
    if processes > 1 and sys.platform == "win32":
        raise UserError("Windows cannot share a port between processes. Leave out --processes.")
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
    server = _Server(
        "dacap.server.front.Front",
        address,
        port,
        interface=Interfaces.RSGI,
        workers=processes,
        http=HTTPModes.http1,
        websockets=False,
        backlog=CONNECTIONS,
        backpressure=CONNECTIONS,
        respawn_failed_workers=True,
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

    desks = [socket.create_server(("127.0.0.1", 0), backlog=CONNECTIONS) for _ in range(2)]
    assessors, researchers = desks
    children: list[tuple[str, object, int]] = [
        *[(DESK, assessors, ASSESSORS_NICENESS)] * processes,
        (DESK, researchers, RESEARCHERS_NICENESS),
        *[("captioning.jobs.worker.run_worker", list(queues), 0)] * bool(queues),
    ]
    keepers = [threading.Thread(target=_keep, args=(*child, stop)) for child in children]
    for thread in (*keepers, threading.Thread(target=announce, daemon=True)):
        # Not before granian handles Ctrl-C, which could otherwise leave them running for ever.
        server.on_startup(thread.start)
    try:
        front = partial(call_in_child, server.target, *(desk.getsockname()[1] for desk in desks))
        server.serve(target_loader=front, wrap_loader=False)
    finally:
        stop.set()
        for keeper in filter(threading.Thread.is_alive, keepers):
            keeper.join()
        for desk in desks:
            desk.close()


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


def _keep(function: str, argument: object, niceness: int, stop: threading.Event) -> None:
    """Keep a child running. It is given the argument, and a pipe on which it is told to stop."""
    while not stop.is_set():
        # On Windows `terminate` kills outright, and the worker could not hand its job back.
        orders, to_child = multiprocessing.Pipe(duplex=False)
        child = start_child(function, argument, orders)
        if sys.platform != "win32" and child.pid:
            # From here, so that its imports too give way to those of the processes above it.
            with suppress(ProcessLookupError):
                os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + niceness)
        while child.is_alive() and not stop.is_set():
            child.join(0.25)
        to_child.send(None)
        child.join(STOP_SECONDS)
        child.kill()
        stop.wait(RESTART_SECONDS)
