"""The rows of a results file from MTurk or Turkle."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from assessment.collection.answers import Answer, read_marks
from assessment.collection.saving import MOST_CHANGES, Terms
from assessment.crowds.mturk.sites import MTURK, TURKLE
from captioning.errors import UserError
from captioning.formats.files.tables import clean_cell, read_table

REQUIRED = ("AssignmentId", "WorkerId", "Input.hit")
# MTurk's crowd-form element gathers all fields in the second of these columns.
ANSWERS = ("Answer.ratings", "Answer.taskAnswers")
OPTIONAL = ("AssignmentStatus", "AcceptTime", "SubmitTime", "Turkle.Username", "Reward")
STATUSES = ("submitted", "approved", "rejected")
HOURS_BEHIND_UTC = {"UTC": 0, "GMT": 0, "PST": 8, "PDT": 7}
# The year 2100, in the milliseconds of a browser's clock.
LATEST_CLOCK = 4_102_444_800_000

_TIME = re.compile(r"\w{3} (\w{3} +\d+ [\d:]+) (\w+) (\d{4})")
_SHIFTED = "its columns have shifted. Download the file again, and import it without re-saving."

Cells = Mapping[str, str]


@dataclass(frozen=True)
class Work:
    """One person's finished HIT."""

    source: str
    # Empty where Turkle let someone work without signing in.
    worker: str
    # Turkle's ids start at 1 on every installation, so this also holds the page's own clock.
    reference: str
    hit: str
    rejected: bool
    consent_version: str
    consented_at: datetime
    started: datetime
    finished: datetime
    answers: list[Answer]
    terms: Terms = field(default_factory=Terms)


def read_rows(path: Path) -> Iterator[tuple[int, Cells]]:
    """Each row's number and cells. Rows of the wrong width are left for `read_work` to judge."""
    table = read_table(path, dict.fromkeys((*REQUIRED, *ANSWERS, *OPTIONAL), ()), REQUIRED)
    for number, row in islice(enumerate(table.source(), 1), table.skipped, None):
        cells = [*map(clean_cell, row), *[""] * (table.width - len(row))]
        if any(cells) and cells[: table.width] != table.header:
            yield number, {name: cells[position] for name, position in table.positions.items()}


def read_work(cells: Cells) -> Work:
    status = cells.get("AssignmentStatus", "submitted")
    if status.lower() not in STATUSES:
        raise UserError(f"its AssignmentStatus is {status[:30]!r}, so {_SHIFTED}")
    source = TURKLE if "Turkle.Username" in cells else MTURK
    worker = cells["Turkle.Username" if source == TURKLE else "WorkerId"]
    if not cells["AssignmentId"] or not (worker or (source == TURKLE and not cells["WorkerId"])):
        raise UserError("it lacks the id of its assignment or of its worker.")
    match answer := _answer_in(cells):
        case {
            "hit": str(hit),
            "consent": str(consent),
            "began": int(began),
            "ended": int(ended),
            "ratings": list(ratings),
        } if re.fullmatch("[0-9a-f]{16}", consent) and 0 < min(began, ended) <= LATEST_CLOCK:
            pass
        case _:
            raise UserError("its answer is not as the rating page wrote it.")
    if hit != cells["Input.hit"]:
        raise UserError(f"its answer is for another HIT than its Input.hit, or {_SHIFTED}")
    # The platform's clock is the better one, where its times can be read.
    started, finished = _time(cells.get("AcceptTime", "")), _time(cells.get("SubmitTime", ""))
    if not (started and finished):
        started, finished = _clock(began), _clock(ended)
    finished = max(started, finished)
    return Work(
        source=source,
        worker=worker,
        reference=f"{cells['AssignmentId']}-{began}",
        hit=hit,
        rejected=status.lower() == "rejected",
        consent_version=consent,
        consented_at=min(max(started, _clock(began)), finished),
        started=started,
        finished=finished,
        answers=[_rating(rating) for rating in ratings],
        terms=_terms(answer, cells.get("Reward", "")),
    )


def _terms(answer: object, reward: str) -> Terms:
    """The template states its rule for watching, and MTurk what it paid."""
    terms = Terms()
    match answer:
        case {"min_watch": None | int() | float() as seconds} if 0 <= (seconds or 0) <= 86_400:
            terms["min_watch"] = seconds
    if paid := re.fullmatch(r"\$?(\d{1,4}(\.\d\d?)?)", reward):
        terms["reward"] = Decimal(paid[1])
    return terms


def _answer_in(cells: Cells) -> object:
    plain, gathered = (cells.get(column, "") for column in ANSWERS)
    if not plain and not gathered:
        raise UserError("it has no answer in Answer.ratings.")
    try:
        answer = json.loads(plain or gathered)
        match answer:
            case [{"ratings": str(text)}]:
                return json.loads(text)
    except (ValueError, RecursionError):
        raise UserError(f"its answer was cut short or changed, or {_SHIFTED}") from None
    return answer


def _rating(rating: Any) -> Answer:
    match rating:
        case [score, int() | float() as seconds, int(changes), *more] if (
            0 <= changes <= MOST_CHANGES
        ):
            match more:
                case []:  # from a template of an earlier version
                    return Answer(score, seconds, changes)
                case [None | int() | float() as on_screen, marks]:
                    return Answer(score, seconds, changes, read_marks(marks), on_screen)
    raise UserError("one of its ratings is not as the rating page wrote it.")


def _clock(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(min(milliseconds, LATEST_CLOCK) / 1000, UTC)


def _time(cell: str) -> datetime | None:
    """Reads `Mon Nov 27 11:14:58 PST 2023`."""
    if not (found := _TIME.fullmatch(cell)):
        return None
    day, zone, year = found.groups()
    try:
        local = datetime.strptime(f"{day} {year}", "%b %d %H:%M:%S %Y")
        return local.replace(tzinfo=UTC) + timedelta(hours=HOURS_BEHIND_UTC[zone])
    except (ValueError, KeyError, OverflowError):
        return None
