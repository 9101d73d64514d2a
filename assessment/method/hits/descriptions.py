"""A campaign's long descriptions as they are shown, and the controls that each can be made into."""

from collections.abc import Collection, Sequence
from functools import cache
from statistics import fmean

from assessment.method.design import LONG_WORDS, Kind
from assessment.method.hits import planting
from assessment.method.hits.items import Clip, PlannedItem
from assessment.method.hits.seeds import Dice
from assessment.method.text.display import shown
from assessment.method.text.sentences import Piece, split
from assessment.method.text.words import content_words, word_count
from captioning.errors import UserError, count

# Videos looked at to find unlike ones, and how many of those lend sentences.
CANDIDATES, LENDERS = 60, 40
# How far the length of a text's sentences foretells that of one more, from 0 to 1.
LIKENESS = 0.5
CLIPS_MEASURED = 200
# An author is a system or this, which stands for the references. No system's name is empty.
PEOPLE = ""

Screen = list[PlannedItem]


def are_descriptions(sample: Sequence[Clip], words: float, uniform: bool = True) -> bool:
    """Whether captions of this mean length are long, and have sentences to plant others among."""
    if words < LONG_WORDS:
        return False
    texts = [text for clip in sample[:CLIPS_MEASURED] for text in clip.captions.values()]
    return 4 * sum(len(split(shown(text, uniform))) > 1 for text in texts) >= len(texts)


class Descriptions:
    def __init__(
        self, clips: Sequence[Clip], sentences_each: int, uniform: bool, dice: Dice
    ) -> None:
        self.clips = {clip.video: clip for clip in clips}
        self.videos = list(self.clips)
        self._sentences_each, self._uniform, self._dice = sentences_each, uniform, dice
        self.text, self.pieces = cache(self._text_of), cache(self._pieces_of)
        self._subjects = cache(self._subjects_of)

    def mismatched(self, video: str, systems: Sequence[str], taken: set[str]) -> Screen:
        """These systems' descriptions of an unlike video, which joins those `taken`."""
        for other in self.unlike(video, taken):
            everyone = dict.fromkeys([*systems, *self.clips[other].captions])
            texts = dict.fromkeys(self.text(other, system) for system in everyone)
            if said := [text for text in texts if content_words(text)]:
                taken.add(other)
                return [PlannedItem(Kind.MISMATCH, video, text) for text in said[: len(systems)]]
        raise self._too_alike()

    def planted(
        self, hosts: Sequence[tuple[str, str]], busy: set[str], old: PlannedItem | None = None
    ) -> list[PlannedItem]:
        """One for each video and author. No false sentence comes from a `busy` video or `old`."""
        whole = [self.pieces(*host) for host in hosts]
        numbers = [min(self._sentences_each, max(len(own) - 1, 2)) for own in whole]
        rooms = [planting.room_for(own, n) for own, n in zip(whole, numbers, strict=True)]
        items, used = [], {piece.sentence for piece in split(old.caption if old else "")}
        for (video, author), room, places in zip(
            hosts, rooms, planting.choose_places(rooms, numbers, self._dice), strict=True
        ):
            lent = [self.pieces(other, author) for other in self.unlike(video, busy)[:LENDERS]]
            false = [self.false_sentence(video, room, lent, place == 0, used) for place in places]
            text, spans = planting.plant(room, false, places, self._dice)
            items.append(PlannedItem(Kind.PLANTED, video, text, planted=spans))
        return items

    def false_sentence(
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
        text = planting.shorten(self.pieces(video, author))
        return PlannedItem(Kind.SHORTENED, video, shown(text, self._uniform))

    def unlike(self, video: str, busy: Collection[str]) -> list[str]:
        """Other videos, the least like it first."""
        others = self.videos
        if len(others) > CANDIDATES:
            others = list(dict.fromkeys(self._dice.pick(others) for _ in range(CANDIDATES)))
        subjects = self._subjects(video)

        def likeness(other: str) -> tuple[bool, float]:
            theirs = self._subjects(other)
            # As a share of both videos' words, short descriptions would always be the least like.
            return other in busy, len(subjects & theirs) / len(theirs)

        different = [other for other in others if self._subjects(other) - subjects]
        return sorted(self._dice.shuffled(different), key=likeness)

    def _text_of(self, video: str, author: str) -> str:
        clip = self.clips[video]
        longest = max(clip.references, key=len, default="")
        return shown(longest if author == PEOPLE else clip.captions[author], self._uniform)

    def texts_of(self, video: str) -> list[str]:
        return [self.text(video, system) for system in self.clips[video].captions]

    def _pieces_of(self, video: str, author: str) -> list[Piece]:
        return split(self.text(video, author))

    def _subjects_of(self, video: str) -> frozenset[str]:
        clip = self.clips[video]
        return content_words(" ".join([*clip.references, *self.texts_of(video)]))

    def _too_alike(self) -> UserError:
        return UserError(
            "Controls are made from descriptions of other videos, but these "
            f"{count(len(self.videos), 'video')} are described too much alike."
        )
