"""Bonuses on Prolific, which pays again whenever its call is repeated.

So a bonus is written down before it is sent, and is struck out only if Prolific refuses it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from assessment.campaigns.bills import Bill, Confirm
from assessment.crowds.pay import approval
from assessment.crowds.prolific.api import Api, NoAnswer
from assessment.crowds.prolific.recruiter import prolific_crowd
from assessment.crowds.prolific.states import from_cents
from assessment.crowds.prolific.studies import CURRENCY
from assessment.crowds.prolific.submissions import read_submissions, recorded_bonus
from assessment.models import Assignment, Campaign, Crowd
from assessment.models.locking import locked
from captioning.errors import UserError, count, name_some

# Prolific's advice for one request.
MOST_AT_ONCE = 200


@dataclass(frozen=True)
class _Payment:
    """Set up on Prolific, which spends nothing until it is paid."""

    id: str
    total: Decimal
    submissions: Sequence[approval.Submission]


def pay_bonuses(
    campaign: Campaign, amount: Decimal, confirm: Confirm, to: Collection[str] = ()
) -> int:
    """Bring each submission's bonuses up to `amount` in all, so that a repeat pays nothing.

    It goes to the submissions in `to`, or else to all that finished and are or can be approved.
    Returns how many were paid.
    """
    amount = approval.checked_reward(campaign, amount, "bonus")
    crowd = prolific_crowd(campaign)
    submissions = read_submissions(campaign)[1]
    earners = [s for s in submissions if s.finished and s.status in ("APPROVED", "AWAITING REVIEW")]
    due = [one for one in (approval.named(submissions, to) or earners) if one.bonus < amount]
    if not due:
        return 0
    with Api() as api:
        payments = []
        for study in dict.fromkeys(one.study for one in due):
            own = [one for one in due if one.study == study]
            for start in range(0, len(own), MOST_AT_ONCE):
                payments.append(_set_up(api, own[start : start + MOST_AT_ONCE], amount))
        total = sum((payment.total for payment in payments), Decimal())
        question = (
            f"Bring the bonus of {count(len(due), 'submission')} to {amount:,.2f} each? That pays "
            f"{sum(amount - one.bonus for one in due):,.2f}, and {total:,.2f} in all with fees, "
            f"in {CURRENCY}."
        )
        confirm(Bill(question, total, sorted(f"{one.id}:{one.bonus}" for one in due)))
        for payment in payments:
            _pay(api, crowd, payment, amount)
    return len(due)


def _set_up(api: Api, submissions: Sequence[approval.Submission], amount: Decimal) -> _Payment:
    lines = "\n".join(f"{one.id},{amount - one.bonus:.2f}" for one in submissions)
    asked = {"study_id": submissions[0].study, "csv_bonuses": lines}
    reply = api.call("POST", "submissions/bonus-payments/", asked)
    return _Payment(reply["id"], from_cents(reply["total_amount"]), submissions)


def _pay(api: Api, crowd: Crowd, payment: _Payment, amount: Decimal) -> None:
    ids = [one.id for one in payment.submissions]
    with locked(crowd.campaign):
        crowd.refresh_from_db(fields=["settings"])
        if any(recorded_bonus(crowd, one.id) > one.bonus for one in payment.submissions):
            raise UserError("Someone else has just paid these bonuses. They were not paid again.")
        _record(crowd, dict.fromkeys(ids, amount))
    try:
        api.call("POST", f"bulk-bonus-payments/{payment.id}/pay/", once=True)
    except NoAnswer as error:
        raise UserError(
            f"Prolific did not say whether it paid the bonus of {name_some(ids)}. dacap will not "
            "send it again: look on Prolific in a few minutes, and pay there if it is missing."
        ) from error
    except UserError:
        with locked(crowd.campaign):
            crowd.refresh_from_db(fields=["settings"])
            _record(crowd, {one.id: one.bonus for one in payment.submissions})
        raise
    for one in payment.submissions:
        # For someone who could not be approved, it stands in for the reward.
        extra = amount - (one.reward if one.status in approval.GIVEN_UP else 0)
        done = Assignment.objects.filter(visit__crowd=crowd, visit__reference=one.id)
        done.update(bonus=max(extra, Decimal()))


def _record(crowd: Crowd, totals: Mapping[str, Decimal]) -> None:
    """By fingerprint, since the record must outlive the erasure of the person."""
    own = {crowd.campaign.fingerprint(key): str(total) for key, total in totals.items()}
    crowd.settings["bonuses"] = crowd.settings.get("bonuses", {}) | own
    crowd.save(update_fields=["settings"])
