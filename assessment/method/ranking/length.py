"""How scores go with a caption's length, and what is left of each gap at equal length.

The slope comes from z = system + video + slope × log2(words). So it compares a system's longer
captions with its shorter ones, each beside what the others wrote for that video. It is no proof of
a bias: a longer caption may really say more.
"""

from collections.abc import Sequence

import numpy as np

from assessment.method.columns import Codes, Numbers, combine, means, ratio, sums
from assessment.method.ranking import uncertainty
from assessment.method.ranking.estimates import Estimate, Rules, estimate
from assessment.method.ranking.families import Families
from assessment.method.result import Pair
from assessment.method.result.descriptions import EqualLengthGap, Interval, Lengths

SWEEPS = 30
LEAST_SPREAD = 0.02  # of log2(words), beyond what system and video explain
FEWEST_VIDEOS = 10
# Each of two systems must have this share of its captions within the middle 90% of the other's.
LEAST_OVERLAP = 0.1


def lengths(
    found: Estimate, rules: Rules, families: Families, pairs: Sequence[Pair]
) -> Lengths | None:
    captions, credits = found.captions, found.credits
    size = captions.system_count + captions.apart
    words, system = found.ratings.words[credits.row], captions.system[credits.caption]
    rows = np.flatnonzero((words > 0) & (system < size))
    if not len(rows):
        return None
    caption_words = means(credits.caption[rows], words[rows], len(captions.z))
    own_words = {
        name: known
        for code, name in enumerate(captions.names[:size])
        if len(known := caption_words[(captions.system == code) & (caption_words > 0)])
    }
    mean_words = {name: float(own.mean()) for name, own in own_words.items()}
    video, logged = captions.video[credits.caption[rows]], np.log2(words[rows])
    by_people = rules.guarded and not found.panel_only
    fit = _slope(credits.z[rows], logged, system[rows], video, credits.assessor[rows], by_people)
    if fit is None:
        unknown = tuple(EqualLengthGap(pair.better, pair.worse, None, None) for pair in pairs)
        return Lengths(mean_words, None, None, unknown)
    slope, slope_error, freedom = fit

    surplus = np.nan_to_num(np.log2(np.maximum(found.ratings.words, 1)) - logged.mean())
    equal = estimate(found.ratings, found.z - slope * surplus, rules)
    usual = means(system[rows], logged, size)
    if rules.differences:
        usual *= rules.differences[0] / rules.differences[1]

    def at_equal_length(pair: Pair) -> EqualLengthGap:
        names = pair.better, pair.worse
        if not set(names) <= own_words.keys() or not _overlap(*(own_words[n] for n in names)):
            return EqualLengthGap(*names, None, None)
        i, j = map(captions.names.index, names)
        error = np.hypot(equal.errors.error[i, j], (usual[i] - usual[j]) * slope_error)
        gap, level = float(equal.gaps[i, j]), families.level(*names)
        return EqualLengthGap(*names, gap, _around(gap, error, equal.errors.freedom[i, j], level))

    interval = _around(slope, slope_error, freedom, families.level())
    return Lengths(mean_words, slope, interval, tuple(map(at_equal_length, pairs)))


def _around(value: float, error: float, freedom: float, level: float) -> Interval | None:
    half = float(uncertainty.margin(np.array(error), np.array(freedom), level))
    return (value - half, value + half) if np.isfinite(half) else None


def _overlap(one: Numbers, other: Numbers) -> bool:
    def within(values: Numbers, of: Numbers) -> float:
        low, high = np.quantile(of, [0.05, 0.95])
        return float(((values >= low) & (values <= high)).mean())

    # A system of nearly fixed length can lie wholly within the other's range.
    shares = within(one, other), within(other, one)
    return min(shares) >= LEAST_OVERLAP or max(shares) > 0.5


def _slope(
    z: Numbers, logged: Numbers, system: Codes, video: Codes, assessor: Codes, by_people: bool
) -> tuple[float, float, float] | None:
    """The slope, its error and the degrees of freedom."""

    def residual(values: Numbers) -> Numbers:
        for _ in range(SWEEPS):
            values = values - means(system, values)[system]
            values = values - means(video, values)[video]
        return values

    x = residual(logged)
    videos = len(np.unique(video[abs(x) > 1e-6]))
    if x.std() < LEAST_SPREAD or videos < FEWEST_VIDEOS:
        return None
    slope = float(x @ z / (x @ x))
    left = z - slope * logged

    def jackknife(unit: Codes, errors: Numbers) -> float:
        unit = combine(unit)
        shifts = ratio(sums(unit, x * errors), x @ x - sums(unit, x * x))
        return float(shifts.var() * (len(shifts) - 1))

    variance, units = jackknife(video, residual(left)), float(videos)
    if by_people:
        # With the video's term taken out, part of an assessor's error would pass to the others.
        left -= means(system, left)[system]
        beyond = jackknife(assessor, left) - jackknife(combine(assessor, video), left)
        work = np.bincount(assessor)
        variance, units = variance + max(beyond, 0), min(units, work.sum() ** 2 / (work @ work))
    return slope, float(np.sqrt(variance)), max(units - 1, 1)
