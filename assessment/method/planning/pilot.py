"""What a pilot measured, in the terms that a plan takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assessment.method.planning.hit_length import USUAL_SPREAD, Spread
from captioning.errors import UserError

FEWEST_ASSESSORS = 3
SWEEPS = 20
# A few people can agree by luck, and a plan that assumed no taste would ask for too few.
LEAST_TASTE = 0.05


@dataclass(frozen=True)
class Pilot:
    # The time that HITs took, over what dacap would have estimated.
    pace: float = 1.0
    spread: Spread = USUAL_SPREAD


def measured_spread(ratings: pd.DataFrame) -> Spread:
    """By the method of moments, from kept assessors' rows with assessor, system, video and z.

    What is left after systems and videos is split into each assessor's taste for each system, and
    the rest. A pilot seldom rates a caption twice, so the rest is divided as it usually is.
    """
    ratings = ratings[ratings.groupby("video", observed=True)["z"].transform("size") > 1]
    people, systems, videos = (ratings[key].nunique() for key in ("assessor", "system", "video"))
    if people < FEWEST_ASSESSORS or systems < 2:
        raise UserError(
            f"a pilot needs {FEWEST_ASSESSORS} kept assessors and 2 systems to plan from, and has "
            f"{people} and {systems}."
        )
    left = ratings["z"]
    for _ in range(SWEEPS):
        for key in ("assessor", "system", "video"):
            left = left - left.groupby(ratings[key], observed=True).transform("mean")
    cells = left.groupby([ratings["assessor"], ratings["system"]], observed=True)
    between = float((cells.transform("mean") ** 2).sum())
    between_freedom = (people - 1) * (systems - 1)
    freedom = max(len(left) - videos - systems + 1 - between_freedom, 1)
    rest = (float((left**2).sum()) - between) / freedom
    taste = max(between / between_freedom - rest, 0) / cells.size().mean()
    scale = np.sqrt(rest / (USUAL_SPREAD.caption**2 + USUAL_SPREAD.noise**2))
    return Spread(
        video=USUAL_SPREAD.video,
        caption=float(scale * USUAL_SPREAD.caption),
        taste=max(float(np.sqrt(taste)), LEAST_TASTE),
        noise=float(scale * USUAL_SPREAD.noise),
    )
