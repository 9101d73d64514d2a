"""Counting requests and sign-in tries. Counts are kept under hashes, and soon expire."""

import ipaddress
import logging
import threading
import time
from collections import Counter
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from captioning import limits
from dacap.server.refusals import refusal

log = logging.getLogger(__name__)

REDIS_SECONDS = 0.25
REDIS_REST_SECONDS = 10


class Throttle:
    """Allows each key so many events in each period.

    One that has a name also counts in Redis, where that is set, together with the other servers.
    """

    def __init__(self, most: int, seconds: float, name: str = "") -> None:
        self.most, self.seconds, self.name = most, seconds, name
        self._counts: Counter[int] = Counter()
        self._ends_at = self._redis_rests_until = 0.0
        self._lock = threading.Lock()

    def allows(self, key: str) -> bool:
        return self._add(key, 1) <= self.most

    def take_back(self, key: str) -> None:
        self._add(key, -1)

    def seconds_left(self) -> int:
        """At most. In Redis, each key's period begins with its first event."""
        return int(self.seconds if settings.REDIS_URL else self._ends_at - time.monotonic()) + 1

    def _add(self, key: str, events: int) -> int:
        with self._lock:
            if time.monotonic() >= self._ends_at:
                self._counts.clear()
                self._ends_at = time.monotonic() + self.seconds
            self._counts[hash(key)] += events
            own = self._counts[hash(key)]
        if not (self.name and settings.REDIS_URL) or time.monotonic() < self._redis_rests_until:
            return own
        return max(own, self._add_in_redis(key, events))

    def _add_in_redis(self, key: str, events: int) -> int:
        from redis import RedisError

        name = f"dacap_{self.name}:{salted_hmac(self.name, ascii(key)).hexdigest()}"
        try:
            steps = _redis(settings.REDIS_URL).pipeline()
            steps.set(name, 0, px=int(1000 * self.seconds), nx=True).incrby(name, events)
            return int(steps.execute()[-1])
        except RedisError as error:
            # No rating is refused or held up for want of a count.
            self._redis_rests_until = time.monotonic() + REDIS_REST_SECONDS
            log.error("Each process counts %s by itself until Redis is back: %s", self.name, error)
            return 0


@cache
def _redis(url: str) -> Any:
    from redis import Redis

    return Redis.from_url(url, socket_timeout=REDIS_SECONDS, socket_connect_timeout=REDIS_SECONDS)


_SIGN_IN_SECONDS = limits.SIGN_IN_MINUTES * 60
REQUESTS = Throttle(limits.REQUESTS_PER_MINUTE, 60, "requests")
TRIES_BY_NAME = Throttle(limits.SIGN_IN_TRIES_PER_NAME, _SIGN_IN_SECONDS, "tries_by_name")
TRIES_BY_ADDRESS = Throttle(limits.SIGN_IN_TRIES_PER_ADDRESS, _SIGN_IN_SECONDS, "tries_by_address")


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
