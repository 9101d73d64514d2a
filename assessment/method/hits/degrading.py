"""Damage a caption with a run of words from another video's (Graham, Awad and Smeaton, 2018)."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import chain, islice, repeat
from operator import ne

from assessment.method.hits.items import Sentence
from assessment.method.hits.seeds import Dice
from assessment.method.text.display import SENTENCE_ENDS
from assessment.method.text.words import WORD, Wordings, is_unspaced, wording

TRIES = 60

_RUN_LENGTHS = ((1, 1), (5, 2), (8, 3), (15, 4), (20, 5))
_SENTENCE_BREAK = re.compile(f"[{SENTENCE_ENDS}\n]")
_ABBREVIATION = re.compile(r"mrs?|ms|dr|st|vs|(?:\w\.)+\w", re.IGNORECASE)


@cache
def run_length(caption_words: int) -> int:
    """How many words are replaced in a caption of this length."""
    return next((run for most, run in _RUN_LENGTHS if caption_words <= most), caption_words // 4)


class _Parsed:
    """A caption in pieces: a gap, then each word and the gap after it."""

    def __init__(self, text: str) -> None:
        self.text, self.pieces = text, WORD.split(text)
        self.words = self.pieces[1::2]

    def opens_sentence(self, index: int) -> bool:
        return index == 0 or bool(
            _SENTENCE_BREAK.search(self.pieces[2 * index])
            and not _ABBREVIATION.fullmatch(self.words[index - 1])
        )

    def lend(self, start: int, length: int) -> list[str]:
        """A run of words, with no capital that is there for position or emphasis alone."""
        shouts = not any(len(word) > 3 and word.islower() for word in self.words)  # or Title Case
        return [
            _lowered(word) if shouts or (word.istitle() and self.opens_sentence(index)) else word
            for index, word in enumerate(self.words[start : start + length], start)
        ]

    def with_run(self, start: int, run: Sequence[str]) -> str:
        pieces, last = self.pieces.copy(), len(self.words) - 1
        capitals = [index for index, word in enumerate(self.words) if word[0].isupper()]
        has_names = not all(map(self.opens_sentence, capitals))
        title_case = len(capitals) == len(self.words)
        for index, word in enumerate(run, start):
            if not has_names:
                word = _lowered(word)
            if self.text.isupper():
                word = word.upper()
            elif index in capitals and (title_case or self.opens_sentence(index)):
                word = word[0].title() + word[1:]
            if index < last and _ABBREVIATION.fullmatch(self.words[index]):
                pieces[2 * index + 2] = pieces[2 * index + 2].removeprefix(".") or " "
            pieces[2 * index + 1] = word
        return "".join(pieces)


def degrade(
    original: Sentence, donors: Sequence[Sentence], dice: Dice, unlike: Collection[str] = ()
) -> str | None:
    """A damaged `original` that reads like none of `unlike`, or None if the donors allow none.

    Only the words change. Punctuation, capitals and paragraphs follow the original, so that the
    damage has to be read to be found. `donors` come shortest first.
    """
    return Degrader(donors, dice).damaged(original, Wordings([original.text, *unlike]))


class Degrader:
    """For degrading many captions with the same donors, each a video and a text."""

    def __init__(self, donors: Sequence[tuple[str, str]], dice: Dice) -> None:
        self._donors, self._dice = donors, dice

    def damaged(self, original: Sentence, unlike: Wordings) -> str | None:
        """`unlike` must hold the original."""
        parsed = _Parsed(original.text)
        length = run_length(len(parsed.words))
        best, most_changed = None, 0
        for runs in (self._whole_runs, self._joined_runs):
            for run in islice(runs(original, length), TRIES):
                start = self._inner_start(len(parsed.words) - length)
                old = parsed.words[start : start + length]
                changed = sum(map(ne, map(str.lower, old), map(str.lower, run)))
                if changed > most_changed:
                    damaged = parsed.with_run(start, run)
                    if wording(damaged) not in unlike:
                        best, most_changed = damaged, changed
                if most_changed == length:
                    break
            if best is not None:
                return best
        return None

    def _inner_start(self, spare: int) -> int:
        """Where a run starts, sparing the first and last word as far as there is room."""
        return 1 + self._dice.below(spare - 1) if spare >= 2 else spare

    def _tried(self) -> Iterator[tuple[str, str]]:
        """Donors at random, then the longest, in case few are long enough."""
        at_random = map(self._dice.pick, repeat(self._donors, TRIES if self._donors else 0))
        return chain(at_random, islice(reversed(self._donors), 10 * TRIES))

    def _whole_runs(self, original: Sentence, length: int) -> Iterator[list[str]]:
        unspaced = is_unspaced(original.text)
        for video, text in self._tried():
            if video != original.video and is_unspaced(text) == unspaced:
                donor = _Parsed(text)
                if (spare := len(donor.words) - length) >= 0:
                    yield donor.lend(self._dice.below(spare + 1), length)

    def _joined_runs(self, original: Sentence, length: int) -> Iterator[list[str]]:
        """Runs strung together from several captions, for when no single one will do."""
        run: list[str] = []
        for video, text in self._tried():
            if video != original.video:
                run += _Parsed(text).lend(0, length)
            if len(run) >= length:
                yield run[:length]
                run = []


def _lowered(word: str) -> str:
    return word if word[0].islower() or word[:2] in ("I", "I'", "I’") else word.lower()
