"""What goes into building HITs, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from assessment.method.design import Kind


@dataclass(frozen=True)
class Clip:
    """A video with its references and each system's caption."""

    video: str
    references: Sequence[str]
    captions: Mapping[str, str]
    seconds: float | None = None
    playable: bool = True


@dataclass(frozen=True, slots=True)
class PlannedItem:
    """One video and caption to rate.

    `systems` are credited with the rating of a system or repeat item. `original` is the position,
    from 0, of the item that a degraded or repeat item was made from. Items whose `slot` counts up
    from 1 share a screen. `planted` has the start and end of each false sentence in the caption.
    """

    kind: Kind
    video: str
    caption: str
    systems: tuple[str, ...] = ()
    original: int | None = None
    slot: int = 1
    planted: tuple[tuple[int, int], ...] = ()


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
