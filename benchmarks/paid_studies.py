"""Simulated studies that are rated round by round, on HITs as dacap lays them out.

The assessors are careful. As in a plan, a tenth of the HITs are paid for and not kept, and each
HIT's time includes the minutes before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd

from assessment.method import Result, Rounds, plan
from assessment.method.design import SECONDS_BEFORE_HIT, Method, choose_design, item_seconds
from assessment.method.hits.layout import build_hits
from assessment.method.planning.hit_length import USUAL_SPREAD
from benchmarks.screens import POINTS, SEEN, frame_of, laid_out, made_up_clips

VIDEO_SECONDS, WORDS, PAY, GAP, NOT_KEPT = 10, 10, 12, 0.2, 0.1
CONTROLS = SEEN | {"degraded": 50}


@cache
def layout(systems: int, videos: int, per_screen: int, size: int | None) -> pd.DataFrame:
    """Of systems and videos numbered from 0. Laying out is slow, so studies share layouts."""
    clips = made_up_clips(videos, systems)
    if per_screen > 1:
        hits = laid_out(clips, per_screen, size=size)
    else:
        sizes = {"videos": videos, "captions": videos * systems, "systems": systems}
        seconds = item_seconds(VIDEO_SECONDS, WORDS)
        design, _ = choose_design(Method.GUARDED, **sizes, seconds_per_item=seconds, size=size)
        hits = list(build_hits(clips, clips, design, 0))
    frame = frame_of(hits)
    return frame.assign(
        system=frame["system"].replace("Human", "-1").astype(int),
        video=frame["video"].str[1:].astype(int),
        centre=frame["kind"].map(CONTROLS).astype(float),
        kind=frame["kind"].astype("category"),
    )


def hours_for(items: int, hits: int, per_screen: int) -> float:
    seconds = items * item_seconds(VIDEO_SECONDS, WORDS, per_screen) + hits * SECONDS_BEFORE_HIT
    return seconds / 3600 / (1 - NOT_KEPT)


@cache
def fixed_hours(systems: int) -> float:
    """The plan of 0.1.0: one caption a screen, and no rounds."""
    fixed = plan(systems, VIDEO_SECONDS, WORDS, PAY, gap=GAP)
    return fixed.hours + fixed.paid_hits * SECONDS_BEFORE_HIT / 3600


@cache
def fixed_videos(systems: int, per_screen: int) -> int:
    return plan(systems, VIDEO_SECONDS, WORDS, PAY, gap=GAP, per_screen=per_screen).videos


@dataclass
class Study:
    """Captions whose merit is known, and the ratings that have been paid for."""

    qualities: Sequence[float]
    videos: int
    rng: np.random.Generator
    per_screen: int = 4
    # If given, these few share all the HITs. Otherwise each HIT has a new assessor.
    people: int | None = None
    hit_size: int | None = None
    parts: list[pd.DataFrame] = field(default_factory=list)
    hours: float = 0
    hits: int = 0

    def __post_init__(self) -> None:
        spread, shape = USUAL_SPREAD, (self.videos, len(self.qualities))
        self.merit = self.qualities + self.rng.normal(0, spread.caption, shape)
        self.merit += self.rng.normal(0, spread.video, (self.videos, 1))
        self.taste = self.rng.normal(0, spread.taste, (self.people or 1000, shape[1]))
        self.leniency = self.rng.uniform(-5, 5, len(self.taste))

    @property
    def names(self) -> list[str]:
        return [str(system) for system in range(len(self.qualities))]

    @property
    def ratings(self) -> pd.DataFrame:
        return pd.concat(self.parts, ignore_index=True)

    def rate(self, systems: Sequence[str], videos: Sequence[int], harsher: float = 0) -> None:
        """One round. `harsher` is in points, and spares the controls."""
        per_screen = min(self.per_screen, len(systems))
        frame = layout(len(systems), len(videos), per_screen, self.hit_size)
        item, centre = frame["item"].to_numpy(), frame["centre"].to_numpy()
        hit = frame["hit"].to_numpy() + self.hits
        system = self.rng.permutation(np.array(systems, int))[frame["system"]]
        video, assessor = np.array(videos)[frame["video"]], hit % len(self.taste)
        z = self.merit[video, system] + self.taste[assessor, system]
        points = np.where(np.isnan(centre), 55 + POINTS * z - harsher, centre)
        points += POINTS * self.rng.normal(0, USUAL_SPREAD.noise, item.max() + 1)[item]
        self.parts.append(
            frame.assign(
                assessor=assessor,
                hit=hit,
                system=np.where(frame["system"] < 0, -1, system),
                video=video,
                item=item + sum(map(len, self.parts)),
                round=len(self.parts) + 1,
                score=(points + self.leniency[assessor]).round().clip(0, 100),
            )
        )
        self.hours += hours_for(item.max() + 1, hit.max() + 1 - self.hits, per_screen)
        self.hits = hit.max() + 1

    def run(self, rounds: Rounds) -> Result:
        step = rounds.next(None)
        while not step.done:
            used = rounds.course.videos_used
            self.rate(step.systems, range(used, used + step.videos))
            step = rounds.next(self.ratings, human=False)
        assert step.result
        return step.result
