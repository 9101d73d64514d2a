import numpy as np
import pytest
from scipy import stats

from assessment.method.ranking.spending import nominal_level, repeated_p

EVEN = tuple((look / 6, look) for look in range(1, 7))
UNEVEN = ((0.1, 10), (0.5, 50), (0.55, 55), (1, 80))


@pytest.mark.parametrize("schedule", [EVEN, UNEVEN])
@pytest.mark.parametrize("rate", [0.05, 0.05 / 6])
def test_a_random_walk_crosses_as_often_as_error_is_spent(schedule, rate):
    shares, information = np.array(schedule).T
    steps = np.random.default_rng(0).normal(size=(1_000_000, len(schedule)))
    z = np.cumsum(steps * np.sqrt(np.diff(information, prepend=0)), axis=1) / np.sqrt(information)
    levels = np.array([nominal_level(rate, schedule[:k]) for k in range(1, len(schedule) + 1)])
    crossed = np.logical_or.accumulate(z > stats.norm.isf(levels / 2), axis=1).mean(axis=0)
    spent = rate / 2 * shares**1.5
    assert (abs(crossed - spent) < 4 * np.sqrt(spent / len(z))).all()


def test_one_look_is_a_plain_test():
    p = np.array([1e-20, 1e-5, 0.03, 0.7, 1])
    assert repeated_p(p, ((1, 50),)) == pytest.approx(p, rel=1e-5)


def test_p_is_the_rate_whose_boundary_is_just_reached():
    level = nominal_level(0.02, EVEN[:3])
    assert repeated_p(np.array([level]), EVEN[:3]) == pytest.approx(0.02)
