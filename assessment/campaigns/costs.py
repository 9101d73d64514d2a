"""What a campaign has come to so far, and the most that it can."""

import math
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Q
from django.utils import timezone

from assessment.collection.earnings import PAY, earning
from assessment.method.design import slots_for
from assessment.models import Assignment, Campaign, ErasedAttempt
from captioning.errors import count


@dataclass(frozen=True)
class Costs:
    """Before any platform's fee. An amount is None where the pay for some HIT was not set."""

    earned: Decimal | None
    # If every HIT used up its attempts, every round was needed, and the budget allowed it.
    most_hits: int
    most: Decimal | None

    @property
    def sentence(self) -> str:
        hits = count(self.most_hits, "HIT")
        if self.most is None:
            return f"At most {hits} can be paid for."
        return f"It can cost {self.most:,.2f} at most, for {hits}, before any platform's fee."


def campaign_costs(campaign: Campaign) -> Costs:
    """Work that is done or under way counts at the pay that it was taken on."""
    assignments = Assignment.objects.filter(hit__campaign=campaign)
    pay = ("hit", PAY)
    erased = ErasedAttempt.objects.filter(hit__campaign=campaign).values_list("hit", "pay")
    done = [*earning(assignments).values_list(*pay), *erased]
    placed = assignments.filter(Q(finished_at__isnull=False) | Q(expires_at__gt=timezone.now()))
    taken = [*placed.values_list(*pay), *erased]
    used = Counter(hit for hit, _ in taken)
    hits = campaign.hits.values_list("pk", "shared")
    free = sum(max(campaign.cap(shared) - used[hit], 0) for hit, shared in hits)
    free += hits_to_come(campaign) * campaign.attempts_per_hit
    reward, spent = highest_reward(campaign), _total(taken)
    if campaign.budget is not None and reward and spent is not None:
        free = max(min(free, int((campaign.budget - spent) / reward)), 0)
    to_come = [(0, None if reward is None else free * reward)] if free else []
    return Costs(_total(done), len(taken) + free, _total(taken + to_come))


def hits_to_come(campaign: Campaign) -> int:
    """The most that rounds which are yet to be laid out can have."""
    if (
        not campaign.until
        or not campaign.held_rounds.filter(ended_at=None, joining__isnull=True).exists()
    ):
        return 0
    return most_hits(campaign, (campaign.most_videos or 0) - campaign.videos)


def most_hits(campaign: Campaign, videos: int) -> int:
    """For so many videos of a campaign in rounds, if no system left and none shared a caption."""
    first = campaign.held_rounds.values("systems", "videos").get(number=1)
    slots = slots_for(len(first["systems"]), campaign.per_screen)
    return math.ceil(videos / first["videos"]) * campaign.design.hits_for(first["videos"] * slots)


def price_of(campaign: Campaign, hits: int) -> tuple[Decimal, str]:
    """The pay for so many more HITs if every assessor is kept, and a sentence for their bill."""
    wanted, most = (hits * n for n in (campaign.assessors_per_hit, campaign.attempts_per_hit))
    if not (reward := highest_reward(campaign)):
        return Decimal(), f"That is {count(wanted, 'attempt')} to pay for, and {most:,} at most."
    pay = wanted * reward
    return pay, f"That is {pay:,.2f} in pay, and {most * reward:,.2f} at most."


def highest_reward(campaign: Campaign) -> Decimal | None:
    """The most that a HIT taken now can earn: a platform pays what was published there."""
    published = campaign.crowds.filter(settings__has_key="reward")
    rewards = [campaign.reward, *(Decimal(crowd.settings["reward"]) for crowd in published)]
    return max((reward for reward in rewards if reward is not None), default=None)


def _total(rows: list[tuple[int, Decimal | None]]) -> Decimal | None:
    amounts = [amount for _, amount in rows if amount is not None]
    return round(sum(amounts, Decimal()), 2) if len(amounts) == len(rows) else None
