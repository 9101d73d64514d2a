"""A web process. Its event loop talks to every client, and hands each whole request to a lane.

It is written for granian's own interface, RSGI, which sends files without Python.
"""

import asyncio
import logging
import os
import re
import sys
import tempfile
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from django.db import connection
from granian.rsgi import HTTPProtocol, ProtocolClosed, Scope  # type: ignore[attr-defined]

from assessment.site import shortcut
from captioning import limits
from dacap.server.desks import SWITCH_SECONDS, Desk
from dacap.server.exchange import (
    FilePart,
    Reply,
    Request,
    answer,
    answer_together,
    django_request,
    reply_of,
)
from dacap.server.health import server_error
from dacap.server.middleware import ONLY_ASKING, stated_size
from dacap.server.refusals import refusal

log = logging.getLogger(__name__)

Lane = Callable[[Request], Awaitable[Reply]]

FILES = re.compile("/(static|videos)/")
ASSESSORS = re.compile("/(r|p|a|api/rating)/|/healthz")
GROUP_SIZE = 64
# A larger body waits on disk.
MEMORY_BYTES = 64 * 1024


class Threads:
    def __init__(self, number: int) -> None:
        self._pool = ThreadPoolExecutor(number)

    async def __call__(self, request: Request) -> Reply:
        return await asyncio.get_running_loop().run_in_executor(self._pool, answer, request)


class Groups:
    """One thread. The requests that arrive during one of its commits share the next."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)
        self._line: list[tuple[Request, asyncio.Future[Reply]]] = []

    async def __call__(self, request: Request) -> Reply:
        reply = asyncio.get_running_loop().create_future()
        self._line.append((request, reply))
        if len(self._line) == 1:
            self._working = asyncio.create_task(self._work())
        return await reply  # type: ignore[no-any-return]

    async def _work(self) -> None:
        while group := self._line[:GROUP_SIZE]:
            requests, waiting = zip(*group, strict=True)
            try:
                replies = await asyncio.wrap_future(self._pool.submit(answer_together, requests))
            except Exception:
                replies = [_fault(request.environ) for request in requests]
            del self._line[: len(group)]
            for future, reply in zip(waiting, replies, strict=True):
                if not future.cancelled():
                    future.set_result(reply)


class Front:
    def __init__(self, assessors_port: int, researchers_port: int) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        # PostgreSQL groups commits by itself, and its row locks could deadlock two groups.
        self._ratings: Lane = Groups() if connection.vendor == "sqlite" else Threads(8)
        self._files = Threads(4)
        self._assessors = partial(_ask, Desk(assessors_port))
        self._researchers = partial(_ask, Desk(researchers_port))

    async def __rsgi__(self, scope: Scope, client: HTTPProtocol) -> None:
        environ = _environ(scope)
        try:
            status, headers, body = await self._reply(environ, client)
        except ProtocolClosed:
            return
        except TimeoutError:
            message = f"Nothing of the request came for {limits.SILENT_SECONDS} seconds."
            status, headers, body = _refused(environ, 408, message)
        except OSError:
            status, headers, body = _fault(environ)
        if isinstance(body, FilePart):
            client.response_file_range(status, headers, *body)
        else:
            client.response_bytes(status, headers, body)

    async def _reply(self, environ: dict[str, Any], client: HTTPProtocol) -> Reply:
        size = stated_size(environ)
        lane = self._lane(environ["PATH_INFO"], size)
        if not size:
            return await lane(Request(environ))
        if size <= MEMORY_BYTES:
            async with asyncio.timeout(limits.SILENT_SECONDS):
                body = await client()
            return await lane(Request(environ, body))
        if size > limits.STRANGER_BYTES:
            leave = await lane(Request(environ | {ONLY_ASKING: True}))
            if leave.status != HTTPStatus.CONTINUE:
                return leave
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "body")
            await _receive(client, path, size)
            reply = await lane(Request(environ, path))
            # To delete gigabytes takes long enough to hold up a rating.
            await asyncio.to_thread(os.remove, path)
            return reply

    def _lane(self, path: str, size: int) -> Lane:
        if size <= MEMORY_BYTES and shortcut.PATH.fullmatch(path):
            return self._ratings
        if FILES.match(path):
            return self._files
        return self._assessors if ASSESSORS.match(path) else self._researchers


async def _receive(client: HTTPProtocol, path: Path, size: int) -> None:
    loop = asyncio.get_running_loop()
    with path.open("wb") as file:
        async with asyncio.timeout(limits.SILENT_SECONDS) as patience:
            async for piece in client:
                await asyncio.to_thread(file.write, piece)
                patience.reschedule(loop.time() + limits.SILENT_SECONDS)
        if file.tell() < size:
            raise ProtocolClosed


async def _ask(desk: Desk, request: Request) -> Reply:
    try:
        return await desk.ask(request)
    except OSError:
        message = "The server stopped working on this, perhaps for lack of memory. Try again."
        return _refused(request.environ, 503, message)


def _environ(scope: Scope) -> dict[str, Any]:
    host, _, port = scope.server.rpartition(":")
    environ = {
        "REQUEST_METHOD": scope.method,
        # WSGI holds a path's bytes as Latin-1.
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string,
        "REMOTE_ADDR": scope.client.rpartition(":")[0].strip("[]"),
        "SERVER_NAME": host,
        "SERVER_PORT": port,
        "SERVER_PROTOCOL": f"HTTP/{scope.http_version}",
        "wsgi.url_scheme": scope.scheme,
    }
    for name, value in scope.headers.items():
        # Otherwise X_Forwarded_For would pass for the proxy's X-Forwarded-For.
        if "_" not in name:
            key = name.upper().replace("-", "_")
            key = key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"
            separator = "; " if name == "cookie" else ","
            environ[key] = environ[key] + separator + value if key in environ else value
    return environ


def _refused(environ: dict[str, Any], status: int, message: str) -> Reply:
    return reply_of(refusal(django_request(environ), status, message))


def _fault(environ: dict[str, Any]) -> Reply:
    """Call it while the error is being handled."""
    log.exception("A request failed")
    return reply_of(server_error(django_request(environ)))
