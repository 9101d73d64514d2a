"""Studies as Prolific has them now. It is asked each time, so nothing here can go stale."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from assessment.crowds.prolific.api import Api, NotFound
from assessment.models import Crowd
from captioning.errors import count

DRAFT, PAUSED = "UNPUBLISHED", "PAUSED"
RUNNING = ("ACTIVE", PAUSED)
RECRUITING = (*RUNNING, "PUBLISHING", "SCHEDULED")


@dataclass(frozen=True)
class Study:
    id: str
    status: str
    places: int
    reward: Decimal
    minutes: float
    link: str
    # Prolific's verdict, by the median time that people took.
    underpaying: bool = False
    # In the account's currency, where Prolific states it.
    least_hourly: Decimal | None = None

    @property
    def offer(self) -> str:
        hourly = float(self.reward) * 60 / self.minutes
        return (
            f"{count(self.places, 'place')} at {self.reward:,.2f} for about {self.minutes:g} "
            f"minutes ({hourly:,.2f} an hour)"
        )

    @property
    def sentence(self) -> str:
        status = "a draft" if self.status == DRAFT else self.status.lower()
        return f"Study {self.id} is {status}: {self.offer}."


def read_study(fields: dict[str, Any]) -> Study:
    least = fields.get("minimum_reward_per_hour")
    return Study(
        id=fields["id"],
        status=fields["status"],
        places=int(fields["total_available_places"]),
        reward=from_cents(fields["reward"]),
        minutes=fields["estimated_completion_time"] or 1,
        link=fields.get("external_study_url") or "",
        underpaying=bool(fields.get("is_underpaying")),
        least_hourly=from_cents(least) if least else None,
    )


def from_cents(cents: float) -> Decimal:
    return round(Decimal(str(cents)) / 100, 2)


def studies_of(api: Api, crowd: Crowd) -> list[Study]:
    studies = []
    for study_id in crowd.settings["studies"]:
        # A draft can be deleted on Prolific.
        with suppress(NotFound):
            studies.append(read_study(api.call("GET", f"studies/{study_id}/")))
    return studies


def move(api: Api, study: Study, action: str) -> Study:
    path = f"studies/{study.id}/transition/"
    return read_study(api.call("POST", path, {"action": action}, once=True))


def pause_studies(crowd: Crowd) -> None:
    with Api() as api:
        for study in studies_of(api, crowd):
            if study.status in RECRUITING and study.status != PAUSED:
                move(api, study, "PAUSE")
