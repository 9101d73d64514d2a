"""Ending a round, looking at its ratings, and laying out the next, with no researcher at hand.

A look and the round that follows it are stored in one commit, and only by whoever finds the round
still open. So this can be run at any time, twice at once, and again after a kill.
"""

import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import timedelta
from math import ceil
from typing import Any, Literal

from django.db import connection
from django.db.models import Max
from django.utils import timezone

from assessment.campaigns.costs import highest_reward
from assessment.campaigns.hit_rows import for_layout, lay_out, note_design, ranked, store_hits
from assessment.campaigns.sizing import design_for_round
from assessment.collection.record import campaign_record, rounds_of
from assessment.collection.states import announce_stop, set_state
from assessment.collection.tallies import can_afford
from assessment.method.design import Design
from assessment.method.hits.items import PlannedItem
from assessment.method.result import Result
from assessment.method.rounds.steps import Rounds, Step
from assessment.models import Assignment, Campaign, Clip, Round, State
from assessment.models.campaigns import ENDED
from assessment.models.locking import locked, outdate_results
from captioning.errors import UserError

# Someone who finds no HIT need not wait for a round that is so far done.
ENOUGH_DONE = 2 / 3
# No round waits for a HIT that has been under way for so many times the idle minutes.
PATIENCE = 3
_ONE_AT_A_TIME = threading.RLock()

Cut = Literal["budget", "stopped"] | None
Layout = tuple[list[Clip], Design, Sequence[Sequence[PlannedItem]]]


def advance(campaign: Campaign, waiting: bool = False) -> None:
    """Do what is due. `waiting` says that someone has found no HIT to do."""
    if not _due(campaign, waiting):
        return
    # Within a transaction, waiting could deadlock with a thread that needs to write.
    with nullcontext() if connection.in_atomic_block else _ONE_AT_A_TIME:
        campaign.refresh_from_db()
        before = campaign.state
        if not (due := _due(campaign, waiting)):
            return
        try:
            _go_on(campaign, *due)
        except UserError as error:
            if campaign.state == State.OPEN:
                set_state(campaign, State.PAUSED, f"The next round cannot begin. {error}")
    if campaign.state != before:
        announce_stop(campaign)


def _due(campaign: Campaign, waiting: bool) -> tuple[Round, Cut, int] | None:
    """The last round if it is time to act, why it is cut short, and the videos left unrated."""
    last = campaign.held_rounds.defer("course", "result").last()
    if not last or last.joining or campaign.state == State.PAUSED:
        return None
    affordable = campaign.budget is None or can_afford(campaign, highest_reward(campaign))
    if last.ended_at:
        was_cut = (last.course or {}).get("ended") in ("budget", "stopped")
        return (last, None, 0) if was_cut and campaign.state == State.OPEN and affordable else None

    now, patience = timezone.now(), timedelta(minutes=PATIENCE * campaign.idle_minutes)
    attempts = Assignment.objects.filter(hit__campaign=campaign, reviewed=False)
    if attempts.exclude(finished_at=None).exists():
        return None
    under_way = list(attempts.filter(expires_at__gt=now).values_list("hit", "claimed_at"))
    slow = [hit for hit, claimed_at in under_way if claimed_at < now - patience]
    held_up, wanted, done = 0, Counter[int](), Counter[int]()
    for pk, number, shared, kept, finished in campaign.hits.values_list(
        "pk", "round", "shared", "kept", "finished"
    ):
        needed = campaign.needed(shared)
        held_up += max(min(needed - kept, campaign.cap(shared) - finished) - slow.count(pk), 0)
        wanted[number] += needed
        done[number] += min(kept, needed)
    # A round with no videos of its own finishes the earlier ones.
    share = (
        done[last.number] / wanted[last.number] if last.videos else done.total() / wanted.total()
    )
    if not held_up and (share or not slow):
        return last, None, 0
    if campaign.state in ENDED or not affordable:
        held = campaign.held_rounds.exclude(videos=0).values_list("number", "videos")
        unrated = ceil(sum(videos * (1 - done[n] / wanted[n]) for n, videos in held))
        cut: Cut = "stopped" if campaign.state in ENDED else "budget"
        return (last, cut, unrated) if len(slow) == len(under_way) else None
    if campaign.videos != campaign.most_videos:
        return (last, None, 0) if waiting and share >= ENOUGH_DONE else None
    # The last look cannot be made again, so it waits for as long as anyone is at work.
    if waiting and not last.waited_for:
        last.waited_for = True
        last.save(update_fields=["waited_for"])
    recent = Assignment.objects.filter(hit__campaign=campaign, finished_at__gt=now - patience)
    over = last.waited_for and share >= ENOUGH_DONE and not under_way and not recent.exists()
    return (last, None, 0) if over else None


def _go_on(campaign: Campaign, last: Round, cut: Cut, unrated: int) -> None:
    rounds, ended_at = rounds_of(campaign), last.ended_at
    assert rounds
    if ended_at:
        rounds.reopen()
        step = rounds.next(None)
    else:
        if campaign.state in ENDED or not can_afford(campaign, highest_reward(campaign)):
            cut = "stopped" if campaign.state in ENDED else "budget"
        # After a cut, the unrated videos are left for a later look.
        laid_out = max(campaign.videos - unrated - rounds.course.videos_used, 0)
        step = _look(campaign, rounds, laid_out, cut)
    start, own = campaign.videos, {label: name for name, label in campaign.shown_systems.items()}
    systems = step.systems if ended_at else [own[label] for label in step.systems]
    stop = max(start, rounds.course.videos_used + step.videos)
    planned = _laid_out(campaign, systems, start, stop) if stop > start else None

    with locked(campaign):
        if campaign.held_rounds.aggregate(last=Max("number"))["last"] != last.number:
            return
        if not ended_at:
            ending = {"course": rounds.to_dict(), "result": as_it_stood(step.result)}
            still_open = Round.objects.filter(pk=last.pk, ended_at=None)
            if not still_open.update(ended_at=timezone.now(), **ending):
                return
        if not step.done:
            begin_round(campaign, systems, stop - start, planned)
            campaign.videos = stop
            campaign.save(update_fields=["videos"])
        elif campaign.state not in ENDED:
            set_state(campaign, State.CLOSED, rounds.course.summary)
        outdate_results(campaign)


def _look(campaign: Campaign, rounds: Rounds, laid_out: int, cut: Cut) -> Step:
    """The step has the names that results show, and `rounds` keeps the systems' own."""
    ratings, overrules, settings = campaign_record(campaign)
    shown = campaign.shown_systems
    rounds.rename(shown)
    looks = len(rounds.course.looks)
    step = rounds.next(ratings, laid_out=laid_out, cut=cut, overrules=overrules, settings=settings)
    rounds.rename({label: name for name, label in shown.items()})
    if not step.done and len(rounds.course.looks) == looks:
        raise UserError("This one brought no new ratings. Raise the cap on attempts.")
    return step


def _laid_out(campaign: Campaign, systems: Sequence[str], start: int, stop: int) -> Layout:
    clips = list(campaign.clips.all())
    design = design_for_round(
        campaign, [for_layout(c, systems) for c in ranked(clips, start, stop)]
    )
    return clips, design, lay_out(campaign, clips, start, stop, design, systems=systems)


def begin_round(
    campaign: Campaign, systems: Sequence[str], videos: int, planned: Layout | None, **more: Any
) -> Round:
    """Call it with the campaign locked. With no layout, the round only finishes earlier HITs."""
    number = campaign.held_rounds.aggregate(last=Max("number"))["last"] + 1
    if planned:
        clips, design, hits = planned
        store_hits(campaign, clips, hits, number)
        note_design(campaign, design)
        campaign.save(update_fields=["later_designs"])
    return campaign.held_rounds.create(number=number, systems=list(systems), videos=videos, **more)


def as_it_stood(result: Result | None) -> dict[str, Any] | None:
    """Without the assessors, since one may ask to be erased."""
    return {k: part for k, part in result.to_dict().items() if k != "assessors"} if result else None
