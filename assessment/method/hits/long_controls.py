"""Hidden controls for long descriptions, in the styles of all the systems in turn.

A planted sentence shows that a text was read to its end, but can be spotted without the video.
So there are also screens on which every description is of one other video. Their texts agree
with each other as on any screen, and only the video tells them apart.
"""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from statistics import median

from assessment.method.design import (
    LONGEST_HIT_SECONDS,
    MOST_CONTROL_SHARE,
    Design,
    Effort,
    Kind,
)
from assessment.method.hits import planting
from assessment.method.hits.descriptions import CLIPS_MEASURED, PEOPLE, Descriptions, Screen
from assessment.method.hits.items import Clip, PlannedItem, shown_items
from assessment.method.hits.seeds import Dice
from assessment.method.text.sentences import split
from assessment.method.text.words import word_count
from captioning.errors import UserError

FEWEST_VIDEOS = 4
HOSTS_TRIED, TRIES = 60, 7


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
        self._texts = Descriptions(clips, design.sentences_each, uniform, dice)
        self._design, self._effort, self._dice = design, effort, dice
        self._uniform = uniform
        playable = [clip.video for clip in clips if clip.playable]
        if len(playable) < FEWEST_VIDEOS:
            raise UserError(
                f"Controls for descriptions are made from other videos' descriptions. That takes "
                f"{FEWEST_VIDEOS} videos, and there {'is' if len(playable) == 1 else 'are'} "
                f"{len(playable)}."
            )
        self._turns = deque(dice.shuffled(playable))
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

        def draw() -> list[Screen]:
            taken = set(busy)
            return [
                self._texts.mismatched(*one, taken) for one in zip(videos, systems, strict=True)
            ]

        def spare(screens: Sequence[Screen]) -> float:
            return left - controls - sum(map(self.seconds, screens))

        drawn = [draw()]
        for _ in range(TRIES):
            if any(spare(one) >= 0 for one in drawn):
                break
            drawn += [draw() for _ in range(TRIES)]
        # As long as there is room for, since short mismatches could be told by that.
        return damaged + min(drawn, key=lambda one: (spare(one) < 0, abs(spare(one))))

    def again(self, old: PlannedItem, screen: Screen, busy: set[str]) -> Screen:
        """In place of a control on a screen: another, or for a mismatch, a whole screen."""
        video, texts = old.video, [item.caption for item in screen]
        if old.kind == Kind.MISMATCH:
            lenders = {v for v in self._texts.videos if set(texts) & set(self._texts.texts_of(v))}
            systems = self._in_turn(Kind.MISMATCH, len(screen))
            return self._texts.mismatched(video, systems, busy | lenders)
        others = " ".join(text for text in texts if text != old.caption)

        def is_free(author: str) -> bool:
            """Beside its own intact text, a control would be plain to see."""
            own = self._texts.pieces(video, author)
            return len(own) > 1 and not all(piece.sentence in others for piece in own[:2])

        authors = self._authors(old.kind)
        able = [*filter(is_free, authors)] or [
            a for a in authors if len(self._texts.pieces(video, a)) > 1
        ]
        for author in able:
            if old.kind == Kind.PLANTED:
                return self._texts.planted([(video, author)], busy, old)
            if (shorter := self._texts.shortened(video, author)).caption != old.caption:
                return [shorter]
        raise UserError(f"{video} has no other description to shorten.")

    def lessons(self, videos: Sequence[str]) -> tuple[PlannedItem, PlannedItem]:
        """To practise on one of these videos: a description that fits it, with a sentence to mark
        if errors are marked, and the start of one that does not."""
        authors = self._authors(Kind.PLANTED)
        hosts = [(v, a) for v in videos for a in authors if len(self._texts.pieces(v, a)) > 2]
        if not hosts:
            raise UserError("No description is left to practise on.")
        video, author = min(hosts, key=lambda h: (authors.index(h[1]), len(self._texts.text(*h))))
        true = PlannedItem(Kind.SYSTEM, video, self._texts.text(video, author))
        if self._effort.marking:
            host = self._texts.pieces(video, author)
            lent = [self._texts.pieces(other, author) for other in self._texts.unlike(video, ())]
            false = [self._texts.false_sentence(video, host, lent, False, set())]
            text, spans = planting.plant(host, false, [len(host) - 1], self._dice)
            true = PlannedItem(Kind.PLANTED, video, text, planted=spans)
        other = self._texts.mismatched(video, authors[-1:], set())[0]
        return true, replace(other, caption=planting.shorten(split(other.caption)))

    def _damaged(self, busy: set[str]) -> list[Screen]:
        wanted = [Kind.PLANTED] * self._design.controls + [Kind.SHORTENED] * self._design.omissions
        seats: list[tuple[str, list[tuple[Kind, str]]]] = []
        busy = set(busy)
        while wanted:
            video, authors = self._hosts(wanted[: self._design.per_screen], busy)
            seats.append((video, list(zip(wanted, authors, strict=False))))
            wanted = wanted[len(authors) :]
        hosts = [(v, author) for v, own in seats for kind, author in own if kind == Kind.PLANTED]
        planted = dict(zip(hosts, self._texts.planted(hosts, busy), strict=True))
        return [
            [
                planted[video, author]
                if kind == Kind.PLANTED
                else self._texts.shortened(video, author)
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
                for video in islice(self._by_turn(busy, fewest == 2), HOSTS_TRIED):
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
                text = self._texts.text(video, author)
                if text not in chosen and len(self._texts.pieces(video, author)) >= fewest:
                    chosen[text] = author
                    break
            else:
                break
        return list(chosen.values())

    def _filling(self, video: str, authors: Sequence[str]) -> Screen:
        """Other systems' captions, rated once more, so that the screen is as long as any other."""
        if not (room := self._design.per_screen - len(authors)):
            return []
        hosts = {self._texts.text(video, author) for author in authors}
        turn = self._in_turn(Kind.SYSTEM, len(self._systems[Kind.SYSTEM]))
        self._systems[Kind.SYSTEM].rotate(-room)
        captions = shown_items(self._texts.clips[video], self._uniform)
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

    def _has_long_references(self, clips: Sequence[Clip]) -> bool:
        lengths = [
            word_count(self._texts.text(clip.video, PEOPLE)) for clip in clips[:CLIPS_MEASURED]
        ]
        return 2 * median(lengths) >= self._effort.words
