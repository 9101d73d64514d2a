"""Keeping what is slow to work out. A key names all that its value rests on, so none goes stale."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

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
