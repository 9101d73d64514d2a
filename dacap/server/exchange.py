"""A request that has arrived whole, and its reply, so that no thread waits for a client."""

import gc
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import close_old_connections
from django.urls import reverse

from assessment.collection.group_commit import commit_together

_django = WSGIHandler()
# Import every view now, so that nobody waits for it.
reverse("healthz")
# What is imported stays for good, so the garbage collector need not keep stopping to look at it.
gc.freeze()


class Request(NamedTuple):
    environ: dict[str, Any]
    body: bytes | Path = b""


class FilePart(NamedTuple):
    path: str
    start: int
    end: int


class Reply(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes | FilePart


def answer(request: Request) -> Reply:
    close_old_connections()
    body = request.body
    with (
        body.open("rb") if isinstance(body, Path) else BytesIO(body) as stream,
        closing(_django.get_response(django_request(request.environ, stream))) as response,
    ):
        return reply_of(response)


def answer_together(requests: Sequence[Request]) -> list[Reply]:
    """Answer small requests in one commit of SQLite."""

    def one(environ: dict[str, Any], body: Any) -> Reply:
        # Closing the response would close the database's connection, in the midst of the commit.
        return reply_of(_django.get_response(django_request(environ, BytesIO(body))))

    close_old_connections()
    writes = [partial(one, *request) for request in requests]
    return commit_together(writes, failed=lambda reply: reply.status >= 500)


def django_request(environ: dict[str, Any], body: BinaryIO | None = None) -> WSGIRequest:
    return WSGIRequest(environ | {"wsgi.input": body or BytesIO()})


def reply_of(response: Any) -> Reply:
    cookies = [("Set-Cookie", c.output(header="").strip()) for c in response.cookies.values()]
    body = _file_part(response) or response.getvalue()
    return Reply(response.status_code, [*response.items(), *cookies], body)


def _file_part(response: Any) -> FilePart | None:
    """Where the body is on disk, if it is a file or WhiteNoise's slice of one."""
    source = getattr(response, "file_to_stream", None)
    file = getattr(source, "fileobj", source)
    length = int(response.get("Content-Length", 0))
    if length and isinstance(getattr(file, "name", None), str):
        return FilePart(file.name, file.tell(), file.tell() + length)  # type: ignore[union-attr]
    return None
