"""What comparing systems needs of a metric: that it orders captions of one video as people do.

A correlation over all captions also rewards knowing which videos are easy. Tables here have a row
for each system and a column for each video, with NaN where a caption lacks a score.
"""

from dataclasses import dataclass
from math import comb

import numpy as np
from scipy import stats

from captioning.metrics.ngrams.index import Floats
from captioning.support.significance import LEVEL

SURE = 0.95
# Fewer could all agree by luck, 5% of the time or more, where people agree less often than SURE.
FEWEST_BEYOND = 59
# Captions of one video are not independent evidence.
FEWEST_VIDEOS = 30


@dataclass(frozen=True)
class Within:
    """Pearson's r, after each video's mean is taken from the metric's scores and people's."""

    videos: int  # those with two captions or more
    pearson: float | None
    interval: tuple[float, float] | None  # 95%, by the jackknife over videos
    reason: str = ""  # why there is no figure


@dataclass(frozen=True)
class Order:
    """Over the pairs that people do not tie. A pair that the metric ties counts as a half."""

    pairs: int
    accuracy: float | None
    # The least gap in the metric such that people agree on 95% of the pairs so far apart or more.
    gap: float | None
    beyond: int  # how many pairs those are
    reason: str = ""  # why there is no gap


def within_videos(metric: Floats, people: Floats) -> Within:
    both = np.isfinite(metric) & np.isfinite(people)
    shared = both.sum(axis=0) > 1
    videos = int(shared.sum())
    if videos < 3:
        return Within(videos, None, None, "too few videos")
    x, y = (_centred(np.where(both, table, np.nan)[:, shared]) for table in (metric, people))
    if not (x.any() and y.any()):
        return Within(videos, None, None, f"{'people tie' if x.any() else 'it ties'} every pair")
    sums = np.array([x * y, x * x, y * y]).sum(axis=1)
    xy, xx, yy = sums.sum(axis=1)
    r = float(np.clip(xy / np.sqrt(xx * yy), -1, 1))
    xy, xx, yy = sums.sum(axis=1, keepdims=True) - sums
    if videos < FEWEST_VIDEOS or not (xx * yy > 0).all():
        return Within(videos, r, None)
    # On Fisher's scale, where r is near normal.
    fisher = np.arctanh(np.clip([r, *xy / np.sqrt(xx * yy)], -1 + 1e-12, 1 - 1e-12))
    reach = stats.t.isf(LEVEL / 2, videos - 1) * np.sqrt((videos - 1) * fisher[1:].var())
    return Within(videos, r, (float(np.tanh(fisher[0] - reach)), float(np.tanh(fisher[0] + reach))))


def order_of_captions(metric: Floats, people: Floats) -> Order:
    order = _order(_leads(metric, people))
    videos = (np.isfinite(metric + people).sum(axis=0) > 1).sum()
    if order.pairs and videos < FEWEST_VIDEOS:
        return Order(order.pairs, order.accuracy, None, 0, "too few videos")
    return order


def order_of_systems(metric: Floats, people: Floats) -> Order:
    """From one score for each system."""
    return _order(_leads(metric[:, None], people[:, None]))


def _centred(table: Floats) -> Floats:
    centred = table - np.nanmean(table, axis=0)
    return np.where(np.abs(centred) > _rounding(table), centred, 0)


def _rounding(table: Floats) -> float:
    return 1e-12 * float(np.fmax.reduce(np.abs(table), axis=None, initial=0))


def _leads(metric: Floats, people: Floats) -> Floats:
    """For each pair in a column, the metric's lead for the one that people prefer, in order."""
    tied, paired = _rounding(people), np.isfinite(people).sum(axis=0) > 1
    # People may have rated a small sample of the videos, and every column takes room for all pairs.
    metric, people = metric.compress(paired, axis=1), people.compress(paired, axis=1)
    leads = np.empty((comb(len(metric), 2), metric.shape[1]))
    for row in range(1, len(metric)):
        own, preference = leads[comb(row, 2) : comb(row + 1, 2)], people[row] - people[:row]
        np.subtract(metric[row], metric[:row], out=own)
        own *= np.copysign(1, preference)
        own[~(np.abs(preference) > tied)] = np.nan
    # The sort puts NaN last, which is quicker than to pick out the rest.
    flat = leads.ravel()
    flat.sort()
    return flat[np.searchsorted(flat, -np.inf, "right") : np.searchsorted(flat, np.inf)]


def _order(leads: Floats) -> Order:
    if not len(leads):
        return Order(0, None, None, 0, "no pairs")
    tied = _rounding(leads[[0, -1]])
    right = leads[np.searchsorted(leads, tied, "right") :]
    wrong = -leads[: np.searchsorted(leads, -tied)][::-1]
    accuracy = 0.5 + (len(right) - len(wrong)) / (2 * len(leads))
    if len(leads) < FEWEST_BEYOND:
        return Order(len(leads), accuracy, None, 0, "too few pairs")
    # The least sure gap is the least of all, or comes just after one of the widest wrong ones.
    widest = wrong[-int(len(right) * (1 - SURE) / SURE) - 2 :]
    places = np.append(0, np.searchsorted(right, widest + tied, side="right"))
    gaps = right[places[places < len(right)]]
    # Gaps that differ only by rounding are one gap.
    agreeing, against = (len(own) - np.searchsorted(own, gaps - tied) for own in (right, wrong))
    beyond = agreeing + against
    sure = np.flatnonzero((agreeing >= SURE * beyond) & (beyond >= FEWEST_BEYOND))
    if not len(sure):
        return Order(len(leads), accuracy, None, 0, "not reached")
    return Order(len(leads), accuracy, float(gaps[sure[0]]), int(beyond[sure[0]]))
