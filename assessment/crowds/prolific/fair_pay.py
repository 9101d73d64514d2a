"""Whether a study meets Prolific's minimum hourly pay, and the bonus that would make it."""

from decimal import ROUND_UP, Decimal

from assessment.crowds.advert import expected_minutes
from assessment.crowds.pay.approval import CENT
from assessment.crowds.prolific.states import DRAFT, Study
from assessment.models import Campaign

# For a study that states no minimum, and so no currency either.
LEAST_POUNDS, LEAST_DOLLARS = Decimal(6), Decimal(8)


def shortfall(campaign: Campaign, study: Study) -> Decimal:
    """What a HIT's reward lacks to reach the minimum."""
    fair = (study.least_hourly or LEAST_DOLLARS) * _minutes(campaign, study) / 60
    return max(fair.quantize(CENT, ROUND_UP) - study.reward, Decimal("0.00"))


def pay_warning(campaign: Campaign, study: Study) -> str:
    """Nothing, if the pay is enough."""
    lack, minutes = shortfall(campaign, study), _minutes(campaign, study)
    flagged = f"Prolific says that study {study.id} is underpaying. " if study.underpaying else ""
    if not lack:
        return flagged and f"{flagged}Pay its people a bonus."
    hourly = study.reward * 60 / minutes
    if study.least_hourly:
        below = f"below Prolific's minimum of {study.least_hourly:,.2f}"
    elif hourly < LEAST_POUNDS:
        below = f"below Prolific's minimum of £{LEAST_POUNDS} or ${LEAST_DOLLARS}"
    else:
        below = f"below Prolific's minimum if you pay in dollars (${LEAST_DOLLARS})"
    remedy = f"A bonus of {lack:,.2f} each would make that up."
    if study.status == DRAFT:
        remedy = f"A reward of {study.reward + lack:,.2f} would reach it."
    return (
        f"{flagged}At {minutes:g} minutes a HIT, {study.reward:,.2f} is {hourly:,.2f} an hour, "
        f"{below}. {remedy}"
    )


def _minutes(campaign: Campaign, study: Study) -> Decimal:
    """Prolific judges a draft by its stated time, and a running study by the time taken."""
    expected = expected_minutes(campaign)
    return Decimal(f"{max(study.minutes, expected) if study.status == DRAFT else expected:g}")
