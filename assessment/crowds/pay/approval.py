"""Spending money on a platform: only after a stated total, and whatever the controls said."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from assessment.campaigns.bills import Bill as Bill
from assessment.campaigns.bills import Confirm as Confirm
from assessment.campaigns.bills import Unconfirmed as Unconfirmed
from assessment.campaigns.bills import agreed_to as agreed_to
from assessment.collection.verdicts import review_finished_hits
from assessment.crowds.visits import credit
from assessment.models import Campaign, Crowd, ErasedAttempt, Standing, State
from captioning.errors import UserError, count, name_some

CENT = Decimal("0.01")
LARGEST_REWARD = 10_000
GIVEN_UP = ("TIMED-OUT", "TIMED OUT", "RETURNED")
# The standing of someone whose data were erased after they had finished.
ERASED = "erased"


@dataclass(frozen=True)
class Submission:
    """A piece of work as the platform lists it, and what the campaign knows of it."""

    id: str
    member: str
    status: str
    awaiting_review: bool
    reward: Decimal
    assessor: str = ""
    finished: bool = False
    standing: str = ""
    study: str = ""
    bonus: Decimal = Decimal("0.00")

    @property
    def payable(self) -> bool:
        return self.awaiting_review and self.finished and not self.paid_by_bonus

    @property
    def paid_by_bonus(self) -> bool:
        """Whether bonuses cover the reward, as for someone paid that way after being timed out."""
        return self.bonus >= self.reward > 0

    @property
    def stranded(self) -> bool:
        """Finished, but after the platform gave up on it, so that no approval is asked for."""
        return self.finished and self.status.upper() in GIVEN_UP and not self.paid_by_bonus

    @property
    def needs_a_decision(self) -> bool:
        return self.stranded or (self.awaiting_review and not self.payable)


def with_records(crowd: Crowd, listed: Iterable[Submission]) -> list[Submission]:
    """Match on both ids: a link can be edited, and MTurk gives a returned id to someone else."""
    review_finished_hits(crowd.campaign)
    visits = {
        (visit.assessor.panel_id.value, visit.reference): visit
        for visit in crowd.visits.select_related("assessor__panel_id", "assignment")
    }
    submissions = []
    for submission in listed:
        if visit := visits.get((submission.member, submission.id)):
            assessor, earned = visit.assessor, credit(visit)
            finished = earned is not None
            if earned and (earned.reward != submission.reward or earned.reward_assumed):
                # The platform knows best what it pays.
                earned.reward, earned.reward_assumed = submission.reward, False
                earned.save(update_fields=["reward", "reward_assumed"])
            overruled = {True: Standing.KEPT, False: Standing.DROPPED, None: assessor.standing}
            standing = str(overruled[assessor.overrule]) if finished else ""
            submission = replace(
                submission, assessor=assessor.pseudonym, finished=finished, standing=standing
            )
        submissions.append(submission)
    return _with_erased(crowd, submissions)


def _with_erased(crowd: Crowd, submissions: list[Submission]) -> list[Submission]:
    """Mark one submission as finished for each of a person's erased HITs, approved ones first."""
    erased = ErasedAttempt.objects.filter(hit__campaign=crowd.campaign)
    left = Counter(erased.values_list("person", flat=True))
    vouched = {}
    for one in sorted(submissions, key=_paid_first):
        person = crowd.campaign.fingerprint(crowd.name, one.member)
        if not one.finished and left[person]:
            left[person] -= 1
            vouched[one.id] = replace(one, finished=True, standing=ERASED)
    return [vouched.get(one.id, one) for one in submissions]


def _paid_first(submission: Submission) -> tuple[bool, bool]:
    return submission.status.upper() != "APPROVED", not submission.awaiting_review


def due_for_approval(submissions: Sequence[Submission], also: Collection[str]) -> list[Submission]:
    """All who await review and finished a HIT, kept or dropped, and those named in `also`."""
    chosen = named(submissions, also)
    return [one for one in submissions if one.payable or (one.needs_a_decision and one in chosen)]


def named(submissions: Sequence[Submission], ids: Collection[str]) -> list[Submission]:
    if unknown := set(ids) - {submission.id for submission in submissions}:
        raise UserError(f"There is no submission with the id {name_some(sorted(unknown))}.")
    return [submission for submission in submissions if submission.id in ids]


def approval_bill(due: Sequence[Submission], total: Decimal, currency: str) -> Bill:
    rewards = sum(submission.reward for submission in due)
    question = (
        f"Approve {count(len(due), 'submission')}? That pays {rewards:,.2f} in rewards, and "
        f"{total:,.2f} in all with fees, in {currency}."
    )
    if dropped := sum(submission.standing == Standing.DROPPED for submission in due):
        question += f" It includes {dropped:,} whose ratings are left out of the results."
    if erased := [one.id for one in due if one.standing == ERASED]:
        question += f" It includes {name_some(erased)}, finished by someone who was erased since."
    return Bill(question, total, sorted(submission.id for submission in due))


def summary(submissions: Sequence[Submission]) -> str:
    return " ".join([tally(submissions), *left_out(submissions)])


def tally(submissions: Sequence[Submission]) -> str:
    if not submissions:
        return "There are no submissions yet."
    statuses = Counter(submission.status.lower() for submission in submissions)
    listed = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    return f"{count(len(submissions), 'submission')}: {listed}."


def on_stranded(submissions: Sequence[Submission]) -> list[str]:
    if stranded := [f"{one.id} ({one.status.lower()})" for one in submissions if one.stranded]:
        return [
            f"Finished a HIT, but cannot be approved with the rest: {name_some(stranded, 50)}. "
            "Choose them (--also) and approve, or pay them their reward as a bonus."
        ]
    return []


def left_out(submissions: Sequence[Submission]) -> list[str]:
    """Names everyone whom an approval passes over, although they may be owed pay."""
    sentences = on_stranded(submissions)
    if paid := [one.id for one in submissions if one.awaiting_review and one.paid_by_bonus]:
        sentences.append(
            f"Already paid as much as their reward in bonuses: {name_some(paid, 50)}. To pay them "
            "the reward as well, choose them (--also) and approve."
        )
    if unearned := [one.id for one in submissions if one.awaiting_review and not one.finished]:
        sentences.append(
            f"No finished HIT is on record for {name_some(unearned, 50)}: that is for you to "
            "judge. To pay them, choose them (--also) and approve."
        )
    return sentences


def checked_reward(campaign: Campaign, reward: Decimal | None, noun: str = "reward") -> Decimal:
    reward = campaign.reward if reward is None else reward
    if reward is None:
        raise UserError("Give the reward for one HIT.")
    if not (reward.is_finite() and CENT <= reward <= LARGEST_REWARD) or reward % CENT:
        raise UserError(f"A {noun} is 0.01 to {LARGEST_REWARD:,}, in whole cents, not {reward}.")
    return reward.quantize(CENT)


def require_open(campaign: Campaign) -> None:
    if campaign.state != State.OPEN:
        raise UserError(
            f"{campaign} is {campaign.state}, so nobody would get a HIT. Open it first."
        )
