"""How often each system's captions are marked as false.

The variances are those of z: over videos and assessors. Errors can be rare, so the intervals are
not symmetric. They are those of a count or a share from the plain sample that would be as precise
(Korn and Graubard, 1998), and so never have no width.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from assessment.method.columns import Codes, Flags, Numbers, ratio, sums
from assessment.method.ranking.caption_scores import average_ratings
from assessment.method.ranking.estimates import Rules
from assessment.method.ranking.families import Families
from assessment.method.rating_arrays import Ratings
from assessment.method.result.descriptions import ErrorRates, Interval


def error_rates(items: Ratings, rules: Rules, families: Families) -> dict[str, ErrorRates]:
    """`items` has one rating for each item."""
    marked = np.isfinite(items.minor + items.major)
    if not marked.any():
        return {}
    marked &= rules.shown(items)
    rules = replace(rules, guarded=True)
    shares = _ratios(items.take(marked), items.major[marked] > 0, np.ones(marked.sum()), rules)
    sized = items.take(marked & (items.words > 0))
    rates = _ratios(sized, sized.minor + sized.major, sized.words / 100, rules)
    found = {}
    for name, (share, variance, freedom, captions) in shares.items():
        level = families.level(name)
        rate = rates.get(name)
        found[name] = ErrorRates(
            name,
            rate and rate[0],
            rate and _count_interval(*rate, level),
            share,
            _share_interval(share, variance, freedom, captions, level),
            round(captions),
        )
    return found


def _ratios(
    items: Ratings, above: Numbers | Flags, below: Numbers, rules: Rules
) -> dict[str, tuple[float, float, float, float]]:
    """For each system: the ratio of two sums over its captions, its variance and degrees of
    freedom, and the sum below."""
    items, above = replace(items, score=below), above.astype(np.float64)
    captions, credits = average_ratings(items, above, rules.kept, False, rules.roles)
    if not captions.names:
        return {}
    exposure = sums(captions.system, captions.raw)
    rate = ratio(sums(captions.system, captions.z), exposure)

    def residual(z: Numbers, size: Numbers, system: Codes) -> Numbers:
        return (z - rate[system] * size) / (exposure / captions.counts)[system]

    of_credits = residual(credits.z, below[credits.row], captions.system[credits.caption])
    errors = rules.errors(
        replace(captions, z=residual(captions.z, captions.raw, captions.system)),
        replace(credits, z=of_credits),
    )
    figures = np.array([rate, np.diag(errors.error) ** 2, np.diag(errors.freedom), exposure])
    return {name: tuple(own) for name, own in zip(captions.names, figures.T.tolist(), strict=True)}


def _discount(freedom: float, level: float) -> float:
    """What a sample is worth when its variance is known only roughly."""
    return float(special.ndtri(level / 2) / special.stdtrit(freedom, level / 2)) ** 2


def _share_interval(
    share: float, variance: float, freedom: float, captions: float, level: float
) -> Interval | None:
    if not np.isfinite(variance):
        return None
    size = min(captions, share * (1 - share) / variance) if variance > 1e-12 else captions
    size *= _discount(freedom, level)
    some, none = share * size, (1 - share) * size
    low = special.betaincinv(some, none + 1, level / 2) if share > 0 else 0
    high = special.betainccinv(some + 1, none, level / 2) if share < 1 else 1
    return float(low), float(high)


def _count_interval(
    rate: float, variance: float, freedom: float, exposure: float, level: float
) -> Interval | None:
    if not np.isfinite(variance):
        return None
    size = min(exposure, rate / variance) if variance > 1e-12 else exposure
    size *= _discount(freedom, level)
    low = special.gammaincinv(rate * size, level / 2) if rate > 0 else 0
    return float(low / size), float(special.gammainccinv(rate * size + 1, level / 2) / size)
