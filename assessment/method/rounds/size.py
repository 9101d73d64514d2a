"""How large a study in rounds may grow, and how much of that it is likely to pay for."""

from collections.abc import Callable
from math import ceil

import numpy as np
from scipy import special

from assessment.method.design import USUAL_ROUNDS
from assessment.method.ranking.spending import nominal_level
from assessment.method.ranking.uncertainty import POWER, t_above
from captioning.support.significance import LEVEL

# What looking without end would add to a fixed plan's size. Six looks add 15%.
PRICE_OF_LOOKS = 0.18
STUDIES = 2000


def greatest_videos(fixed_videos: int, rounds: int = USUAL_ROUNDS) -> int:
    """The size at which rounds have the power of a fixed plan of so many videos."""
    return ceil(round(fixed_videos * _growth(rounds), 9))


def _growth(rounds: int) -> float:
    return 1 + PRICE_OF_LOOKS * (1 - 1 / rounds)


def expected_share(
    until: str,
    systems: int,
    rounds: int = USUAL_ROUNDS,
    apart: float = 1.0,
    cost: Callable[[int], float] = float,
    assessors: int | None = None,
) -> float:
    """The share of the greatest cost that is paid on average, from a seeded simulation.

    Each system is `apart` times the plan's detectable gap below the one before. `cost` gives the
    price of a video, in any unit, when so many systems are rated. `assessors` is how many the
    greatest size takes: the first looks are weaker for having few of them.
    """
    strictest = LEVEL / (systems * (systems - 1) / 2)

    def critical(level: float, share: float) -> float:
        return float(t_above(level / 2, max((assessors or np.inf) * share - 1, 1)))

    # In units of a gap's error at the greatest size.
    gap = (critical(strictest, 1 / _growth(rounds)) + special.ndtri(POWER)) * _growth(rounds) ** 0.5
    noise = np.random.default_rng(0).normal(0, (2 * rounds) ** -0.5, (rounds, STUDIES, systems))
    totals = np.cumsum(noise - apart * gap * np.arange(systems) / rounds, axis=0)
    schedule = tuple((look / rounds, look) for look in range(1, rounds + 1))
    prices = np.array([0, 0, *map(cost, range(2, systems + 1))])
    rated, above = np.ones((STUDIES, systems), bool), np.zeros((STUDIES, systems, systems), bool)
    paid = 0.0
    for look, total in enumerate(totals, 1):
        paid += prices[rated.sum(axis=1)].mean()
        share = look / rounds
        bar = critical(nominal_level(strictest, schedule[:look]), share) * share**0.5
        above |= (total[:, :, None] - total[:, None] > bar) & rated[:, :, None] & rated[:, None]
        if until == "best":
            rated &= ~above.any(axis=1)
        else:
            rated &= (above | above.swapaxes(1, 2)).sum(axis=1) < systems - 1
    return float(paid / rounds / prices[-1])
