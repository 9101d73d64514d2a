"""Deal the systems' captions into HITs of even size, with equal shares for the systems."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from assessment.method.hits.items import PlannedItem
from assessment.method.hits.seeds import Dice

ROUNDS, TIME_ROUNDS = 60, 6
# Bounds the search, for large campaigns whose shared captions allow no exactly equal shares.
MOST_COMPARISONS = 30_000


def deal(items: Sequence[PlannedItem], hits: int, dice: Dice) -> list[list[PlannedItem]]:
    """Split `items` into lists whose sizes differ by one at most.

    Going round the HITs with one system after another gives shares equal to within one item.
    Swaps then mend what shared captions upset, and send a video's captions to different HITs.
    """
    groups = sorted({item.systems for item in items}, key=lambda own: (-len(own), own))
    group, video = (
        _numbered([i.systems for i in items], groups),
        _numbered([i.video for i in items]),
    )
    order = dice.permutation(len(items))
    order = order[np.argsort(group[order], kind="stable")]
    table = _Table(groups, group[order], video[order], hits)
    suspects = set(range(hits))
    for _ in range(ROUNDS if hits > 1 else 0):
        uneven = [hit for hit in sorted(suspects) if table.is_uneven(hit)]
        if not uneven or table.comparisons > MOST_COMPARISONS:
            break
        partners = [(hit + 1 + dice.below(hits - 1)) % hits for hit in uneven]
        for hit, partner in zip(uneven, partners, strict=True):
            table.even_out(hit, partner)
        suspects = {*uneven, *partners}
    return [[items[index] for index in order[hand].tolist()] for hand in table.hands]


def _numbered(values: Sequence[Hashable], order: Sequence[Hashable] = ()) -> NDArray[np.int_]:
    numbers = {value: number for number, value in enumerate(order or dict.fromkeys(values))}
    return np.fromiter(map(numbers.__getitem__, values), np.int_, len(values))


def even_out_time(
    hands: Sequence[list[PlannedItem]], seconds: Callable[[PlannedItem], float]
) -> None:
    """Swap like for like between slow HITs and quick ones, since each is paid the same."""
    times = {item: seconds(item) for hand in hands for item in hand}
    totals = [sum(times[item] for item in hand) for hand in hands]
    for _ in range(TIME_ROUNDS):
        order = sorted(range(len(hands)), key=totals.__getitem__)
        for quick, slow in zip(order[: len(order) // 2], reversed(order), strict=False):
            ours, theirs, gap = hands[slow], hands[quick], totals[slow] - totals[quick]
            here, there = ({item.video for item in hand} for hand in (ours, theirs))
            swaps = [
                (abs(gap - 2 * (times[given] - times[taken])), give, take)
                for give, given in enumerate(ours)
                if given.video not in there
                for take, taken in enumerate(theirs)
                if given.systems == taken.systems and taken.video not in here
            ]
            left, give, take = min(swaps, default=(gap, 0, 0))
            if left < gap:
                moved = times[ours[give]] - times[theirs[take]]
                totals[slow], totals[quick] = totals[slow] - moved, totals[quick] + moved
                ours[give], theirs[take] = theirs[take], ours[give]


class _Table:
    """`hands` has each HIT's item numbers. All sums are whole numbers, so every machine agrees."""

    def __init__(
        self,
        groups: Sequence[tuple[str, ...]],
        group: NDArray[np.int_],
        video: NDArray[np.int_],
        hits: int,
    ) -> None:
        """Each item has a video, and one of the `groups` of systems."""
        self.hands = [np.arange(hit, len(group), hits) for hit in range(hits)]
        self.comparisons = 0
        systems = sorted(set[str]().union(*groups))
        self._credits = np.array([[s in own for s in systems] for own in groups], float)[group]
        self._videos = video
        self._allowed = -(-np.bincount(video)[video] // hits)

    def is_uneven(self, hit: int) -> bool:
        hand = self.hands[hit]
        crowded = _occurrences(self._videos[hand]) > self._allowed[hand]
        return bool(crowded.any() or np.ptp(self._credits[hand].sum(axis=0)) > 1)

    def even_out(self, first: int, second: int) -> None:
        """Make the best swap between two HITs, for as long as one helps."""
        ours, theirs = self.hands[first], self.hands[second]
        while True:
            self.comparisons += 1
            shares_first = 2 * (len(ours) + len(theirs))
            change = shares_first * self._imbalance(ours, theirs) + self._crowding(ours, theirs)
            give, take = divmod(int(change.argmin()), len(theirs))
            if change[give, take] >= 0:
                return
            ours[give], theirs[take] = theirs[take], ours[give]

    def _imbalance(self, ours: NDArray[np.int_], theirs: NDArray[np.int_]) -> NDArray[np.float64]:
        """For each swap, half the change in the sum of squared items per system and HIT."""
        given, taken = self._credits[ours], self._credits[theirs]
        surplus = given.sum(axis=0) - taken.sum(axis=0)
        change = (given @ (1 - surplus))[:, None] + taken @ (1 + surplus) - 2 * given @ taken.T
        return np.asarray(change)

    def _crowding(self, ours: NDArray[np.int_], theirs: NDArray[np.int_]) -> NDArray[np.int_]:
        """For each swap, half the change in the sum of squared items per video and HIT."""
        given, taken = self._videos[ours], self._videos[theirs]
        same = given[:, None] == taken
        giving = same.sum(axis=1) - _occurrences(given)
        taking = same.sum(axis=0) - _occurrences(taken)
        return np.where(same, 0, giving[:, None] + taking + 2)


def _occurrences(values: NDArray[np.int_]) -> NDArray[np.int_]:
    ordered = np.sort(values)
    return ordered.searchsorted(values, "right") - ordered.searchsorted(values, "left")
