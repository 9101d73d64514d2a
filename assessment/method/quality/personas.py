"""Simulated assessors, for the demo and for testing the filter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from assessment.method.design import Kind

Normal = tuple[float, float]  # mean and standard deviation, in points of the 0–100 scale


class Rateable(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def original(self) -> int | None: ...


@dataclass(frozen=True)
class Persona:
    """How someone scores a reference and a mismatch, and how far they mark down damage."""

    name: str
    reference: Normal
    drop: Normal
    mismatch: Normal
    guesses: bool = False
    # The chances of marking a sentence that is false, and one that is true.
    marking: tuple[float, float] = (0.8, 0.05)

    def mark(self, false: Sequence[bool], rng: np.random.Generator) -> list[bool]:
        """Which of a text's sentences they mark."""
        return [bool(rng.random() < self.marking[not one]) for one in false]

    def rate(
        self, items: Sequence[Rateable], quality: Sequence[float], rng: np.random.Generator
    ) -> list[int]:
        """Score a whole HIT, in order.

        `quality` has a value for each item, unread for references and mismatches: at 1 the
        caption is scored like a reference, at 0 like a mismatch.
        """
        if self.guesses:
            return [int(score) for score in rng.integers(0, 101, len(items))]
        scores = [
            self._score(item.kind, merit, rng) for item, merit in zip(items, quality, strict=True)
        ]
        for position, item in enumerate(items):
            if item.kind == Kind.DEGRADED and item.original is not None:
                scores[position] = _on_scale(scores[item.original] - rng.normal(*self.drop))
        return scores

    def _score(self, kind: str, quality: float, rng: np.random.Generator) -> int:
        fit = {Kind.REFERENCE: 1.0, Kind.MISMATCH: 0.0}.get(Kind(kind), quality)
        mean, spread = (
            low + fit * (high - low)
            for low, high in zip(self.mismatch, self.reference, strict=True)
        )
        return _on_scale(rng.normal(mean, spread))


def _on_scale(score: float) -> int:
    return min(100, max(0, round(score)))


CAREFUL = Persona("careful", (87, 15), (35, 25), (12, 16))
LENIENT = Persona("careful, lenient on wording", (87, 15), (12, 25), (12, 16))
NEVER_WATCHES = Persona("never watches", (80, 15), (35, 25), (80, 15), marking=(0.1, 0.1))
BARELY_MOVES = Persona("barely moves the slider", (80, 2), (3, 2), (76, 2), marking=(0, 0))
RANDOM = Persona("random", (50, 0), (0, 0), (50, 0), guesses=True, marking=(0.3, 0.3))
PERSONAS = (CAREFUL, LENIENT, NEVER_WATCHES, BARELY_MOVES, RANDOM)
