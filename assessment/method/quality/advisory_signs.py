"""Advisory signs of careless rating. They are shown to the researcher, and drop nobody."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assessment.method.columns import (
    Codes,
    Flags,
    Numbers,
    combine,
    in_order,
    means,
    medians,
    optional,
    pack,
    ratio,
    sums,
)
from assessment.method.quality.evidence import by_item
from assessment.method.rating_arrays import Ratings

LEAST_WATCHED = 0.5
LONG_RUN = 10
# Twice the speed that plans assume, which few reach while they check a text against a video.
FASTEST_WORDS_A_MINUTE = 400
WIDEST_REPEAT_GAP, FEWEST_REPEATS = 25, 5
LEAST_AGREEMENT, FEWEST_SHARED_CAPTIONS = 0.2, 20


@dataclass(frozen=True)
class Habits:
    watched: float | None
    longest_run: int
    repeat_gap: float | None
    agreement: float | None
    words_a_minute: float | None = None

    @property
    def signs(self) -> tuple[str, ...]:
        signs = []
        if self.watched is not None and self.watched < LEAST_WATCHED:
            signs.append(f"Typically played only {self.watched:.0%} of a video.")
        if self.words_a_minute is not None and self.words_a_minute > FASTEST_WORDS_A_MINUTE:
            signs.append(
                f"Typically went faster than reading: {self.words_a_minute:,.0f} words a minute."
            )
        if self.longest_run >= LONG_RUN:
            signs.append(f"Gave the same score {self.longest_run} times in a row.")
        if self.repeat_gap is not None and self.repeat_gap > WIDEST_REPEAT_GAP:
            signs.append(f"Scored repeated captions {self.repeat_gap:.0f} points apart on average.")
        if self.agreement is not None and self.agreement < LEAST_AGREEMENT:
            signs.append(f"Hardly agrees with other assessors (correlation {self.agreement:.2f}).")
        return tuple(signs)


def observe_habits(ratings: Ratings, z: Numbers, kept: Flags) -> list[Habits]:
    figures = zip(
        map(optional, watched_shares(ratings)),
        longest_runs(by_item(ratings, ratings.once)),
        map(optional, repeat_gaps(ratings)),
        map(optional, agreements(ratings, z, kept)),
        map(optional, reading_speeds(ratings)),
        strict=True,
    )
    return [Habits(*row) for row in figures]


def watched_shares(ratings: Ratings) -> Numbers:
    shares = ratio(ratings.seconds, ratings.video_seconds)[ratings.once]
    return medians(ratings.assessor[ratings.once], shares, len(ratings.assessors))


def reading_speeds(ratings: Ratings) -> Numbers:
    """The median over screens of their words, for each minute that the screen was shown."""
    rows = ratings.item_once & np.isfinite(ratings.words + ratings.screen_seconds)
    screen = (ratings.item if ratings.screen is None else ratings.screen)[rows]
    minutes = np.maximum(ratings.screen_seconds[rows], 0.1) / 60
    speeds = sums(screen, ratings.words[rows])[screen] / minutes
    return medians(ratings.assessor[rows], speeds, len(ratings.assessors))


def longest_runs(ratings: Ratings) -> list[int]:
    """Within a HIT, by position, or else in the order of the rows."""
    rows = np.flatnonzero(ratings.once)
    sitting = pack(ratings.assessor[rows], ratings.hit[rows])
    position = pd.factorize(ratings.position[rows], sort=True, use_na_sentinel=False, size_hint=1)
    order = in_order(pack(sitting, position[0]))
    rows, sitting = rows[order], sitting[order]
    changed = (np.diff(sitting, prepend=-1) != 0) | (np.diff(ratings.score[rows], prepend=-1) != 0)
    starts = np.flatnonzero(changed)
    longest = np.zeros(len(ratings.assessors), np.intp)
    np.maximum.at(longest, ratings.assessor[rows[starts]], np.diff(starts, append=len(rows)))
    return [int(run) for run in longest]


def repeat_gaps(ratings: Ratings) -> Numbers:
    repeats, originals = ratings.pairs("repeat", ("system",))
    gaps = ratings.mean(repeats, np.abs(ratings.score[repeats] - ratings.score[originals]))
    return np.where(ratings.count(repeats) >= FEWEST_REPEATS, gaps, np.nan)


def agreements(ratings: Ratings, z: Numbers, kept: Flags) -> Numbers:
    """Each assessor's correlation with the mean of the other kept assessors, over captions."""
    rows = np.flatnonzero(ratings.of_kind("system", "repeat") & np.isfinite(z))
    assessor, z = ratings.assessor[rows], z[rows]
    caption = combine(ratings.system[rows], ratings.video[rows], ratings.question[rows])
    own = combine(caption, assessor)

    def from_others(values: Numbers) -> Numbers:
        counted = values * kept[assessor]
        return sums(caption, counted)[caption] - sums(own, counted)[own]

    others = ratio(from_others(z), from_others(np.ones(len(z))))
    shared = np.isfinite(others) & ratings.once[rows]
    return correlations(assessor[shared], z[shared], others[shared], len(kept))


def correlations(groups: Codes, x: Numbers, y: Numbers, size: int) -> Numbers:
    """Pearson's r within each group. It is NaN where points are too few, or do not vary."""
    x = x - means(groups, x, size)[groups]
    y = y - means(groups, y, size)[groups]
    spreads = np.sqrt([means(groups, x * x, size), means(groups, y * y, size)])
    enough = np.bincount(groups, minlength=size) >= FEWEST_SHARED_CAPTIONS
    usable = enough & (spreads > 1e-9).all(axis=0)
    return np.clip(ratio(means(groups, x * y, size), spreads.prod(axis=0) * usable), -1, 1)
