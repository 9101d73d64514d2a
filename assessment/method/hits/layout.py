"""Build a campaign's HITs from its videos, the same every time for the same seed."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from assessment.method.design import FEWEST_CONTROLS, Design, Kind
from assessment.method.hits.allocation import deal
from assessment.method.hits.controls import Controls, TooFewMismatches, anchor_advice
from assessment.method.hits.display import shown
from assessment.method.hits.items import Clip, PlannedItem
from assessment.method.hits.positions import arrange
from assessment.method.hits.seeds import Dice
from assessment.method.words import wording
from captioning.errors import UserError, count, name_some

__all__ = ["Clip", "PlannedItem", "anchor_advice", "build_hits", "system_items"]

MOST_SPLITS = 4


def build_hits(
    sample: Sequence[Clip],
    pool: Sequence[Clip],
    design: Design,
    seed: int,
    *,
    anchor: str | None = None,
    uniform: bool = True,
) -> list[list[PlannedItem]]:
    """HITs that rate each caption of `sample` once, among hidden controls.

    `pool` lends its references to the controls, and its playable videos too if the sample has too
    few. With an `anchor`, that system's captions stand in for references. `uniform` is the
    display setting, which decides when two captions look the same.

    There are `design.hits_for(captions)` HITs, or more and shorter ones where a full HIT would
    leave too few captions over to serve as mismatches.
    """
    items = system_items(sample, uniform)
    if not items:
        raise UserError("There are no captions to rate.")
    _require_same_systems(sample)

    fewest = hits = design.hits_for(len(items))
    while True:
        dice = Dice(seed)
        controls = Controls(sample, pool, design, dice, anchor=anchor, hits=hits)
        try:
            return [arrange(controls.added_to(hand), dice) for hand in deal(items, hits, dice)]
        except TooFewMismatches:
            # As when a small study's one HIT holds every caption by the anchor.
            hits += ceil(fewest / 4)
            if hits > MOST_SPLITS * fewest or len(items) < hits * FEWEST_CONTROLS:
                raise


def system_items(sample: Sequence[Clip], uniform: bool = True) -> list[PlannedItem]:
    """The distinct captions to rate, each credited to all the systems that gave it."""
    items = []
    for clip in sample:
        givers: dict[object, list[str]] = {}
        keys = {system: wording(clip.captions[system]) for system in sorted(clip.captions)}
        alike = Counter(keys.values())
        for system, key in keys.items():
            # The displayed text is slow to compute, and matters only where the words are equal.
            look = shown(clip.captions[system], uniform) if alike[key] > 1 else key
            givers.setdefault(look, []).append(system)
        items += [
            PlannedItem(Kind.SYSTEM, clip.video, clip.captions[systems[0]], tuple(systems))
            for systems in givers.values()
        ]
    return items


def _require_same_systems(sample: Sequence[Clip]) -> None:
    for system in sorted({system for clip in sample for system in clip.captions}):
        if lacking := [clip.video for clip in sample if system not in clip.captions]:
            raise UserError(
                f"Every system is rated on the same videos, but {system} has no caption for "
                f"{count(len(lacking), 'video')}: {name_some(lacking)}."
            )
