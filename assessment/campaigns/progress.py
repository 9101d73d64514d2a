"""How far a campaign has come, and what it still needs."""

import math
from dataclasses import dataclass
from decimal import Decimal
from statistics import median

from django.db.models import Count, Sum

from assessment.campaigns.costs import campaign_costs, highest_reward
from assessment.collection.dataframes import finished_assignments
from assessment.collection.earnings import AT_MOST_HALF_REPORTED, PAY, earning, with_reports
from assessment.collection.tallies import can_afford, count_pending, has_standing
from assessment.collection.verdicts import review_finished_hits
from assessment.method.design import Kind
from assessment.models import Assessor, Assignment, Campaign, Rating, Standing, State
from assessment.models.campaigns import ENDED
from captioning.errors import count


@dataclass(frozen=True)
class CampaignProgress:
    state: str
    pause_reason: str
    hits: int
    hits_complete: int
    # HITs that used up their attempts without enough kept assessors.
    hits_capped: int
    under_way: int
    assignments_wanted: int
    assignments_kept: int
    assignments_needed: int
    # If each does one HIT, and they are kept as often as those so far.
    people_needed: int
    ratings: int
    kept: int
    dropped: int
    undecided: int
    median_minutes: float | None
    hourly_pay: float | None
    # 1/Σw², w being a kept assessor's share of the ratings.
    effective_assessors: float | None = None
    # Finished HITs in which most videos were reported as broken, and which earned no code.
    mostly_reported: int = 0
    # As `costs.Costs` has them.
    earned: Decimal | None = None
    most_cost: Decimal | None = None
    # The people who share all the HITs, if their number is fixed.
    panel_size: int | None = None
    # The round under way and the most that there can be, for a campaign in rounds.
    round: int | None = None
    rounds: int | None = None
    over_budget: bool = False

    @property
    def ended(self) -> bool:
        return self.state in ENDED

    @property
    def complete(self) -> bool:
        return self.hits_complete == self.hits

    @property
    def sentence(self) -> str:
        parts = [f"{self.hits_complete:,} of {count(self.hits, 'HIT')} complete."]
        if self.ended:
            ended = f"{parts[0]} The campaign is {self.state}, and offers no more."
            return f"{self.pause_reason} {ended}".strip()
        if self.round:
            parts.insert(0, f"Round {self.round} of at most {self.rounds}.")
        if self.over_budget and self.assignments_needed:
            return " ".join([*parts, "The budget allows no further HIT. Raise it to go on."])
        if self.state == State.PAUSED:
            parts.append(f"Paused: {self.pause_reason}")
        if self.assignments_needed and self.panel_size:
            left = count(self.assignments_needed, "HIT")
            parts.append(f"The panel of {self.panel_size:,} has {left} left to do in all.")
            # The HITs that everyone does cannot be completed by a smaller panel.
            if self.dropped and self.kept + self.undecided < self.panel_size:
                parts.append("Anyone who was dropped needs replacing.")
        elif self.assignments_needed:
            people = count(self.people_needed, "more person", "more people")
            parts.append(f"About {people} needed, at one HIT each.")
        elif self.complete and not self.panel_size:
            parts.append("No more people are needed.")
        if self.hits_capped:
            parts.append(
                f"{count(self.hits_capped, 'HIT')} reached the cap on attempts; "
                "raise it to offer them again."
            )
        return " ".join(parts)


def campaign_progress(campaign: Campaign) -> CampaignProgress:
    review_finished_hits(campaign)
    hits = [
        (campaign.needed(shared), kept, campaign.cap(shared) - finished)
        for shared, kept, finished in campaign.hits.values_list("shared", "kept", "finished")
    ]
    short = [(wanted - kept, left) for wanted, kept, left in hits if kept < wanted]
    needed = sum(min(lack, left) for lack, left in short if left > 0)
    needed = 0 if campaign.state in ENDED else needed
    finished = finished_assignments(campaign)
    tally = Assessor.objects.filter(pk__in=finished.values("assessor")).aggregate(
        **{standing.value: Count("pk", filter=has_standing(standing)) for standing in Standing}
    )
    # Add-one smoothing keeps the estimate finite while nobody has been kept.
    keep_rate = (tally["kept"] + 1) / (sum(tally.values()) + 1)
    worked = earning(finished).values_list("claimed_at", "finished_at", PAY)
    times = [(end - start).total_seconds() / 60 for start, end, _ in worked if end]
    pay = [amount for *_, amount in worked if amount]
    by_kept = finished.filter(has_standing(Standing.KEPT, "assessor__")).order_by()
    shares = list(
        by_kept.values("assessor").annotate(n=Sum("answered")).values_list("n", flat=True)
    )
    costs = campaign_costs(campaign)
    minutes = median(times) if times else None
    answered = finished.aggregate(total=Sum("hit__size", default=0))["total"] * len(campaign.asked)
    begun = Assignment.objects.filter(hit__campaign=campaign, finished_at=None)
    answered += Rating.objects.filter(assignment__in=begun).count()
    reports = Rating.objects.filter(score=None, assignment__hit__campaign=campaign)
    current = campaign.held_rounds.filter(ended_at=None, joining__isnull=True).first()
    return CampaignProgress(
        state=campaign.state,
        pause_reason=campaign.pause_reason,
        hits=len(hits),
        hits_complete=len(hits) - len(short),
        hits_capped=sum(left <= 0 for _, left in short),
        under_way=count_pending(campaign),
        assignments_wanted=sum(wanted for wanted, *_ in hits),
        assignments_kept=sum(min(kept, wanted) for wanted, kept, _ in hits),
        assignments_needed=needed,
        people_needed=math.ceil(needed / keep_rate),
        ratings=answered - reports.count(),
        **tally,
        median_minutes=minutes,
        hourly_pay=float(median(pay)) * 60 / minutes if pay and minutes else None,
        effective_assessors=sum(shares) ** 2 / sum(n**2 for n in shares) if shares else None,
        mostly_reported=finished.count() - len(times),
        earned=costs.earned,
        most_cost=costs.most,
        panel_size=campaign.panel_size,
        round=current.number if current else None,
        rounds=max(campaign.rounds, current.number) if current else None,
        over_budget=not can_afford(campaign, highest_reward(campaign)),
    )


def reported_videos(campaign: Campaign) -> list[tuple[str, int]]:
    """Videos that assessors could not play, with how many said so, most first.

    Someone who reports most of a HIT says more about their device, or themselves, than any video.
    And a video that more people have rated than reported does play.
    """
    theirs = with_reports(Assignment.objects.filter(hit__campaign=campaign))
    credible = theirs.filter(AT_MOST_HALF_REPORTED)
    reports = Rating.objects.filter(score=None, assignment__in=credible)
    tally = reports.values_list("item__clip__name").annotate(
        people=Count("assignment__assessor", distinct=True)
    )
    rated = Rating.objects.filter(item__clip__in=reports.values("item__clip"), score__isnull=False)
    raters = dict(
        rated.values_list("item__clip__name").annotate(Count("assignment__assessor", distinct=True))
    )
    most_first = tally.order_by("-people", "item__clip__name")
    return [(video, people) for video, people in most_first if people >= raters.get(video, 0)]


def scores_by_kind(assessor: Assessor, question: int = 0) -> dict[str, list[int]]:
    """The scores of an assessor's finished HITs on one question, with higher meaning better, in
    the order given, for each kind they met."""
    asked = assessor.campaign.asked[question]
    ratings = Rating.objects.filter(
        assignment__assessor=assessor, assignment__finished_at__isnull=False, question=question
    ).order_by("assignment", "item__position")
    scores: dict[str, list[int]] = {kind.value: [] for kind in Kind}
    for kind, score in ratings.values_list("item__kind", "score"):
        if score is not None:
            scores[kind].append(int(asked.turned(score)))
    return {kind: own for kind, own in scores.items() if own}
