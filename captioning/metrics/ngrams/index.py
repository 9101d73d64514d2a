"""The references' n-grams, indexed once, and their matches in any system's captions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Tokens = Sequence[Sequence[str]]

ORDERS = 4


@dataclass(frozen=True)
class Sentences:
    """Sentences laid end to end, each word as its number."""

    words: Integers
    lengths: Integers
    vocabulary: Mapping[str, int]

    @classmethod
    def encode(cls, sentences: Tokens, known: Mapping[str, int] | None = None) -> "Sentences":
        """Known words keep their numbers, and new ones take the next."""
        known = known or {}
        vocabulary = defaultdict(count(len(known)).__next__, known)
        words = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(sentences)), np.int64)
        return cls(words, np.fromiter(map(len, sentences), np.int64), vocabulary)

    def owners(self) -> Integers:
        """The sentence that each word belongs to."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def positions(self) -> Integers:
        """Each word's place in its sentence, from 0."""
        return places_in_runs(self.lengths)


@dataclass(frozen=True)
class Counts:
    """How often each n-gram of one order stands in each sentence, sorted by n-gram."""

    gram: Integers
    sentence: Integers
    count: Integers


@dataclass(frozen=True)
class Matches:
    """Every pairing of a caption's n-gram with the same n-gram in a reference of its video."""

    captions: Counts
    # One entry for each pairing: a row of `captions`, and a row of the references' counts.
    caption_row: Integers
    reference_row: Integers


def starts_of_runs(lengths: Integers) -> Integers:
    return np.cumsum(lengths) - lengths


def places_in_runs(lengths: Integers) -> Integers:
    """[2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(starts_of_runs(lengths), lengths)


def look_up(known: Integers, keys: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """Where each key stands in a sorted array, and whether it is there at all."""
    places = np.searchsorted(known, keys)
    found = places < len(known)
    found[found] = known[places[found]] == keys[found]
    return places, found


class NgramIndex:
    def __init__(self, references: Sentences, per_video: Integers) -> None:
        self.lengths = references.lengths
        self.per_video = per_video
        self.video = np.repeat(np.arange(len(per_video)), per_video)
        self.counts: list[Counts] = []
        self._grams: list[Integers] = []
        for grams, counts in _count_ngrams(references, [np.empty(0, np.int64)] * ORDERS):
            self._grams.append(grams)
            self.counts.append(counts)
        # References are in order of video, so these are sorted too.
        self.gram_and_video = [
            counts.gram * len(per_video) + self.video[counts.sentence] for counts in self.counts
        ]

    def match(self, captions: Sentences) -> list[Matches]:
        """The matches of each order, given one caption for each video."""
        matches = []
        for (_, counts), known in zip(
            _count_ngrams(captions, self._grams), self.gram_and_video, strict=True
        ):
            wanted = counts.gram * len(self.per_video) + counts.sentence
            first = np.searchsorted(known, wanted)
            found = np.searchsorted(known, wanted, side="right") - first
            caption_row = np.repeat(np.arange(len(wanted)), found)
            matches.append(Matches(counts, caption_row, first[caption_row] + places_in_runs(found)))
        return matches


def _count_ngrams(
    sentences: Sentences, known: Sequence[Integers]
) -> Iterator[tuple[Integers, Counts]]:
    """Number and count the n-grams of each order.

    An n-gram's key packs the number of its first n - 1 words with its last word, so that keys
    never collide. Its number is its place among the `known` keys, or lies beyond them.
    """
    owners, total = sentences.owners(), len(sentences.lengths)
    words_left = sentences.lengths[owners] - sentences.positions()
    starts = np.arange(len(owners))
    gram = np.zeros_like(starts)
    for offset, known_keys in enumerate(known):
        fits = words_left[starts] > offset
        starts = starts[fits]
        keys, gram = np.unique(
            gram[fits] << 32 | sentences.words[starts + offset], return_inverse=True
        )
        places, found = look_up(known_keys, keys)
        gram = np.where(found, places, len(known_keys) + np.arange(len(keys)))[gram]
        pairs, times = np.unique(gram * total + owners[starts], return_counts=True)
        yield keys, Counts(pairs // total, pairs % total, times)
