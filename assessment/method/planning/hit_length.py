"""How precisely a HIT of several captions a screen measures a gap, and so how long it should be."""

from dataclasses import dataclass
from math import ceil

from assessment.method.design import (
    FEWEST_CONTROL_SCREENS,
    LONGEST_HIT_SECONDS,
    SECONDS_BEFORE_HIT,
    USUAL_SYSTEM_ITEMS,
    Design,
    Method,
    on_length,
    slots_for,
)

FEWEST_SYSTEM_SCREENS = 4
MOSTLY_CONTROLS = 0.6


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
        by_video, by_assessor = gap_variances(systems, per_screen, ratings, spread)
        videos = design.system_items / slots_for(systems, per_screen) / ratings
        seconds = design.size * seconds_per_item + SECONDS_BEFORE_HIT
        return seconds * (by_video / videos + by_assessor)

    if size is not None:
        design = holding(size // per_screen - 2 * each)
    else:
        shortest, *longer = map(holding, range(FEWEST_SYSTEM_SCREENS, USUAL_SYSTEM_ITEMS))
        time_left = LONGEST_HIT_SECONDS - SECONDS_BEFORE_HIT
        fitting = [one for one in longer if one.size * seconds_per_item <= time_left]
        design = min([shortest, *fitting], key=price_of_precision)
        if (hits := design.hits_for(slots)) <= 2:
            design = holding(ceil(slots / per_screen / hits))
    notes = on_length(design, seconds_per_item, is_shortest=size is None)
    if (share := design.control_items / design.size) > MOSTLY_CONTROLS:
        notes.append(
            f"Control screens are {share:.0%} of a HIT, so one caption a screen may be cheaper."
        )
    return design, notes
