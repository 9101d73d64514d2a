"""Which finished HITs earn their pay."""

from django.db.models import F, Func, OuterRef, Q, QuerySet, Subquery

from assessment.models import Assignment, Rating


def with_reports(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Each with its number of `reports`: items whose video was said not to play."""
    reports = Rating.objects.filter(assignment=OuterRef("pk"), score=None)
    return assignments.annotate(
        reports=Subquery(reports.values(total=Func("pk", function="COUNT")))
    )


def earning(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Those that are finished with a score for at least half of their items.

    The verdict plays no part: a dropped assessor did the work, and is paid.
    """
    finished = with_reports(assignments.filter(finished_at__isnull=False))
    return finished.filter(Q(hit__size__gte=2 * F("reports")) | Q(earned_regardless=True))


def has_earned(assignment: Assignment) -> bool:
    return earning(Assignment.objects.filter(pk=assignment.pk)).exists()
