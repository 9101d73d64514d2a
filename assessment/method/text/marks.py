"""Spans that an assessor marked as false, in code points of the text as shown."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from assessment.method.text.sentences import spans, split
from assessment.method.text.words import WORD, word_count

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
    # The words of the sentences that have a mark, leaving out planted ones.
    marked_words: int
    planted: int
    # Planted sentences with a word in a mark.
    found: int


def tally(text: str, marks: Sequence[Marked], planted: Sequence[Span] = ()) -> Tally:
    def is_marked(span: Span) -> bool:
        """A mark that only runs over its first or last sign was meant for its neighbour."""
        shared = (text[max(start, span[0]) : min(end, span[1])] for start, end, _ in marks)
        return any(map(WORD.search, shared))

    major = sum(mark.severity == Severity.MAJOR for mark in marks)
    marked = [span for span in spans(split(text)) if is_marked(span)] if marks else []
    others = [span for span in marked if not any(_meet(span, own) for own in planted)]
    return Tally(
        minor=len(marks) - major,
        major=major,
        marked_words=sum(word_count(text[start:end]) for start, end in others),
        planted=len(planted),
        found=sum(map(is_marked, planted)),
    )


def _meet(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
