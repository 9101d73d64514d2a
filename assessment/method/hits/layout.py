"""Build a campaign's HITs from its videos, the same every time for the same seed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from assessment.method.design import FEWEST_CONTROLS, Design, Effort, Kind, slots_for
from assessment.method.hits.allocation import deal, even_out_time
from assessment.method.hits.blocks import Balancer
from assessment.method.hits.control_screens import ControlScreens
from assessment.method.hits.controls import Controls, TooFewMismatches, anchor_advice
from assessment.method.hits.items import Clip, PlannedItem, mean_lengths, shown_items, system_items
from assessment.method.hits.long_controls import LongControls
from assessment.method.hits.positions import arrange
from assessment.method.hits.seeds import Dice
from captioning.errors import UserError, count, name_some
from captioning.support.garbage import without_collection
from captioning.support.progress import Progress, silent

__all__ = ["Clip", "PlannedItem", "anchor_advice", "build_hits", "system_items"]

MOST_SPLITS = 4


@without_collection()
def build_hits(
    sample: Sequence[Clip],
    pool: Sequence[Clip],
    design: Design,
    seed: int,
    *,
    anchor: str | None = None,
    uniform: bool = True,
    progress: Progress = silent,
    effort: Effort | None = None,
) -> list[list[PlannedItem]]:
    """HITs that rate each caption of `sample` once, among hidden controls.

    `pool` lends its references to the controls, and its playable videos too if the sample has too
    few. With an `anchor`, that system's captions stand in for references. `uniform` is the
    display setting, which decides when two captions look the same. With several captions a screen,
    controls are drawn from all of `pool`, and rate its systems' captions again. Long text is laid
    out as it is shown, in HITs that take about equally long by `effort`.

    There are `design.hits_for(captions)` HITs, or more and shorter ones where a full HIT would
    leave too few captions over to serve as mismatches.
    """
    items = system_items(sample, uniform)
    if not items:
        raise UserError("There are no captions to rate.")
    _require_same_systems(sample)

    if design.long_text:
        effort = effort or Effort(*mean_lengths(sample, None, uniform))
        return _with_long_text(sample, pool, design, effort, uniform, Dice(seed), anchor, progress)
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
    cards, hands = _dealt(screens, design, dice)
    hits = []
    for hand in _counted(hands, progress):
        own = [cards[card] for card in hand] + controls.for_hit({card.video for card in hand})
        hits.append(_seated(own, balancer, dice))
    return hits


def _with_long_text(
    sample: Sequence[Clip],
    pool: Sequence[Clip],
    design: Design,
    effort: Effort,
    uniform: bool,
    dice: Dice,
    anchor: str | None,
    progress: Progress,
) -> list[list[PlannedItem]]:
    controls = LongControls(
        list({clip.video: clip for clip in (*sample, *pool)}.values()),
        design,
        effort,
        dice,
        anchor=anchor,
        uniform=uniform,
    )
    balancer = Balancer(sorted(sample[0].captions), design.per_screen, dice)
    captions = [shown_items(clip, uniform) for clip in sample]
    if design.per_screen == 1:
        screens = [[item] for own in captions for item in own]
    else:
        screens = [screen for own in captions for screen in balancer.blocks(own)]
    cards, hands = _dealt(screens, design, dice)
    even_out_time(hands, lambda card: controls.seconds(cards[card]))
    hits = []
    for hand in _counted(hands, progress):
        own = [cards[card] for card in hand]
        hits.append(_seated(own + controls.for_hit(own), balancer, dice))
    return hits


def _dealt(
    screens: Sequence[list[PlannedItem]], design: Design, dice: Dice
) -> tuple[dict[PlannedItem, list[PlannedItem]], list[list[PlannedItem]]]:
    """A screen is dealt as a card: one item that is credited to all of its systems."""
    cards = {
        PlannedItem(Kind.SYSTEM, screen[0].video, str(number), _systems_on(screen)): screen
        for number, screen in enumerate(screens)
    }
    return cards, deal(list(cards), design.hits_for(len(screens) * design.per_screen), dice)


def _seated(
    screens: Sequence[list[PlannedItem]], balancer: Balancer, dice: Dice
) -> list[PlannedItem]:
    cards = [PlannedItem(Kind.SYSTEM, own[0].video, str(n)) for n, own in enumerate(screens)]
    ordered = [screens[int(card.caption)] for card in arrange(cards, dice)]
    return [item for screen in ordered for item in balancer.seat(screen)]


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


def _require_same_systems(sample: Sequence[Clip]) -> None:
    systems = set[str]().union(*(clip.captions for clip in sample))
    incomplete = [clip for clip in sample if len(clip.captions) < len(systems)]
    for system in sorted(systems):
        if lacking := [clip.video for clip in incomplete if system not in clip.captions]:
            raise UserError(
                f"Every system is rated on the same videos, but {system} has no caption for "
                f"{count(len(lacking), 'video')}: {name_some(lacking)}."
            )
