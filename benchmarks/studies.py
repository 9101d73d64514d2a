"""Simulated studies whose truth is known, as ratings frames. The tests use them too."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assessment.method.design import USUAL_CONTROLS, USUAL_SYSTEM_ITEMS, Kind
from assessment.method.hits.items import PlannedItem
from assessment.method.planning.sample_size import Spread
from assessment.method.quality.personas import Persona

SPREAD = Spread(video=0.3, caption=0.35, taste=0.15, noise=0.8)


@dataclass(frozen=True)
class Scenario:
    videos: int
    ratings: int = 1
    qualities: Sequence[float] = (0.0,) * 6  # each system's true z
    shared: float = 0.0  # the chance that a system gives its video's common caption
    spread: Spread = SPREAD
    assessors: int = 30
    skew: float = 0.8  # the k-th assessor's share of the work beyond one HIT goes as k^-skew
    system_items: int = USUAL_SYSTEM_ITEMS

    def run(self, rng: np.random.Generator) -> pd.DataFrame:
        """Careful assessors' ratings of the systems, named 0, 1 and so on. It has no controls."""
        systems, spread = len(self.qualities), self.spread
        system, video = np.divmod(np.arange(systems * self.videos), self.videos)
        common = rng.random(len(system)) < self.shared
        _, first, item = np.unique(
            np.where(common, systems, system) * self.videos + video,
            return_index=True,
            return_inverse=True,
        )
        # Dealt like cards, system by system, so that each has an equal share of every HIT.
        hits = -(-len(first) // self.system_items)
        hit = (np.argsort(np.lexsort((rng.random(len(first)), system[first]))) % hits)[item]

        def over_credits(values: NDArray[np.float64]) -> NDArray[np.float64]:
            return (np.bincount(item, values) / np.bincount(item))[item]

        merit = (
            over_credits(np.array(self.qualities, float)[system])
            + rng.normal(0, spread.video, self.videos)[video]
            + rng.normal(0, spread.caption, len(first))[item]
        )
        taste = rng.normal(0, spread.taste, (self.assessors, systems))
        centre, unit = rng.uniform(45, 55, self.assessors), rng.uniform(8, 12, self.assessors)
        assessor = self.share_out(hits * self.ratings, rng).reshape(-1, hits)[:, hit]
        z = merit + np.array([over_credits(taste[row, system]) for row in assessor])
        z += rng.normal(0, spread.noise, (self.ratings, len(first)))[:, item]
        rounds = np.arange(self.ratings)[:, None]
        return pd.DataFrame(
            {
                "assessor": assessor.ravel(),
                "hit": (rounds * hits + hit).ravel(),
                "system": np.tile(system, self.ratings),
                "video": np.tile(video, self.ratings),
                "kind": "system",
                "score": (centre[assessor] + unit[assessor] * z).round().clip(0, 100).ravel(),
                "item": (rounds * len(first) + item).ravel(),
            }
        )

    def share_out(self, jobs: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Who does each job: everyone one, and the rest by their shares."""
        weights = np.cumsum(np.arange(1.0, self.assessors + 1) ** -self.skew)
        ends = np.round(max(jobs - self.assessors, 0) * weights / weights[-1]).astype(np.intp)
        people = np.repeat(np.arange(self.assessors), 1 + np.diff(ends, prepend=0))
        return rng.permutation(people[:jobs])


def one_hit_each(persona: Persona, people: int, rng: np.random.Generator) -> pd.DataFrame:
    """Many people of one kind, each scoring the controls of one HIT."""
    videos = range(USUAL_CONTROLS)
    items = [
        PlannedItem(kind, str(video), "", original=video if kind == Kind.DEGRADED else None)
        for kind in (Kind.REFERENCE, Kind.DEGRADED, Kind.MISMATCH)
        for video in videos
    ]
    return pd.DataFrame(
        {
            "assessor": np.repeat(np.arange(people), len(items)),
            "hit": 1,
            "system": "Human",
            "video": [item.video for item in items] * people,
            "kind": [item.kind.value for item in items] * people,
            "score": np.ravel([persona.rate(items, [1] * len(items), rng) for _ in range(people)]),
            "position": np.ravel([rng.permutation(len(items)) for _ in range(people)]),
        }
    )
