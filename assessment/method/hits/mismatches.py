"""Find a fluent caption that is plainly about some other video."""

from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import groupby, islice, pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from assessment.method.hits.seeds import Dice
from assessment.method.text.content import Vocabulary
from assessment.method.text.words import wording, wordings

REST = 200  # after a caption is chosen, equally good ones are preferred for this many searches
FIRST_REACH = 8  # captions on each side that are compared at once. Most searches need no more.

# A caption made of these alone fits too many videos, whatever words their references use.
_VAGUE = """man men woman women guy lady boy girl kid child children person people someone somebody
    something thing group two three video clip scene screen camera picture image footage
    talking speaking saying telling explaining describing discussing showing shown looking
    standing sitting doing making playing moving"""

# How many content words a caption shares with the truths, and its row.
Candidate = tuple[int, int]


class MismatchFinder:
    """Searches `sentences`, each a video and a text, looking at up to `patience` each time.
    They come shortest first."""

    def __init__(self, sentences: Iterable[tuple[str, str]], dice: Dice, patience: int) -> None:
        sources = {text: video for video, text in sentences}
        self._texts, self._sources = list(sources), list(sources.values())
        self._first_of_length = cache(partial(bisect_left, self._texts, key=len))
        self._vocabulary = Vocabulary()
        vague = self._vocabulary.table([_VAGUE]).indices
        table = self._vocabulary.table(self._texts)
        self._words, self._starts = table.indices, table.indptr.data
        self._is_vague = (~(table @ ~self._vocabulary.mask(vague))).data
        self._dice = dice
        self._patience = patience
        self._searches = 0
        self._rests_until: dict[int, int] = {}
        self._true_words: dict[str, NDArray[np.int32]] = {}

    def expect(self, truths: Mapping[str, Sequence[str]]) -> None:
        """Read these videos' truths now, which is far quicker than one video at a time."""
        table = self._vocabulary.table(map(" ".join, truths.values()))
        for video, (start, end) in zip(truths, pairwise(table.indptr.data), strict=True):
            self._true_words[video] = table.indices[start:end]

    def find(self, video: str, truths: Sequence[str], taken: Container[bytes]) -> str | None:
        """The caption of another video that shares the fewest content words with `truths`, and
        whose wording is not `taken`. Ties go to one that is specific, then to one not used lately.
        """
        if video not in self._true_words:
            self.expect({video: truths})
        is_true = self._vocabulary.mask(self._true_words[video])
        self._searches += 1
        for shared, row in self._best_first(self._outwards(self._dice.pick(truths), is_true)):
            text = self._texts[row]
            if self._sources[row] == video or (key := wording(text)) in taken:
                continue
            if shared == self._starts[row + 1] - self._starts[row] and key in wordings(truths):
                continue
            self._rests_until[row] = self._searches + REST
            return text
        return None

    def _best_first(self, candidates: Iterator[Candidate]) -> Iterator[Candidate]:
        """One that has no flaw is given at once, since no later one can be better."""
        flawed = []
        for candidate in islice(candidates, self._patience):
            if candidate[0] or any(self._lesser_flaws(candidate)):
                flawed.append(candidate)
            else:
                yield candidate
        for _, tied in groupby(sorted(flawed, key=itemgetter(0)), itemgetter(0)):
            yield from sorted(tied, key=self._lesser_flaws)
        yield from candidates

    def _lesser_flaws(self, candidate: Candidate) -> tuple[bool, int]:
        _, row = candidate
        return self._is_vague[row], max(0, self._rests_until.get(row, 0) - self._searches)

    def _outwards(self, model: str, is_true: NDArray[np.bool_]) -> Iterator[Candidate]:
        """Nearest in length to `model` first. Short captions share fewer words, and if mismatches
        were short they could be told from references without the video."""
        low, high = self._first_of_length(len(model)), self._first_of_length(len(model) + 1)
        middle = low + self._dice.below(high - low)
        total, starts, reached = len(self._texts), self._starts, 0
        while reached < max(middle, total - middle):
            reach = max(4 * reached, FIRST_REACH)
            first, last = starts[max(middle - reach, 0)], starts[min(middle + reach, total)]
            # A byte for each word of the captions within reach, which is 1 if the truths have it.
            true = is_true.take(self._words[first:last]).tobytes()
            for step in range(reached, reach):
                for row in (middle + step, middle - step - 1):
                    if 0 <= row < total:
                        yield true.count(1, starts[row] - first, starts[row + 1] - first), row
            reached = reach
