"""Whom to pay, where no platform does it: for links, invitations, panels and batches."""

from dataclasses import astuple, dataclass, fields
from decimal import Decimal

from django.db.models import Q

from assessment.collection.admission import INVITATION
from assessment.collection.earnings import earning, with_reports
from assessment.crowds.links import code_shown, label_of, with_codes
from assessment.crowds.mturk.sites import MTURK, TURKLE
from assessment.models import Assignment, Campaign, ErasedAttempt
from captioning.formats.files.spreadsheet import write_csv

EARNED, ERASED = "earned", "earned, then erased"


@dataclass(frozen=True)
class PayLine:
    """One go at a HIT. Only work that was earned has a code: the rest is for the researcher."""

    person: str
    assessor: str
    source: str
    hit: int
    status: str
    finished: str
    code: str
    reward: Decimal | None

    @property
    def earned(self) -> bool:
        return self.status in (EARNED, ERASED)


def payroll(campaign: Campaign, search: str = "") -> list[PayLine]:
    """All work that was begun, or that whose name, pseudonym or code holds `search`."""
    begun = Assignment.objects.filter(hit__campaign=campaign, answered__gt=0)
    earned = set(earning(begun).values_list("pk", flat=True))
    lines = [
        _line(one, one.pk in earned)
        for one in with_codes(with_reports(begun)).select_related("hit")
    ]
    wanted = search.strip().casefold()
    found = [
        line
        for line in lines
        if any(wanted in text.casefold() for text in (line.person, line.assessor, line.code))
    ]
    return found + _erased(campaign, search.strip())


def _line(assignment: Assignment, earned: bool) -> PayLine:
    assessor, size = assignment.assessor, assignment.hit.size
    screens = assignment.hit.screens
    noun = "items" if screens == size else "screens"
    status = f"unfinished: {assignment.answered} of {screens} {noun}"
    if assignment.finished_at:
        reports = getattr(assignment, "reports", 0)
        status = (
            EARNED
            if earned
            else f"reported {round(reports * screens / size)} of {screens} videos as broken"
        )
    return PayLine(
        person=label_of(assessor),
        assessor=assessor.pseudonym,
        source=assessor.source,
        hit=assignment.hit.number,
        status=status,
        finished=f"{assignment.finished_at:%Y-%m-%dT%H:%MZ}" if assignment.finished_at else "",
        code=code_shown(assignment) if earned else "",
        reward=assignment.reward,
    )


def _erased(campaign: Campaign, search: str) -> list[PayLine]:
    """They have no name left, but their whole id or code still finds them."""
    erased = ErasedAttempt.objects.filter(hit__campaign=campaign).order_by("pk")
    if search:
        sources = {INVITATION, MTURK, TURKLE, *campaign.crowds.values_list("name", flat=True)}
        people = [campaign.fingerprint(source, search) for source in sources]
        erased = erased.filter(Q(person__in=people) | Q(code=campaign.fingerprint(search.upper())))
    return [
        PayLine("", "", "", hit, ERASED, "", "", pay)
        for hit, pay in erased.values_list("hit__number", "pay")
    ]


def payroll_csv(campaign: Campaign, search: str = "") -> str:
    header = [field.name for field in fields(PayLine)]
    return write_csv(header, map(astuple, payroll(campaign, search)))
