"""A study in rounds: after each, what is settled and what to rate next."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, permutations
from math import ceil
from typing import Any, Literal

import numpy as np
import pandas as pd

from assessment.method.design import MOST_ROUNDS, USUAL_ROUNDS
from assessment.method.ranking.estimates import Estimate
from assessment.method.ranking.families import Families
from assessment.method.ranking.notes import founders_ratings
from assessment.method.ranking.significance import best_first, describe_rows, single_p
from assessment.method.result import Result
from assessment.method.result.looks import GOALS, Course, Ending, Look, Settled, Standing, Trial
from assessment.method.scoring import Measured, check_margin, measure
from assessment.method.signature import Role, with_course
from captioning.errors import UserError, count, name_some
from captioning.support.significance import LEVEL


@dataclass(frozen=True)
class Step:
    """What to rate next: these systems, on so many new videos. Nothing, once it is `done`."""

    done: bool
    systems: list[str]
    videos: int
    round: int  # the number of the round to lay out or, once done, of the last
    ended: Ending | None
    _course: Course = field(repr=False)
    _measured: Measured | None = field(repr=False, compare=False)

    @cached_property
    def result(self) -> Result | None:
        """With tests and intervals that allow for the looks. None if no ratings were given."""
        return self._measured.result(self._course) if self._measured else None


class Rounds:
    """Rate up to `videos` videos in `rounds` equal rounds, until the `best` system or the whole
    `ranking` is known. With a `margin` in z, two systems that are the same within it are settled
    too. `headline` names the question that decides, if it is not the overall score.

    A campaign uses it like this:

    - `next(None)` gives the present step and changes nothing. Lay out `step.systems` on
      `step.videos` videos that no earlier round had, taken in random order.
    - When that round is over, whole or not, call `next(all the ratings so far)` with the options
      that `score` would get. That makes a look. Number each rating's `round` in the frame.
    - Store `to_dict()` in the same commit that lays out the next round. `from_dict` resumes.
    - For a result at any other time, and for the export, pass the ratings through `record`.
      `score` then gives the looks' tests, so that reading a result is never a look.
    """

    def __init__(
        self,
        until: str,
        systems: Iterable[str],
        videos: int,
        rounds: int = USUAL_ROUNDS,
        margin: float | None = None,
        headline: str | None = None,
    ) -> None:
        names = tuple(map(str, systems))
        if until not in GOALS:
            raise UserError(f"Rounds go on until {' or '.join(GOALS)}, not {until!r}.")
        if len(set(names)) < max(len(names), 2):
            raise UserError("Rounds compare at least 2 systems, each named once.")
        if not 1 <= rounds <= MOST_ROUNDS:
            raise UserError(f"A study has 1 to {MOST_ROUNDS} rounds, not {rounds:,}.")
        if videos < 2 * rounds:
            raise UserError(
                f"A round needs at least 2 videos, so {count(videos, 'video')} cannot make "
                f"{count(rounds, 'round')}."
            )
        check_margin(margin)
        self.course = Course(str(until), names, int(videos), int(rounds), margin, headline)

    def to_dict(self) -> dict[str, Any]:
        """The plan and every look, as JSON's own types."""
        return self.course.to_dict()

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Rounds":
        course = Course.from_dict(stored)
        rounds = cls(course.until, course.systems, course.videos, course.rounds)
        rounds.course = course
        return rounds

    @property
    def settings(self) -> dict[str, str]:
        """For the export's settings: `score` then refuses a file that has lost its looks."""
        return {"until": self.course.until}

    def record(self, ratings: pd.DataFrame) -> pd.DataFrame:
        """The ratings with a column `looks`, from which `score` allows for the rounds."""
        return with_course(ratings, self.course)

    def rename(self, names: Mapping[str, str]) -> None:
        """Give systems new names, by their old ones."""
        self.course = self.course.renamed(names)

    def reopen(self) -> None:
        """Go on after a `cut`, which leaves the error of the unrated videos unspent."""
        if self.course.ended in ("budget", "stopped"):
            self.course = replace(self.course, ended=None)

    def next(
        self,
        ratings: pd.DataFrame | None = None,
        *,
        laid_out: int | None = None,
        cut: Literal["budget", "stopped"] | None = None,
        **options: Any,
    ) -> Step:
        """Look at all the ratings so far, and say what to rate next. `options` are `score`'s.

        `laid_out` is how many videos the round had, if fewer than its step asked for. `cut` ends
        the study here unless this look does, and says why. No look is made once the study has
        ended, or if the ratings are those of the last look.
        """
        course, measured = self.course, None
        if ratings is not None:
            measured = measure(ratings, course, **options)
            digest = _digest(ratings) if len(ratings) and not course.ended else None
            if digest and not (course.looks and course.looks[-1].digest == digest):
                videos = self._videos if laid_out is None else laid_out
                course = _with_look(course, measured, videos, digest)
        self.course = course = replace(course, ended=course.ended or cut)
        looks = len(course.looks)
        if course.ended:
            return Step(True, [], 0, looks, course.ended, course, measured)
        return Step(False, list(course.remaining), self._videos, looks + 1, None, course, measured)

    @property
    def _videos(self) -> int:
        course = self.course
        end = min(course.rounds_done + 1, course.rounds)
        return ceil(end * course.videos / course.rounds) - course.videos_used


def _digest(ratings: pd.DataFrame) -> str:
    """Their number would not do, since assessors can be erased. Order plays no part."""
    rows = pd.util.hash_pandas_object(ratings[["assessor", "video", "score"]], index=False)
    return f"{int(rows.to_numpy().sum()):x}"


def _with_look(course: Course, measured: Measured, laid_out: int, digest: str) -> Course:
    found, rules = measured.estimates[measured.decisive], measured.rules
    captions = found.captions
    competing = captions.names[: captions.system_count]
    if strangers := [n for n in competing if n not in course.systems and n not in rules.joined]:
        raise UserError(
            f"The ratings have {name_some(strangers)}, but these rounds compare "
            f"{name_some(course.systems, 20)}."
        )
    videos = min(course.videos_used + laid_out, course.videos)
    last = videos == course.videos
    counts = [
        n
        for name, n in zip(captions.names, captions.counts, strict=True)
        if name in course.remaining
    ]
    information = float(np.median(counts or [0]))
    # A round that came back incomplete leaves its error to later looks.
    share = 1.0 if last else min(videos, information) / course.videos
    look = Look(
        videos=videos,
        share=max([share, *(earlier.share for earlier in course.looks)]),
        captions=information,
        digest=digest,
        ratings=founders_ratings(found, course),
        systems=course.remaining,
        tests={
            name: _trials(own, course.remaining, measured.margin)
            for name, own in measured.estimates.items()
            # A lone assessor so far must not settle what is claimed of people in general.
            if last or own.panel_only == rules.panel_only
        },
    )
    course = replace(
        course, panel_only=rules.panel_only, margin=measured.margin, headline=measured.headline
    )
    families = measured.families(replace(course, looks=(*course.looks, look)), measured.decisive)
    settled = _settled(families)
    order = [captions.names[s] for s in best_first(captions, found.errors)]
    contenders = set(course.remaining) & set(families.founders)
    rivals = [name for name in dict.fromkeys([*order, *course.remaining]) if name in contenders]
    still_open = _still_open(course.until, rivals, settled)
    shown = [name for name, role in rules.roles.items() if role == Role.OUT_OF_COMPETITION]
    remaining = [n for n in course.remaining if still_open and (n in still_open or n in shown)]
    standing = [
        Standing(row.name, row.z, *(row.interval or (None, None)))
        for row in describe_rows(captions, found.errors, families)
        if row.name in course.systems
    ]
    standing.sort(key=lambda row: -row.z)
    look = replace(look, standing=tuple(standing), settled=settled, remaining=tuple(remaining))
    ended: Ending | None = "answered" if not still_open else "videos" if last else None
    return replace(course, looks=(*course.looks, look), ended=ended)


def _trials(found: Estimate, rated: tuple[str, ...], margin: float | None) -> tuple[Trial, ...]:
    names = found.captions.names
    order = [s for s in best_first(found.captions, found.errors).tolist() if names[s] in rated]
    better, worse = np.array(list(combinations(order, 2)), np.intp).reshape(-1, 2).T
    p = single_p(found.captions, found.errors, (better, worse), margin)
    return tuple(
        Trial(names[i], names[j], *(float(f"{x:.6g}") for x in (found.gaps[i, j], *own)))
        for i, j, own in zip(better, worse, p.T, strict=True)
    )


def _settled(families: Families) -> tuple[Settled, ...]:
    above, no_worse = (p < LEVEL for p in families.by_looks)
    names, settled = families.founders, []
    for i, j in permutations(range(len(names)), 2):
        if above[i, j]:
            settled.append(Settled(names[i], names[j], "differ"))
        elif i < j and no_worse[i, j] and no_worse[j, i] and not above[j, i]:
            settled.append(Settled(names[i], names[j], "same"))
    return tuple(settled)


def _still_open(until: str, rivals: list[str], settled: tuple[Settled, ...]) -> list[str]:
    """Of `rivals`, best first, those whose place is not settled: none once there is an answer."""
    closed = {frozenset(pair[:2]) for pair in settled}
    if until == "best":
        beaten = {pair.worse for pair in settled if pair.finding == "differ"}
        rivals = [name for name in rivals if name not in beaten]
    unsettled = [a for a in rivals if any(a != b and {a, b} not in closed for b in rivals)]
    if until == "best":
        # A leader that is the same as all its rivals, within the margin, is as good as any.
        return rivals if rivals and rivals[0] in unsettled else []
    return unsettled
