"""What goes into building HITs, and what comes out."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import fmean
from typing import Final, NamedTuple

from assessment.method.design import Kind
from assessment.method.text.display import shown
from assessment.method.text.words import word_count, wordings

# Assumed for videos given by address, whose length dacap never learns.
TYPICAL_VIDEO_SECONDS = 15.0


@dataclass(frozen=True)
class Clip:
    """A video with its references and each system's caption."""

    video: str
    references: Sequence[str]
    captions: Mapping[str, str]
    seconds: float | None = None
    playable: bool = True


# Final and not frozen, since a frozen one takes three times as long to make.
@dataclass(slots=True, unsafe_hash=True)
class PlannedItem:
    """One video and caption to rate.

    `systems` are credited with the rating of a system or repeat item. `original` is the position,
    from 0, of the item that a degraded or repeat item was made from. Items whose `slot` counts up
    from 1 share a screen. `planted` has the start and end of each false sentence in the caption.
    """

    kind: Final[Kind]
    video: Final[str]
    caption: Final[str]
    systems: Final[tuple[str, ...]] = ()
    original: Final[int | None] = None
    slot: Final[int] = 1
    planted: Final[tuple[tuple[int, int], ...]] = ()

    def made_from(self, original: int) -> "PlannedItem":
        """As `replace` would give it, several times faster."""
        return PlannedItem(
            self.kind, self.video, self.caption, self.systems, original, self.slot, self.planted
        )


class Sentence(NamedTuple):
    """A caption that controls are made from: a reference, or the anchor's caption."""

    video: str
    text: str


def screens_of(hit: Sequence[PlannedItem]) -> list[list[PlannedItem]]:
    screens: list[list[PlannedItem]] = []
    for item in hit:
        if item.slot == 1:
            screens.append([])
        screens[-1].append(item)
    return screens


def system_items(sample: Sequence[Clip], uniform: bool = True) -> list[PlannedItem]:
    """The distinct captions to rate, each credited to all the systems that gave it."""
    items: list[PlannedItem] = []
    alone, look_of = cache(lambda system: (system,)), cache(partial(shown, uniform=uniform))
    for clip in sample:
        systems = sorted(clip.captions)
        texts = [clip.captions[system] for system in systems]
        keys = wordings(texts)
        if len(set(keys)) == len(keys):
            items += map(partial(PlannedItem, Kind.SYSTEM, clip.video), texts, map(alone, systems))
            continue
        uses = Counter(keys)
        givers: dict[object, list[str]] = {}
        for system, text, key in zip(systems, texts, keys, strict=True):
            # The displayed text is slow to compute, and matters only where the words are equal.
            look = look_of(text) if uses[key] > 1 else key
            givers.setdefault(look, []).append(system)
        items += [
            PlannedItem(Kind.SYSTEM, clip.video, clip.captions[own[0]], tuple(own))
            for own in givers.values()
        ]
    return items


def shown_items(clip: Clip, uniform: bool) -> list[PlannedItem]:
    items = system_items([clip], uniform)
    return [replace(item, caption=shown(item.caption, uniform)) for item in items]


def mean_lengths(
    sample: Sequence[Clip], min_watch: float | None, uniform: bool = True
) -> tuple[float, float]:
    """The seconds to watch of a video, and the words of a caption."""
    limit = math.inf if min_watch is None else min_watch
    watching = fmean(min(clip.seconds or TYPICAL_VIDEO_SECONDS, limit) for clip in sample)
    texts = (text for clip in sample for text in clip.captions.values())
    # Only reasoning, which is never short, changes a count much when it is not shown.
    return watching, fmean(word_count(shown(t, uniform) if len(t) > 200 else t) for t in texts)
