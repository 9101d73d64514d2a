"""scipy's tests on many samples at once, since its overhead outweighs one small test."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import stats

from assessment.method.columns import Codes, Numbers

BATCH_VALUES = 200_000
THREADS = 2


def split_by(groups: Codes, values: Numbers, size: int) -> list[Numbers]:
    """Each group's values, in their own order."""
    ends = np.cumsum(np.bincount(groups, minlength=size))
    return np.split(values[np.argsort(groups, kind="stable")], ends)[:size]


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

    def run(batch: list[int]) -> None:
        p[batch] = test(*(np.array([side[place] for place in batch]) for side in sides))

    # Threads help here, since ranking a long sample releases the GIL.
    with ThreadPoolExecutor(THREADS) as pool:
        list((pool.map if len(batches) > 1 else map)(run, batches))
    return p


def paired_p(drops: Numbers) -> Numbers:
    """The one-sided t-test that each row's drops are above zero."""
    if drops.shape[1] < 2:
        return np.full(len(drops), np.nan)
    # Equal drops have no variance and so no t statistic: p is 0 if they are positive, else 1.
    p = np.where(drops[:, 0] > 0, 0.0, 1.0)
    if (varied := np.ptp(drops, axis=1) > 1e-9).any():
        p[varied] = stats.ttest_1samp(drops[varied], 0, axis=1, alternative="greater").pvalue
    return p


def rank_sum_p(higher: Numbers, lower: Numbers) -> Numbers:
    """The one-sided Wilcoxon rank-sum test of each row, with tie and continuity corrections."""
    test = stats.mannwhitneyu(higher, lower, alternative="greater", method="asymptotic", axis=1)
    return np.where(np.isnan(test.pvalue), 1.0, test.pvalue)
