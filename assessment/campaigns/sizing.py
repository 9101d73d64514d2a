"""How long a campaign's HITs are, in items and in seconds."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, floor
from typing import Any

from assessment.campaigns.options import CampaignOptions
from assessment.method.design import Design, Effort, Method, slots_for
from assessment.method.hits import layout
from assessment.method.hits.descriptions import are_descriptions
from assessment.method.hits.items import TYPICAL_VIDEO_SECONDS as TYPICAL_VIDEO_SECONDS
from assessment.method.hits.items import mean_lengths as mean_lengths
from assessment.method.planning.hit_length import PEOPLE_FOR_DIFFERENCES, fewest_screens, for_people
from assessment.method.planning.sample_size import Study
from assessment.method.questions import OVERALL, asks_of_coverage
from assessment.models import Campaign
from captioning.errors import count

CLIPS_TIMED = 200
MANY_VIDEOS = 10_000
# A later round's HITs may take this much longer than the first's.
UNNOTICED = 0.1


def design_for(
    chosen: CampaignOptions, some: Sequence[layout.Clip], videos: int
) -> tuple[Design, list[str]]:
    """For a study of so many videos, which are like `some`."""
    systems = len(some[0].captions)
    per_screen = min(chosen.per_screen, systems)
    slots = round(layout.slots_in(some, per_screen, chosen.uniform_text) * videos / len(some))
    effort = effort_for(chosen, some)
    study = Study(systems, effort.seconds(per_screen), 0, chosen.method, chosen.ratings, 1, 0, 0)
    study = replace(
        study, per_screen=per_screen, hit_size=chosen.hit_size, controls=chosen.controls
    )
    if has_long_text(chosen, some, effort.words):
        study = replace(study, long_text=effort, omissions=asks_of_coverage(chosen.asked))
    design, notes = study.design_for(videos, slots)
    if chosen.only_differences and not (chosen.hit_size or chosen.controls or chosen.assessors):
        hits = PEOPLE_FOR_DIFFERENCES / chosen.ratings / (chosen.rounds if chosen.until else 1)
        if (short := for_people(design, slots, ceil(hits))) != design:
            design = short
            notes = [
                f"So that enough people rate the differences, a HIT has only {short.size} items."
            ]
    if chosen.only_differences and per_screen == 1 and not design.long_text:
        notes.append("Side by side (--per-screen 2), differences are found more often for less.")
    if design.long_text and not chosen.mark_errors:
        notes.append(
            "Without marking, one HIT shows that an assessor watched, but hardly that they read "
            "to the end. With marking (--mark-errors), it shows both."
        )
    if per_screen < chosen.per_screen:
        notes.append(
            f"With {count(systems, 'system')}, a screen has {count(per_screen, 'caption')}."
        )
    return design, notes


def options_behind(campaign: Campaign, **changes: Any) -> CampaignOptions:
    """Those that decide its design, for the design of further HITs."""
    own: dict[str, Any] = {
        "method": campaign.method,
        "per_screen": campaign.per_screen,
        "min_watch": campaign.min_watch,
        "uniform_text": campaign.uniform_text,
        "questions": campaign.questions or OVERALL,
        "mark_errors": campaign.mark_errors,
        "controls_for": "descriptions" if campaign.long_text else "sentences",
    }
    return CampaignOptions(**own | changes)


def design_for_round(campaign: Campaign, sample: Sequence[layout.Clip]) -> Design:
    """For other systems than at first. A HIT pays what it did, so it takes about as long."""
    first, systems = campaign.design, len(sample[0].captions)
    design, per_screen = first, min(campaign.per_screen, systems)
    if per_screen < first.per_screen:
        usual = design_for(options_behind(campaign), sample, MANY_VIDEOS)[0]
        design = replace(usual, system_items=first.system_items // first.per_screen * per_screen)
    founders = campaign.held_rounds.values_list("systems", flat=True).first() or campaign.systems
    effort, paid_for = (
        effort_for(campaign, sample),
        first.seconds(campaign_effort(campaign, founders)),
    )
    if design == first and first.seconds(effort) <= (1 + UNNOTICED) * paid_for:
        return first
    spare = floor((paid_for - design.seconds(effort)) / effort.seconds(per_screen) / per_screen)
    least = min(fewest_screens(design), design.system_items // per_screen)
    if set(sample[0].captions) <= set(founders):
        # With no fewer videos in a HIT than before, no round has more HITs than was stated.
        videos = first.system_items / slots_for(len(founders), first.per_screen)
        least = max(least, ceil(videos * slots_for(systems, per_screen) / per_screen))
    screens = max(design.system_items // per_screen + spare, least)
    return replace(design, system_items=screens * per_screen)


def on_controls(campaign: Campaign, late: Sequence[layout.Clip]) -> list[str]:
    words = effort_for(campaign, late).words
    if campaign.long_text or not are_descriptions(late, words, campaign.uniform_text):
        return []
    return [
        f"The late captions have {words:.0f} words, but this campaign's controls are single "
        "sentences, which show nothing of how descriptions are read."
    ]


def has_long_text(chosen: CampaignOptions, some: Sequence[layout.Clip], words: float) -> bool:
    if chosen.controls_for != "auto":
        return chosen.controls_for == "descriptions"
    return chosen.method == Method.GUARDED and are_descriptions(some, words, chosen.uniform_text)


def effort_for(rules: CampaignOptions | Campaign, sample: Sequence[layout.Clip]) -> Effort:
    lengths = mean_lengths(sample, rules.min_watch, rules.uniform_text)
    return Effort(*lengths, len(rules.asked), rules.mark_errors)


def campaign_effort(campaign: Campaign, systems: Sequence[str] | None = None) -> Effort:
    clips = campaign.clips.filter(rank__lt=min(campaign.videos, CLIPS_TIMED))
    sample = [
        layout.Clip(c.name, (), {s: c.captions[s] for s in systems or c.captions}, c.seconds)
        for c in clips
    ]
    return effort_for(campaign, sample)


def seconds_per_item(
    sample: Sequence[layout.Clip], min_watch: float | None, per_screen: int = 1
) -> float:
    """For one question, with no marking."""
    return Effort(*mean_lengths(sample, min_watch)).seconds(per_screen)
