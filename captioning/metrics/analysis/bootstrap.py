"""How far the scores would move on another sample of videos, and which gaps exceed that.

Videos are resampled with replacement, the same ones for every system (Koehn, 2004). Corpus BLEU
and METEOR are worked out again from each resample's summed counts. CIDEr keeps its weights.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import stdtr

from captioning.errors import UserError, count
from captioning.metrics.ngrams.index import Floats
from captioning.metrics.scores import DESCRIPTIVE, FROM_TOTALS, Scores, metric_names
from captioning.support.significance import LEVEL, holm

RESAMPLES = 1000
AT_ONCE = 250
FEW_VIDEOS = 30

Interval = tuple[float, float]


@dataclass(frozen=True)
class Gap:
    metric: str
    better: str  # the one with the higher score, whether or not that is significant
    worse: str
    gap: float
    interval: Interval
    p: float  # two-sided, for this pair alone
    holm_p: float  # corrected over all pairs of systems on this metric
    significant: bool


@dataclass(frozen=True)
class Uncertainty:
    videos: int
    resamples: int
    seed: int
    intervals: dict[str, dict[str, Interval]]  # 95%, by system and then by metric
    pairs: tuple[Gap, ...]
    warnings: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def bootstrap(
    systems: Mapping[str, Scores], resamples: int = RESAMPLES, seed: int = 0
) -> Uncertainty:
    """Percentile intervals for each score, and a paired test for each pair of systems."""
    video_lists = {scores.videos for scores in systems.values()}
    if len(video_lists) > 1:
        raise UserError("Systems can be compared only if they were scored on the same videos.")
    if resamples < 100:
        raise UserError("A 95% interval needs at least 100 resamples.")
    videos = len(next(iter(video_lists), ()))
    samples = _resample(systems, videos, resamples, seed) if videos > 1 else {}
    intervals = {
        name: {metric: _interval(values) for metric, values in samples.get(name, {}).items()}
        for name in systems
    }
    pairs = [gap for metric in metric_names(systems) for gap in _gaps(metric, systems, samples)]
    warnings = []
    if videos < FEW_VIDEOS:
        warnings.append(
            f"With {count(videos, 'video')}, "
            + ("the intervals are too narrow." if videos > 1 else "there are no intervals.")
        )
    return Uncertainty(videos, resamples, seed, intervals, tuple(pairs), tuple(warnings))


def _resample(
    systems: Mapping[str, Scores], videos: int, resamples: int, seed: int
) -> dict[str, dict[str, Floats]]:
    """Each system's corpus scores on each resample."""
    summands: dict[tuple[str, str], Floats] = {}
    # In order of id, so that the order of a file's rows cannot change an interval.
    order = np.argsort(next(iter(systems.values())).videos)
    for system, scores in systems.items():
        for name, rows in scores.statistics.items():
            if name in FROM_TOTALS:
                summands[system, name] = rows
            elif name not in DESCRIPTIVE and np.isfinite(rows).sum() > 1:
                summands[system, name] = np.column_stack([np.nan_to_num(rows), np.isfinite(rows)])

    random = np.random.default_rng(seed)
    totals: dict[tuple[str, str], list[Floats]] = {key: [] for key in summands}
    for start in range(0, resamples, AT_ONCE):
        times_drawn = np.empty((min(AT_ONCE, resamples - start), videos))
        for row in times_drawn:
            row[order] = np.bincount(random.integers(videos, size=videos), minlength=videos)
        for key, rows in summands.items():
            totals[key].append(times_drawn @ rows)

    samples: dict[str, dict[str, Floats]] = {system: {} for system in systems}
    for (system, name), parts in totals.items():
        summed = np.concatenate(parts)
        if name in FROM_TOTALS:
            samples[system] |= FROM_TOTALS[name](summed)
        else:
            # A resample can miss every video that has an imported score.
            samples[system][name] = summed[:, 0] / np.where(summed[:, 1], summed[:, 1], np.nan)
    return samples


def _interval(values: Floats) -> Interval:
    low, high = np.quantile(values[np.isfinite(values)], [LEVEL / 2, 1 - LEVEL / 2])
    return float(low), float(high)


def _gaps(
    metric: str, systems: Mapping[str, Scores], samples: Mapping[str, Mapping[str, Floats]]
) -> list[Gap]:
    score = {
        name: systems[name].corpus[metric] or 0.0 for name in samples if metric in samples[name]
    }
    size = {name: int(np.isfinite(systems[name].per_video[metric]).sum()) for name in score}
    tests = []
    for better, worse in combinations(sorted(score, key=lambda name: -score[name]), 2):
        gap = score[better] - score[worse]
        resampled = samples[better][metric] - samples[worse][metric]
        p = _p_value(gap, resampled, min(size[better], size[worse]))
        tests.append((better, worse, gap, _interval(resampled), p))
    corrected = holm(np.array([test[-1] for test in tests])).tolist()
    return [Gap(metric, *test, p, p < LEVEL) for test, p in zip(tests, corrected, strict=True)]


def _p_value(gap: float, resampled: Floats, videos: int) -> float:
    """A t-test of the gap against its bootstrap error.

    Counting resamples could give no p under 1 / resamples, which is too coarse to survive a
    correction over many pairs.
    """
    if gap < 1e-12:
        return 1.0
    error = np.nanstd(resampled) * np.sqrt(videos / (videos - 1))
    p = 2 * float(stdtr(videos - 1, -gap / error)) if error else 0.0
    # p cannot be below the sign test's for winning on every video.
    return max(p, 0.5 ** (videos - 1))
