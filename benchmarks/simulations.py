"""Whom each method keeps, and how often it finds differences, among simulated assessors."""

import argparse
from dataclasses import dataclass
from functools import partial

import numpy as np

from assessment.method import judge, score
from assessment.method.design import USUAL_SYSTEM_ITEMS
from assessment.method.quality.personas import PERSONAS, Persona
from benchmarks.studies import Scenario, one_hit_each
from captioning.support.significance import LEVEL

# Each with its number of studies. 26 videos come nearest the limit, so they need the most.
EQUAL_SYSTEMS = (
    (Scenario(600, 1), 300),
    (Scenario(100, 15), 300),
    (Scenario(26, 15), 1000),
    (Scenario(600, 1, shared=0.5), 300),
    (Scenario(100, 15, shared=0.5), 300),
    (Scenario(26, 15, shared=0.5), 500),
)
PANEL_SIZES, PANEL_SYSTEMS, PANEL_STUDIES = (2, 3, 5, 9, 30), (2, 4, 6), 1000
LEAD, LEAD_STUDIES = Scenario(600, qualities=(0.3, 0, 0, 0, 0, 0)), 300


@dataclass(frozen=True)
class Rates:
    classic: float
    guarded: float

    def __str__(self) -> str:
        return f"{self.classic:9.1%}{self.guarded:9.1%}"


def kept(persona: Persona, people: int, seed: int = 0) -> Rates:
    ratings = one_hit_each(persona, people, np.random.default_rng(seed))
    return Rates(
        *(sum(v.kept for v in judge(ratings, method)) / people for method in ("classic", "guarded"))
    )


def found(
    scenario: Scenario, studies: int, pair: tuple[str, str] | None = None, seed: int = 0
) -> Rates:
    """The share of studies with any significant difference, or with that of one pair."""
    rng = np.random.default_rng(seed)
    outcomes = []
    for _ in range(studies):
        pairs = score(scenario.run(rng), keep_all=True).pairs
        wanted = [p for p in pairs if pair in (None, (p.better, p.worse))]
        # Without mismatches both methods have the same z, so one run gives both decisions.
        classic = any(p.wilcoxon_p < LEVEL for p in wanted)
        outcomes.append((classic, any(p.significant for p in wanted)))
    return Rates(*np.mean(outcomes, axis=0).tolist())


def panel_scenarios(systems: int, assessors: int) -> dict[str, Scenario]:
    """Equal systems, with the work shared as panels and crowds share it. Everyone has a HIT."""
    equal = partial(Scenario, qualities=(0.0,) * systems, assessors=assessors)
    hits = 4 * assessors
    return {
        "one HIT each": equal(-(-assessors * USUAL_SYSTEM_ITEMS // systems), skew=0),
        "uneven shares": equal(hits * USUAL_SYSTEM_ITEMS // systems),
        "all rate all": equal(USUAL_SYSTEM_ITEMS // systems, assessors, skew=0),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=5000, help="of each kind")
    parser.add_argument("--studies", type=int, help="of each size (300 to 1,000)")
    options = parser.parse_args()

    def show(label: str, figures: object = "  classic  guarded") -> None:
        print(f"{label:<62}{figures}", flush=True)

    show(f"Kept after one HIT, of {options.people:,} simulated assessors")
    for persona in PERSONAS:
        show(f"  {persona.name}", kept(persona, options.people))
    show("Any difference is found among 6 equal systems")
    for scenario, usual in EQUAL_SYSTEMS:
        studies, shared = options.studies or usual, ", half shared" if scenario.shared else ""
        label = f"  {scenario.videos} videos × {scenario.ratings}{shared} ({studies:,} studies)"
        show(label, found(scenario, studies))
    studies = options.studies or PANEL_STUDIES
    show(f"The same by guarded, by the number of assessors ({studies:,} studies)", "")
    show("", "".join(f"{assessors:9}" for assessors in PANEL_SIZES))
    for systems in PANEL_SYSTEMS:
        panels = [panel_scenarios(systems, assessors) for assessors in PANEL_SIZES]
        for work in panels[0]:
            rates = (found(panel[work], studies).guarded for panel in panels)
            show(f"  {systems} systems, {work}", "".join(f"{rate:9.1%}" for rate in rates))
    show("A true lead of 0.3 over a given system is found")
    studies = options.studies or LEAD_STUDIES
    show(f"  600 videos × 1 ({studies:,} studies)", found(LEAD, studies, ("0", "1")))


if __name__ == "__main__":
    main()
