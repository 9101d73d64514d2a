"""What assessors were asked, and how they were found."""

from bisect import bisect
from collections import Counter
from datetime import datetime
from typing import Any

from assessment.collection.admission import INVITATION, OPEN_LINK, SIMULATED
from assessment.collection.dataframes import finished_assignments
from assessment.collection.texts import wording_of
from assessment.models import Campaign

WAYS_IN = {
    OPEN_LINK: "by an open link",
    INVITATION: "by personal invitation",
    SIMULATED: "by simulation",
    "prolific": "on Prolific",
    "mturk": "on Amazon Mechanical Turk",
    "turkle": "on Turkle",
}


def wordings_used(campaign: Campaign) -> list[tuple[dict[str, Any], int]]:
    """Each wording, with the finished HITs that were begun under it. With none, the present one."""
    wordings = [*campaign.earlier_wordings, wording_of(campaign)]
    ends = [datetime.fromisoformat(earlier["until"]) for earlier in campaign.earlier_wordings]
    begun = finished_assignments(campaign).values_list("claimed_at", flat=True)
    hits = Counter(bisect(ends, time) for time in begun)
    return [(wordings[place], hits[place]) for place in sorted(hits) or [-1]]


def recruitment(campaign: Campaign) -> list[tuple[str, int]]:
    """How those who finished a HIT came, with their numbers, most first."""
    finishers = campaign.assessors.filter(pk__in=finished_assignments(campaign).values("assessor"))
    tally = Counter(finishers.values_list("source", flat=True))
    return [
        (WAYS_IN.get(source, f"through the panel “{source}”"), people)
        for source, people in tally.most_common()
    ]
