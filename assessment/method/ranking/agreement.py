"""Krippendorff's α: how far assessors agree on the captions that several of them rated."""

import numpy as np

from assessment.method.columns import (
    Codes,
    Flags,
    Numbers,
    combine,
    first_rows,
    in_order,
    renumber,
    sums,
)
from assessment.method.rating_arrays import Ratings
from assessment.method.result import Agreement

FEWEST_CAPTIONS = 10


def agreement(ratings: Ratings, z: Numbers, kept: Flags) -> Agreement | None:
    """Over systems' captions alone: controls are easy to agree on, and would flatter it."""
    rows = np.flatnonzero(ratings.of_kind("system") & kept[ratings.assessor])
    # A rating that is credited to several systems counts once, under the first of them.
    rows = rows[in_order(ratings.system[rows])]
    rows = rows[first_rows(combine(ratings.rating[rows]))]
    caption = combine(ratings.system[rows], ratings.video[rows])
    distinct = first_rows(combine(caption, ratings.assessor[rows]))
    rows, caption = rows[distinct], caption[distinct]
    shared = np.bincount(caption)[caption] > 1
    rows, caption = rows[shared], renumber(caption[shared])[1]
    captions = int(caption.max(initial=-1)) + 1
    if captions < FEWEST_CAPTIONS or not np.ptp(ratings.score[rows]) or np.ptp(z[rows]) < 1e-9:
        return None
    people = int(np.count_nonzero(ratings.count(rows)))
    return Agreement(alpha(caption, ratings.score[rows]), alpha(caption, z[rows]), captions, people)


def alpha(unit: Codes, values: Numbers) -> float:
    """With the interval metric. Every unit must have two values or more."""
    sizes = np.bincount(unit)
    within = sums(unit, (values - (sums(unit, values) / sizes)[unit]) ** 2)
    observed = (within * sizes / (sizes - 1)).sum() / len(values)
    return float(1 - observed / values.var(ddof=1))
