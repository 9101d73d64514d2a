"""How precisely a HIT measures a gap, and so how long it should be."""

from dataclasses import dataclass, replace
from math import ceil

from assessment.method.design import (
    FEWEST_CONTROL_SCREENS,
    FEWEST_CONTROLS,
    FEWEST_PLANTED,
    LONGEST_HIT_SECONDS,
    MOST_CONTROL_SHARE,
    SECONDS_BEFORE_HIT,
    USUAL_PLANTED,
    USUAL_SYSTEM_ITEMS,
    Design,
    Effort,
    Method,
    on_length,
    slots_for,
)

FEWEST_SYSTEM_SCREENS = 4
MOSTLY_CONTROLS = 0.6
FEWEST_DESCRIPTIONS = 6
# With so many assessors, rating only the differences has the power of rating every video.
PEOPLE_FOR_DIFFERENCES = 14
# Texts vary in length, so a design aims a little below the share that controls may take.
SHARE_IN_HAND = 0.015


@dataclass(frozen=True)
class Spread:
    """What makes a rating vary, as standard deviations in z."""

    video: float
    caption: float
    taste: float  # of one assessor for one system
    noise: float


# In all, 0.95: the spread of captions rated once in TRECVID 2017.
USUAL_SPREAD = Spread(video=0.23, caption=0.33, taste=0.15, noise=0.85)


def gap_variances(
    systems: int, per_screen: int, ratings: int, spread: Spread
) -> tuple[float, float]:
    """The variance of a gap between two systems: from one video, and from one assessor's taste.

    Where systems outnumber slots, a screen compares only some of them, as in a balanced incomplete
    block design.
    """
    dilution = 1.0
    if per_screen > 1:
        dilution = (systems - 1) / (ceil(systems / per_screen) * (per_screen - 1))
    by_video = max(dilution, 1) * spread.caption**2 + dilution * spread.noise**2 / ratings
    return 2 * by_video, 2 * spread.taste**2


def choose_screens(
    per_screen: int,
    *,
    method: Method,
    slots: int,
    systems: int,
    seconds_per_item: float,
    ratings: int = 1,
    size: int | None = None,
    controls: int | None = None,
    spread: Spread = USUAL_SPREAD,
) -> tuple[Design, list[str]]:
    """As `choose_design`, for several captions a screen: the length that buys precision cheapest.

    A longer HIT spreads its controls and the consent form over more ratings. A shorter one brings
    in more people, whose tastes for systems then average out.
    """
    # A guess is right more often among fewer captions, whose screens are also cheaper.
    each = controls or max(FEWEST_CONTROL_SCREENS, 7 - per_screen)

    def holding(screens: int) -> Design:
        return Design(method, screens * per_screen, each, per_screen)

    def price_of_precision(design: Design) -> float:
        return _price(design, design.size * seconds_per_item, systems, ratings, spread)

    if size is not None:
        design = holding(size // per_screen - 2 * each)
    else:
        shortest, *longer = map(holding, range(FEWEST_SYSTEM_SCREENS, USUAL_SYSTEM_ITEMS))
        time_left = LONGEST_HIT_SECONDS - SECONDS_BEFORE_HIT
        fitting = [one for one in longer if one.size * seconds_per_item <= time_left]
        design = min([shortest, *fitting], key=price_of_precision)
        if (hits := design.hits_for(slots)) <= 2:
            design = holding(ceil(slots / per_screen / hits))
    notes = on_length(design.size * seconds_per_item, is_shortest=size is None)
    if (share := design.control_items / design.size) > MOSTLY_CONTROLS:
        notes.append(
            f"Control screens are {share:.0%} of a HIT, so one caption a screen may be cheaper."
        )
    return design, notes


def choose_long_text(
    per_screen: int,
    *,
    method: Method,
    slots: int,
    systems: int,
    effort: Effort,
    omissions: bool,
    ratings: int = 1,
    size: int | None = None,
    controls: int | None = None,
    spread: Spread = USUAL_SPREAD,
) -> tuple[Design, list[str]]:
    """As `choose_screens`, for descriptions. Controls keep to their share of the time if they can,
    within which there are as many as usual."""
    choices = [controls] if controls else [USUAL_PLANTED, FEWEST_PLANTED]
    shortest = [Design(method, per_screen, each, per_screen, True, omissions) for each in choices]

    def of_size(items: int) -> Design:
        rooms = [items // per_screen * per_screen - one.control_items for one in shortest]
        for one, room in zip(shortest, rooms, strict=True):
            if room > 0 and excess(design := replace(one, system_items=room)) == 0:
                return design
        return replace(shortest[-1], system_items=rooms[-1])

    def excess(design: Design) -> float:
        return max(design.control_share(effort) - MOST_CONTROL_SHARE + SHARE_IN_HAND, 0)

    def cost(design: Design) -> tuple[float, float, bool, int, float]:
        seconds = design.seconds(effort)
        return (
            max(seconds - LONGEST_HIT_SECONDS, 0),
            excess(design),
            seconds + SECONDS_BEFORE_HIT > LONGEST_HIT_SECONDS,
            -design.controls,
            _price(design, seconds, systems, ratings, spread),
        )

    if size is not None:
        design = of_size(size)
    else:
        fewest = shortest[-1].control_items + slots_for(FEWEST_DESCRIPTIONS, per_screen)
        designs = [*map(of_size, range(fewest, fewest + USUAL_SYSTEM_ITEMS, per_screen))]
        design = min(designs, key=cost)
        if (hits := design.hits_for(slots)) <= 2:
            design = next(one for one in designs if one.hits_for(slots) <= hits)
    notes = on_length(design.seconds(effort), is_shortest=size is None)
    if (share := design.control_share(effort)) > MOST_CONTROL_SHARE:
        cheaper = " Fewer captions a screen may be cheaper." * (per_screen > 2)
        notes.append(f"Controls take {share:.0%} of a HIT's time.{cheaper}")
    if design.mismatch_screens == 1:
        notes.append(
            f"A HIT has room for one screen of another video's descriptions among its "
            f"{design.size // per_screen}, which a cheat could guess. With fewer captions a "
            "screen it has more."
        )
    return design, notes


def for_people(design: Design, slots: int, people: int) -> Design:
    """With HITs short enough that so many can each do one, or else the shortest sound ones."""
    screens = max(ceil(slots / design.per_screen / max(people, 1)), fewest_screens(design))
    items = screens * design.per_screen
    if items >= design.system_items:
        return design
    if design.per_screen > 1 or design.long_text:
        return replace(design, system_items=items)
    controls = max(FEWEST_CONTROLS, design.controls * items // design.system_items)
    return replace(design, system_items=items, controls=min(controls, items))


def fewest_screens(design: Design) -> int:
    """Of systems' captions. With fewer, a HIT would be nearly all controls."""
    if design.long_text:
        return ceil(FEWEST_DESCRIPTIONS / design.per_screen)
    return (
        FEWEST_SYSTEM_SCREENS
        if design.per_screen > 1
        else max(2 * FEWEST_CONTROLS, design.controls)
    )


def _price(design: Design, seconds: float, systems: int, ratings: int, spread: Spread) -> float:
    """Of a given precision, with HITs that take so long to rate."""
    by_video, by_assessor = gap_variances(systems, design.per_screen, ratings, spread)
    videos = design.system_items / slots_for(systems, design.per_screen) / ratings
    return (seconds + SECONDS_BEFORE_HIT) * (by_video / videos + by_assessor)
