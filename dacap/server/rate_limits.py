"""Counting requests and sign-in tries. Counts live in memory, under hashes, and soon expire."""

import ipaddress
import threading
import time
from collections import Counter
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from captioning import limits
from dacap.server.refusals import refusal


class Throttle:
    """Allows each key so many events in each period."""

    def __init__(self, most: int, seconds: float) -> None:
        self.most, self.seconds = most, seconds
        self._counts: Counter[int] = Counter()
        self._ends_at = 0.0
        self._lock = threading.Lock()

    def allows(self, key: str) -> bool:
        with self._lock:
            if time.monotonic() >= self._ends_at:
                self._counts.clear()
                self._ends_at = time.monotonic() + self.seconds
            self._counts[hash(key)] += 1
            return self._counts[hash(key)] <= self.most

    def take_back(self, key: str) -> None:
        with self._lock:
            self._counts[hash(key)] -= 1

    def seconds_left(self) -> int:
        return int(self._ends_at - time.monotonic()) + 1


REQUESTS = Throttle(limits.REQUESTS_PER_MINUTE, 60)
TRIES_BY_NAME = Throttle(limits.SIGN_IN_TRIES_PER_NAME, limits.SIGN_IN_MINUTES * 60)
TRIES_BY_ADDRESS = Throttle(limits.SIGN_IN_TRIES_PER_ADDRESS, limits.SIGN_IN_MINUTES * 60)


def client_address(request: HttpRequest) -> str:
    """Who is asking. Only a proxy on this machine or its private network can speak for another."""
    peer: str = request.META.get("REMOTE_ADDR", "")
    forwarded: str = request.META.get("HTTP_X_FORWARDED_FOR", "")
    if forwarded and _is_private(peer):
        # Only the last entry comes from our proxy. The client can forge the earlier ones.
        return forwarded.rpartition(",")[2].strip()
    return peer


def is_this_machine(request: HttpRequest) -> bool:
    local = request.META.get("REMOTE_ADDR") in ("127.0.0.1", "::1")
    return local and "HTTP_X_FORWARDED_FOR" not in request.META


def _is_private(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_private
    except ValueError:
        return False


class TooManyTries(Exception):
    pass


class ThrottledBackend(ModelBackend):
    """Every password check comes through here, the admin's too."""

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **others: Any,
    ) -> User | None:
        name, address = username or "", client_address(request) if request else ""
        # Counted before the slow check, so that tries sent all at once count too.
        if not (TRIES_BY_ADDRESS.allows(address) and TRIES_BY_NAME.allows(name)):
            raise TooManyTries
        user = super().authenticate(request, username, password, **others)
        if user:
            TRIES_BY_ADDRESS.take_back(address)
            TRIES_BY_NAME.take_back(name)
        return user


class SignInMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, TooManyTries):
            return None
        message = (
            f"Too many wrong passwords. Wait {limits.SIGN_IN_MINUTES} minutes, "
            "or run `dacap login NAME` on the server for a link."
        )
        return refusal(request, 429, message, retry_after=limits.SIGN_IN_MINUTES * 60)
