"""What a model has already answered, so that nothing slow or paid for is done twice."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any


def key_of(*parts: object) -> str:
    """A key from all that an answer rests on, so that none goes stale."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class Memo:
    """Holds values that JSON can, in memory. `StoredMemo` keeps them in the database."""

    def __init__(self) -> None:
        self._kept: dict[str, Any] = {}

    def recall(self, keys: Iterable[str]) -> dict[str, Any]:
        return {key: self._kept[key] for key in keys if key in self._kept}

    def keep(self, answers: Mapping[str, Any]) -> None:
        self._kept |= answers
