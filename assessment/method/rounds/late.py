"""Systems that join a study after its rounds: what to rate, and which ratings already serve."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from math import ceil
from typing import Any

import pandas as pd

from assessment.method.result import Result
from assessment.method.signature import JOINED
from captioning.errors import UserError, name_some

MOST_TIES = 2
# Of the videos that the ties were rated on. A late family has few pairs, and so needs fewer.
USUAL_SHARE = 0.75
# Those with nearly as many captions as any other have stayed to the end.
NEARLY_ALL = 0.9
CREDITED = ("system", "repeat")


@dataclass(frozen=True)
class Joining:
    """A round that places late systems.

    Lay out `systems` and `ties` together on the videos `fresh`, as round `round`. Store `to_dict()`
    and, from then on, pass the ratings through `record` before they are scored or exported. Where
    there are several joinings, record them in order.
    """

    round: int
    systems: tuple[str, ...]
    ties: tuple[str, ...]
    fresh: tuple[str, ...]
    # By video: for each late system, the rated one that gave the same caption.
    reused: Mapping[str, Mapping[str, str]]

    def record(self, ratings: pd.DataFrame) -> pd.DataFrame:
        """The ratings with those that serve again credited to the late systems too, and the column
        that names them as late. It needs the columns `round` and `item`.

        Reused ratings come in at the pace of the fresh ones. Otherwise a round that is under way,
        or was cut short, would judge a system mostly on the captions that it shares.
        """
        system, video = ratings["system"].astype(str), ratings["video"].astype(str)
        rounds, credited = pd.to_numeric(ratings["round"]), ratings["kind"].isin(CREDITED)
        done = video[credited & (rounds == self.round) & system.isin(self.systems)]
        pace = pd.Series(self.fresh).isin(done).mean() if self.fresh else 1
        serving = [*self.reused.items()][: round(pace * len(self.reused))]
        earlier, parts = credited & (rounds < self.round), [ratings.assign(system=system)]
        for late in self.systems:
            giver = video.map({name: givers[late] for name, givers in serving})
            parts.append(ratings[earlier & (system == giver)].assign(system=late))
        frame = pd.concat(parts, ignore_index=True)
        own = frame["system"].isin(self.systems)
        joined = frame.get(JOINED, pd.Series(float("nan"), frame.index))
        return frame.assign(**{JOINED: joined.mask(own, self.round)})

    def renamed(self, names: Mapping[str, str]) -> "Joining":
        def new(name: str) -> str:
            return names.get(name, name)

        reused = {v: {new(a): new(b) for a, b in own.items()} for v, own in self.reused.items()}
        systems, ties = (tuple(map(new, own)) for own in (self.systems, self.ties))
        return replace(self, systems=systems, ties=ties, reused=reused)

    def to_dict(self) -> dict[str, Any]:
        """As JSON's own types. Order is kept in lists, since a database may sort an object's."""
        lists = {name: list(getattr(self, name)) for name in ("systems", "ties", "fresh")}
        return asdict(self) | lists | {"reused": [[v, dict(g)] for v, g in self.reused.items()]}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Joining":
        systems, ties, fresh = (tuple(stored[name]) for name in ("systems", "ties", "fresh"))
        return cls(stored["round"], systems, ties, fresh, dict(stored["reused"]))


def plan_joining(
    result: Result,
    systems: Iterable[str],
    captions: Mapping[str, Mapping[str, str]],
    round: int,
    per_screen: int = 1,
    videos: int | None = None,
) -> Joining:
    """Choose the rated systems and the videos that tie late `systems` into a `result`.

    `captions` has the videos that the study's rounds laid out, in random order, each with its
    systems' captions as shown, the late ones' too. `round` is a number that no round has had.
    `videos` is how many to judge them on, in place of three quarters of those that can serve.
    """
    late, rated = tuple(systems), result.captions[~result.captions["human"]]
    if not result.systems:
        raise UserError("A system can join only once others have been rated.")
    if again := [name for name in late if name in set(rated["system"])]:
        raise UserError(f"{name_some(again)} has already been rated.")
    stayed = _stayed(result.decisive)
    # The best and the worst: their luck in the ranking cancels, and assessors see the same range.
    room = MOST_TIES if per_screen == 1 else max(per_screen - len(late), 1)
    ties = (
        _near_twin(stayed, late, captions) or tuple(dict.fromkeys([stayed[0], stayed[-1]]))[:room]
    )
    raters = rated.groupby("video")["system"].agg(set).to_dict()
    usable = [
        video
        for video, own in captions.items()
        if set(ties) <= raters.get(video, set()) and {*late, *ties} <= own.keys()
    ]
    if not 2 <= (wanted := videos or ceil(USUAL_SHARE * len(usable))) <= len(usable):
        raise UserError(
            f"A late system is rated on at least 2 videos on which {name_some(ties)} have been. "
            f"There are {len(usable):,}, so it cannot be rated on {wanted:,}."
        )
    fresh, reused = [], {}
    for video in usable[:wanted]:
        own = captions[video]
        givers = {own[name]: name for name in sorted(raters[video]) if name in own}
        if all(own[name] in givers for name in late):
            reused[video] = {name: givers[own[name]] for name in late}
        else:
            fresh.append(video)
    return Joining(round, late, ties, tuple(fresh), reused)


def _stayed(result: Result) -> list[str]:
    """Those that were rated longest, best first."""
    rows = [row for row in result.systems if row.name not in result.late] or list(result.systems)
    most = max(row.captions for row in rows)
    return [row.name for row in rows if row.captions >= NEARLY_ALL * most]


def _near_twin(
    rated: list[str], late: tuple[str, ...], captions: Mapping[str, Mapping[str, str]]
) -> tuple[str, ...]:
    """A system that gives most of the late ones' captions, such as last week's checkpoint. It is
    the best tie alone, since a shared caption shows their gap without error."""

    def shared(name: str) -> int:
        videos = [own for own in captions.values() if name in own]
        return sum(all(own.get(new) == own[name] for new in late) for own in videos)

    twin = max(rated, key=shared)
    return (twin,) if 2 * shared(twin) > len(captions) else ()
