"""Hidden controls for long descriptions, in the styles of all the systems in turn.

A planted sentence shows that a text was read to its end, but can be spotted without the video.
So there are also screens on which every description is of one other video. Their texts agree
with each other as on any screen, and only the video tells them apart.
"""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import cycle, islice
from statistics import fmean, median

from assessment.method.design import (
    LONG_WORDS,
    LONGEST_HIT_SECONDS,
    MOST_CONTROL_SHARE,
    Design,
    Effort,
    Kind,
)
from assessment.method.hits import planting
from assessment.method.hits.items import Clip, PlannedItem, shown_items
from assessment.method.hits.seeds import Dice
from assessment.method.text.display import shown
from assessment.method.text.sentences import Piece, split
from assessment.method.text.words import content_words, word_count
from captioning.errors import UserError, count

FEWEST_VIDEOS = 4
# Videos looked at to find unlike ones, and how many of those lend sentences.
CANDIDATES, LENDERS = 60, 40
TRIES = 12
# How far the length of a text's sentences foretells that of one more, from 0 to 1.
LIKENESS = 0.5
CLIPS_MEASURED = 200
# Stands for the references among the names of systems, none of which is empty.
PEOPLE = ""

Screen = list[PlannedItem]


def are_descriptions(sample: Sequence[Clip], words: float, uniform: bool = True) -> bool:
    """Whether captions of this mean length are long, and have sentences to plant others among."""
    if words < LONG_WORDS:
        return False
    texts = [text for clip in sample[:CLIPS_MEASURED] for text in clip.captions.values()]
    return 4 * sum(len(split(shown(text, uniform))) > 1 for text in texts) >= len(texts)


class LongControls:
    """Supplies them HIT after HIT, using the videos in turn."""

    def __init__(
        self,
        clips: Sequence[Clip],
        design: Design,
        effort: Effort,
        dice: Dice,
        *,
        anchor: str | None,
        uniform: bool,
    ) -> None:
        self._clips = {clip.video: clip for clip in clips}
        self._design, self._effort, self._dice = design, effort, dice
        self._uniform = uniform
        self._videos = list(self._clips)
        playable = [clip.video for clip in clips if clip.playable]
        if len(playable) < FEWEST_VIDEOS:
            raise UserError(
                f"Controls for descriptions are made from other videos' descriptions. That takes "
                f"{FEWEST_VIDEOS} videos, and there {'is' if len(playable) == 1 else 'are'} "
                f"{len(playable)}."
            )
        self._turns = deque(dice.shuffled(playable))
        self._text, self._pieces = cache(self._text_of), cache(self._pieces_of)
        self._subjects = cache(self._subjects_of)
        systems = sorted(clips[0].captions)
        self._systems = {kind: deque(dice.shuffled(systems)) for kind in Kind}
        # Without marks a planted text is judged by its score, beside the systems' intact texts.
        self._truest = anchor or (PEOPLE if self._has_long_references(clips) else None)
        self._truest = self._truest if effort.marking else None

    def seconds(self, screen: Sequence[PlannedItem]) -> float:
        return sum(self._seconds_each(screen))

    def _seconds_each(self, screen: Sequence[PlannedItem]) -> list[float]:
        return [self._effort.seconds(len(screen), word_count(item.caption)) for item in screen]

    def for_hit(self, own: Sequence[Screen]) -> list[Screen]:
        """`own` are the HIT's ordinary screens, whose videos would give a control away."""
        busy = {screen[0].video for screen in own}
        damaged = self._damaged(busy)
        busy |= {screen[0].video for screen in damaged}
        videos = [self._next_video(busy) for _ in range(self._design.mismatch_screens)]
        systems = [self._in_turn(Kind.MISMATCH, self._design.per_screen) for _ in videos]

        timed = [
            (item, seconds)
            for screen in (*own, *damaged)
            for item, seconds in zip(screen, self._seconds_each(screen), strict=True)
        ]
        rating = sum(seconds for item, seconds in timed if item.systems)
        controls = sum(seconds for item, seconds in timed if not item.systems)
        longest = max(LONGEST_HIT_SECONDS, self._design.seconds(self._effort))
        left = min(rating * MOST_CONTROL_SHARE / (1 - MOST_CONTROL_SHARE), longest - rating)
        # Mismatches that were always short could be told by that, so a few tries must do.
        drawn: list[list[Screen]] = []
        while len(drawn) < TRIES and not any(self._fits(one, left - controls) for one in drawn):
            taken = set(busy)
            drawn.append(
                [self.mismatched(*one, taken) for one in zip(videos, systems, strict=True)]
            )
        return damaged + min(drawn, key=lambda screens: sum(map(self.seconds, screens)))

    def _fits(self, screens: Sequence[Screen], seconds: float) -> bool:
        return sum(map(self.seconds, screens)) <= seconds

    def mismatched(self, video: str, systems: Sequence[str], taken: set[str]) -> Screen:
        """These systems' descriptions of an unlike video, which joins those `taken`."""
        for other in self._unlike(video, taken):
            everyone = dict.fromkeys([*systems, *self._clips[other].captions])
            texts = dict.fromkeys(self._text(other, system) for system in everyone)
            if said := [text for text in texts if content_words(text)]:
                taken.add(other)
                return [PlannedItem(Kind.MISMATCH, video, text) for text in said[: len(systems)]]
        raise self._too_alike()

    def _damaged(self, busy: set[str]) -> list[Screen]:
        wanted = [Kind.PLANTED] * self._design.controls + [Kind.SHORTENED] * self._design.omissions
        seats: list[tuple[str, list[tuple[Kind, str]]]] = []
        busy = set(busy)
        while wanted:
            video, authors = self._hosts(wanted[: self._design.per_screen], busy)
            seats.append((video, list(zip(wanted, authors, strict=False))))
            wanted = wanted[len(authors) :]
        hosts = [(v, author) for v, own in seats for kind, author in own if kind == Kind.PLANTED]
        planted = dict(zip(hosts, self.planted(hosts, busy), strict=True))
        return [
            [
                planted[video, author] if kind == Kind.PLANTED else self.shortened(video, author)
                for kind, author in own
            ]
            + self._filling(video, [author for _, author in own])
            for video, own in seats
        ]

    def _hosts(self, kinds: Sequence[Kind], busy: set[str]) -> tuple[str, list[str]]:
        """A video, and a different author's description of it for as many of `kinds` as can be."""
        wishes = [self._authors(kind) for kind in kinds]
        for fewest in (self._design.sentences_each + 1, 3, 2):
            for enough in (len(kinds), 1):
                for video in islice(self._by_turn(busy, fewest == 2), CANDIDATES):
                    if len(authors := self._able(video, wishes, fewest)) >= enough:
                        return self._use(video, busy), authors
        raise UserError(
            "Controls for descriptions need texts of several sentences, and too few here have "
            "them. Choose the controls for sentences (--controls-for sentences)."
        )

    def _authors(self, kind: Kind) -> list[str]:
        """In order of preference."""
        systems = self._in_turn(kind, len(self._systems[kind]))
        self._systems[kind].rotate(-1)
        truest = [self._truest] if self._truest is not None and kind == Kind.PLANTED else []
        return truest + systems

    def _able(self, video: str, wishes: Sequence[Sequence[str]], fewest: int) -> list[str]:
        chosen: dict[str, str] = {}
        for authors in wishes:
            for author in authors:
                text = self._text(video, author)
                if text not in chosen and len(self._pieces(video, author)) >= fewest:
                    chosen[text] = author
                    break
            else:
                break
        return list(chosen.values())

    def planted(self, hosts: Sequence[tuple[str, str]], busy: set[str]) -> list[PlannedItem]:
        """One for each video and author. No false sentence comes from a `busy` video."""
        whole = [self._pieces(*host) for host in hosts]
        numbers = [min(self._design.sentences_each, max(len(own) - 1, 2)) for own in whole]
        rooms = [planting.room_for(own, n) for own, n in zip(whole, numbers, strict=True)]
        items, used = [], set[str]()
        for (video, author), room, places in zip(
            hosts, rooms, planting.choose_places(rooms, numbers, self._dice), strict=True
        ):
            lent = [self._pieces(other, author) for other in self._unlike(video, busy)[:LENDERS]]
            false = [self._false(video, room, lent, place == 0, used) for place in places]
            text, spans = planting.plant(room, false, places, self._dice)
            items.append(PlannedItem(Kind.PLANTED, video, text, planted=spans))
        return items

    def _false(
        self,
        video: str,
        host: Sequence[Piece],
        lent: Sequence[Sequence[Piece]],
        opening: bool,
        used: set[str],
    ) -> str:
        """Opening sentences have a manner of their own, so only they are planted first."""
        prose = [piece.sentence for piece in host if planting.is_prose(piece)] or [host[0].sentence]
        others = [[piece.sentence for piece in own if planting.is_prose(piece)] for own in lent]
        others = [own for own in others if own]
        # Its length stands to this text's as a sentence of another text does to the rest of that.
        like = self._dice.pick([own for own in others if len(own) > 2] or [prose * 2])
        one, *rest = map(word_count, like if opening else self._dice.shuffled(like))
        words = one * (fmean(map(word_count, prose)) / (fmean(rest) or 1)) ** LIKENESS
        for part in (slice(1) if opening else slice(1, None), slice(None)):
            candidates = [one for own in others for one in own[part] if one not in used]
            model, true = self._dice.pick(prose), self._subjects(video)
            if sentence := planting.pick_false(candidates, model, words, true, self._dice):
                used.add(sentence)
                return sentence
        raise self._too_alike()

    def shortened(self, video: str, author: str) -> PlannedItem:
        text = planting.shorten(self._pieces(video, author))
        return PlannedItem(Kind.SHORTENED, video, shown(text, self._uniform))

    def _filling(self, video: str, authors: Sequence[str]) -> Screen:
        """Other systems' captions, rated once more, so that the screen is as long as any other."""
        if not (room := self._design.per_screen - len(authors)):
            return []
        hosts = {self._text(video, author) for author in authors}
        turn = self._in_turn(Kind.SYSTEM, len(self._systems[Kind.SYSTEM]))
        self._systems[Kind.SYSTEM].rotate(-room)
        captions = shown_items(self._clips[video], self._uniform)
        free = [item for item in captions if item.caption not in hosts]
        return sorted(free, key=lambda item: min(map(turn.index, item.systems)))[:room]

    def _in_turn(self, kind: Kind, number: int) -> list[str]:
        systems = list(islice(cycle(self._systems[kind]), number))
        self._systems[kind].rotate(-number)
        return systems

    def _by_turn(self, busy: Collection[str], or_busy: bool = True) -> Iterator[str]:
        yield from (video for video in self._turns if video not in busy)
        yield from (video for video in self._turns if or_busy and video in busy)

    def _next_video(self, busy: set[str]) -> str:
        return self._use(next(self._by_turn(busy)), busy)

    def _use(self, video: str, busy: set[str]) -> str:
        self._turns.remove(video)
        self._turns.append(video)
        busy.add(video)
        return video

    def _unlike(self, video: str, busy: Collection[str]) -> list[str]:
        """Other videos, the least like it first."""
        others = self._videos
        if len(others) > CANDIDATES:
            others = list(dict.fromkeys(self._dice.pick(others) for _ in range(CANDIDATES)))
        subjects = self._subjects(video)

        def likeness(other: str) -> tuple[bool, float]:
            theirs = self._subjects(other)
            return other in busy, len(subjects & theirs) / (len(subjects | theirs) or 1)

        different = [other for other in others if self._subjects(other) - subjects]
        return sorted(self._dice.shuffled(different), key=likeness)

    def _text_of(self, video: str, author: str) -> str:
        clip = self._clips[video]
        longest = max(clip.references, key=len, default="")
        return shown(longest if author == PEOPLE else clip.captions[author], self._uniform)

    def _pieces_of(self, video: str, author: str) -> list[Piece]:
        return split(self._text(video, author))

    def _subjects_of(self, video: str) -> frozenset[str]:
        clip = self._clips[video]
        texts = [*clip.references, *(self._text(video, system) for system in clip.captions)]
        return content_words(" ".join(texts))

    def _has_long_references(self, clips: Sequence[Clip]) -> bool:
        lengths = [word_count(self._text(clip.video, PEOPLE)) for clip in clips[:CLIPS_MEASURED]]
        return 2 * median(lengths) >= self._effort.words

    def _too_alike(self) -> UserError:
        return UserError(
            "Controls are made from descriptions of other videos, but these "
            f"{count(len(self._videos), 'video')} are described too much alike."
        )
