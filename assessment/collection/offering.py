"""Which HIT an assessor gets next. A HIT is offered until enough kept assessors have done it."""

from datetime import timedelta
from decimal import Decimal
from enum import StrEnum

from django.utils import timezone

from assessment.collection.admission import OPEN_LINK
from assessment.collection.states import round_may_be_over
from assessment.collection.tallies import (
    can_afford,
    count_pending,
    may_take_up_again,
    neediest_hit,
    track_record,
)
from assessment.collection.verdicts import review_finished_hits
from assessment.method.design import Method
from assessment.models import Assessor, Assignment, Campaign, Standing, State
from assessment.models.campaigns import ENDED
from assessment.models.locking import locked

# A claim with no rating yet has cost nobody any work, so it is released sooner.
UNTOUCHED_MINUTES = 10


class Refusal(StrEnum):
    """Why there is no HIT. A dropped assessor hears DONE, like anyone with nothing left to do."""

    PAUSED = "paused"
    CLOSED = "closed"
    BUSY = "busy"
    DONE = "done"


def current_assignment(assessor: Assessor) -> Assignment | None:
    """The HIT that they last took, finished or not."""
    return assessor.assignments.select_related("hit").last()


def claim_hit(assessor: Assessor) -> Assignment | Refusal:
    """Their unfinished HIT if they have one, else a new one, else the reason why not."""
    campaign = assessor.campaign
    make_ready_for(assessor)
    published = _published_reward(assessor)
    with locked(campaign):
        record = track_record(assessor)
        current = current_assignment(assessor) if record.claimed > record.finished else None
        if current and not current.finished_at and can_continue(current, campaign):
            return current
        offer = next_offer(assessor)
        if isinstance(offer, Refusal):
            return offer
        idle = timedelta(minutes=min(UNTOUCHED_MINUTES, campaign.idle_minutes))
        return Assignment.objects.create(
            assessor=assessor,
            hit_id=offer,
            expires_at=timezone.now() + idle,
            reward=campaign.reward if published is None else published,
            min_watch=campaign.min_watch,
        )


def make_ready_for(assessor: Assessor) -> None:
    """Reach the verdicts that are due and, if this person would wait for it, end the round."""
    campaign = assessor.campaign
    review_finished_hits(campaign)
    if not campaign.until or next_offer(assessor) not in (Refusal.BUSY, Refusal.DONE):
        return
    current = current_assignment(assessor) if assessor.pk else None
    if not current or (current.finished_at and _may_take_another(assessor)):
        round_may_be_over.send(Campaign, campaign=campaign, waiting=True)


def _published_reward(assessor: Assessor) -> Decimal | None:
    """A platform pays what was published there, whatever the campaign's settings say since."""
    crowds = assessor.campaign.crowds.filter(name=assessor.source, settings__has_key="reward")
    settings = crowds.values_list("settings", flat=True).last()
    return settings and Decimal(settings["reward"])


def _reward_for(assessor: Assessor) -> Decimal | None:
    published = _published_reward(assessor)
    return assessor.campaign.reward if published is None else published


def can_continue(assignment: Assignment, campaign: Campaign) -> bool:
    """Work may be finished late, until the campaign ends or its place has gone to others."""
    if assignment.expires_at > timezone.now():
        return True
    return campaign.state not in ENDED and may_take_up_again(assignment, campaign)


def why_not_open(campaign: Campaign) -> Refusal | None:
    if campaign.state == State.OPEN:
        return None
    return Refusal.CLOSED if campaign.state in ENDED else Refusal.PAUSED


def next_offer(assessor: Assessor) -> int | Refusal:
    """The id of the HIT that they would get now. Call `make_ready_for` first."""
    campaign = assessor.campaign
    if refusal := why_not_open(campaign):
        return refusal
    # Someone from the open link is not stored until they consent, and has done nothing.
    if assessor.pk and not _may_take_another(assessor):
        return Refusal.DONE
    # Shared HITs come first, so that a panel's member who stops early has still done them.
    groups = (True, False) if campaign.panel_size else (None,)
    wanting = [found for shared in groups if (found := neediest_hit(assessor, shared))]
    if not (free := [found.hit for found in wanting if found.free]):
        # While others finish a round, the next may yet have work.
        unfinished = campaign.until and campaign.videos != campaign.most_videos
        return Refusal.BUSY if wanting or (unfinished and count_pending(campaign)) else Refusal.DONE
    if campaign.budget is not None and not can_afford(campaign, _reward_for(assessor)):
        return Refusal.BUSY if count_pending(campaign) else Refusal.DONE
    if assessor.source == OPEN_LINK and count_pending(campaign, OPEN_LINK) >= campaign.open_claims:
        return Refusal.BUSY
    return free[0]


def _may_take_another(assessor: Assessor) -> bool:
    campaign = assessor.campaign
    standing, overrule, _, done = track_record(assessor)
    if campaign.hits_per_assessor and done >= campaign.hits_per_assessor:
        return False
    if overrule is not None:
        return bool(overrule)
    # One classic HIT is weak evidence, and reporting every video as broken is none at all.
    if standing == Standing.UNDECIDED or campaign.method == Method.CLASSIC:
        return standing == Standing.KEPT or done < 2
    return standing == Standing.KEPT
