"""Seeded choices that come out the same on every version of Python."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class Dice:
    """Uses only `Random.random`, whose stream Python keeps; `shuffle` and `choice` may change."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random

    def below(self, limit: int) -> int:
        return int(self._random() * limit)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def shuffled(self, things: Iterable[T]) -> list[T]:
        return sorted(things, key=lambda _: self._random())

    def permutation(self, size: int) -> NDArray[np.intp]:
        """The order that `shuffled` would give so many things, found faster when they are many."""
        draws = np.fromiter(iter(self._random, None), np.float64, size)
        return np.argsort(draws, kind="stable")
