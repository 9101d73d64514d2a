"""Which metric can be trusted here? How closely each one follows people's scores."""

from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from functools import cache
from itertools import chain, combinations, product, repeat
from typing import Any, TypeVar

import numpy as np
from scipy import stats

from captioning.errors import count, name_some
from captioning.metrics.analysis import ordering
from captioning.metrics.ngrams.index import Floats
from captioning.metrics.scores import Scores, in_order, is_own, metric_names
from captioning.metrics.systems import corpus_table
from captioning.support.significance import LEVEL, holm

Name = TypeVar("Name")

PEOPLE = "DA"
# Below these, a correlation of 0.8 between systems, or 0.5 between captions, has a 95% interval
# more than 0.6, or 0.3, wide.
FEW_SYSTEMS = 10
FEW_CAPTIONS = 100
# Each holds every pair of a video's captions, so more would cost much memory.
THREADS = 2


@dataclass(frozen=True)
class SystemLevel:
    """Spearman's correlation between the rankings of systems that every two metrics give."""

    n: int
    names: tuple[str, ...]  # DA, then the metrics
    spearman: tuple[tuple[float | None, ...], ...]  # a row and a column for each name
    warnings: tuple[str, ...]
    order: dict[str, ordering.Order] = field(default_factory=dict)  # of two systems, by metric


@dataclass(frozen=True)
class Agreement:
    """One metric against z, over captions."""

    metric: str
    n: int
    pearson: float | None
    interval: tuple[float, float] | None  # 95%, of Pearson's r
    kendall: float | None  # tau-b
    within: ordering.Within | None = None
    order: ordering.Order | None = None  # of two captions of one video
    # Whether less is taken to be better, as for an imported error rate.
    turned: bool = False

    @property
    def sign(self) -> int:
        return -1 if self.turned else 1

    @property
    def contrary(self) -> bool:
        """Whether it is shown to prefer the captions that people do not."""
        return self.interval is not None and max(self.sign * end for end in self.interval) < 0


@dataclass(frozen=True)
class Williams:
    """Whether one metric's Pearson correlation with z is stronger than another's."""

    better: str
    worse: str
    n: int  # the captions that both score
    t: float
    p: float  # two-sided, for this pair alone
    holm_p: float  # corrected over all pairs of metrics
    significant: bool


@dataclass(frozen=True)
class CaptionLevel:
    n: int
    metrics: tuple[Agreement, ...]  # the closest to people first
    williams: tuple[Williams, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Trust:
    systems: SystemLevel
    captions: CaptionLevel

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.systems.warnings, *self.captions.warnings)

    @property
    def headline(self) -> str:
        """Over all captions, and then within videos if that tells another story."""
        pooled, metrics = self._pooled_headline(), self.captions.metrics
        if not any(one.within and one.within.videos >= ordering.FEWEST_VIDEOS for one in metrics):
            return pooled
        best = max(metrics, key=_shown_within)
        if not _shown_within(best):
            return f"No metric is shown to order a video's captions as people do. Pooled: {pooled}"
        if _shown_within(metrics[0]) and _strength(metrics[0]) >= _strength(best):
            return pooled
        assert best.within
        return (
            f"Among captions of one video, which is what compares systems, {best.metric} has the "
            f"best evidence of following people (r = {best.within.pearson:.2f}). Pooled: {pooled}"
        )

    def _pooled_headline(self) -> str:
        ranked = [one for one in self.captions.metrics if one.pearson is not None]
        if not ranked:
            return "There are too few rated captions to hold any metric against people's scores."
        best = ranked[0]
        figures = f"r = {best.pearson:.2f} over {count(best.n, 'caption')}"
        contrary = [f"{one.metric} (r = {one.pearson:.2f})" for one in ranked if one.contrary]
        against = f" People tend to prefer what scores lower on {name_some(contrary)}."
        against *= bool(contrary)
        if best.interval is None or min(best.sign * end for end in best.interval) <= 0:
            return (
                f"No metric is shown to follow people here: at best {figures} ({best.metric})."
                + against
            )
        beaten = {
            w.worse for w in self.captions.williams if w.significant and w.better == best.metric
        }
        close = [one.metric for one in ranked[1:] if one.metric not in beaten]
        caveat = f", but not significantly more so than {name_some(close)}" if close else ""
        figures += ", taking less as better" * best.turned
        return f"{best.metric} follows people most closely ({figures}){caveat}.{against}"

    def to_dict(self) -> dict[str, Any]:
        return {"headline": self.headline, **asdict(self)}


def _strength(one: Agreement) -> float:
    return ((one.within and one.within.pearson) or 0) * one.sign


def _shown_within(one: Agreement) -> float:
    """How far the interval within videos keeps from 0, on the right side."""
    ends = one.within.interval if one.within else None
    return max(-ends[1] if one.turned else ends[0], 0) if ends else 0


def correlate(
    systems: Mapping[str, Scores],
    caption_z: Mapping[str, Mapping[str, float]],
    system_z: Mapping[str, float] | None = None,
) -> Trust:
    """Correlate every metric with people's scores.

    `caption_z` is by system and then by video. `system_z` is by default the mean of each system's.
    """
    if system_z is None:
        system_z = {name: sum(z.values()) / len(z) for name, z in caption_z.items() if z}
    captions = caption_level(systems, caption_z)
    turned = [one.metric for one in captions.metrics if one.turned]
    return Trust(system_level(systems, system_z, turned), captions)


def system_level(
    systems: Mapping[str, Scores], system_z: Mapping[str, float], turned: Collection[str] = ()
) -> SystemLevel:
    table = corpus_table(systems)
    rated = [name for name in systems if name in system_z]
    columns = {PEOPLE: np.array([system_z[name] for name in rated], float)}
    warnings = []
    for metric in in_order([*metric_names(systems), "Overall"]):
        values = np.array([table[name].get(metric) for name in rated], float)
        # Every cell of the matrix ranks the same systems.
        if rated and np.isfinite(values).all():
            columns[metric] = values
        elif np.isfinite(values).any():
            warnings.append(f"{metric} is left out of the matrix, since some systems lack it.")
    if unmatched := sorted(set(systems).symmetric_difference(system_z)):
        warnings.append(f"Left out, lacking either ratings or captions: {name_some(unmatched)}.")
    if len(rated) < FEW_SYSTEMS:
        verdict = "a rank correlation needs 3" if len(rated) < 3 else "one swap moves it a long way"
        warnings.append(
            f"Only {count(len(rated), 'system')}: too few to judge a metric by its ranking, "
            f"as {verdict}."
        )
    ranks = _correlations({name: stats.rankdata(x) for name, x in columns.items() if _usable(x)})
    matrix = tuple(tuple(ranks.get((one, other)) for other in columns) for one in columns)
    order = {
        name: ordering.order_of_systems(-values if name in turned else values, columns[PEOPLE])
        for name, values in columns.items()
        if name != PEOPLE
    }
    return SystemLevel(len(rated), tuple(columns), matrix, tuple(warnings), order)


def caption_level(
    systems: Mapping[str, Scores], caption_z: Mapping[str, Mapping[str, float]]
) -> CaptionLevel:
    people, tables = _rated_captions(systems, caption_z)
    rated = np.isfinite(people)
    z = people[rated]
    imported = {metric for scores in systems.values() for metric in scores.imported}
    foreign = [metric in imported or not is_own(metric) for metric in tables]
    # Most of this is sorting, which lets go of the interpreter.
    with ThreadPoolExecutor(THREADS) as pool:
        agreements = list(pool.map(_agreement, tables, tables.values(), repeat(people), foreign))
    columns = {one.metric: one.sign * tables[one.metric][rated] for one in agreements}
    agreements.sort(key=lambda one: 2 if one.pearson is None else -one.sign * one.pearson)
    warnings = []
    if unmatched := sum(map(len, caption_z.values())) - len(z):
        warnings.append(f"{count(unmatched, 'rated caption')} with no metric scores, left out.")
    if len(z) < FEW_CAPTIONS:
        warnings.append(f"Only {count(len(z), 'rated caption')}: too few to tell metrics apart.")
    elif few := [f"{one.metric} ({one.n})" for one in agreements if one.n < FEW_CAPTIONS]:
        warnings.append(f"Too few rated captions to judge {name_some(few)}.")
    shared = (rated.sum(axis=0) > 1).sum()
    if len(z) >= FEW_CAPTIONS and len(systems) > 1 and shared < ordering.FEWEST_VIDEOS:
        warnings.append(
            f"{count(int(shared), 'video')} with two rated captions: too few to say whether a "
            "metric tells better captions from worse, or only easy videos from hard."
        )
    return CaptionLevel(len(z), tuple(agreements), _williams_tests(columns, z), tuple(warnings))


def williams(first: float, second: float, between: float, n: int) -> tuple[float, float]:
    """t and two-sided p for the gap between two correlations that share a variable.

    `between` is the correlation of the other two. This is Williams's (1959) test, which Graham
    and Baldwin (2014) brought to the comparison of metrics.
    """
    determinant = 1 - first**2 - second**2 - between**2 + 2 * first * second * between
    spread = 2 * determinant * (n - 1) / (n - 3) + ((first + second) / 2) ** 2 * (1 - between) ** 3
    if between > 1 - 1e-12 or spread <= 0:
        return 0.0, 1.0
    t = (first - second) * ((n - 1) * (1 + between) / spread) ** 0.5
    return t, 2 * float(stats.t.sf(abs(t), n - 3))


def _rated_captions(
    systems: Mapping[str, Scores], caption_z: Mapping[str, Mapping[str, float]]
) -> tuple[Floats, dict[str, Floats]]:
    """z, and each metric's values, by system and video. z is NaN unless rated and captioned."""
    covered = dict.fromkeys(scores.videos for scores in systems.values())
    column = {video: place for place, video in enumerate(dict.fromkeys(chain(*covered)))}
    placed = {videos: np.array([column[video] for video in videos], int) for videos in covered}
    z = np.full((len(systems), len(column)), np.nan)
    tables = {metric: z.copy() for metric in metric_names(systems)}
    for row, (name, scores) in enumerate(systems.items()):
        rated, places = caption_z.get(name, {}), placed[scores.videos]
        z[row, places] = np.fromiter(map(rated.get, scores.videos, repeat(np.nan)), float)
        z[row, [column[video] for video in scores.missing]] = np.nan
        for metric in tables.keys() & scores.per_video.keys():
            tables[metric][row, places] = scores.per_video[metric]
    return z, {metric: table for metric, table in tables.items() if np.isfinite(table + z).any()}


def _usable(*variables: Floats, fewest: int = 3) -> bool:
    return all(len(x) >= fewest and np.ptp(x) > 1e-12 * np.abs(x).max() for x in variables)


def _correlations(columns: Mapping[Name, Floats]) -> dict[tuple[Name, Name], float]:
    """Pearson's r of every two."""
    matrix = np.ravel(np.corrcoef([*columns.values()])).tolist() if columns else []
    return dict(zip(product(columns, columns), matrix, strict=True))


def _agreement(metric: str, table: Floats, people: Floats, imported: bool) -> Agreement:
    scored = np.isfinite(table + people)
    values, z, within = table[scored], people[scored], ordering.within_videos(table, people)
    r = interval = kendall = None
    if _usable(values, z):
        pearson = stats.pearsonr(values, z)
        low, high = map(float, pearson.confidence_interval(1 - LEVEL))
        r, interval = float(pearson.statistic), (low, high)
        kendall = float(stats.kendalltau(values, z).statistic)
    # Turning a metric on no clear evidence would make any noise look better than a coin.
    turned = imported and interval is not None and interval[1] < 0
    turned = turned and (within.pearson or 0) <= 0
    order = ordering.order_of_captions(-table if turned else table, people)
    return Agreement(metric, len(z), r, interval, kendall, within, order, turned)


def _williams_tests(columns: Mapping[str, Floats], z: Floats) -> tuple[Williams, ...]:
    """More is better in every column."""
    # Most metrics score the same captions, and so can share one matrix.
    scored = {name: np.isfinite(values).tobytes() for name, values in columns.items()}

    @cache
    def among(*masks: bytes) -> tuple[int, dict[tuple[str | None, str | None], float]]:
        both = np.all([np.frombuffer(mask, bool) for mask in masks], axis=0)
        shared: dict[str | None, Floats] = {None: z[both]}
        shared |= {name: values[both] for name, values in columns.items() if scored[name] in masks}
        usable = {name: values for name, values in shared.items() if _usable(values, fewest=4)}
        return int(both.sum()), _correlations(usable)

    tests = []
    for one, other in combinations(columns, 2):
        size, r = among(*sorted({scored[one], scored[other]}))
        if (None, one) in r and (None, other) in r:
            t, p = williams(r[None, one], r[None, other], r[one, other], size)
            better, worse = (one, other) if t >= 0 else (other, one)
            tests.append((better, worse, size, abs(t), p))
    corrected = holm(np.array([test[-1] for test in tests])).tolist()
    return tuple(Williams(*test, p, p < LEVEL) for test, p in zip(tests, corrected, strict=True))
