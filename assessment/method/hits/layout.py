"""Build a campaign's HITs from its videos, the same every time for the same seed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from assessment.method.design import FEWEST_CONTROLS, Design, Kind, slots_for
from assessment.method.hits.allocation import deal
from assessment.method.hits.blocks import Balancer
from assessment.method.hits.control_screens import ControlScreens
from assessment.method.hits.controls import Controls, TooFewMismatches, anchor_advice
from assessment.method.hits.items import Clip, PlannedItem
from assessment.method.hits.positions import arrange
from assessment.method.hits.seeds import Dice
from assessment.method.text.display import shown
from assessment.method.text.words import wording
from captioning.errors import UserError, count, name_some
from captioning.support.progress import Progress, silent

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
    progress: Progress = silent,
) -> list[list[PlannedItem]]:
    """HITs that rate each caption of `sample` once, among hidden controls.

    `pool` lends its references to the controls, and its playable videos too if the sample has too
    few. With an `anchor`, that system's captions stand in for references. `uniform` is the
    display setting, which decides when two captions look the same. With several captions a screen,
    controls are drawn from all of `pool`, and rate its systems' captions again.

    There are `design.hits_for(captions)` HITs, or more and shorter ones where a full HIT would
    leave too few captions over to serve as mismatches.
    """
    items = system_items(sample, uniform)
    if not items:
        raise UserError("There are no captions to rate.")
    _require_same_systems(sample)

    if design.per_screen > 1:
        return _with_screens(sample, pool, items, design, uniform, Dice(seed), anchor, progress)

    fewest = hits = design.hits_for(len(items))
    while True:
        dice = Dice(seed)
        controls = Controls(sample, pool, design, dice, anchor=anchor, hits=hits)
        try:
            hands = _counted(deal(items, hits, dice), progress)
            return [arrange(controls.added_to(hand), dice) for hand in hands]
        except TooFewMismatches:
            # As when a small study's one HIT holds every caption by the anchor.
            hits += ceil(fewest / 4)
            if hits > MOST_SPLITS * fewest or len(items) < hits * FEWEST_CONTROLS:
                raise


def _with_screens(
    sample: Sequence[Clip],
    pool: Sequence[Clip],
    items: Sequence[PlannedItem],
    design: Design,
    uniform: bool,
    dice: Dice,
    anchor: str | None,
    progress: Progress,
) -> list[list[PlannedItem]]:
    sampled = {clip.video for clip in sample}
    lent = [clip for clip in pool if clip.playable and clip.video not in sampled]
    everything = [*items, *system_items(lent, uniform)]
    captions = {video: list(own) for video, own in groupby(everything, lambda item: item.video)}
    balancer = Balancer(sorted(sample[0].captions), design.per_screen, dice)
    controls = ControlScreens([*sample, *lent], captions, design, balancer, dice, anchor)
    screens = [screen for clip in sample for screen in balancer.blocks(captions[clip.video])]
    # A screen is dealt as one item that is credited to all of its systems.
    cards = {
        PlannedItem(Kind.SYSTEM, screen[0].video, str(number), _systems_on(screen)): screen
        for number, screen in enumerate(screens)
    }
    hits = []
    hands = deal(list(cards), design.hits_for(len(screens) * design.per_screen), dice)
    for hand in _counted(hands, progress):
        own = [cards[card] for card in hand] + controls.for_hit({card.video for card in hand})
        marks = [PlannedItem(Kind.SYSTEM, s[0].video, str(place)) for place, s in enumerate(own)]
        ordered = [own[int(mark.caption)] for mark in arrange(marks, dice)]
        hits.append([item for screen in ordered for item in balancer.seat(screen)])
    return hits


def _systems_on(screen: Sequence[PlannedItem]) -> tuple[str, ...]:
    return tuple(sorted(system for item in screen for system in item.systems))


def _counted(hands: Sequence[list[PlannedItem]], progress: Progress) -> Iterator[list[PlannedItem]]:
    for done, hand in enumerate(hands, 1):
        yield hand
        progress("Laying out HITs", done, len(hands))


def slots_in(sample: Sequence[Clip], per_screen: int, uniform: bool = True) -> int:
    """What `Design.hits_for` takes: the distinct captions, in whole screens."""
    captions = Counter(item.video for item in system_items(sample, uniform))
    return sum(slots_for(number, per_screen) for number in captions.values())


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
