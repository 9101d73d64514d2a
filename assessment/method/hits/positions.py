"""Put a HIT's items in order.

They are seated round a ring, which is then cut at a random place. So every item is as likely at
one position as at another, even though the two of a pair are far apart whichever way is counted.
"""

from collections.abc import Sequence
from itertools import filterfalse
from operator import eq

from assessment.method.hits.items import PlannedItem
from assessment.method.hits.seeds import Dice

PAIR_GAP_PERCENT = 40
PASSES = 3


def arrange(items: Sequence[PlannedItem], dice: Dice) -> list[PlannedItem]:
    """Order the items, with each `original` changed from an index of `items` to a position."""
    ring = _Ring(items, dice)
    ring.loosen_pairs()
    ring.separate_videos()
    cut = dice.below(len(items))
    ordered = [items[index] for index in ring.seated]
    for copy, original in ring.pairs:
        ordered[ring.seat[copy]] = items[copy].made_from((ring.seat[original] - cut) % len(items))
    return ordered[cut:] + ordered[:cut]


class _Ring:
    """`seated` has the item at each seat, and `seat` the seat of each item."""

    def __init__(self, items: Sequence[PlannedItem], dice: Dice) -> None:
        self._dice = dice
        self._size = size = len(items)
        self._gap = -(-size * PAIR_GAP_PERCENT // 100)
        self._videos = [item.video for item in items]
        self.pairs = [
            (i, item.original) for i, item in enumerate(items) if item.original is not None
        ]
        self._partner = dict(self.pairs) | {second: first for first, second in self.pairs}

        # A pair starts on opposite sides of the ring, which fits even if every item is paired.
        paired: dict[int, int] = {}
        for pair, seat in zip(self.pairs, dice.shuffled(range(size // 2)), strict=False):
            first, second = dice.shuffled(pair)
            paired[first], paired[second] = seat, seat + size // 2
        free = iter(dice.shuffled(filterfalse(set(paired.values()).__contains__, range(size))))
        self.seat = [paired[item] if item in paired else next(free) for item in range(size)]
        self.seated = [0] * size
        for item, seat in enumerate(self.seat):
            self.seated[seat] = item

    def loosen_pairs(self) -> None:
        """Vary the distance within pairs, so that counting items does not find the second."""
        for item, partner in self._partner.items():
            distance = self._gap + self._dice.below(self._size - 2 * self._gap + 1)
            other = self.seated[(self.seat[partner] + distance) % self._size]
            self._swap(item, other)
            if self._is_too_near(other):
                self._swap(item, other)

    def separate_videos(self) -> None:
        """Move items away from neighbours on the same video, where some swap allows it."""
        for _ in range(PASSES):
            videos = [self._videos[item] for item in self.seated]
            after = [*videos[1:], videos[0]]
            if not any(map(eq, videos, after)):
                return
            for seat in range(self._size):
                if videos[seat] in (videos[seat - 1], after[seat]):
                    self._move(self.seated[seat])

    def _move(self, item: int) -> None:
        if not self._clashes(item):
            return
        for other in self._dice.shuffled(range(self._size)):
            before = self._clashes(item) + self._clashes(other)
            self._swap(item, other)
            better = self._clashes(item) + self._clashes(other) < before
            if better and not self._is_too_near(item) and not self._is_too_near(other):
                return
            self._swap(item, other)

    def _clashes(self, item: int) -> int:
        beside = (self.seated[(self.seat[item] + step) % self._size] for step in (-1, 1))
        return sum(self._videos[other] == self._videos[item] for other in beside)

    def _is_too_near(self, item: int) -> bool:
        if item not in self._partner:
            return False
        apart = abs(self.seat[item] - self.seat[self._partner[item]])
        return min(apart, self._size - apart) < self._gap

    def _swap(self, first: int, second: int) -> None:
        self.seat[first], self.seat[second] = self.seat[second], self.seat[first]
        self.seated[self.seat[first]], self.seated[self.seat[second]] = first, second
