"""From each pair's own p to one that allows for the other pairs of its family, and for looks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from assessment.method.columns import Numbers
from assessment.method.ranking.spending import Schedule, nominal_level, repeated_p
from assessment.method.result.looks import MEAN, Course
from captioning.support.significance import LEVEL, holm

Match = tuple[str, str]


@dataclass(frozen=True)
class Families:
    """The systems that began a study are one family of pairs. Those that joined in one round make
    another, with all who were there before them."""

    margin: float | None = None
    joined: Mapping[str, int] = field(default_factory=dict)
    course: Course | None = None
    question: str = MEAN
    # Those with a role other than competing.
    sidelined: Collection[str] = ()

    def corrected(self, matches: Sequence[Match], p: Numbers) -> Numbers:
        """`p` has three rows: for a gap, and for the first and the second being no worse."""
        family = np.array([max(self._family(a), self._family(b)) for a, b in matches])
        corrected = np.ones_like(p)
        for own in (family == number for number in np.unique(family)):
            corrected[0, own] = holm(p[0, own])
            corrected[1:, own] = np.minimum(p[1:, own] * own.sum(), 1)
        if self.course:
            above, no_worse = self.by_looks
            for at in np.flatnonzero(family < 0).tolist():
                i, j = map(self.founders.index, matches[at])
                looked = above[i, j], no_worse[i, j], no_worse[j, i]
                # A look may rest on assessors who have since been dropped.
                corrected[:, at] = np.maximum(looked, p[:, at])
        return corrected

    def uncorrected(self, p: Numbers) -> Numbers:
        """For a row that is in no family. The looks are still allowed for."""
        if not self.course:
            return p
        return repeated_p(p, self._schedule) if self.course.looks else np.ones_like(p)

    def level(self, *names: str) -> float:
        """What a 95% interval about these systems leaves out, at the last look that rated them."""
        if not self.course or any(name in self.joined for name in names):
            return LEVEL
        own = set(names) & set(self.course.systems)
        looks = sum(own <= set(look.systems) for look in self.course.looks)
        return nominal_level(LEVEL, self._schedule[:looks] or ((1 / self.course.rounds, 1),))

    def share_of_error(self, pairs: int) -> float:
        """The last look's strictest level, against a single test's."""
        if not self.course or not self.course.looks:
            return 1.0
        return nominal_level(LEVEL / pairs, self._schedule) / (LEVEL / pairs)

    def _family(self, name: str) -> int:
        if name in self.joined:
            return max(self.joined[name], 0)
        return 0 if self.course and name not in self.founders else -1

    @cached_property
    def founders(self) -> list[str]:
        assert self.course
        return [name for name in self.course.systems if name not in self.sidelined]

    @cached_property
    def _schedule(self) -> Schedule:
        assert self.course
        return tuple((look.share, look.captions) for look in self.course.looks)

    @cached_property
    def by_looks(self) -> tuple[Numbers, Numbers]:
        """Among the founders, [i, j] is the p for i being above j, and for i being no worse.

        A pair's p is the least of its looks'. Holm's correction holds for these (Maurer and Bretz,
        2013), and since they only fall, what one look has settled stays settled.
        """
        assert self.course
        place = {name: at for at, name in enumerate(self.founders)}
        size = len(place)
        above, no_worse = np.ones((2, size, size))
        for number, look in enumerate(self.course.looks, 1):
            trials = [t for t in look.tests.get(self.question, ()) if set(t[:2]) <= place.keys()]
            if not trials:
                continue
            i, j = np.array([(place[t.better], place[t.worse]) for t in trials]).T
            p = repeated_p(np.array([t[3:] for t in trials]).T, self._schedule[:number])
            np.minimum.at(above, (i, j), p[0])
            np.minimum.at(no_worse, (i, j), p[1])
            np.minimum.at(no_worse, (j, i), p[2])

        i, j = np.triu_indices(size, 1)
        i, j = np.where(above[i, j] <= above[j, i], (i, j), (j, i))
        above[i, j], above[j, i] = holm(above[i, j]), 1
        # If every finding is right then so is what follows from them, which places a system that
        # left against those that it was never shown to be below.
        for between in range(size):
            above = np.minimum(above, np.maximum.outer(above[:, between], above[between]))
        np.fill_diagonal(above, 1)
        if self.margin is None:
            return above, no_worse
        no_worse = np.minimum(no_worse * max(len(i), 1), above)
        for between in range(size):
            no_worse = np.minimum(no_worse, np.maximum.outer(no_worse[:, between], above[between]))
        return above, no_worse
