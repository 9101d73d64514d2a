"""A client for OpenAI's chat completions, which vLLM, Ollama and many others also serve."""

import base64
import io
import os
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from email.utils import parsedate_to_datetime
from itertools import islice
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import httpx
from PIL import Image

from captioning.errors import UserError
from captioning.prompted.settings import KEY_VARIABLE, Ask, Prompting, Reply

ATTEMPTS = 6
FIRST_WAIT, LONGEST_WAIT = 1.0, 300.0
TIMEOUT = httpx.Timeout(600, connect=10)
PASSING = (408, 409, 429)
# These refuse one request for what it holds, so the others may fare better.
OF_ONE_REQUEST = (400, 413, 422)
# The model behind the gateway may still be at work. 524 is Cloudflare's.
GATEWAY_GAVE_UP = (504, 524)
MAY_BE_CHARGED = "that may be charged for"
HOME_VARIABLE, USUAL_HOME = "OPENAI_BASE_URL", "https://api.openai.com/v1"


class Client:
    def __init__(self, prompting: Prompting, owns_key: bool) -> None:
        self.prompting, self.address = prompting, str(prompting.endpoint)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError(f"{KEY_VARIABLE} holds a character that no key has.")
        self._withheld = not (owns_key or _is_trusted(self.address))
        self._limit_name = "max_tokens"
        self._stopping = Event()

    def ask(
        self, asks: Sequence[Ask], keep: Callable[[Ask, Reply], None], report: Callable[[], None]
    ) -> None:
        """`keep` and `report` are called in this thread, and `report` may raise to stop."""
        waiting, at_once = iter(asks), self.prompting.at_once
        sent: dict[Future[Reply], Ask] = {}
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        http = httpx.Client(
            headers={} if self._withheld else headers,
            timeout=TIMEOUT,
            limits=httpx.Limits(max_connections=at_once),
        )
        with http, ThreadPoolExecutor(at_once) as pool:
            try:
                while True:
                    for ask in islice(waiting, at_once - len(sent)):
                        sent[pool.submit(self._reply, http, ask)] = ask
                    if not sent:
                        return
                    for done in wait(sent, timeout=5, return_when=FIRST_COMPLETED).done:
                        keep(sent[done], done.result())
                        del sent[done]
                    report()
            finally:
                # What is under way is paid for, so its replies are awaited.
                self._stopping.set()
                for future, ask in sent.items():
                    if not future.exception():
                        keep(ask, future.result())

    def _reply(self, http: httpx.Client, ask: Ask) -> Reply:
        try:
            content = self._content(ask)
        except UserError as error:
            return Reply(failure=str(error))
        route, cause, pause = f"{self.address}/chat/completions", "", 0.0
        for attempt in range(ATTEMPTS):
            if self._stopping.wait(pause):
                return Reply(failure="It was stopped.")
            pause = FIRST_WAIT * 2**attempt * random.uniform(0.75, 1)
            accepted = False
            try:
                with http.stream("POST", route, json=self._body(content)) as response:
                    accepted = response.is_success
                    response.read()
            except httpx.ReadTimeout:
                # The model may still be at work, and a second request would be paid for too.
                raise self._fault(f"gave no reply within {TIMEOUT.read:.0f} seconds") from None
            except (httpx.RequestError, httpx.InvalidURL) as error:
                if accepted:
                    return Reply(failure=self._told(f"broke off a reply {MAY_BE_CHARGED}: {error}"))
                cause = f"could not be reached: {error}"
                continue
            if response.is_success:
                return self._read(response)
            fault = _error_in(response)
            cause = f"answered {response.status_code}: {fault['message']}"
            if (fault.get("code"), fault.get("param")) == ("unsupported_parameter", "max_tokens"):
                # OpenAI's reasoning models take only this name, and Ollama only the other.
                self._limit_name, pause = "max_completion_tokens", 0
            elif response.status_code in OF_ONE_REQUEST:
                return Reply(failure=self._told(cause))
            elif response.status_code in GATEWAY_GAVE_UP and "retry-after" not in response.headers:
                return Reply(failure=self._told(f"lost a reply {MAY_BE_CHARGED}, and {cause}"))
            elif not _may_pass(response, fault):
                raise self._fault(cause + self._advice(response))
            elif (pause := _wait(response, pause)) > LONGEST_WAIT:
                raise self._fault(f"asked for a wait of {pause:,.0f} seconds, and {cause}")
        raise self._fault(f"{cause} ({ATTEMPTS} attempts)")

    def _content(self, ask: Ask) -> str | list[dict[str, Any]]:
        if not ask.footage:
            return ask.prompt
        pictures = ask.footage.pictures(self.prompting.frames, self.prompting.frame_size)
        frames = [{"type": "image_url", "image_url": {"url": _data_url(p)}} for p in pictures]
        return [*frames, {"type": "text", "text": ask.prompt}]

    def _body(self, content: object) -> dict[str, Any]:
        chosen = self.prompting
        return {
            "model": chosen.model,
            "messages": [{"role": "user", "content": content}],
            self._limit_name: chosen.max_tokens,
            "temperature": chosen.temperature,
            # Some services refuse these two, which greedy decoding has no use for.
            **({"top_p": chosen.top_p} if chosen.top_p < 1 else {}),
            **({"seed": chosen.seed} if chosen.temperature else {}),
        }

    def _read(self, response: httpx.Response) -> Reply:
        try:
            choice = response.json()["choices"][0]
            text = choice["message"].get("content") or ""
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            return Reply(text.strip(), choice.get("finish_reason") == "length")
        except (AttributeError, LookupError, TypeError, ValueError):
            raise self._fault(f"sent no chat completion: {response.text}") from None

    def _advice(self, response: httpx.Response) -> str:
        if response.status_code in (401, 403) and self._withheld:
            return f" (a server sends its key only to itself, or to the address in {HOME_VARIABLE})"
        if response.status_code in (401, 403):
            return f" (the key is read from {KEY_VARIABLE})"
        if response.status_code == 404:
            return " (check the model's name, and the address, which usually ends in /v1)"
        return ""

    def _told(self, cause: str) -> str:
        # An error may quote the key, and a job's message is stored.
        cause = cause.replace(self._key, "[key]") if self._key else cause
        return f"{self.address} {' '.join(cause.split())[:500].rstrip('.')}."

    def _fault(self, cause: str) -> UserError:
        return UserError(f"{self._told(cause)} Any replies so far are kept: run it again to go on.")


def _is_trusted(address: str) -> bool:
    own, home = urlsplit(address), urlsplit(os.environ.get(HOME_VARIABLE) or USUAL_HOME)
    return own[:2] == home[:2] or own.hostname in ("localhost", "127.0.0.1", "::1")


def _data_url(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def _error_in(response: httpx.Response) -> dict[str, Any]:
    with suppress(LookupError, TypeError, ValueError):
        if isinstance(error := response.json()["error"], dict):
            return {"message": response.text, **error}
    return {"message": response.text or response.reason_phrase}


def _may_pass(response: httpx.Response, error: dict[str, Any]) -> bool:
    """An empty account also gives 429, and waiting does not fill it."""
    if "insufficient_quota" in (error.get("code"), error.get("type")):
        return False
    return response.status_code in PASSING or response.is_server_error


def _wait(response: httpx.Response, otherwise: float) -> float:
    """The seconds that the server asks for."""
    after = response.headers.get("retry-after", "")
    with suppress(KeyError, ValueError):
        return float(response.headers["retry-after-ms"]) / 1000
    with suppress(ValueError):
        return float(after)
    with suppress(ValueError):
        return parsedate_to_datetime(after).timestamp() - time.time()
    return otherwise
