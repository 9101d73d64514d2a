"""How long a campaign's HITs are, in items and in seconds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from assessment.campaigns.options import CampaignOptions
from assessment.method.design import Design, Effort, Method
from assessment.method.hits import layout
from assessment.method.hits.descriptions import are_descriptions
from assessment.method.hits.items import TYPICAL_VIDEO_SECONDS as TYPICAL_VIDEO_SECONDS
from assessment.method.hits.items import mean_lengths as mean_lengths
from assessment.method.planning.sample_size import Study
from assessment.method.questions import OVERALL, asks_of_coverage
from assessment.models import Campaign
from captioning.errors import count

CLIPS_TIMED = 200
MANY_VIDEOS = 10_000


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
    """For fewer systems than a screen had. A HIT pays what it did, so it takes about as long."""
    first, per_screen = campaign.design, min(campaign.per_screen, len(sample[0].captions))
    if per_screen == first.per_screen:
        return first
    usual = design_for(options_behind(campaign), sample, MANY_VIDEOS)[0]
    # With no fewer videos in a HIT than before, no round has more HITs than was stated.
    design = replace(usual, system_items=first.system_items // first.per_screen * per_screen)
    effort = effort_for(campaign, sample)
    spare = (first.seconds(effort) - design.seconds(effort)) / effort.seconds(per_screen)
    return replace(
        design, system_items=design.system_items + max(int(spare / per_screen), 0) * per_screen
    )


def has_long_text(chosen: CampaignOptions, some: Sequence[layout.Clip], words: float) -> bool:
    if chosen.controls_for != "auto":
        return chosen.controls_for == "descriptions"
    return chosen.method == Method.GUARDED and are_descriptions(some, words, chosen.uniform_text)


def effort_for(rules: CampaignOptions | Campaign, sample: Sequence[layout.Clip]) -> Effort:
    lengths = mean_lengths(sample, rules.min_watch, rules.uniform_text)
    return Effort(*lengths, len(rules.asked), rules.mark_errors)


def campaign_effort(campaign: Campaign) -> Effort:
    clips = campaign.clips.filter(rank__lt=min(campaign.videos, CLIPS_TIMED))
    sample = [layout.Clip(clip.name, (), clip.captions, clip.seconds) for clip in clips]
    return effort_for(campaign, sample)


def seconds_per_item(
    sample: Sequence[layout.Clip], min_watch: float | None, per_screen: int = 1
) -> float:
    """For one question, with no marking."""
    return Effort(*mean_lengths(sample, min_watch)).seconds(per_screen)
