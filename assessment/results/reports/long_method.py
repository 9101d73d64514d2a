"""What the methods paragraph says of questions, marks and long descriptions."""

from collections.abc import Iterator

from django.db.models import QuerySet

from assessment.collection.content import SKIMMED_FROM_WORDS, WORDS_SKIMMED_A_SECOND
from assessment.collection.texts import is_for_descriptions
from assessment.method.design import Kind
from assessment.method.quality import reliability
from assessment.method.result import Result
from assessment.models import Campaign, Hit, Item
from captioning.errors import count

CONTROLS = {
    Kind.PLANTED: "with planted false sentences",
    Kind.SHORTENED: "with much left out",
    Kind.MISMATCH: "of another video",
}


def on_task(campaign: Campaign) -> Iterator[str]:
    if turned := [one.name for one in campaign.asked if one.direction == "lower"]:
        yield f"Scores for {', '.join(turned)} were turned round, so that higher is better."
    if campaign.mark_errors:
        yield "They marked the false words of each caption as minor or major errors."
    if is_for_descriptions(campaign):
        if campaign.uniform_text:
            yield "Captions were shown as plain text, without Markdown or reasoning tags."
        yield (
            f"A screen with a caption of {SKIMMED_FROM_WORDS} words or more could not be left "
            f"sooner than reading it at {60 * WORDS_SKIMMED_A_SECOND} words a minute would take."
        )


def controls_in(hits: QuerySet[Hit]) -> str:
    """Counted, since a HIT's controls depend on what its texts allow."""
    items = Item.objects.filter(hit__in=hits)
    found = {kind: items.filter(kind=kind.value).count() for kind in CONTROLS}
    return ", ".join(
        f"{count(number, 'description')} {CONTROLS[kind]}"
        for kind, number in found.items()
        if number
    )


def on_filter(campaign: Campaign) -> Iterator[str]:
    yield (
        "We kept assessors who scored descriptions of other videos at least "
        f"{reliability.MISMATCH_DROP} points below the right ones, and took them for true on at "
        f"most one screen in {reliability.SCREENS_FOR_A_SLIP}."
    )
    if campaign.mark_errors:
        yield (
            f"They also had to mark at least {reliability.LEAST_FOUND:.0%} of the planted "
            f"sentences, and a share of them at least {100 * reliability.MARKING_LEAD:.0f} "
            "percentage points above the share of words that they marked in a typical description."
        )
    damaged = ["planted"] * (not campaign.mark_errors) + ["shortened"] * campaign.design.omissions
    if damaged:
        yield (
            f"Once they had rated {reliability.TEXTS_FOR_A_DROP} {' or '.join(damaged)} "
            "descriptions, they had to score those below intact ones, and from "
            f"{reliability.TEXTS_FOR_A_TEST} significantly so (p ≤ {reliability.DEGRADED_LEVEL})."
        )


def on_statistics(result: Result) -> Iterator[str]:
    if len(result.questions) > 1:
        yield (
            "An assessor's z was taken over their answers to all questions. Each question was "
            "ranked and tested as a family of its own, and the overall score is the mean over "
            f"questions. The main result rests on {result.headline_question or 'the overall score'}"
            ", as chosen beforehand, and so do the figures on reliability and power."
        )
    if result.marks:
        yield (
            "Errors per 100 words and the share of descriptions with a major error come from kept "
            "assessors' marks, with intervals that allow for shared videos and assessors."
        )
    if result.lengths and result.lengths.per_doubling is not None:
        yield (
            "Gaps at equal length come from a regression of z on the logarithm of a caption's "
            "words, with terms for system and video."
        )
