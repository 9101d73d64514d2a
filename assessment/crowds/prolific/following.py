"""Adding places to a study as a campaign's rounds need them, within the total that was agreed."""

import math
from decimal import Decimal
from typing import Any

from assessment.campaigns.costs import hits_to_come
from assessment.campaigns.progress import campaign_progress
from assessment.collection.tallies import pending_attempts
from assessment.crowds.prolific.api import Api
from assessment.crowds.prolific.states import Study, read_study
from assessment.method.planning.sample_size import DROPPED
from assessment.models import Assignment, Campaign, Crowd
from assessment.models.locking import locked
from captioning.errors import UserError, count

# In a crowd's settings: the study, the most places and the reward that were agreed to.
FOLLOWING, TROUBLE = "following", "trouble"
FULL = ("AWAITING REVIEW", "COMPLETED")


def most_places(campaign: Campaign, study: Study) -> int:
    """What every round would take, with the usual share of people dropped."""
    later = hits_to_come(campaign) * campaign.assessors_per_hit
    if not campaign.held_rounds.filter(ended_at=None, joining__isnull=True).exists():
        return study.places
    most = math.ceil((study.places + later) / (1 - DROPPED))
    if campaign.budget is not None:
        most = min(most, int(campaign.budget / study.reward))
    return max(most, study.places)


def agree(crowd: Crowd, study: Study, places: int) -> None:
    terms = {"study": study.id, "places": places, "reward": str(study.reward)}
    terms["before"] = _finished(crowd)
    note(crowd, **{FOLLOWING: terms if places > study.places else None, TROUBLE: ""})


def note(crowd: Crowd, **settings: Any) -> None:
    with locked(crowd.campaign):
        crowd.refresh_from_db(fields=["settings"])
        crowd.settings |= settings
        crowd.save(update_fields=["settings"])


def follow_rounds(crowd: Crowd) -> None:
    """It sets the number of places, and never adds to it, so a repeat spends nothing more."""
    campaign, terms = crowd.campaign, crowd.settings.get(FOLLOWING)
    progress = campaign_progress(campaign) if terms else None
    if not progress or not progress.round or progress.state != "open" or progress.over_budget:
        return
    attempts = pending_attempts(campaign)
    if (free := progress.assignments_needed - len(attempts)) <= 0:
        return
    held = sum(attempt.source == crowd.name and not attempt.finished for attempt in attempts)
    used = _finished(crowd) - terms["before"] + held
    try:
        trouble = _add_places(terms, used, free)
    except UserError as error:
        trouble = f"Places could not be added for this round, and dacap will try again. {error}"
    if trouble != crowd.settings.get(TROUBLE):
        note(crowd, **{TROUBLE: trouble})


def _finished(crowd: Crowd) -> int:
    theirs = Assignment.objects.filter(hit__campaign=crowd.campaign, assessor__source=crowd.name)
    return theirs.exclude(finished_at=None).count()


def _add_places(terms: dict[str, Any], used: int, free: int) -> str:
    """Returns what the researcher must see to, if anything."""
    with Api() as api:
        path = f"studies/{terms['study']}/"
        fields = api.call("GET", path)
        study = read_study(fields)
        full = study.status in FULL and fields.get("places_taken", used) >= study.places
        if not full and study.status != "ACTIVE":
            return "The study is not recruiting, so no places are added to it."
        if study.reward != Decimal(terms["reward"]):
            return (
                "The study's reward has changed since its total was agreed, so it gets no places."
            )
        wanted = (study.places if full else used) + free
        if (places := min(wanted, terms["places"])) > study.places:
            api.call("PATCH", path, {"total_available_places": places})
    if wanted > terms["places"]:
        agreed = count(terms["places"], "place")
        return f"This round needs more than the {agreed} agreed to. Publish another study for it."
    return ""
