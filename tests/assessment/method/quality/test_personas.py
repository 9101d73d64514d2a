import numpy as np
import pytest

from assessment.method.design import Kind
from assessment.method.hits.items import PlannedItem
from assessment.method.quality.personas import (
    BARELY_MOVES,
    CAREFUL,
    NEVER_WATCHES,
    PERSONAS,
    RANDOM,
)

HIT = [
    PlannedItem(Kind.DEGRADED, "v", "", original=1),
    PlannedItem(Kind.REFERENCE, "v", ""),
    PlannedItem(Kind.MISMATCH, "v", ""),
    PlannedItem(Kind.SYSTEM, "v", "", ("A",)),
]
QUALITY = [0, 0, 1, 0.5]


@pytest.mark.parametrize(
    ("persona", "means"),
    [
        (CAREFUL, [50, 85, 14, 49.5]),
        (NEVER_WATCHES, [45, 79, 79, 79]),
        (BARELY_MOVES, [77, 80, 76, 78]),
        (RANDOM, [50, 50, 50, 50]),
    ],
)
def test_mean_scores_by_kind(persona, means):
    rng = np.random.default_rng(0)
    scores = np.array([persona.rate(HIT, QUALITY, rng) for _ in range(2000)])
    assert scores.mean(axis=0) == pytest.approx(means, abs=2)
    assert scores.min() >= 0
    assert scores.max() <= 100


@pytest.mark.parametrize("persona", PERSONAS)
def test_scores_are_plain_integers_and_repeat_from_a_seed(persona):
    scores = persona.rate(HIT, QUALITY, np.random.default_rng(1))
    assert scores == persona.rate(HIT, QUALITY, np.random.default_rng(1))
    assert {type(score) for score in scores} == {int}
