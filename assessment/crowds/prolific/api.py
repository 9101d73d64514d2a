"""Requests to Prolific's API. The token comes from the environment, and goes nowhere else."""

import os
import re
import time
from collections.abc import Iterator
from http import HTTPStatus
from itertools import count
from typing import Any

import httpx

from assessment.crowds.addresses import checked_base
from captioning.errors import UserError

TOKEN_VARIABLE = "DACAP_PROLIFIC_TOKEN"
URL_VARIABLE = "DACAP_PROLIFIC_URL"
DEFAULT_URL = "https://api.prolific.com/api/v1"
PAGE_SIZE = 100
TIMEOUT_SECONDS = 10
# Seconds to wait before each further try.
PAUSES: tuple[float, ...] = (1, 2, 4)
LONGEST_PAUSE = 30


class NotFound(UserError):
    """Prolific has nothing at that address."""


class NoAnswer(UserError):
    """The request may or may not have been carried out."""


def has_token() -> bool:
    return bool(os.environ.get(TOKEN_VARIABLE, "").strip())


class Api:
    def __init__(self) -> None:
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        # A library would quote a token that cannot be a header in its error.
        if not re.fullmatch("[!-~]+", self._token):
            raise UserError(f"Set {TOKEN_VARIABLE} to an API token from your Prolific settings.")
        self._client = httpx.Client(
            base_url=checked_base(os.environ.get(URL_VARIABLE) or DEFAULT_URL),
            headers={"Authorization": f"Token {self._token}"},
            timeout=TIMEOUT_SECONDS,
        )

    def __enter__(self) -> "Api":
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def listing(self, path: str, **query: str) -> Iterator[dict[str, Any]]:
        """Pages are asked for by number, so that a reply cannot send the token elsewhere."""
        seen: set[str] = set()
        for number in count(1):
            try:
                page = self.call("GET", path, query | {"page": number, "page_size": PAGE_SIZE})
            except NotFound:
                if number == 1:
                    raise
                return
            new = [entry for entry in page["results"] if entry["id"] not in seen]
            seen.update(entry["id"] for entry in new)
            yield from new
            # The API's description promises no links, so their absence does not end the list.
            match page:
                case {"_links": {"next": None | {"href": None}}}:
                    return
            if not new:
                return

    def call(
        self, method: str, path: str, fields: dict[str, Any] | None = None, once: bool = False
    ) -> dict[str, Any]:
        """With `once`, a request that may have arrived is not sent again.

        A reply that is only a text, as some of Prolific's are, comes back as its `detail`.
        """
        sent: dict[str, Any] = {"params" if method == "GET" else "json": fields}
        for pause in (*PAUSES, None):
            try:
                response = self._client.request(method, path, **sent)
            except httpx.TimeoutException as error:
                # Someone is waiting at a page, and another try would as likely hang too.
                trouble, throttled = type(error).__name__, False
                break
            except httpx.RequestError as error:
                trouble, throttled, asked = type(error).__name__, False, ""
            else:
                throttled = response.status_code == HTTPStatus.TOO_MANY_REQUESTS
                if not throttled and not response.is_server_error:
                    return self._read(response)
                trouble = f"{response.status_code} {response.reason_phrase}"
                asked = response.headers.get("Retry-After", "")
            if pause is None or (once and not throttled):
                break
            time.sleep(min(int(asked), LONGEST_PAUSE) if asked.isdecimal() else pause)
        raise (UserError if throttled else NoAnswer)(
            f"No answer from Prolific ({trouble}). Trying again is safe: nothing is published or "
            "paid twice."
        )

    def _read(self, response: httpx.Response) -> dict[str, Any]:
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            raise UserError(f"Prolific did not accept the token in {TOKEN_VARIABLE}.")
        try:
            body = response.json()
        except ValueError:
            body = None
        if isinstance(body, str):
            body = {"detail": body}
        if not isinstance(body, dict):
            raise (NoAnswer if response.is_success else UserError)(
                f"The reply ({response.status_code}) is not from Prolific's API. "
                f"Check {URL_VARIABLE}, if you set it."
            )
        if response.is_success:
            return body
        error = body.get("error", body)
        detail = _in_words(error.get("detail", error) if isinstance(error, dict) else error)
        refusal = NotFound if response.status_code == HTTPStatus.NOT_FOUND else UserError
        raise refusal(f"Prolific refused: {detail.replace(self._token, '…')[:500]}")


def _in_words(detail: object) -> str:
    """An error's detail is a text, a list of them, or lists by field."""
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_in_words(said)}" for field, said in detail.items())
    return " ".join(map(_in_words, detail)) if isinstance(detail, list) else str(detail)
