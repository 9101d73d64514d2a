"""Choose a HIT's hidden controls: references, degraded copies, and mismatches or repeats."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import median

import numpy as np

from assessment.method.design import Design, Kind, Method
from assessment.method.hits.degrading import Degrader
from assessment.method.hits.items import Clip, PlannedItem, Sentence
from assessment.method.hits.mismatches import MismatchFinder
from assessment.method.hits.seeds import Dice
from assessment.method.text.words import Wordings, wording, wordings, words
from captioning.errors import UserError, count, name_some

FAR_SHORTER = 3
# How many captions one campaign's searches for mismatches may compare, shared out among them.
COMPARISONS = 3_000_000

_WORD_CHARACTER = re.compile(r"[^\W_]")
_NAME_AN_ANCHOR = "name your best system as the anchor, whose captions then stand in for references"


class TooFewMismatches(UserError):
    """The captions that could serve as mismatches are all in the HIT already."""


def anchor_advice(sample: Sequence[Clip], anchor: str | None = None) -> list[str]:
    """A note for the researcher if the references are too short to pass for systems' captions."""
    some = sample[:500]
    references = [len(words(text)) for clip in some for text in clip.references]
    captions = [len(words(text)) for clip in some for text in clip.captions.values()]
    if anchor or not references or not captions:
        return []
    if median(captions) < FAR_SHORTER * median(references):
        return []
    return [
        f"The references (about {median(references):.0f} words) are far shorter than the systems' "
        f"captions (about {median(captions):.0f}), so assessors can tell the controls by their "
        f"length. To prevent that, {_NAME_AN_ANCHOR}."
    ]


class Controls:
    """Supplies controls HIT after HIT, using the videos in turn."""

    def __init__(
        self,
        sample: Sequence[Clip],
        pool: Sequence[Clip],
        design: Design,
        dice: Dice,
        *,
        anchor: str | None,
        hits: int,
    ) -> None:
        self._design = design
        self._dice = dice
        self._source = f"caption by the anchor {anchor}" if anchor else "reference"
        self._clips = {clip.video: clip for clip in (*pool, *sample)}
        self._good = {video: good_captions(clip, anchor) for video, clip in self._clips.items()}
        self._sentences = _shortest_first(self._good, dice)
        if not self._sentences:
            raise nothing_to_use(self._clips.values(), anchor)

        videos = self._videos_for_controls(sample)
        self._truths = {video: self._truths_of(video) for video in videos}
        self._wordings = {video: Wordings(truths) for video, truths in self._truths.items()}
        self._paired = deque(dice.shuffled(videos))
        self._mismatched = deque(dice.shuffled(videos))
        self._patience = max(100, COMPARISONS // (hits * design.controls))
        self._degrader = Degrader(self._sentences, dice)

    @cached_property
    def _finder(self) -> MismatchFinder:
        finder = MismatchFinder(self._sentences, self._dice, self._patience)
        finder.expect(self._truths)
        return finder

    def added_to(self, system_items: Sequence[PlannedItem]) -> list[PlannedItem]:
        """The items of a whole HIT, not yet in order, with `original` pointing into this list."""
        items, busy = list(system_items), {item.video for item in system_items}
        for (video, reference), degraded in self._pairs(busy):
            items.append(PlannedItem(Kind.REFERENCE, video, reference))
            items.append(PlannedItem(Kind.DEGRADED, video, degraded, (), len(items) - 1))
            busy.add(video)
        if self._design.method == Method.GUARDED:
            return items + self._mismatches(items, busy)
        return items + self._repeats(system_items)

    def _videos_for_controls(self, sample: Sequence[Clip]) -> list[str]:
        """The sample's own, so that the Human row covers the same videos as the systems' rows."""
        needed = self._design.controls
        for clips in (sample, self._clips.values()):
            videos = [clip.video for clip in clips if clip.playable and self._good[clip.video]]
            if len(videos) >= needed:
                return videos
        raise UserError(
            f"A HIT needs {needed} playable videos that have a {self._source}, one for each pair "
            f"of controls, and the dataset has {len(videos)}."
        )

    def _pairs(self, busy: set[str]) -> list[tuple[Sentence, str]]:
        pairs = []
        for video in _in_turn(self._paired, busy):
            reference = Sentence(video, self._dice.pick(self._good[video]))
            if degraded := self._degrader.damaged(reference, self._wordings[video]):
                pairs.append((reference, degraded))
                if len(pairs) == self._design.controls:
                    return pairs
        raise UserError(
            f"Controls are made by swapping words between videos, but each {self._source} is too "
            f"like the others: {count(len(pairs), 'video')} could be used, and a HIT needs "
            f"{self._design.controls}."
        )

    def _mismatches(self, items: Sequence[PlannedItem], busy: set[str]) -> list[PlannedItem]:
        taken = set(wordings([item.caption for item in items]))
        found: list[PlannedItem] = []
        while True:
            before = len(found)
            for video in _in_turn(self._mismatched, busy):
                if text := self._finder.find(video, self._truths[video], taken):
                    taken.add(wording(text))
                    found.append(PlannedItem(Kind.MISMATCH, video, text))
                    if len(found) == self._design.controls:
                        return found
            if len(found) == before:
                raise TooFewMismatches(
                    f"A guarded HIT needs {self._design.controls} mismatches, each a "
                    f"{self._source} that appears nowhere else in it, and the dataset can spare "
                    f"{len(found)}. Add videos or references, or use the classic method."
                )

    def _repeats(self, system_items: Sequence[PlannedItem]) -> list[PlannedItem]:
        """Taken from each system in turn, so that repeats too are shared equally."""
        by_systems: dict[tuple[str, ...], list[int]] = {}
        turns = []
        for index in self._dice.shuffled(range(len(system_items))):
            earlier = by_systems.setdefault(system_items[index].systems, [])
            turns.append((len(earlier), index))
            earlier.append(index)
        turns.sort(key=lambda turn: turn[0])
        return [
            replace(system_items[index], kind=Kind.REPEAT, original=index)
            for _, index in turns[: self._design.controls]
        ]

    def _truths_of(self, video: str) -> list[str]:
        return list(dict.fromkeys([*self._good[video], *self._clips[video].references]))


def nothing_to_use(clips: Iterable[Clip], anchor: str | None) -> UserError:
    if anchor is None:
        return UserError(
            "The dataset has no references to make controls from. "
            f"Add references, or {_NAME_AN_ANCHOR}."
        )
    systems = sorted({system for clip in clips for system in clip.captions})
    if anchor in systems:
        return UserError(f"The anchor {anchor} has only empty captions. Name another system.")
    return UserError(f"The anchor {anchor} is not one of the systems: {name_some(systems)}.")


def good_captions(clip: Clip, anchor: str | None) -> list[str]:
    texts: Iterable[str] = clip.references if anchor is None else [clip.captions.get(anchor, "")]
    return list(filter(_WORD_CHARACTER.search, texts))


def _shortest_first(texts: Mapping[str, Sequence[str]], dice: Dice) -> list[tuple[str, str]]:
    """Each text with its video. Those of one length come in a random order."""
    sentences = [(video, text) for video, own in texts.items() for text in own]
    order = dice.order_by(np.array([len(text) for _, text in sentences], np.int_))
    return [sentences[index] for index in order.data]


def _in_turn(queue: deque[str], busy: set[str]) -> Iterator[str]:
    """Each video once, the `busy` ones last. A video that is taken goes to the back."""
    for passing_over in (True, False):
        index = 0
        for _ in range(len(queue)):
            if (queue[index] in busy) == passing_over:
                index += 1
                continue
            queue.append(queue[index])
            del queue[index]
            yield queue[-1]
