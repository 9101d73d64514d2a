"""How far each HIT has come, at a cost that does not grow with the ratings stored."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from django.db import connection
from django.db.models import F, OuterRef, Q, Sum
from django.utils import timezone

from assessment.collection.earnings import PAY
from assessment.models import Assignment, Campaign, ErasedAttempt, Hit, Standing
from captioning.datasets.browsing import how_many


class Attempt(NamedTuple):
    assignment: int
    hit: int
    assessor: int
    source: str
    finished: bool


def has_standing(standing: Standing, path: str = "") -> Q:
    """Matches assessors, reached by `path`, who have this standing once overrules count."""
    by_filter = Q(**{f"{path}overrule__isnull": True, f"{path}standing": standing})
    if standing == Standing.UNDECIDED:
        return by_filter
    return by_filter | Q(**{f"{path}overrule": standing == Standing.KEPT})


def pending_attempts(campaign: Campaign) -> list[Attempt]:
    """Those under way, and those finished but not yet reviewed."""
    # CROSS JOIN makes SQLite start from the few unreviewed rows, not from all the campaign's.
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT a.id, a.hit_id, a.assessor_id, who.source, a.finished_at IS NOT NULL
            FROM assessment_assignment a CROSS JOIN assessment_assessor who
            WHERE who.id = a.assessor_id AND who.campaign_id = %s
                AND NOT a.reviewed AND (a.finished_at IS NOT NULL OR a.expires_at > %s)""",
            [campaign.pk, connection.ops.adapt_datetimefield_value(timezone.now())],
        )
        return [Attempt(*row) for row in cursor.fetchall()]


def recount(hits: Iterable[int]) -> None:
    """Call it with the campaign locked, after any change to who did these HITs or who is kept."""
    reviewed = Assignment.objects.filter(hit=OuterRef("pk"), reviewed=True)
    kept = reviewed.filter(has_standing(Standing.KEPT, "assessor__"))
    erased = ErasedAttempt.objects.filter(hit=OuterRef("pk"))
    Hit.objects.filter(pk__in=hits).update(
        finished=how_many(reviewed) + how_many(erased), kept=how_many(kept)
    )


def can_afford(campaign: Campaign, reward: Decimal | None) -> bool:
    """Whether the budget has room for one more HIT, beside those done and those under way."""
    if campaign.budget is None:
        return True
    held = Q(finished_at__isnull=False) | Q(expires_at__gt=timezone.now())
    taken = Assignment.objects.filter(held, hit__campaign=campaign)
    erased = ErasedAttempt.objects.filter(hit__campaign=campaign)
    committed = sum(
        rows.aggregate(total=Sum(pay, default=0))["total"]
        for rows, pay in ((taken, PAY), (erased, F("pay")))
    )
    return bool(round(committed, 2) + (reward or 0) <= campaign.budget)


def may_take_up_again(idle: Assignment, campaign: Campaign) -> bool:
    """Whether a claim that ran out can still be finished without its HIT passing the cap,
    or the campaign its budget.

    One that was never begun is also over once enough others have done the HIT.
    """
    if Assignment.objects.filter(assessor=idle.assessor_id, pk__gt=idle.pk).exists():
        return False
    if not can_afford(campaign, idle.reward):
        return False
    hit = Hit.objects.get(pk=idle.hit_id)
    others = [a for a in pending_attempts(campaign) if a.hit == hit.pk and a.assignment != idle.pk]
    wanted = hit.kept + sum(other.finished for other in others) < campaign.needed(hit.shared)
    return hit.finished + len(others) < campaign.cap(hit.shared) and (wanted or idle.answered > 0)
