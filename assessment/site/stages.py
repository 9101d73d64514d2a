"""Where a person stands: before consent, in a HIT, or on one of the last pages."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from django.utils import timezone

from assessment.collection.admission import OPEN_LINK, record_consent, record_decline
from assessment.collection.content import assignment_content
from assessment.collection.earnings import earning, has_earned
from assessment.collection.offering import (
    Refusal,
    can_continue,
    claim_hit,
    current_assignment,
    make_ready_for,
    next_offer,
)
from assessment.collection.texts import consent_version
from assessment.crowds.interface import Exit, Outcome
from assessment.crowds.kinds import recruiter_for
from assessment.crowds.visits import credit
from assessment.models import Assessor, Assignment, Visit
from assessment.models.campaigns import ENDED
from captioning.errors import UserError

PageState = dict[str, Any]


class Stage(StrEnum):
    """Each `Refusal` is a stage too."""

    CONSENT = "consent"
    DECLINED = "declined"
    READY = "ready"
    RATING = "rating"
    FINISHED = "finished"
    # Finished, but with too many reported videos to earn a code.
    UNEARNED = "unearned"
    # Left idle, while the HIT went to others.
    LAPSED = "lapsed"


class OutdatedConsent(UserError):
    """The consent text was replaced while the person was reading it."""


@dataclass(frozen=True)
class Person:
    """Someone with a personal link. From the open link, they are not stored until they answer."""

    assessor: Assessor
    visit: Visit | None = None


def state_of(person: Person) -> PageState:
    """What their page shows now. It claims no HIT."""
    assessor, campaign = person.assessor, person.assessor.campaign
    if assessor.pk is None:
        refusal = _refusal(assessor)
        return _refused(person, refusal) if refusal else _state(person, Stage.CONSENT)
    if person.visit and (paid := credit(person.visit)):
        return _finished(person, paid)
    current = current_assignment(assessor)
    if current and not current.finished_at:
        if can_continue(current, campaign):
            return _rating(person, current)
        if campaign.state in ENDED:
            return _refused(person, Refusal.CLOSED)
        return _after_hit(person, Stage.LAPSED)
    if current and not has_earned(current):
        return _after_hit(person, Stage.UNEARNED)
    if current and not person.visit:
        return _finished(person, current)
    if assessor.declined_at:
        return _last_page(person, Stage.DECLINED, Outcome.DECLINED)
    if refusal := _refusal(assessor):
        return _refused(person, refusal)
    return _state(person, Stage.READY if _has_consented(assessor) else Stage.CONSENT)


def answer_consent(person: Person, agreed: bool, version: str) -> PageState:
    """Record their answer. Agreeing claims a HIT, which is held for them while they practise."""
    assessor = person.assessor
    if agreed and version != consent_version(assessor.campaign):
        raise OutdatedConsent("The consent text has changed. Reload the page to read it.")
    if assessor.pk is None:
        # Stored with their consent, which spares everyone a commit.
        consent = {"consent_version": version, "consented_at": timezone.now()} if agreed else {}
        assessor, _ = assessor.campaign.assessors.get_or_create(
            token=assessor.token, defaults={"source": OPEN_LINK, **consent}
        )
        person = Person(assessor)
    if not agreed:
        record_decline(assessor)
        return _last_page(person, Stage.DECLINED, Outcome.DECLINED)
    record_consent(assessor, version)
    return take_hit(person)


def take_hit(person: Person) -> PageState:
    """Their unfinished HIT or a new one. A platform's visit pays for one HIT, and gets no more."""
    if person.visit and (paid := credit(person.visit)):
        return _finished(person, paid)
    if not _has_consented(person.assessor):
        return _state(person, Stage.CONSENT)
    claimed = claim_hit(person.assessor)
    return _refused(person, claimed) if isinstance(claimed, Refusal) else _rating(person, claimed)


def _has_consented(assessor: Assessor) -> bool:
    return assessor.consent_version == consent_version(assessor.campaign)


def _refusal(assessor: Assessor) -> Refusal | None:
    make_ready_for(assessor)
    offer = next_offer(assessor)
    return offer if isinstance(offer, Refusal) else None


def _state(person: Person, stage: str, **more: Any) -> PageState:
    """Every page holds the codes earned so far. A platform's visit has one, on its own end page."""
    codes = []
    if person.assessor.pk and not person.visit:
        codes = [done.code for done in earning(person.assessor.assignments.all())]
    return {"stage": stage, "codes": codes, **more}


def _rating(person: Person, assignment: Assignment) -> PageState:
    return _state(person, Stage.RATING, hit=assignment_content(assignment))


def _finished(person: Person, assignment: Assignment) -> PageState:
    another = not person.visit and not _refusal(person.assessor)
    page = _last_page(person, Stage.FINISHED, Outcome.FINISHED, assignment.code)
    return page | {"another": another}


def _after_hit(person: Person, stage: Stage) -> PageState:
    """The page after a HIT that ended with no code."""
    return _last_page(person, stage, Outcome.NO_WORK) | {"another": not _refusal(person.assessor)}


def _refused(person: Person, refusal: Refusal) -> PageState:
    return _last_page(person, refusal, Outcome.NO_WORK)


def _last_page(person: Person, stage: str, outcome: Outcome, code: str = "") -> PageState:
    """Anyone who took a HIT is given their pseudonym, and told how far they came if cut off."""
    assessor, visit = person.assessor, person.visit
    way_back = recruiter_for(visit.crowd).exit(visit, outcome) if visit else Exit(code)
    page = _state(person, stage, exit=asdict(way_back))
    if assessor.pk and (current := current_assignment(assessor)):
        page["pseudonym"] = assessor.pseudonym
        if not current.finished_at:
            page["unfinished"] = {"answered": current.answered, "total": current.hit.screens}
    return page
