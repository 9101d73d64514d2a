"""Seeded choices that come out the same on every version of Python."""

import random
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class Dice:
    """Uses only `Random.random`, whose stream Python keeps; `shuffle` and `choice` may change."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random
        self._draws = iter(self._random, None)
        # As a key it ignores its argument, which is only the default for draws that never end.
        self._draw_for = partial(next, self._draws)

    def below(self, limit: int) -> int:
        return int(self._random() * limit)

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def shuffled(self, things: Iterable[T]) -> list[T]:
        return sorted(things, key=self._draw_for)

    def order_by(self, keys: NDArray[np.int_]) -> NDArray[np.intp]:
        """The order that sorts these counts, with equal ones as `shuffled` would have them."""
        order = np.argsort(np.fromiter(self._draws, np.float64, len(keys)), kind="stable")
        # numpy sorts small integers in linear time.
        small = keys.astype(np.min_scalar_type(keys.max(initial=0)))
        return order[np.argsort(small[order], kind="stable")]
