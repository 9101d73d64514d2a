"""Find a fluent caption that is plainly about some other video."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from assessment.method.hits.items import Sentence
from assessment.method.hits.seeds import Dice
from assessment.method.text.words import content_words, wording

REST = 200  # after a caption is chosen, equally good ones are preferred for this many searches

# A caption made of these alone fits too many videos, whatever words their references use.
_VAGUE = content_words(
    """man men woman women guy lady boy girl kid child children person people someone somebody
    something thing group two three video clip scene screen camera picture image footage
    talking speaking saying telling explaining describing discussing showing shown looking
    standing sitting doing making playing moving"""
)


class MismatchFinder:
    """Searches `sentences`, which come shortest first, looking at up to `patience` each time."""

    def __init__(self, sentences: Sequence[Sentence], dice: Dice, patience: int) -> None:
        self._sentences = list({sentence.text: sentence for sentence in sentences}.values())
        self._lengths = [len(sentence.text) for sentence in self._sentences]
        self._dice = dice
        self._patience = patience
        self._searches = 0
        self._rests_until: dict[str, int] = {}
        self._content = lru_cache(maxsize=8192)(content_words)
        self._true_words: dict[str, tuple[str, ...]] = {}

    def find(self, video: str, truths: Sequence[str], taken: Collection[bytes]) -> str | None:
        """The caption of another video that shares the fewest content words with `truths`, and
        whose wording is not `taken`. Ties go to one that is specific, then to one not used lately.
        """
        if video not in self._true_words:
            self._true_words[video] = tuple(content_words(" ".join(truths)))
        true_words = set(self._true_words[video])
        self._searches += 1
        best, lowest = None, (len(true_words) + 1, True, REST)
        for looked, (source, text) in enumerate(self._outwards(self._dice.pick(truths))):
            if best is not None and looked >= self._patience:
                break
            content = self._content(text)
            shared = len(content & true_words)
            if shared > lowest[0] or source == video:
                continue
            rest = max(0, self._rests_until.get(text, 0) - self._searches)
            cost = (shared, content <= _VAGUE, rest)
            if cost >= lowest or wording(text) in taken:
                continue
            if shared == len(content) and wording(text) in map(wording, truths):
                continue
            best, lowest = text, cost
            if not any(cost):
                break
        if best is not None:
            self._rests_until[best] = self._searches + REST
        return best

    def _outwards(self, model: str) -> Iterator[Sentence]:
        """Nearest in length to `model` first. Short captions share fewer words, and if mismatches
        were short they could be told from references without the video."""
        low, high = bisect_left(self._lengths, len(model)), bisect_right(self._lengths, len(model))
        middle = low + self._dice.below(high - low)
        total = len(self._sentences)
        for step in range(max(middle, total - middle)):
            if middle + step < total:
                yield self._sentences[middle + step]
            if step < middle:
                yield self._sentences[middle - step - 1]
