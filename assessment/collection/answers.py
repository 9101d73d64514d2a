"""What an assessor gives for one screen, and whether it fits that screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from assessment.method.text.marks import Marked, Severity
from captioning.errors import UserError, count

LONGEST_SECONDS = 1e6
_SEVERITIES = tuple(Severity)


@dataclass(frozen=True)
class Answer:
    """Scores are from 0 to 100: by slot, and within a slot by question. Where there is one slot
    or one question, that list may be left out. `None` says that the video would not play."""

    score: int | Sequence[int | Sequence[int]] | None
    seconds_played: float | None = None
    changes: int = 0
    marks: Sequence[Sequence[Marked]] = ()  # by slot
    seconds_on_screen: float | None = None

    def __post_init__(self) -> None:
        for slot in _listed(self.score) if self.score is not None else ():
            for score in _listed(slot):
                if type(score) is not int or not 0 <= score <= 100:
                    raise UserError(f"A score is a whole number from 0 to 100, not {score!r}.")
        for seconds in (self.seconds_played, self.seconds_on_screen):
            if seconds is not None and not 0 <= seconds <= LONGEST_SECONDS:
                raise UserError(f"{seconds!r} is not a time in seconds.")

    def scores(self, slots: int, questions: int) -> list[list[int | None]]:
        if self.score is None:
            return [[None] * questions] * slots
        given = _listed(self.score)
        if slots == 1 < questions and type(given[0]) is int:
            given = [given]
        if len(given) != slots:
            what = "score" if questions == 1 else "list"
            raise UserError(f"This screen takes {count(slots, what)}, not {len(given):,}.")
        by_slot = [_listed(slot) for slot in given]
        for own in by_slot:
            if len(own) != questions or set(map(type, own)) != {int}:
                raise UserError(f"A caption takes {count(questions, 'score')}, not {own!r}.")
        return by_slot

    def marks_on(self, texts: Sequence[str | None]) -> list[list[Marked]]:
        """By slot, in order. A text is `None` where the campaign asks for no marks."""
        if self.score is None or not any(self.marks):
            return [[] for _ in texts]
        if None in texts:
            raise UserError("This campaign does not ask for marks.")
        if len(self.marks) != len(texts):
            raise UserError(
                f"This screen takes {count(len(texts), 'list')} of marks, not {len(self.marks):,}."
            )
        return [_within(own, text or "") for own, text in zip(self.marks, texts, strict=True)]


def read_marks(given: Any) -> list[list[Marked]]:
    """From JSON: for each slot, a list of `[start, end, severity]`."""
    if given is None:
        return []
    if not isinstance(given, list) or not all(isinstance(own, list) for own in given):
        raise UserError("The marks are a list for each caption of the screen.")
    return [[_read_mark(mark) for mark in own] for own in given]


def _read_mark(given: Any) -> Marked:
    match given:
        case [start, end, severity] if type(start) is type(end) is int and severity in _SEVERITIES:
            return Marked(start, end, severity)
    raise UserError(f'A mark is [start, end, "minor" or "major"], not {str(given)[:60]}.')


def _within(marks: Sequence[Marked], text: str) -> list[Marked]:
    ordered, free = sorted(marks), 0
    for start, end, _ in ordered:
        if not 0 <= start < end <= len(text):
            raise UserError(
                f"A mark from {start} to {end} is not within its caption of "
                f"{count(len(text), 'character')}. Offsets count code points, from 0."
            )
        if start < free:
            raise UserError(f"Two marks overlap at character {start}.")
        free = end
    return ordered


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) and given else [given]
