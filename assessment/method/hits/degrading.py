"""Damage a caption with a run of words from another video's (Graham, Awad and Smeaton, 2018)."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from assessment.method.hits.items import Sentence
from assessment.method.hits.seeds import Dice
from assessment.method.text.display import SENTENCE_ENDS
from assessment.method.text.words import WORD, is_unspaced, wording, wordings

TRIES = 60

_RUN_LENGTHS = ((1, 1), (5, 2), (8, 3), (15, 4), (20, 5))
_SENTENCE_BREAK = re.compile(f"[{SENTENCE_ENDS}\n]")
_ABBREVIATION = re.compile(r"mrs?|ms|dr|st|vs|(?:\w\.)+\w", re.IGNORECASE)


def run_length(caption_words: int) -> int:
    """How many words are replaced in a caption of this length."""
    return next((run for most, run in _RUN_LENGTHS if caption_words <= most), caption_words // 4)


class _Parsed:
    """A caption as its words and the gaps around them: there is one more gap than words."""

    def __init__(self, text: str) -> None:
        pieces = WORD.split(text)
        self.text, self.gaps, self.words = text, pieces[::2], pieces[1::2]

    def opens_sentence(self, index: int) -> bool:
        return index == 0 or bool(
            _SENTENCE_BREAK.search(self.gaps[index])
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
        written, gaps = list(self.words), list(self.gaps)
        capitals = [index for index, word in enumerate(written) if word[0].isupper()]
        has_names = not all(map(self.opens_sentence, capitals))
        title_case = len(capitals) == len(written)
        for index, word in enumerate(run, start):
            if not has_names:
                word = _lowered(word)
            if self.text.isupper():
                word = word.upper()
            elif index in capitals and (title_case or self.opens_sentence(index)):
                word = word[0].title() + word[1:]
            if index + 1 < len(written) and _ABBREVIATION.fullmatch(written[index]):
                gaps[index + 1] = gaps[index + 1].removeprefix(".") or " "
            written[index] = word
        return "".join(chain(*zip(gaps, [*written, ""], strict=True)))


def degrade(
    original: Sentence, donors: Sequence[Sentence], dice: Dice, unlike: Collection[str] = ()
) -> str | None:
    """A damaged `original` that reads like none of `unlike`, or None if the donors allow none.

    Only the words change. Punctuation, capitals and paragraphs follow the original, so that the
    damage has to be read to be found. `donors` come shortest first.
    """
    parsed = _Parsed(original.text)
    length = run_length(len(parsed.words))
    best, most_changed = None, 0
    for runs in (_whole_runs, _joined_runs):
        for run in islice(runs(original, length, donors, dice), TRIES):
            start = _inner_start(len(parsed.words), length, dice)
            old = parsed.words[start : start + length]
            changed = sum(a.lower() != b.lower() for a, b in zip(old, run, strict=True))
            if changed > most_changed:
                damaged = parsed.with_run(start, run)
                if wording(damaged) not in wordings((original.text, *unlike)):
                    best, most_changed = damaged, changed
            if most_changed == length:
                break
        if best is not None:
            return best
    return None


def _inner_start(total: int, length: int, dice: Dice) -> int:
    """Where a run starts, sparing the first and last word as far as there is room."""
    spare = total - length
    return 1 + dice.below(spare - 1) if spare >= 2 else spare


def _others(original: Sentence, donors: Sequence[Sentence], dice: Dice) -> Iterator[_Parsed]:
    """Other videos' captions at random, then the longest, in case few are long enough."""
    at_random = (dice.pick(donors) for _ in range(TRIES if donors else 0))
    for donor in chain(at_random, islice(reversed(donors), 10 * TRIES)):
        if donor.video != original.video:
            yield _Parsed(donor.text)


def _whole_runs(
    original: Sentence, length: int, donors: Sequence[Sentence], dice: Dice
) -> Iterator[list[str]]:
    unspaced = is_unspaced(original.text)
    for donor in _others(original, donors, dice):
        if len(donor.words) >= length and is_unspaced(donor.text) == unspaced:
            yield donor.lend(dice.below(len(donor.words) - length + 1), length)


def _joined_runs(
    original: Sentence, length: int, donors: Sequence[Sentence], dice: Dice
) -> Iterator[list[str]]:
    """Runs strung together from several captions, for when no single one will do."""
    run: list[str] = []
    for donor in _others(original, donors, dice):
        run += donor.lend(0, length)
        if len(run) >= length:
            yield run[:length]
            run = []


def _lowered(word: str) -> str:
    return word if word[0].islower() or word[:2] in ("I", "I'", "I’") else word.lower()
