"""Letting people into a campaign, and recording their consent."""

from django.db import IntegrityError, transaction
from django.utils import timezone

from assessment.models import Assessor, Campaign, ErasedAttempt, PanelId
from captioning.datasets.queries import checked_name
from captioning.errors import UserError

OPEN_LINK = "open"
INVITATION = "invitation"
SIMULATED = "simulated"


class Erased(UserError):
    """Someone who finished a HIT and was erased is back, and could be paid for it again."""


def admit(campaign: Campaign, source: str, panel_id: str | None = None) -> Assessor:
    """A new assessor or, for a panel id seen before, the same one again."""
    if source == SIMULATED:
        return _admit_simulated(campaign)
    if panel_id is None:
        return campaign.assessors.create(source=source)
    value = checked_name(panel_id, "panel member")
    known = campaign.assessors.filter(panel_id__source=source, panel_id__value=value)
    if assessor := known.first():
        return assessor
    # An erased person can be invited again, since the researcher chose to do so.
    if source != INVITATION and finished_before_erasure(campaign, source, value):
        raise Erased("You took part in this study before, and your data were erased.")
    try:
        with transaction.atomic():
            assessor = campaign.assessors.create(source=source)
            PanelId.objects.create(assessor=assessor, campaign=campaign, source=source, value=value)
    except IntegrityError:
        # The same person arrived twice at once.
        return known.get()
    return assessor


def invited_name(assessor: Assessor) -> str:
    """For the researcher's eyes. It is empty for anyone who was not invited by name."""
    return str(getattr(assessor, "panel_id", "")) if assessor.source == INVITATION else ""


def finished_before_erasure(campaign: Campaign, source: str, panel_id: str) -> bool:
    return ErasedAttempt.objects.filter(person=campaign.fingerprint(source, panel_id)).exists()


def _admit_simulated(campaign: Campaign) -> Assessor:
    if not campaign.simulated:
        raise UserError(f"{campaign.name} is a real campaign: it takes no simulated assessors.")
    number = campaign.assessors.count() + campaign.erased_assessors + 1
    return campaign.assessors.create(source=SIMULATED, pseudonym=f"simulated-{number:03}")


def record_consent(assessor: Assessor, version: str) -> None:
    if assessor.consented_at and assessor.consent_version == version:
        return
    assessor.consent_version, assessor.consented_at = version, timezone.now()
    assessor.declined_at = None
    assessor.save(update_fields=["consent_version", "consented_at", "declined_at"])


def record_decline(assessor: Assessor) -> None:
    if not assessor.consented_at:
        assessor.declined_at = timezone.now()
        assessor.save(update_fields=["declined_at"])
