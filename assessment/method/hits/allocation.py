"""Deal the systems' captions into HITs of even size, with equal shares for the systems."""

from collections.abc import Callable, Hashable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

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
    systems = [item.systems for item in items]
    groups = sorted(set(systems), key=lambda own: (-len(own), own))
    group, video = _numbered(systems, groups), _numbered([item.video for item in items])
    order = dice.order_by(group)
    table = _Table(groups, group[order], video[order], hits)
    suspects = set(range(hits))
    for _ in range(ROUNDS if hits > 1 else 0):
        uneven = table.uneven(sorted(suspects))
        if not uneven or table.comparisons > MOST_COMPARISONS:
            break
        partners = [(hit + 1 + dice.below(hits - 1)) % hits for hit in uneven]
        for hit, partner in zip(uneven, partners, strict=True):
            table.even_out(hit, partner)
        suspects = {*uneven, *partners}
    cards = np.fromiter(items, object, len(items))
    return [cards[order[hand]].tolist() for hand in table.hands]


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
        self._credits = np.array([[s in own for s in systems] for own in groups], float)
        self._groups = group
        self._videos = video
        self._allowed = -(-np.bincount(video) // hits)

    def uneven(self, hits: Sequence[int]) -> list[int]:
        """Those with too many captions of a video, or unequal shares for the systems."""
        hands = [self.hands[hit] for hit in hits]
        cards, owners = np.concatenate(hands), np.repeat(range(len(hits)), [*map(len, hands)])

        def counts(values: NDArray[np.int_], width: int) -> csr_array:
            """How often each hand has each value."""
            ones = np.ones(len(cards), np.int32)
            return csr_array((ones, (owners, values[cards])), (len(hits), width))

        uneven = np.ptp(counts(self._groups, len(self._credits)) @ self._credits, axis=1) > 1
        videos = counts(self._videos, len(self._allowed)).tocoo()
        uneven[videos.row[videos.data > self._allowed[videos.col]]] = True
        return list(compress(hits, uneven))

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
        given, taken = self._credits[self._groups[ours]], self._credits[self._groups[theirs]]
        surplus = given.sum(axis=0) - taken.sum(axis=0)
        change = (given @ (1 - surplus))[:, None] + (1 + surplus - 2 * given) @ taken.T
        return np.asarray(change)

    def _crowding(self, ours: NDArray[np.int_], theirs: NDArray[np.int_]) -> NDArray[np.int_]:
        """For each swap, half the change in the sum of squared items per video and HIT."""
        given, taken = self._videos[ours], self._videos[theirs]
        size = len(self._allowed)  # the number of videos
        surplus = np.bincount(given, minlength=size) - np.bincount(taken, minlength=size)
        return np.where(given[:, None] == taken, 0, (2 - surplus[given])[:, None] + surplus[taken])
