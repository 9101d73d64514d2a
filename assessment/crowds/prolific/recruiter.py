"""Participants who come from Prolific. This part needs no API token."""

from collections.abc import Mapping

from assessment.crowds.interface import Arrival, Exit, Outcome, Recruiter
from assessment.crowds.links import crowd_link, id_in
from assessment.models import Campaign, Crowd, Visit
from assessment.models.locking import locked
from assessment.models.ratings import new_code

PROLIFIC = "prolific"
COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc="
PARAMETERS = "&".join(
    f"{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)
# What each code is for, and what Prolific should do on getting it.
CODE_USES = {
    Outcome.FINISHED: "Finished (review manually)",
    Outcome.DECLINED: "No consent (request a return)",
    Outcome.NO_WORK: "No HIT left (request a return)",
}


def prolific_crowd(campaign: Campaign) -> Crowd:
    """The campaign's one way in from Prolific. All of its studies share the link and the codes."""
    fresh = {"codes": {outcome.value: new_code() for outcome in Outcome}, "studies": []}
    with locked(campaign):
        known = campaign.crowds.filter(kind=PROLIFIC).first()
        return known or campaign.crowds.create(kind=PROLIFIC, name=PROLIFIC, settings=fresh)


def study_link(crowd: Crowd, base: str | None = None) -> str:
    return f"{crowd_link(crowd, base)}?{PARAMETERS}"


def completion_codes(crowd: Crowd) -> list[tuple[str, str]]:
    """Each code's use and the code, for a study that is set up on Prolific's own pages."""
    return [(use, crowd.settings["codes"][outcome]) for outcome, use in CODE_USES.items()]


class Prolific(Recruiter):
    def arrival(self, query: Mapping[str, str]) -> Arrival:
        return Arrival(id_in(query, "PROLIFIC_PID"), id_in(query, "SESSION_ID"))

    def exit(self, visit: Visit, outcome: Outcome) -> Exit:
        code = self.crowd.settings["codes"][outcome]
        return Exit(code if outcome == Outcome.FINISHED else "", COMPLETION_URL + code)
