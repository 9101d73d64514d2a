"""Cutting a text into sentences, and into pieces that a model can read whole."""

import re
from collections.abc import Callable
from itertools import pairwise

from captioning.formats.markup import may_have_markup, without_markup

# A full stop ends a sentence unless it follows an initial or one of these.
_SHORTENED = ("Mr", "Mrs", "Ms", "Dr", "St", "Mt", "Jr", "vs", "e.g", "i.e", "[A-Z]")
_NOT_SHORTENED = "".join(rf"(?<!\b{word}\.)" for word in _SHORTENED)
_BREAK = re.compile(
    rf"{_NOT_SHORTENED}(?<=[.!?])\s+|(?<=[.!?][\"'”’)])\s+(?=[A-Z])|(?<=[。！？])|\n"  # noqa: RUF001
)
_LIST_MARK = re.compile(r"^\s*(?:[-*•#]+|\d{1,2}[.)])\s+", re.MULTILINE)


def sentences(text: str) -> list[str]:
    """As people are shown them: with no markup, and none of a model's reasoning."""
    if may_have_markup(text):
        text = without_markup("\n".join(map(str.strip, text.splitlines())))
    parts = _BREAK.split(_LIST_MARK.sub("", text))
    return [" ".join(part.split()) for part in parts if any(map(str.isalnum, part))]


def pieces(text: str, fits: Callable[[str], bool]) -> list[str]:
    """The text, halved as often as it takes: between words, or anywhere if it has no spaces."""
    if len(text) < 2 or fits(text):
        return [text]
    middle = len(text) // 2
    spaces = [space.start() for space in re.finditer(" ", text)]
    cut = min(spaces, key=lambda place: abs(place - middle), default=middle)
    return [*pieces(text[:cut], fits), *pieces(text[cut:].lstrip(), fits)]


def passages(parts: list[str], fits: Callable[[str], bool]) -> list[str]:
    """Each two neighbours that fit together. A passage does not depend on the text around it."""
    return list(filter(fits, map(" ".join, pairwise(parts))))
