"""Split-half reliability: would other assessors like these have given the same result?"""

import numpy as np

from assessment.method.columns import Numbers, ratio, sums
from assessment.method.ranking.caption_scores import Captions, Credits
from assessment.method.result import SplitHalf

SPLITS = 20
FEWEST_SYSTEMS, FEWEST_CAPTIONS = 3, 10


def split_half(captions: Captions, credits: Credits) -> SplitHalf | None:
    """Average over random splits of the assessors, the same ones each time."""
    if credits.assessor_count < 2:
        return None
    random = np.random.default_rng(0)
    size, systems = len(captions.z), captions.system_count
    # The captions are in order of system, with the Human row's last.
    starts = np.cumsum(captions.counts) - captions.counts
    of_system = captions.system < systems
    found = []
    for _ in range(SPLITS):
        offset = random.permutation(credits.assessor_count) % 2 * size
        place = offset[credits.assessor] + credits.caption
        counts = np.bincount(place, minlength=2 * size).reshape(2, size)
        z = sums(place, credits.z, 2 * size).reshape(2, size) / np.maximum(counts, 1)
        rated = counts > 0
        totals, videos = (np.add.reduceat(x, starts, 1, float)[:, :systems] for x in (z, rated))
        system_z = ratio(totals, videos)[:, videos.all(axis=0)]
        caption_z = z.compress(rated[0] & rated[1] & of_system, axis=1)
        found.append(
            (
                correlation(system_z, FEWEST_SYSTEMS),
                correlation(caption_z, FEWEST_CAPTIONS),
                same_order(system_z),
            )
        )
    by_system, by_caption, order = (average(figures) for figures in np.array(found).T)
    result = SplitHalf(step_up(by_system), step_up(by_caption), order)
    return None if result == SplitHalf(None, None, None) else result


def correlation(halves: Numbers, fewest: int) -> float:
    if halves.shape[1] < fewest or np.ptp(halves, axis=1).min() < 1e-9:
        return np.nan
    return float(np.corrcoef(halves[0], halves[1])[0, 1])


def same_order(halves: Numbers) -> float:
    systems = halves.shape[1]
    first, second = np.sign((halves[:, :, None] - halves[:, None, :]).round(12))
    return 1 - np.count_nonzero(first != second) / (systems**2 - systems) if systems > 1 else np.nan


def average(figures: Numbers) -> float | None:
    known = figures[np.isfinite(figures)]
    return float(known.mean()) if len(known) else None


def step_up(r: float | None) -> float | None:
    """Spearman and Brown's estimate for the whole panel, from the correlation of its halves."""
    return None if r is None else 2 * max(r, 0) / (1 + max(r, 0))
