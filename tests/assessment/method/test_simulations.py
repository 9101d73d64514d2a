"""The method's promises, on seeded simulated ratings. The benchmarks run more of the same."""

import numpy as np
import pytest

from assessment.method import score
from assessment.method.quality import personas as simulated
from benchmarks.simulations import EQUAL_SYSTEMS, LEAD, PANEL_SYSTEMS, found, kept, panel_scenarios


@pytest.mark.parametrize(
    ("persona", "classic", "least", "most"),
    [
        (simulated.CAREFUL, 0.99, 0.98, 1),
        (simulated.LENIENT, 0.63, 0.95, 1),
        (simulated.NEVER_WATCHES, 0.99, 0, 0.01),
        (simulated.BARELY_MOVES, 0.99, 0, 0.01),
        (simulated.RANDOM, 0.05, 0, 0.02),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_who_is_kept_after_one_hit(persona, classic, least, most):
    rates = kept(persona, people=2000)
    assert least <= rates.guarded <= most
    assert rates.classic == pytest.approx(classic, abs=0.03)


@pytest.mark.parametrize(("scenario", "studies"), EQUAL_SYSTEMS)
def test_equal_systems_seldom_differ(scenario, studies):
    # A true rate near 2% shows in a hundred studies. That of 26 videos, near 4.5%, does not.
    rates = found(scenario, studies if scenario.videos == 26 else 100)
    assert rates.guarded <= 0.06
    assert rates.classic >= (0.1 if scenario.shared else 0.3)


def test_a_true_lead_is_found():
    rates = found(LEAD, 150, ("0", "1"))
    assert rates.guarded >= 0.75 and rates.classic >= 0.95


@pytest.mark.parametrize("systems", PANEL_SYSTEMS)
@pytest.mark.parametrize("assessors", [2, 3, 5, 9])
def test_a_small_panel_seldom_finds_a_winner_among_equals(systems, assessors):
    assert found(panel_scenarios(systems, assessors)["one HIT each"], 100).guarded <= 0.06


def test_the_panel_simulation_can_fail():
    """Allowing for videos alone, as "this panel only" does, mistakes a few tastes for the truth."""
    scenario, rng = panel_scenarios(4, 3)["uneven shares"], np.random.default_rng(0)
    results = [score(scenario.run(rng), keep_all=True, panel_only=True) for _ in range(40)]
    assert sum(any(pair.significant for pair in result.pairs) for result in results) > 8
