"""Keeping what is slow to work out. A key names all that its value rests on, so none goes stale."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from django.conf import settings
from django.core.cache import cache

from captioning.version import VERSION

Value = TypeVar("Value")

SECONDS = 7 * 24 * 3600


def recall(key: str) -> Any:
    """The value kept under this key, or None."""
    return cache.get(f"{VERSION}/{key}")


def remembered(key: str, make: Callable[[], Value]) -> Value:
    value = recall(key)
    if value is None:
        value = make()
        cache.set(f"{VERSION}/{key}", value, SECONDS)
    return cast(Value, value)


def prune_cache(most_bytes: int) -> None:
    """Remove what has expired, and the oldest past the limit. Django bounds only their number."""
    files = []
    for path in Path(str(settings.CACHES["default"]["LOCATION"])).glob("*"):
        with suppress(FileNotFoundError):
            files.append((path.stat().st_mtime, path.stat().st_size, path))
    total = 0
    for written, size, path in sorted(files, reverse=True):
        total += size
        if total > most_bytes or written < time.time() - SECONDS:
            # Windows cannot remove a file that is being read.
            with suppress(OSError):
                path.unlink()
