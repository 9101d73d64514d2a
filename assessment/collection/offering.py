"""Which HIT an assessor gets next. A HIT is offered until enough kept assessors have done it."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal
from enum import StrEnum

from django.utils import timezone

from assessment.collection.admission import OPEN_LINK
from assessment.collection.states import round_may_be_over
from assessment.collection.tallies import can_afford, may_take_up_again, pending_attempts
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
    with locked(campaign):
        current = current_assignment(assessor)
        if current and not current.finished_at and can_continue(current, campaign):
            return current
        offer = next_offer(assessor)
        if isinstance(offer, Refusal):
            return offer
        idle = timedelta(minutes=min(UNTOUCHED_MINUTES, campaign.idle_minutes))
        return assessor.assignments.create(
            hit_id=offer,
            expires_at=timezone.now() + idle,
            reward=_reward_for(assessor),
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


def _reward_for(assessor: Assessor) -> Decimal | None:
    """A platform pays what was published there, whatever the campaign's settings say since."""
    crowd = assessor.campaign.crowds.filter(name=assessor.source, settings__has_key="reward").last()
    return Decimal(crowd.settings["reward"]) if crowd else assessor.campaign.reward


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
    attempts = pending_attempts(campaign)
    pending = Counter(attempt.hit for attempt in attempts)
    free, wanted = [], False
    # Shared HITs come first, so that a panel's member who stops early has still done them.
    for shared in (True, False) if campaign.panel_size else (None,):
        needed, cap = campaign.needed(bool(shared)), campaign.cap(bool(shared))
        hits = campaign.hits.all() if shared is None else campaign.hits.filter(shared=shared)
        wanting = (
            hits.filter(kept__lt=needed, finished__lt=cap)
            .exclude(pk__in=Assignment.objects.filter(assessor=assessor.pk).values("hit"))
            .order_by("kept", "number")
            .values_list("pk", "number", "kept", "finished")
        )
        # With one more HIT than pending attempts, one is free, and no later one is needier.
        for hit, number, kept, finished in wanting[: len(pending) + 1]:
            wanted = True
            if kept + pending[hit] < needed and finished + pending[hit] < cap:
                free.append((not shared, kept + pending[hit], number, hit))
    if not free:
        # While others finish a round, the next may yet have work.
        coming = attempts and campaign.until and campaign.videos != campaign.most_videos
        return Refusal.BUSY if wanted or coming else Refusal.DONE
    if campaign.budget is not None and not can_afford(campaign, _reward_for(assessor)):
        return Refusal.BUSY if attempts else Refusal.DONE
    held = sum(attempt.source == OPEN_LINK and not attempt.finished for attempt in attempts)
    if assessor.source == OPEN_LINK and held >= campaign.open_claims:
        return Refusal.BUSY
    return min(free)[-1]


def _may_take_another(assessor: Assessor) -> bool:
    campaign = assessor.campaign
    done = assessor.assignments.exclude(finished_at=None).count()
    if campaign.hits_per_assessor and done >= campaign.hits_per_assessor:
        return False
    assessor.refresh_from_db(fields=["standing", "overrule"])
    if assessor.overrule is not None:
        return assessor.overrule
    # One classic HIT is weak evidence, and reporting every video as broken is none at all.
    if assessor.standing == Standing.UNDECIDED or campaign.method == Method.CLASSIC:
        return assessor.standing == Standing.KEPT or done < 2
    return assessor.standing == Standing.KEPT
