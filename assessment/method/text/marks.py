"""Spans that an assessor marked as false, in code points of the text as shown."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from assessment.method.text.words import WORD

Span = tuple[int, int]


class Severity(StrEnum):
    MINOR = "minor"
    MAJOR = "major"


class Marked(NamedTuple):
    start: int
    end: int
    severity: str


class Tally(NamedTuple):
    """The columns that one assessor's marks on one text give a ratings file."""

    minor: int
    major: int
    # The words in marks, leaving out those of planted sentences.
    marked_words: int
    planted: int
    # Planted sentences with a word in a mark.
    found: int


def tally(text: str, marks: Sequence[Marked], planted: Sequence[Span] = ()) -> Tally:
    major = sum(mark.severity == Severity.MAJOR for mark in marks)
    words = [word.span() for word in WORD.finditer(text)] if marks else []
    marked = [word for word in words if any(_meet(word, mark[:2]) for mark in marks)]
    return Tally(
        minor=len(marks) - major,
        major=major,
        marked_words=sum(not any(_meet(word, span) for span in planted) for word in marked),
        planted=len(planted),
        found=sum(any(_meet(word, span) for word in marked) for span in planted),
    )


def _meet(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
