"""Which metric can be trusted here? How closely each one follows people's scores."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from captioning.errors import count, name_some
from captioning.metrics.ngrams.index import Floats
from captioning.metrics.scores import Scores, in_order, metric_names
from captioning.metrics.systems import corpus_table
from captioning.support.significance import LEVEL, holm

PEOPLE = "DA"
# Below these, a correlation of 0.8 between systems, or 0.5 between captions, has a 95% interval
# more than 0.6, or 0.3, wide.
FEW_SYSTEMS = 10
FEW_CAPTIONS = 100


@dataclass(frozen=True)
class SystemLevel:
    """Spearman's correlation between the rankings of systems that every two metrics give."""

    n: int
    names: tuple[str, ...]  # DA, then the metrics
    spearman: tuple[tuple[float | None, ...], ...]  # a row and a column for each name
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Agreement:
    """One metric against z, over captions."""

    metric: str
    n: int
    pearson: float | None
    interval: tuple[float, float] | None  # 95%, of Pearson's r
    kendall: float | None  # tau-b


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
    metrics: tuple[Agreement, ...]  # the strongest first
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
        ranked = [one for one in self.captions.metrics if one.pearson is not None]
        if not ranked:
            return "There are too few rated captions to hold any metric against people's scores."
        best = ranked[0]
        figures = f"r = {best.pearson:.2f} over {count(best.n, 'caption')}"
        if best.interval is None or best.interval[0] <= 0 <= best.interval[1]:
            return f"No metric is shown to follow people here: at best {figures} ({best.metric})."
        beaten = {
            w.worse for w in self.captions.williams if w.significant and w.better == best.metric
        }
        close = [one.metric for one in ranked[1:] if one.metric not in beaten]
        caveat = f", but not significantly more so than {name_some(close)}" if close else ""
        return f"{best.metric} follows people most closely ({figures}){caveat}."

    def to_dict(self) -> dict[str, Any]:
        return {"headline": self.headline, **asdict(self)}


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
    return Trust(system_level(systems, system_z), caption_level(systems, caption_z))


def system_level(systems: Mapping[str, Scores], system_z: Mapping[str, float]) -> SystemLevel:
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
    matrix = tuple(
        tuple(
            float(stats.spearmanr(x, y).statistic) if _usable(x, y) else None
            for y in columns.values()
        )
        for x in columns.values()
    )
    return SystemLevel(len(rated), tuple(columns), matrix, tuple(warnings))


def caption_level(
    systems: Mapping[str, Scores], caption_z: Mapping[str, Mapping[str, float]]
) -> CaptionLevel:
    z, columns = _rated_captions(systems, caption_z)
    agreements = [_agreement(metric, values, z) for metric, values in columns.items()]
    agreements.sort(key=lambda one: 1 if one.pearson is None else -abs(one.pearson))
    warnings = []
    if unmatched := sum(map(len, caption_z.values())) - len(z):
        warnings.append(f"{count(unmatched, 'rated caption')} with no metric scores, left out.")
    if len(z) < FEW_CAPTIONS:
        warnings.append(f"Only {count(len(z), 'rated caption')}: too few to tell metrics apart.")
    elif few := [f"{one.metric} ({one.n})" for one in agreements if one.n < FEW_CAPTIONS]:
        warnings.append(f"Too few rated captions to judge {name_some(few)}.")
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
    """z, and each metric's values, over the captions that were both rated and scored."""
    z: list[float] = []
    columns: dict[str, list[Floats]] = {metric: [] for metric in metric_names(systems)}
    for name, scores in systems.items():
        rated = caption_z.get(name, {})
        usable = rated.keys() - scores.missing
        rows = [row for row, video in enumerate(scores.videos) if video in usable]
        z += [rated[scores.videos[row]] for row in rows]
        places = np.array(rows, np.intp)
        for metric, column in columns.items():
            values = scores.per_video.get(metric)
            column.append(np.full(len(rows), np.nan) if values is None else values[places])
    arrays = {metric: np.concatenate(column) for metric, column in columns.items()}
    return np.array(z), {metric: x for metric, x in arrays.items() if np.isfinite(x).any()}


def _usable(*variables: Floats, fewest: int = 3) -> bool:
    return all(len(x) >= fewest and np.ptp(x) > 1e-12 * np.abs(x).max() for x in variables)


def _agreement(metric: str, values: Floats, z: Floats) -> Agreement:
    scored = np.isfinite(values)
    values, z = values[scored], z[scored]
    if not _usable(values, z):
        return Agreement(metric, len(z), None, None, None)
    pearson = stats.pearsonr(values, z)
    low, high = map(float, pearson.confidence_interval(1 - LEVEL))
    kendall = float(stats.kendalltau(values, z).statistic)
    return Agreement(metric, len(z), float(pearson.statistic), (low, high), kendall)


def _williams_tests(columns: Mapping[str, Floats], z: Floats) -> tuple[Williams, ...]:
    tests = []
    for one, other in combinations(columns, 2):
        both = np.isfinite(columns[one]) & np.isfinite(columns[other])
        variables = (z[both], columns[one][both], columns[other][both])
        if _usable(*variables, fewest=4):
            matrix = np.asarray(np.corrcoef(variables))
            first, second, between = matrix[np.triu_indices(3, 1)].tolist()
            # A metric where less is better, such as an error rate, is negated first.
            between *= -1 if first * second < 0 else 1
            t, p = williams(abs(first), abs(second), between, len(variables[0]))
            better, worse = (one, other) if t >= 0 else (other, one)
            tests.append((better, worse, len(variables[0]), abs(t), p))
    corrected = holm(np.array([test[-1] for test in tests])).tolist()
    return tuple(Williams(*test, p, p < LEVEL) for test, p in zip(tests, corrected, strict=True))
