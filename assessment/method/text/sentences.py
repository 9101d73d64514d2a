"""A shown text as sentences, with what stands between them, so that it can be put together."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "St", "Mt", "No", "vs", "approx", r"\w\.\w", "[A-Z]")
_NOT_AFTER = "".join(rf"(?<!\b{word})" for word in _ABBREVIATIONS)
_CLOSERS = "[\"'”’»)\\]」』]*"
_SENTENCE = re.compile(
    rf"""(\s*(?:^(?:[•*-]|\d\d?[.)])\ )?)
    (\S.*?(?:
        (?:{_NOT_AFTER}\.|[?!…।۔؟]){_CLOSERS}(?=\ )
        | [。？！]+{_CLOSERS}
        | $
    ))""",  # noqa: RUF001
    re.MULTILINE | re.VERBOSE,
)


class Piece(NamedTuple):
    # White space and any list marker.
    before: str
    sentence: str


def split(text: str) -> list[Piece]:
    """A line always ends a sentence, so a heading or an item of a list is one."""
    return [Piece(*parts) for parts in _SENTENCE.findall(text)]


def joined(pieces: Sequence[Piece]) -> str:
    return "".join(before + sentence for before, sentence in pieces)


def spans(pieces: Sequence[Piece]) -> list[tuple[int, int]]:
    """Where each sentence starts and ends in the joined text."""
    found, end = [], 0
    for before, sentence in pieces:
        start = end + len(before)
        end = start + len(sentence)
        found.append((start, end))
    return found
