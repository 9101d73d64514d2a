"""Which captions share a screen, and in which slots: evenly, so that neither favours a system."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, comb

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from assessment.method.hits.items import PlannedItem
from assessment.method.hits.seeds import Dice

TRIES = 4
# One meeting. Whole numbers keep a seed's layout the same on every machine.
MEETING = 720_720


class Balancer:
    """Counts who has met whom, and in which slot, and makes each choice even the counts out."""

    def __init__(self, systems: Sequence[str], per_screen: int, dice: Dice) -> None:
        self._numbers = {system: number for number, system in enumerate(systems)}
        self._per_screen, self._dice = per_screen, dice
        # Meetings beyond what chance would give. Plain counts would keep two systems apart on some
        # videos for having shared a caption on others, and so bias the gaps.
        self._met = np.zeros((len(systems), len(systems)), np.int64)
        # The last two rows are for references and for mismatches.
        self._seated = np.zeros((len(systems) + 2, per_screen), np.int64)

    def blocks(self, captions: Sequence[PlannedItem]) -> list[list[PlannedItem]]:
        """Full screens that hold all of one video's captions. Some recur, to fill the last."""
        return self._choose(captions, self._per_screen, ceil(len(captions) / self._per_screen))

    def some(self, captions: Sequence[PlannedItem], number: int) -> list[PlannedItem]:
        return self._choose(captions, number, 1)[0]

    def _choose(
        self, captions: Sequence[PlannedItem], size: int, screens: int
    ) -> list[list[PlannedItem]]:
        credits = self._credits(captions)
        chosen = [list(range(len(captions)))]
        if len(captions) > size:
            met = credits @ self._met @ credits.T
            tries = [self._greedy(met, size, screens) for _ in range(TRIES)]
            chosen = min(tries, key=lambda blocks: sum(met[np.ix_(b, b)].sum() for b in blocks))
            self._count(credits, chosen)
        return [[captions[index] for index in block] for block in chosen]

    def _count(self, credits: NDArray[np.int64], blocks: list[list[int]]) -> None:
        captions, size = len(credits), len(blocks[0])
        chance = np.full((captions, captions), MEETING * comb(size, 2) // comb(captions, 2))
        np.fill_diagonal(chance, MEETING * size // captions)
        for block in blocks:
            beyond = -chance
            beyond[np.ix_(block, block)] += MEETING
            self._met += credits.T @ beyond @ credits

    def _greedy(self, met: NDArray[np.int64], size: int, screens: int) -> list[list[int]]:
        """Each caption is joined by those that it has met least, the unused ones first."""
        counts = met.tolist()
        order = self._dice.shuffled(range(len(counts)))
        unused, blocks = set(order), []
        for _ in range(screens):
            block: list[int] = []
            cost = {index: counts[index][index] / 2 for index in order}
            for _ in range(size):
                pick = min(
                    [index for index in cost if index in unused] or cost, key=cost.__getitem__
                )
                block.append(pick)
                unused.discard(pick)
                del cost[pick]
                for index in cost:
                    cost[index] += counts[pick][index]
            blocks.append(block)
        return blocks

    def seat(self, screen: Sequence[PlannedItem]) -> list[PlannedItem]:
        """The screen in order, each item with the slot that it has had least."""
        items = self._dice.shuffled(screen)
        rows = [
            [self._numbers[system] for system in item.systems] or [-1 - (item.kind == "reference")]
            for item in items
        ]
        cost = [self._seated[own, : len(items)].sum(axis=0) for own in rows]
        slots = linear_sum_assignment(cost)[1].tolist()
        for own, slot in zip(rows, slots, strict=True):
            self._seated[own, slot] += 1
        return [replace(items[slots.index(slot)], slot=slot + 1) for slot in range(len(items))]

    def _credits(self, captions: Sequence[PlannedItem]) -> NDArray[np.int64]:
        credits = np.zeros((len(captions), len(self._numbers)), np.int64)
        for row, item in enumerate(captions):
            credits[row, [self._numbers[system] for system in item.systems]] = 1
        return credits
