"""The parts of a result that are about the texts: their marked errors and their lengths."""

from dataclasses import dataclass

Interval = tuple[float, float]


@dataclass(frozen=True)
class ErrorRates:
    """What kept assessors marked in one system's captions, each video counting equally."""

    name: str
    per_100_words: float | None  # minor and major errors; None without the texts' lengths
    per_100_words_interval: Interval | None  # 95%
    major_share: float  # of descriptions in which an assessor marks a major error
    major_share_interval: Interval | None
    captions: int


@dataclass(frozen=True)
class EqualLengthGap:
    better: str  # as in the ranking, so the gap at equal length can be below zero
    worse: str
    gap: float | None  # in z; None where their lengths do not overlap enough to tell
    interval: Interval | None  # 95%


@dataclass(frozen=True)
class Lengths:
    words: dict[str, float]  # each system's mean
    # What twice the words adds to z, for one video and system. None where lengths hardly vary.
    per_doubling: float | None
    per_doubling_interval: Interval | None
    pairs: tuple[EqualLengthGap, ...]
