"""Reading submissions on Prolific, and paying for them. dacap rejects nobody."""

from collections import Counter
from collections.abc import Collection
from decimal import Decimal

from assessment.campaigns.bills import Confirm
from assessment.crowds.pay import approval
from assessment.crowds.prolific.api import Api
from assessment.crowds.prolific.recruiter import prolific_crowd
from assessment.crowds.prolific.states import Study, from_cents, studies_of
from assessment.crowds.prolific.studies import CURRENCY, total_cost
from assessment.models import Campaign, Crowd
from captioning.errors import UserError


def read_submissions(campaign: Campaign) -> tuple[list[Study], list[approval.Submission]]:
    crowd = prolific_crowd(campaign)
    with Api() as api:
        studies = studies_of(api, crowd)
        if not studies:
            raise UserError(f"{campaign} has no study on Prolific. Draft one, or attach your own.")
        listed = [
            approval.Submission(
                id=fields["id"],
                member=fields["participant_id"],
                status=(status := fields["status"].replace("_", " ")),
                awaiting_review=status == "AWAITING REVIEW",
                reward=study.reward,
                study=study.id,
                # Prolific lists those that were paid on its own pages too, but only in time.
                bonus=max(
                    recorded_bonus(crowd, fields["id"]),
                    from_cents(sum(fields.get("bonus_payments") or ())),
                ),
            )
            for study in studies
            for fields in api.listing("submissions/", study=study.id)
        ]
    return studies, approval.with_records(crowd, listed)


def recorded_bonus(crowd: Crowd, submission: str) -> Decimal:
    """What dacap has sent as bonuses for it, in all."""
    bonuses = crowd.settings.get("bonuses", {})
    return Decimal(bonuses.get(crowd.campaign.fingerprint(submission), "0.00"))


def approve_submissions(campaign: Campaign, confirm: Confirm, also: Collection[str] = ()) -> int:
    """One request each: Prolific ignores a repeat of it, and has done it when it answers."""
    due = approval.due_for_approval(read_submissions(campaign)[1], also)
    if not due:
        return 0
    with Api() as api:
        rewards = Counter(submission.reward for submission in due)
        total = sum((total_cost(api, *group) for group in rewards.items()), Decimal())
        confirm(approval.approval_bill(due, total, CURRENCY))
        # Prolific may refuse those that it gave up on, which must not hold up the rest.
        for done, submission in enumerate(sorted(due, key=lambda one: one.stranded)):
            try:
                api.call("POST", f"submissions/{submission.id}/transition/", {"action": "APPROVE"})
            except UserError as error:
                advice = " Approve it on Prolific's own pages, or pay its reward as a bonus."
                raise UserError(
                    f"Approved {done:,} of {len(due):,}, then stopped at {submission.id}. {error}"
                    + advice * submission.stranded
                ) from error
    return len(due)
