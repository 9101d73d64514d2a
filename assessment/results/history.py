"""A campaign round by round: what each rated, cost and settled, and the result as it then stood."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from assessment.campaigns.costs import highest_reward, most_hits
from assessment.collection.earnings import PAY, earning
from assessment.collection.record import rounds_of
from assessment.collection.verdicts import review_finished_hits
from assessment.method.result.looks import Look, Settled
from assessment.models import Assignment, Campaign, ErasedAttempt
from captioning.errors import UserError, count


@dataclass(frozen=True)
class HeldRound:
    number: int
    systems: list[str]
    # Those of them that joined late in it.
    late: list[str]
    videos: int
    opened_at: datetime
    ended_at: datetime | None
    paid_hits: int
    pay: Decimal | None
    # At its look: the pairs that were settled, and the systems that then left.
    settled: list[str]
    left: list[str]


@dataclass(frozen=True)
class History:
    summary: str
    rounds: list[HeldRound]
    paid_hits: int
    pay: Decimal | None
    # Against every system on every video, were no assessor dropped. None unless the rounds ran
    # their course.
    saved_hits: int | None
    saved_pay: Decimal | None

    @property
    def spending(self) -> str:
        def hits(number: int, pay: Decimal | None) -> str:
            return count(number, "HIT") + ("" if pay is None else f", or {pay:,.2f}")

        spent = f"Spent: {hits(self.paid_hits, self.pay)}."
        if self.saved_hits is None:
            return spent
        return f"{spent} Saved by stopping early: {hits(self.saved_hits, self.saved_pay)}."


def campaign_history(campaign: Campaign) -> History | None:
    """None for a campaign of one round. Systems have the names that results show."""
    review_finished_hits(campaign)
    held, shown = list(campaign.held_rounds.defer("result")), campaign.shown_systems
    if not held:
        return None
    paid = earning(Assignment.objects.filter(hit__campaign=campaign))
    erased = ErasedAttempt.objects.filter(hit__campaign=campaign)
    pay = defaultdict(list)
    for number, amount in (
        *paid.values_list("hit__round", PAY),
        *erased.values_list("hit__round", "pay"),
    ):
        pay[number].append(amount)
    rounds = rounds_of(campaign)
    if rounds:
        rounds.rename(shown)
    rows, looks = [], 0
    for one in held:
        before, looks = looks, len(one.course["looks"]) if one.course else looks
        settled, left = (
            _news(rounds.course.looks[:looks]) if rounds and looks > before else ([], [])
        )
        rows.append(
            HeldRound(
                one.number,
                [shown[system] for system in one.systems],
                [shown[system] for system in (one.joining or {}).get("systems", ())],
                one.videos,
                one.opened_at,
                one.ended_at,
                len(pay[one.number]),
                _total(pay[one.number]),
                settled,
                left,
            )
        )
    saved = None
    if rounds and rounds.course.ended in ("answered", "videos"):
        laid_out = Counter(campaign.hits.values_list("round", flat=True))
        used = sum(laid_out[one.number] for one in held if not one.joining)
        # Where systems share captions, a whole round is as large as the first was.
        whole = min(campaign.rounds * laid_out[1], most_hits(campaign, rounds.course.videos))
        saved = max(whole - used, 0) * campaign.assessors_per_hit
    reward, amounts = highest_reward(campaign), [amount for own in pay.values() for amount in own]
    return History(
        rounds.course.summary if rounds else "",
        rows,
        len(amounts),
        _total(amounts) if reward is not None else None,
        saved,
        None if saved is None or reward is None else saved * reward,
    )


def _news(looks: tuple[Look, ...]) -> tuple[list[str], list[str]]:
    """What the last of these looks settled, and the systems that left while others went on."""

    def said(pair: Settled) -> str:
        relation = "above" if pair.finding == "differ" else "the same as"
        return f"{pair.better} {relation} {pair.worse}"

    *earlier, look = looks
    known = earlier[-1].settled if earlier else ()
    left = [name for name in look.systems if look.remaining and name not in look.remaining]
    return [said(pair) for pair in look.settled if pair not in known], left


def _total(amounts: list[Decimal | None]) -> Decimal | None:
    return None if None in amounts else round(sum(filter(None, amounts), Decimal()), 2)


def result_after(campaign: Campaign, number: int) -> dict[str, Any]:
    """As `Result.to_dict` gave it when that round ended, less the assessors."""
    review_finished_hits(campaign)
    stored = campaign.held_rounds.exclude(result__isnull=True)
    if not (one := stored.filter(number=number).first()):
        ended = ", ".join(map(str, stored.values_list("number", flat=True))) or "none"
        raise UserError(f"{campaign} has no result of round {number}. Those it has: {ended}.")
    return dict(one.result or {})


def decisive_part(result: dict[str, Any]) -> dict[str, Any]:
    """Of `result_after`, with the ranking and tests that its headline rests on."""
    return {**result, **result["questions"].get(result["headline_question"], {})}


def rounds_json(campaign: Campaign) -> str:
    """Every round, with the result as it stood when the round ended."""
    history = campaign_history(campaign)
    document = asdict(history) if history else {"rounds": []}
    results = dict(campaign.held_rounds.values_list("number", "result"))
    for one in document["rounds"]:
        one["result"] = results.get(one["number"])
    return json.dumps(document, indent=1, ensure_ascii=False, default=str) + "\n"
