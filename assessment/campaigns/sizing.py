"""How long a campaign's HITs are, in items and in seconds."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from assessment.campaigns.options import CampaignOptions
from assessment.method.design import Design, Method, choose_design, item_seconds
from assessment.method.hits import layout
from assessment.method.planning.hit_length import choose_screens
from assessment.method.text.words import word_count
from captioning.errors import count

# Assumed for videos given by address, whose length dacap never learns.
TYPICAL_VIDEO_SECONDS = 15.0


def design_for(
    chosen: CampaignOptions, some: Sequence[layout.Clip], videos: int
) -> tuple[Design, list[str]]:
    """For a study of so many videos, which are like `some`."""
    systems = len(some[0].captions)
    per_screen = min(chosen.per_screen, systems)
    slots = round(layout.slots_in(some, per_screen, chosen.uniform_text) * videos / len(some))
    common: dict[str, Any] = {
        "systems": systems,
        "size": chosen.hit_size,
        "controls": chosen.controls,
    }
    common["seconds_per_item"] = seconds_per_item(some, chosen.min_watch, per_screen)
    if per_screen == 1:
        design, notes = choose_design(
            Method(chosen.method), videos=videos, captions=slots, **common
        )
    else:
        design, notes = choose_screens(
            per_screen, method=Method(chosen.method), slots=slots, ratings=chosen.ratings, **common
        )
    if per_screen < chosen.per_screen:
        notes.append(
            f"With {count(systems, 'system')}, a screen has {count(per_screen, 'caption')}."
        )
    return design, notes


def seconds_per_item(
    sample: Sequence[layout.Clip], min_watch: float | None, per_screen: int = 1
) -> float:
    return item_seconds(*mean_lengths(sample, min_watch), per_screen)


def mean_lengths(sample: Sequence[layout.Clip], min_watch: float | None) -> tuple[float, float]:
    """The seconds to watch of a video, and the words of a caption."""
    limit = math.inf if min_watch is None else min_watch
    watching = fmean(min(clip.seconds or TYPICAL_VIDEO_SECONDS, limit) for clip in sample)
    words = fmean(word_count(text) for clip in sample for text in clip.captions.values())
    return watching, words
