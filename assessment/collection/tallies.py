"""How far each HIT has come, at a cost that does not grow with the ratings stored."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F, OuterRef, Q, Sum
from django.utils import timezone

from assessment.collection.earnings import PAY
from assessment.models import Assessor, Assignment, Campaign, ErasedAttempt, Hit, Standing
from captioning.datasets.browsing import how_many


class Attempt(NamedTuple):
    assignment: int
    hit: int
    assessor: int
    source: str
    finished: bool


class Wanting(NamedTuple):
    hit: int
    # Whether it still has room once the pending attempts are counted.
    free: bool


class TrackRecord(NamedTuple):
    standing: str
    overrule: bool | None
    claimed: int
    finished: int


def has_standing(standing: Standing, path: str = "") -> Q:
    """Matches assessors, reached by `path`, who have this standing once overrules count."""
    by_filter = Q(**{f"{path}overrule__isnull": True, f"{path}standing": standing})
    if standing == Standing.UNDECIDED:
        return by_filter
    return by_filter | Q(**{f"{path}overrule": standing == Standing.KEPT})


# Raw SQL, and few rows back: others wait while a HIT is claimed, and each row that is fetched
# gives up the interpreter. CROSS JOIN makes SQLite start from the few unreviewed attempts.
_PENDING = """FROM assessment_assignment a CROSS JOIN assessment_assessor who
    WHERE who.id = a.assessor_id AND who.campaign_id = %s
        AND NOT a.reviewed AND (a.finished_at IS NOT NULL OR a.expires_at > %s)"""


def _of_pending(campaign: Campaign, sql: str, *values: object) -> list[tuple[Any, ...]]:
    """Run a query whose first values are those of `_PENDING`."""
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(sql, [campaign.pk, now, *values])  # type: ignore[list-item]
        return list(cursor.fetchall())


def pending_attempts(campaign: Campaign, only_finished: bool = False) -> list[Attempt]:
    """Those under way, and those finished but not yet reviewed."""
    sql = f"SELECT a.id, a.hit_id, a.assessor_id, who.source, a.finished_at IS NOT NULL {_PENDING}"
    sql += " AND a.finished_at IS NOT NULL" * only_finished
    return [Attempt(*row) for row in _of_pending(campaign, sql)]


def count_pending(campaign: Campaign, under_way_from: str | None = None) -> int:
    """All of `pending_attempts`, or those under way by people from one source."""
    sql = f"SELECT COUNT(*) {_PENDING}"
    if under_way_from is None:
        return int(_of_pending(campaign, sql)[0][0])
    sql += " AND a.finished_at IS NULL AND who.source = %s"
    return int(_of_pending(campaign, sql, under_way_from)[0][0])


def neediest_hit(assessor: Assessor, shared: bool | None) -> Wanting | None:
    """Of the HITs that lack kept assessors and that this one has not had, a free one if any is.
    With `shared`, only among the HITs that the whole panel does, or only among the others."""
    campaign = assessor.campaign
    limits = campaign.needed(bool(shared)), campaign.cap(bool(shared))
    # With one more HIT than have pending attempts, one is free, and no later one is needier.
    sql = f"""WITH pending AS (SELECT a.hit_id, COUNT(*) AS attempts {_PENDING} GROUP BY a.hit_id),
        wanting AS (
            SELECT id, number, kept, finished FROM assessment_hit
            WHERE campaign_id = %s AND kept < %s AND finished < %s AND shared IN (%s, %s)
                AND id NOT IN (SELECT hit_id FROM assessment_assignment WHERE assessor_id = %s)
            ORDER BY kept, number LIMIT (SELECT COUNT(*) + 1 FROM pending))
        SELECT id, kept + COALESCE(attempts, 0) < %s AND finished + COALESCE(attempts, 0) < %s
        FROM wanting LEFT JOIN pending ON hit_id = id
        ORDER BY 2 DESC, kept + COALESCE(attempts, 0), number LIMIT 1"""
    among = (True, False) if shared is None else (shared, shared)
    rows = _of_pending(campaign, sql, campaign.pk, *limits, *among, assessor.pk or 0, *limits)
    return Wanting(*rows[0]) if rows else None


def track_record(assessor: Assessor) -> TrackRecord:
    """As it is now, whenever the assessor was loaded."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT who.standing, who.overrule, COUNT(a.id), COUNT(a.finished_at)
            FROM assessment_assessor who
            LEFT JOIN assessment_assignment a ON a.assessor_id = who.id
            WHERE who.id = %s GROUP BY who.id""",
            [assessor.pk],
        )
        if row := cursor.fetchone():
            return TrackRecord(*row)
    raise Assessor.DoesNotExist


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
