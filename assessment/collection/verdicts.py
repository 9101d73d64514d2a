"""Bringing assessors' standing up to date with the HITs that they finished.

It runs before a HIT is offered and before progress or results are read. Saving a rating
therefore stays cheap, and a server killed after a HIT's last rating leaves nothing undone.
"""

import threading
from collections import defaultdict
from contextlib import nullcontext

from django.db import connection
from django.db.models import Count, Exists, OuterRef

from assessment.collection.dataframes import ratings_frame
from assessment.collection.states import announce_stop, round_may_be_over, set_state
from assessment.collection.tallies import has_standing, pending_attempts, recount
from assessment.method.quality.reliability import judge
from assessment.models import Assessor, Assignment, Campaign, Standing, State
from assessment.models.locking import locked, outdate_results

# Fewer verdicts than this say little about the task.
VERDICTS_BEFORE_PAUSE = 6
# Only the latest count, so that a good start cannot hide a later fault.
VERDICTS_WATCHED = 50
# When many finish together, one request reviews them all and the others find nothing left.
_ONE_AT_A_TIME = threading.Lock()


def review_finished_hits(campaign: Campaign) -> None:
    if pending_attempts(campaign, only_finished=True):
        # Within a transaction, waiting could deadlock with a reviewer who needs to write.
        with nullcontext() if connection.in_atomic_block else _ONE_AT_A_TIME:
            paused = _review(campaign)
        if paused:
            announce_stop(campaign)
    if campaign.until:
        round_may_be_over.send(Campaign, campaign=campaign)


def _review(campaign: Campaign) -> bool:
    """Returns whether it paused the campaign."""
    new = defaultdict(list)
    for attempt in pending_attempts(campaign, only_finished=True):
        new[attempt.assessor].append(attempt.assignment)
    if not new:
        return False
    theirs = Assignment.objects.filter(assessor__in=list(new), finished_at__isnull=False)
    verdicts = judge(ratings_frame(campaign, theirs), campaign.method)
    standings = {verdict.id: Standing(verdict.status) for verdict in verdicts}
    with locked(campaign):
        for pk, name in Assessor.objects.filter(pk__in=list(new)).values_list("pk", "pseudonym"):
            # If another request got here first, it has seen at least these HITs.
            if Assignment.objects.filter(pk__in=new[pk], reviewed=False).update(reviewed=True):
                standing = standings.get(name, Standing.UNDECIDED)
                Assessor.objects.filter(pk=pk).update(standing=standing)
        recount(theirs.values_list("hit", flat=True))
        outdate_results(campaign)
        reason = _why_pause(campaign)
        if reason:
            set_state(campaign, State.PAUSED, reason)
    return bool(reason)


def _why_pause(campaign: Campaign) -> str:
    if campaign.state != State.OPEN:
        return ""
    recent = Assignment.objects.filter(
        assessor=OuterRef("pk"), reviewed=True, finished_at__gte=campaign.opened_at
    )
    latest = campaign.assessors.filter(Exists(recent)).order_by("-pk")[:VERDICTS_WATCHED]
    tally = latest.aggregate(
        judged=Count("pk"),
        kept=Count("pk", filter=has_standing(Standing.KEPT)),
        # Every HIT has enough controls for a verdict, unless their videos are reported as broken.
        undecided=Count("pk", filter=has_standing(Standing.UNDECIDED)),
    )
    judged, lost = tally["judged"], tally["judged"] - tally["kept"]
    if judged >= VERDICTS_BEFORE_PAUSE and lost > tally["kept"]:
        reports = " or reported their videos as broken" if tally["undecided"] else ""
        return (
            f"{lost} of the last {judged} assessors failed the controls{reports}. Check that "
            "the videos play, that the instructions are clear and that the references fit their "
            "videos, then open the campaign again."
        )
    return ""
