"""A ratings frame, checked and turned into arrays."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assessment.method import columns
from assessment.method.columns import Codes, Flags, Numbers
from assessment.method.design import Kind
from assessment.method.rating_arrays.optional_columns import (
    read_figures,
    read_measures,
    read_questions,
)

COLUMNS = ("assessor", "hit", "system", "video", "kind", "score")
KINDS = tuple(kind.value for kind in Kind)


@dataclass(frozen=True, eq=False)
class Ratings:
    """An entry for each row. A rating is one assessor's answer to one question on one item, and
    has a row for each system that it is credited to."""

    assessors: list[str]
    systems: list[str]
    videos: list[str]
    assessor: Codes
    hit: Codes
    system: Codes
    video: Codes
    kind: NDArray[np.int8]
    score: Numbers
    position: Numbers
    seconds: Numbers
    video_seconds: Numbers
    round: Numbers
    rating: Codes  # the same number for all rows of one rating
    once: Flags  # true on one row of each rating
    questions: list[str]  # as they first appear. Without that column, only "overall"
    question: Codes
    # Whether the row's question is about what is false, and about what is left out.
    accuracy: Flags
    coverage: Flags
    item: Codes  # the same number for all rows of one assessor's item
    item_once: Flags  # true on one row of each assessor's item
    # These are the same on every row of an item, and NaN where they are not given.
    words: Numbers
    screen_seconds: Numbers
    minor: Numbers
    major: Numbers
    marked_words: Numbers
    planted: Numbers
    found: Numbers
    # The same number for all rows of one screen. None where each screen had one caption.
    screen: Codes | None = None
    # Where rounds rated different systems: 0 while all the first ones were rated, above 0 once
    # some had left, and below 0 for a round that placed late systems.
    stage: Codes | None = None

    def take(self, rows: Flags | Codes) -> "Ratings":
        """These rows alone. Their codes stay as they were, and so may have gaps."""
        arrays: dict[str, Any] = {
            name: own[rows] for name, own in vars(self).items() if isinstance(own, np.ndarray)
        }
        return replace(self, **arrays)

    def of_kind(self, *kinds: str) -> Flags:
        found = (self.kind == code for code, kind in enumerate(KINDS) if kind in kinds)
        return reduce(or_, found, np.zeros(len(self.kind), bool))

    def count(self, rows: Flags | Codes) -> Codes:
        """How many of these rows each assessor has."""
        return np.bincount(self.assessor[rows], minlength=len(self.assessors))

    def mean(self, rows: Flags | Codes, values: Numbers) -> Numbers:
        """Each assessor's mean of `values`, which has an entry for each of these rows."""
        return columns.means(self.assessor[rows], values, len(self.assessors))

    def pairs(self, kind: str, original_kinds: tuple[str, ...]) -> tuple[Codes, Codes]:
        """The ratings of a kind that have an original, and those originals, as rows.

        An original has the same assessor, HIT, system, video and question. It is the last such
        row of the first of `original_kinds` that has one.
        """
        copies = np.flatnonzero(self.of_kind(kind) & self.once)
        if not len(copies):
            return copies, copies
        key = columns.pack(self.assessor, self.hit, self.system, self.video, self.question)
        place, keys = pd.factorize(key[copies])
        wanted, originals = pd.Index(keys), np.full(len(copies), -1)
        for original_kind in original_kinds:
            rows = np.flatnonzero(self.of_kind(original_kind))
            # The extra place, at -1, takes the rows that nothing copies.
            last = np.full(len(wanted) + 1, -1)
            np.maximum.at(last, wanted.get_indexer(pd.Index(key[rows])), rows)
            originals = np.where(originals < 0, last[place], originals)
        return copies[originals >= 0], originals[originals >= 0]

    def standardise(self, method: str) -> Numbers:
        """Each row's z. It is NaN for an assessor whose scores never vary."""
        basis = self.once & ~self.of_kind("mismatch") if method == "classic" else self.once
        offset = self.score - self.mean(basis, self.score[basis])[self.assessor]
        squares = columns.sums(self.assessor[basis], offset[basis] ** 2, len(self.assessors))
        deviation = np.sqrt(columns.ratio(squares, self.count(basis) - 1))
        # The mean of equal fractional scores can be a rounding error away from them.
        deviation[deviation < 1e-9] = 0
        return columns.ratio(offset, deviation[self.assessor])


def check_ratings(frame: pd.DataFrame) -> Ratings:
    """Refuse a frame that is not in the ratings layout, naming the first row at fault."""
    if frame.shape == (0, 0):
        frame = pd.DataFrame(columns=list(COLUMNS))
    columns.require(frame, COLUMNS)
    kind = check_kinds(frame)
    score = columns.within(frame, "score", 0, 100)
    assessor, assessors = columns.named(frame, "assessor")
    credited = np.isin(kind, [KINDS.index("system"), KINDS.index("repeat")])
    system, systems = columns.named(frame, "system", needed=credited)
    video, videos = columns.named(frame, "video")

    hit = number_hits(frame)
    place = (assessor, hit, system, video, kind)
    rating = item = number_ratings(frame, assessor)
    question, questions = read_questions(frame, place, video, item, score)
    if len(questions) > 1:
        item = join_answers(item, place, question)
        rating = columns.combine(item, question)
    first = columns.first_rows(rating)[rating]
    shared, named = (
        ("assessor and item", "item")
        if "item" in frame.columns
        else ("assessor, HIT, screen and slot", "slot")
    )
    columns.refuse(
        frame,
        (score != score[first]) | (video != video[first]),
        lambda row: (
            f"it has the {shared} of row {frame.index[first[row]]}, which makes them "
            f"one rating, but another score or video. If `{named}` means something else in these "
            "ratings, rename that column"
        ),
    )
    item_first = first if item is rating else columns.first_rows(item)[item]
    columns.refuse(
        frame,
        video != video[item_first],
        lambda row: f"it has the {shared} of row {frame.index[item_first[row]]}, but another video",
    )
    once, item_once = (rows == np.arange(len(frame)) for rows in (first, item_first))
    accuracy, coverage = read_measures(frame, question, questions)
    return Ratings(
        assessors=assessors,
        systems=systems,
        videos=videos,
        assessor=assessor,
        hit=hit,
        system=system,
        video=video,
        kind=kind.astype(np.int8),
        score=score,
        position=columns.numbers(frame, "position"),
        seconds=columns.numbers(frame, "seconds"),
        video_seconds=columns.numbers(frame, "video_seconds"),
        round=columns.numbers(frame, "round"),
        rating=rating,
        once=once,
        questions=questions,
        question=question,
        accuracy=accuracy,
        coverage=coverage,
        item=item,
        item_once=item_once,
        screen=number_screens(frame, assessor, hit, item, item_once, video),
        stage=None,
        **read_figures(frame, item_first),
    )


def number_hits(frame: pd.DataFrame) -> Codes:
    """Each round may number its HITs afresh."""
    hit = columns.encode(frame, "hit")[0]
    return columns.combine(hit, _counter(frame, "round")[0]) if "round" in frame.columns else hit


def _counter(frame: pd.DataFrame, column: str) -> tuple[Codes, Flags]:
    """A column's codes, and where it is blank. A blank makes pandas read 1 as 1.0."""
    codes, names = columns.encode(frame, column, lambda text: text.strip().removesuffix(".0"))
    return codes, columns.is_blank(codes, names)


def number_ratings(frame: pd.DataFrame, assessor: Codes) -> Codes:
    """Number each assessor's items, which with one question are the ratings. A row with no item is
    its own.

    Without that column, a slot of a screen stands for the item.
    """
    rows = np.arange(len(frame))
    if "item" not in frame.columns:
        if not {"screen", "slot"} <= set(frame.columns):
            return rows
        (screen, no_screen), (slot, no_slot) = _counter(frame, "screen"), _counter(frame, "slot")
        alone = np.where(no_screen | no_slot, rows + 1, 0)
        return columns.combine(assessor, number_hits(frame), screen, slot, alone)
    if columns.all_differ(frame["item"]):
        return rows
    item, items = columns.distinct(frame["item"])
    if len(items) == len(rows):
        return rows
    blank = np.append(items.isin([""]), True)[item]
    return columns.combine(assessor, np.where(blank, len(items) + rows, item))


def join_answers(item: Codes, place: tuple[Codes, ...], question: Codes) -> Codes:
    """Items that hold one question are joined by their place: the n-th answers there to each
    question are one item. Some files name no items, and some give each answer its own."""
    alone = np.flatnonzero(
        np.bincount(item[columns.first_rows(columns.combine(item, question))]) == 1
    )
    # An answer that is credited to several systems is placed by the first of them.
    order = np.lexsort(place)
    rows = order[columns.first_rows(item[order])[alone]]
    where = columns.combine(*(codes[rows] for codes in place))
    alike = pd.Series(where).groupby(columns.combine(where, question[rows]))
    turn: Codes = np.asarray(alike.cumcount(), np.intp)
    joined = np.arange(item.max() + 1)
    joined[alone] = len(joined) + columns.combine(where, turn)
    return columns.combine(joined[item])


def number_screens(
    frame: pd.DataFrame, assessor: Codes, hit: Codes, item: Codes, once: Flags, video: Codes
) -> Codes | None:
    """An item with no screen had one to itself."""
    if "screen" not in frame.columns:
        return None
    number, blank = _counter(frame, "screen")
    number = np.where(blank, number.max(initial=0) + 1 + item, number)
    screen = columns.combine(assessor, hit, number)
    first = columns.first_rows(screen)[screen]
    columns.refuse(
        frame,
        video != video[first],
        lambda row: (
            f"it has the assessor, HIT and screen of row {frame.index[first[row]]}, but another "
            "video. If `screen` means something else in these ratings, rename that column"
        ),
    )
    return screen if np.bincount(screen[once]).max(initial=0) > 1 else None


def check_kinds(frame: pd.DataFrame) -> Codes:
    codes, names = columns.encode(frame, "kind", lambda text: text.strip().lower())
    kind = np.array([KINDS.index(name) if name in KINDS else -1 for name in names], np.intp)[codes]
    columns.refuse(
        frame,
        kind < 0,
        lambda row: f"the kind {names[codes[row]]!r} is not one of {', '.join(KINDS)}",
    )
    return kind
