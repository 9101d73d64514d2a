"""The record of a study in rounds: its plan, and each look at the ratings as it was made."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, NamedTuple

from captioning.errors import count

GOALS = ("best", "ranking")
# The error that has been spent is the share of the videos that is done, to this power.
SPENDING_POWER = 1.5
# In `Look.tests`, the name of the overall score, which no question can have.
MEAN = ""

Ending = Literal["answered", "videos", "budget", "stopped"]
ENDINGS = {
    "answered": "the question was answered",
    "videos": "the videos were spent",
    "budget": "the budget was spent",
    "stopped": "it was stopped",
}


class Trial(NamedTuple):
    """A pair's tests at one look. Each p is two-sided, and allows for no other look or pair."""

    better: str
    worse: str
    gap: float
    p: float
    # Against the claim that this one of the two is worse than the other by the margin or more.
    better_margin_p: float = 1.0
    worse_margin_p: float = 1.0


class Standing(NamedTuple):
    name: str
    z: float
    low: float | None
    high: float | None


class Settled(NamedTuple):
    better: str
    worse: str
    finding: Literal["differ", "same"]


@dataclass(frozen=True)
class Look:
    videos: int  # laid out up to here
    share: float  # of the greatest size that counts as done, which sets the error spent
    captions: float  # that a system still being rated typically had, which is the information
    digest: str  # of the ratings, to tell whether later ones are the same
    ratings: int  # that counted towards systems
    systems: tuple[str, ...]  # rated in the round before it
    tests: Mapping[str, tuple[Trial, ...]]  # by question
    # These are of the headline's question.
    standing: tuple[Standing, ...] = ()
    settled: tuple[Settled, ...] = ()  # at this look or an earlier one
    remaining: tuple[str, ...] = ()  # whose place was still open


@dataclass(frozen=True)
class Course:
    until: str
    systems: tuple[str, ...]
    videos: int  # at most
    rounds: int
    margin: float | None = None
    headline: str | None = None
    looks: tuple[Look, ...] = ()
    ended: Ending | None = None
    panel_only: bool = False

    @property
    def videos_used(self) -> int:
        return self.looks[-1].videos if self.looks else 0

    @property
    def rounds_done(self) -> int:
        """By the videos, since a cut makes a look in the middle of a round."""
        return round(self.videos_used * self.rounds / self.videos)

    @property
    def remaining(self) -> tuple[str, ...]:
        return self.looks[-1].remaining if self.looks else self.systems

    @property
    def summary(self) -> str:
        """One sentence: how far the rounds have come, or why they ended."""
        looks = f" ({count(len(self.looks), 'look')})" * (len(self.looks) != self.rounds_done)
        progress = (
            f"after {self.rounds_done} of {count(self.rounds, 'round')}{looks} and "
            f"{self.videos_used:,} of at most {count(self.videos, 'video')}"
        )
        if self.ended:
            return f"The study ended {progress}, because {ENDINGS[self.ended]}."
        return f"The study goes on, {progress}."

    @property
    def fields(self) -> dict[str, str]:
        """For the signature."""
        return {
            "until": self.until,
            "looks": f"{len(self.looks)}/{self.rounds}",
            "spending": f"t^{SPENDING_POWER:g}",
            "ended": self.ended or "no",
        }

    def renamed(self, names: Mapping[str, str]) -> "Course":
        def new(name: str) -> str:
            return names.get(name, name)

        def of_pairs(rows: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(row._replace(better=new(row.better), worse=new(row.worse)) for row in rows)

        looks = [
            replace(
                look,
                systems=tuple(map(new, look.systems)),
                tests={question: of_pairs(trials) for question, trials in look.tests.items()},
                standing=tuple(row._replace(name=new(row.name)) for row in look.standing),
                settled=of_pairs(look.settled),
                remaining=tuple(map(new, look.remaining)),
            )
            for look in self.looks
        ]
        return replace(self, systems=tuple(map(new, self.systems)), looks=tuple(looks))

    def to_dict(self) -> dict[str, Any]:
        """As JSON's own types. A `Trial`, `Standing` or `Settled` is a list of its fields."""
        return dict(json.loads(json.dumps(asdict(self))))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Course":
        looks = tuple(map(_look_from, stored["looks"]))
        return replace(cls(**stored), systems=tuple(stored["systems"]), looks=looks)


def _look_from(stored: Mapping[str, Any]) -> Look:
    return replace(
        Look(**stored),
        systems=tuple(stored["systems"]),
        tests={name: tuple(Trial(*row) for row in rows) for name, rows in stored["tests"].items()},
        standing=tuple(Standing(*row) for row in stored["standing"]),
        settled=tuple(Settled(*row) for row in stored["settled"]),
        remaining=tuple(stored["remaining"]),
    )
