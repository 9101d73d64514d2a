"""Mean scores for each caption: the step between ratings and systems."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from assessment.method import columns
from assessment.method.columns import Codes, Flags, Numbers
from assessment.method.rating_arrays import Ratings
from assessment.method.signature import Role

CAPTION_COLUMNS = ("system", "video", "raw", "z", "ratings")


@dataclass(frozen=True, eq=False)
class Captions:
    """An entry for each (system, video). Those in the competition are named first, then `apart`
    others. With `human`, the last name is the Human row's."""

    names: list[str]
    videos: list[str]
    human: bool
    system: Codes
    video: Codes
    raw: Numbers
    z: Numbers
    ratings: Codes
    apart: int = 0

    @property
    def system_count(self) -> int:
        return len(self.names) - self.human - self.apart

    @cached_property
    def counts(self) -> Codes:
        return np.bincount(self.system)

    @cached_property
    def pair_videos(self) -> Codes:
        """For each two systems, the videos of the one that has fewer."""
        return np.minimum.outer(self.counts, self.counts)

    @cached_property
    def system_z(self) -> Numbers:
        return columns.means(self.system, self.z)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "system": pd.Index(self.names).take(self.system),
                "video": pd.Index(self.videos).take(self.video),
                "raw": self.raw,
                "z": self.z,
                "ratings": self.ratings,
                "human": self.system >= self.system_count + self.apart,
            }
        )


@dataclass(frozen=True, eq=False)
class Credits:
    """An entry for each rating that counts towards a caption."""

    caption: Codes
    assessor: Codes
    z: Numbers
    screen: Codes | None = None
    # The same for the systems that one rating is credited to. Kept only beside `screen`.
    rating: Codes | None = None
    stage: Codes | None = None
    row: Codes = field(default_factory=lambda: np.zeros(0, np.intp))  # in the ratings

    @cached_property
    def assessor_count(self) -> int:
        return int(self.assessor.max(initial=-1)) + 1


def average_ratings(
    ratings: Ratings,
    z: Numbers,
    kept: Flags,
    human: bool,
    roles: Mapping[str, str] | None = None,
    among: Flags | None = None,
) -> tuple[Captions, Credits]:
    """Average the kept assessors' ratings of systems, and of references for the Human row."""
    of_human = ratings.of_kind("reference") & human
    ordered, place = _by_role(ratings.systems, roles or {})
    of_system = ratings.of_kind("system", "repeat") & (place >= 0)[ratings.system]
    counted = (of_system | of_human) & kept[ratings.assessor]
    rows = np.flatnonzero(counted if among is None else counted & among)
    system = np.where(of_human, len(ordered), place[ratings.system])[rows]
    # However many rows a rating has, it counts once for a system.
    distinct = columns.first_rows(columns.combine(ratings.rating[rows], system))
    rows = rows[distinct]
    present, system = columns.renumber(system[distinct])
    names = [ordered[code] for code in present if code < len(ordered)]
    has_human = len(names) < len(present)

    keys, caption = columns.renumber(system * len(ratings.videos) + ratings.video[rows])
    captions = Captions(
        names=[*names, human_name(names)] if has_human else names,
        videos=ratings.videos,
        human=has_human,
        system=keys // len(ratings.videos),
        video=keys % len(ratings.videos),
        raw=columns.means(caption, ratings.score[rows]),
        z=columns.means(caption, z[rows]),
        ratings=np.bincount(caption),
        apart=sum((roles or {}).get(name) == Role.OUT_OF_COMPETITION for name in names),
    )
    assessor = columns.renumber(ratings.assessor[rows])[1]
    stage = None if ratings.stage is None else ratings.stage[rows]
    if ratings.screen is None:
        return captions, Credits(caption, assessor, z[rows], stage=stage, row=rows)
    screen, rating = ratings.screen[rows], ratings.rating[rows]
    return captions, Credits(caption, assessor, z[rows], screen, rating, stage, rows)


def _by_role(systems: list[str], roles: Mapping[str, str]) -> tuple[list[str], Codes]:
    """Those that are shown, competitors first, and each system's place there: -1 if withdrawn."""
    shown = [name for name in systems if roles.get(name) != Role.WITHDRAWN]
    shown.sort(key=lambda name: roles.get(name) == Role.OUT_OF_COMPETITION)
    places = {name: place for place, name in enumerate(shown)}
    return shown, np.array([places.get(name, -1) for name in systems], np.intp)


def human_name(systems: list[str]) -> str:
    """'Human', unless a system has that name."""
    name = "Human"
    while name in systems:
        name += " (references)"
    return name


def check_captions(frame: pd.DataFrame, roles: Mapping[str, str] | None = None) -> Captions:
    """Take scores that were standardised and averaged elsewhere."""
    columns.require(frame, CAPTION_COLUMNS)
    system, names = columns.named(frame, "system")
    video, videos = columns.named(frame, "video")
    caption = columns.combine(system, video)
    first = columns.first_rows(caption)[caption]
    columns.refuse(
        frame,
        first != np.arange(len(frame)),
        lambda row: f"row {frame.index[first[row]]} already scores this system and video",
    )
    names, place = _by_role(names, roles or {})
    shown = place[system] >= 0
    return Captions(
        names=names,
        videos=videos,
        human=False,
        system=place[system][shown],
        video=video[shown],
        raw=columns.within(frame, "raw", 0, 100)[shown],
        z=columns.within(frame, "z", -100, 100)[shown],
        ratings=columns.within(frame, "ratings", 1, 1_000_000).astype(np.intp)[shown],
        apart=sum((roles or {}).get(name) == Role.OUT_OF_COMPETITION for name in names),
    )
