"""What the methods paragraph says of rounds, late systems, differences alone and a margin."""

from collections.abc import Iterator

from assessment.collection.record import joinings_of
from assessment.method.result import Result
from assessment.method.result.looks import SPENDING_POWER
from assessment.models import Campaign
from captioning.errors import count


def on_design(campaign: Campaign, result: Result) -> Iterator[str]:
    if campaign.agreed_videos is not None:
        differing = campaign.clips.exclude(rank=None).count()
        yield (
            f"The systems' captions differed on {differing:,} of "
            f"{count(differing + campaign.agreed_videos, 'video')}. Only these could be rated, "
            "and gaps were scaled back to the whole set."
        )
    if course := result.rounds:
        goal = "best system" if course.until == "best" else "whole ranking"
        yield (
            f"Ratings were collected in up to {course.rounds} rounds, until the {goal} was known, "
            f"and systems whose place was settled were rated no further. {course.summary}"
        )
    for joining in joinings_of(campaign):
        late, ties, reused = (
            ", ".join(joining.systems),
            ", ".join(joining.ties),
            len(joining.reused),
        )
        same = f"; on {reused:,} more, earlier ratings of the same captions served" * bool(reused)
        videos = count(len(joining.fresh), "video")
        yield f"{late} joined later, beside {ties} on {videos}{same}."


def correction(result: Result) -> str:
    """For the pairs of the systems that began the study."""
    first = [p for p in result.pairs if p.better not in result.late and p.worse not in result.late]
    return f"Holm's correction over {count(len(first), 'pair')}"


def on_statistics(result: Result) -> Iterator[str]:
    if result.rounds:
        yield (
            f"The error was spent over the looks as the share done to the power {SPENDING_POWER}, "
            "and p-values and intervals allow for every look. A system was also taken to be above "
            "any that was below one that it beat. A gap that is measured at an early stop tends to "
            "be too large."
        )
    if result.late or (result.rounds and len({one.systems for one in result.rounds.looks}) > 1):
        yield "Rounds that rated other systems were put on the first round's scale by those shared."
    if result.late:
        yield "The pairs of late systems are a separate family of tests, with Holm's correction."
    if result.margin:
        yield (
            f"With a margin of {result.margin:g} in z, chosen beforehand, pairs were also tested "
            "for one being no worse than the other, and for being the same."
        )
