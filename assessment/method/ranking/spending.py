"""How strict each look must be, for all of them together to keep a test's error rate.

This is the error spending of Lan and DeMets (1983), with the power family of Kim and DeMets (1987).
Each direction of a two-sided test has half of the error.
"""

from functools import lru_cache

import numpy as np
from scipy import special

from assessment.method.columns import Numbers
from assessment.method.result.looks import SPENDING_POWER

# For each look so far: the share that is done, and the information in any unit.
Schedule = tuple[tuple[float, float], ...]

# The two-sided error rates that boundaries are found for. Others are interpolated.
RATES = np.array(
    [1e-12, 1e-8, 1e-6, 1e-5, 1e-4, 4e-4, 1.5e-3, 4e-3, 0.01, 0.025, 0.05, 0.15, 0.4, 1]
)
LOWEST_Z, HIGHEST_Z, POINTS = -4.5, 12.0, 97
SIMPSON = np.array([1, *[4, 2] * (POINTS // 2 - 1), 4, 1]) / 3
# Closer looks would need a finer grid. Taking them to be this far apart errs on the safe side.
MOST_SHARED_INFORMATION = 0.97
LEAST_SPENT = 1e-6


def nominal_level(rate: float, schedule: Schedule) -> float:
    """What a single test's p must be below at the last of these looks."""
    return float(np.exp(np.interp(np.log(rate), np.log(RATES), _after(schedule)[2])))


def repeated_p(p: Numbers, schedule: Schedule) -> Numbers:
    """The least error rate at which a single test's `p` is significant at the last look."""
    levels, logged = _after(schedule)[2], np.log(np.maximum(p, 1e-300))
    rates = np.interp(logged, levels, np.log(RATES)) + np.minimum(logged - levels[0], 0)
    return np.asarray(np.exp(rates))


@lru_cache(maxsize=256)
def _after(schedule: Schedule) -> tuple[Numbers, Numbers, Numbers]:
    """For each of `RATES`: a grid of z, the chance of reaching each point with no true gap and no
    boundary crossed, and the log of the last look's nominal level."""
    if not schedule:
        return np.zeros((len(RATES), 1)), np.ones((len(RATES), 1)), np.zeros(len(RATES))
    grid, mass, _ = _after(schedule[:-1])
    (before, known), (share, information) = ((0.0, 0.0), *schedule)[-2:]
    shared = min(known / information, MOST_SHARED_INFORMATION) if information else 0.0
    centre, spread = np.sqrt(shared) * grid, np.sqrt(1 - shared)
    spent = RATES / 2 * max(share**SPENDING_POWER - before**SPENDING_POWER, LEAST_SPENT)

    low, high = np.zeros(len(RATES)), np.full(len(RATES), HIGHEST_Z)
    for _ in range(32):
        middle = (low + high) / 2
        crossing = (mass * special.ndtr((centre - middle[:, None]) / spread)).sum(axis=1)
        low, high = np.where(crossing > spent, (middle, high), (low, middle))

    points, step = np.linspace(LOWEST_Z, high, POINTS, axis=1, retstep=True)
    kernel = np.exp(-(((points[:, :, None] - centre[:, None, :]) / spread) ** 2) / 2)
    density = (kernel @ mass[..., None])[..., 0] / (spread * np.sqrt(2 * np.pi))
    levels = np.maximum.accumulate(np.log(2) + special.log_ndtr(-high))
    return points, density * SIMPSON * np.reshape(step, (-1, 1)), levels
