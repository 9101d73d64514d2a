"""Which finished HITs earn their pay."""

from django.db.models import F, OuterRef, Q, QuerySet

from assessment.models import Assignment, Rating
from captioning.datasets.browsing import how_many

PAY = F("reward") + F("bonus")
# For assignments that have been through `with_reports`.
AT_MOST_HALF_REPORTED = Q(hit__size__gte=2 * F("reports"))


def with_reports(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Each with its number of `reports`: items whose video was said not to play."""
    reports = Rating.objects.filter(assignment=OuterRef("pk"), score=None, question=0)
    return assignments.annotate(reports=how_many(reports))


def earning(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Those that are finished with a score for at least half of their items.

    The verdict plays no part: a dropped assessor did the work, and is paid.
    """
    finished = with_reports(assignments.filter(finished_at__isnull=False))
    return finished.filter(AT_MOST_HALF_REPORTED | Q(earned_regardless=True))


def has_earned(assignment: Assignment) -> bool:
    return earning(Assignment.objects.filter(pk=assignment.pk)).exists()
