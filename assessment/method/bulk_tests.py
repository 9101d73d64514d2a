"""Tests on many samples at once. They equal those of scipy.stats, which is slow to import."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from scipy import special

from assessment.method.columns import Codes, Numbers, in_order, ratio, sums

BATCH_VALUES = 200_000


def split_by(groups: Codes, values: Numbers, size: int) -> list[Numbers]:
    """Each group's values, in their own order."""
    ends = np.cumsum(np.bincount(groups, minlength=size))[:size].tolist()
    ordered = values[in_order(groups)]
    return [ordered[start:end] for start, end in pairwise([0, *ends])]


def in_batches(test: Callable[..., Numbers], *sides: Sequence[Numbers]) -> Numbers:
    """Test the n-th samples of all sides together, for each n. p is NaN if one is empty."""
    by_shape: dict[tuple[int, ...], list[int]] = {}
    for place, samples in enumerate(zip(*sides, strict=True)):
        by_shape.setdefault(tuple(map(len, samples)), []).append(place)
    batches = []
    for shape, places in by_shape.items():
        if all(shape):
            step = max(BATCH_VALUES // sum(shape), 1)
            batches += [places[start : start + step] for start in range(0, len(places), step)]
    p = np.full(len(sides[0]), np.nan)
    for batch in batches:
        p[batch] = test(*(np.array([side[place] for place in batch]) for side in sides))
    return p


def paired_p(drops: Numbers) -> Numbers:
    """The one-sided t-test that each row's drops are above zero."""
    if drops.shape[1] < 2:
        return np.full(len(drops), np.nan)
    # Equal drops have no variance and so no t statistic: p is 0 if they are positive, else 1.
    p = np.where(drops[:, 0] > 0, 0.0, 1.0)
    varied, size = np.ptp(drops, axis=1) > 1e-9, drops.shape[1]
    error = np.sqrt(drops[varied].var(axis=1, ddof=1) / size)
    p[varied] = special.stdtr(size - 1, -drops[varied].mean(axis=1) / error)
    return p


def rank_sum_p(higher: Numbers, lower: Numbers) -> Numbers:
    """The one-sided Wilcoxon rank-sum test of each row, with tie and continuity corrections."""
    pooled = np.concatenate([higher, lower], axis=1)
    (rows, size), first, second = pooled.shape, higher.shape[1], lower.shape[1]
    order = np.argsort(pooled, axis=1, kind="stable")
    ordered = np.take_along_axis(pooled, order, axis=1)
    of_higher = order < first
    # Ranks are places, until each run of ties is moved to its middle.
    follows = np.zeros(pooled.size + 1, bool)
    follows[:-1].reshape(pooled.shape)[:, 1:] = ordered[:, 1:] == ordered[:, :-1]
    tied = np.flatnonzero(follows[:-1] | follows[1:])
    starts = np.flatnonzero(~follows[tied])
    runs, row = np.diff(starts, append=len(tied)), tied // size
    moves = np.repeat(tied[starts] + (runs - 1) / 2, runs) - tied
    ranks = np.einsum("ij,j", of_higher, np.arange(1.0, size + 1))
    u = ranks + sums(row, moves * of_higher.ravel()[tied], rows) - first * (first + 1) / 2
    ties = sums(row[starts], runs.astype(np.float64) ** 3 - runs, rows)
    spread = np.sqrt(first * second / 12 * (size + 1 - ties / (size * (size - 1))))
    p = special.ndtr(-ratio(u - first * second / 2 - 0.5, spread))
    return np.where(np.isnan(p + ordered[:, -1]), 1.0, p)
