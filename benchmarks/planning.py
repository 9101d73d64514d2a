"""Does a study of the size that `dacap plan` gives find its gap in 80% of simulated studies?"""

import argparse

import numpy as np

from assessment.method import plan, score
from assessment.method.planning.sample_size import USUAL_SPREAD
from benchmarks.studies import Scenario

# method, systems, gap, ratings a caption, HITs an assessor
CASES = (
    ("guarded", 2, 0.1, 1, 1),
    ("guarded", 4, 0.2, 1, 1),
    ("guarded", 6, 0.3, 1, 1),
    ("guarded", 4, 0.2, 1, 4),
    ("guarded", 4, 0.3, 10, 1),
    ("guarded", 2, 0.4, 1, 1),
    ("classic", 4, 0.2, 1, 1),
)


def power(
    method: str, systems: int, gap: float, ratings: int, hits_each: int, studies: int
) -> tuple[int, int, float]:
    """The plan's videos and assessors, and the share of studies that find the gap.

    The other systems lie midway between the two, where they least help Holm's correction.
    """
    planned = plan(
        systems, 10, 10, 12, gap=gap, method=method, ratings=ratings, hits_each=hits_each
    )
    scenario = Scenario(
        planned.videos,
        ratings,
        qualities=(gap / 2, -gap / 2, *[0.0] * (systems - 2)),
        spread=USUAL_SPREAD,
        assessors=planned.assessors,
        skew=0,
        system_items=-(-planned.videos * systems // planned.hits),
    )
    rng = np.random.default_rng(0)
    wins = sum(
        pair.significant and (pair.better, pair.worse) == ("0", "1")
        for _ in range(studies)
        for pair in score(scenario.run(rng), method, keep_all=True).pairs
    )
    return planned.videos, planned.assessors, wins / studies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200, help="for each plan")
    studies = parser.parse_args().studies
    row = "{:<8}{:>8}{:>6}{:>9}{:>11}{:>8}{:>11}{:>7}".format
    print(row("Method", "Systems", "Gap", "Ratings", "HITs each", "Videos", "Assessors", "Power"))
    for case in CASES:
        videos, assessors, found = power(*case, studies)
        print(row(*case, videos, assessors, f"{found:.0%}"), flush=True)


if __name__ == "__main__":
    main()
