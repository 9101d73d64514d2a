"""JSON and JSON Lines, with nothing lost to a repeated key."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from captioning import limits
from captioning.errors import UserError

OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')
CONTENT = re.compile(r"[^\s\ufeff]")


class RepeatedKeys(dict[str, Any]):
    """An object that gives some key twice. As a dict it would keep only the last value."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def pairs_of(mapping: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    return mapping.pairs if isinstance(mapping, RepeatedKeys) else mapping.items()


def is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson") or bool(OPENING.match(text))


def parse_json(name: str, text: str) -> list[tuple[str, Any]]:
    """Each value in the file, with the words that place it in a message."""
    decoder = json.JSONDecoder(object_pairs_hook=_keep_pairs, strict=False)
    values = []
    line, start, end = 1, 0, 0
    try:
        while content := CONTENT.search(text, end):
            line += text.count("\n", start, content.start())
            start = content.start()
            value, end = decoder.raw_decode(text, start)
            values.append((f"{name}, line {line}", value))
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        if not CONTENT.search(text, error.pos):
            cause = "the file is cut short"
        raise UserError(
            f"{name}, line {error.lineno}, column {error.colno}: not valid JSON ({cause})."
        ) from error
    except ValueError as error:
        raise UserError(f"{name}, line {line}: a number has too many digits.") from error
    except RecursionError as error:
        raise _too_deep(name) from error
    check_depth(name, [value for _, value in values])
    return [(name, values[0][1])] if len(values) == 1 else values


def _keep_pairs(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    return mapping if len(mapping) == len(pairs) else RepeatedKeys(pairs)


def check_depth(name: str, values: list[Any]) -> None:
    containers = (dict, list)
    level = [value for value in values if isinstance(value, containers)]
    for _ in range(limits.JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, containers)
        ]
    if level:
        raise _too_deep(name)


def _too_deep(name: str) -> UserError:
    return UserError(f"{name} is nested more than {limits.JSON_DEPTH} deep, which is the limit.")
