"""Receiving people from a platform, and crediting each visit with one finished HIT."""

from decimal import Decimal

from assessment.collection.admission import admit
from assessment.collection.earnings import earning
from assessment.crowds.interface import Arrival, shared_code
from assessment.models import Assignment, Crowd, Visit
from assessment.models.locking import locked
from captioning.datasets.queries import checked_name


def receive(crowd: Crowd, arrival: Arrival) -> Visit:
    """The same arrival always gives the same visit, and the same member the same assessor."""
    reference = arrival.reference and checked_name(arrival.reference, "visit")
    assessor = admit(crowd.campaign, crowd.name, arrival.member)
    visit, _ = crowd.visits.get_or_create(
        assessor=assessor, reference=reference, defaults={"details": dict(arrival.details)}
    )
    return visit


def record_reward(crowd: Crowd, reward: Decimal) -> None:
    """What the platform pays for a HIT. Its people's HITs are recorded at that from now on."""
    with locked(crowd.campaign):
        crowd.refresh_from_db(fields=["settings"])
        crowd.settings["reward"] = str(reward)
        crowd.save(update_fields=["settings"])


def credit(visit: Visit) -> Assignment | None:
    """The HIT that earned this visit its pay: the first finished one that paid for no other."""
    unpaid = earning(visit.assessor.assignments.filter(visit=None))
    if visit.assignment is None and unpaid.exists():
        with locked(visit.assessor.campaign):
            visit.refresh_from_db(fields=["assignment", "details"])
            if visit.assignment is None and (earned := unpaid.first()):
                # Kept, since the researcher can change a panel's code afterwards.
                visit.details["code"] = shared_code(visit.crowd) or earned.code
                visit.assignment = earned
                visit.save(update_fields=["assignment", "details"])
    return visit.assignment
