"""What every crowd must say: who has arrived, and how they get back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from assessment.models import Crowd, Visit


@dataclass(frozen=True)
class Arrival:
    """A person's id on the platform, and the platform's id for this piece of work."""

    member: str
    reference: str = ""
    # Kept on the visit, for the way back.
    details: Mapping[str, str] = field(default_factory=dict)


class Outcome(StrEnum):
    FINISHED = "finished"
    DECLINED = "declined"
    NO_WORK = "no work"


@dataclass(frozen=True)
class Exit:
    """What the last page offers: a code, an address to go to, or a form to POST there."""

    code: str = ""
    url: str = ""
    form: Mapping[str, str] | None = None


def shared_code(crowd: Crowd) -> str:
    """The one completion code that a panel or Prolific wants from everybody, if it has one."""
    return str(crowd.settings.get("code") or crowd.settings.get("codes", {}).get("finished", ""))


class Recruiter(ABC):
    # The only origins that may show the rating page in a frame. With none, any may.
    frame_ancestors: tuple[str, ...] = ()

    def __init__(self, crowd: Crowd) -> None:
        self.crowd = crowd

    @abstractmethod
    def arrival(self, query: Mapping[str, str]) -> Arrival | None:
        """Read the link's parameters. `None` is a preview; a faulty link raises `UserError`."""

    @abstractmethod
    def exit(self, visit: Visit, outcome: Outcome) -> Exit:
        """The way back. When the outcome is FINISHED, `visit.assignment` is the HIT done."""
