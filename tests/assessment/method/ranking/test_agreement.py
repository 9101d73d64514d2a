from itertools import permutations

import numpy as np
import pytest

from assessment.method import score
from assessment.method.ranking.agreement import alpha
from benchmarks.studies import Scenario


def by_definition(units):
    """One less the mean squared difference within units, over that between any two values."""
    values = [value for unit in units for value in unit]
    within = sum(sum((a - b) ** 2 for a, b in permutations(u, 2)) / (len(u) - 1) for u in units)
    between = sum((a - b) ** 2 for a, b in permutations(values, 2)) / (len(values) - 1)
    return 1 - within / between


def test_the_worked_example_of_krippendorff_2011():
    units = [(1, 1, 1), (2, 2, 3, 2), (3,) * 4, (3,) * 4, (2,) * 4, (1, 2, 3, 4), (4,) * 4]
    units += [(1, 1, 2, 1), (2,) * 4, (5, 5, 5), (1, 1)]
    unit = np.repeat(np.arange(len(units)), list(map(len, units)))
    assert alpha(unit, np.concatenate(units).astype(float)) == pytest.approx(0.849, abs=5e-4)


@pytest.mark.parametrize("seed", range(3))
def test_a_shared_caption_counts_once_and_a_lone_rating_not_at_all(seed):
    scenario = Scenario(20, 3, (0.5, 0, -0.5), shared=0.5, assessors=3, system_items=70)
    ratings = scenario.run(np.random.default_rng(seed))
    ratings = ratings[ratings["item"] % 5 > 0].sample(frac=1, random_state=0)
    once = ratings.sort_values("system", kind="stable").drop_duplicates("item")
    units = [list(own) for _, own in once.groupby(["system", "video"]).score if len(own) > 1]
    found = score(ratings, keep_all=True).agreement
    assert (found.captions, found.assessors) == (len(units), 3)
    assert found.alpha == pytest.approx(by_definition(units))


def test_there_is_none_where_no_caption_is_rated_twice():
    assert score(Scenario(60).run(np.random.default_rng(0)), keep_all=True).agreement is None
