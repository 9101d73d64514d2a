"""Hidden controls for several captions a screen.

Systems mostly agree, so a mismatch among them is the odd one out, and can be marked down with the
video hidden. So both kinds of control screen hold the systems' captions of one video and a
reference of another. They differ only in which of the two videos plays, and no text tells that.
"""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean

from assessment.method.design import Design, Kind
from assessment.method.hits.blocks import Balancer
from assessment.method.hits.controls import good_captions, nothing_to_use
from assessment.method.hits.items import Clip, PlannedItem
from assessment.method.hits.seeds import Dice
from assessment.method.text.words import content_words, word_count, wording
from captioning.errors import UserError

CANDIDATES, CHOICES = 40, 5
FEWEST_VIDEOS = 6

Screen = list[PlannedItem]


class ControlScreens:
    """Supplies them HIT after HIT, using the sample's videos in turn."""

    def __init__(
        self,
        sample: Sequence[Clip],
        captions: Mapping[str, Sequence[PlannedItem]],
        design: Design,
        balancer: Balancer,
        dice: Dice,
        anchor: str | None,
    ) -> None:
        self._captions, self._design, self._balancer, self._dice = captions, design, balancer, dice
        self._good = {clip.video: good_captions(clip, anchor) for clip in sample}
        if not any(self._good.values()):
            raise nothing_to_use(sample, anchor)
        self._videos = [video for video, texts in self._good.items() if texts]
        if len(self._videos) < FEWEST_VIDEOS:
            source = f"a caption by the anchor {anchor}" if anchor else "a reference"
            raise UserError(
                f"Several captions a screen take {FEWEST_VIDEOS} videos that have {source}, and "
                f"the sample has {len(self._videos)}. Rate more videos, or one caption a screen."
            )
        self._turns = deque(dice.shuffled(self._videos))
        self._subjects = cache(self._subjects_of)

    def for_hit(self, busy: set[str]) -> list[Screen]:
        """`busy` are the HIT's own videos, whose captions would give a control away."""
        screens, used = [], set[str]()
        for inverted in (False, True) * self._design.controls:
            many = self._next_video(busy, used)
            odd = self._unlike(many, busy, used)
            used |= {many, odd}
            screens.append(self._screen(many, odd, inverted))
        return screens

    def _screen(self, many: str, odd: str, inverted: bool) -> Screen:
        said = [item for item in self._captions[many] if item.caption.strip()]
        said = said or list(self._captions[many])
        # People write longer than many systems, which would mark the odd one out.
        usual = fmean(word_count(item.caption) for item in said)
        references = self._dice.shuffled(self._good[odd])
        reference = min(references, key=lambda text: abs(word_count(text) - usual))
        own = [item for item in said if wording(item.caption) != wording(reference)]
        if not own:
            raise UserError(
                f"Controls are made from captions of other videos, but {many} and {odd} are "
                "described alike, and no two videos here differ more."
            )
        # The reference takes a caption's place, so that the screen is as long as any other.
        number = max(min(len(own), self._design.per_screen) - 1, 1)
        if not inverted:
            return [*self._balancer.some(own, number), PlannedItem(Kind.MISMATCH, many, reference)]
        others = self._dice.shuffled(own)[:number]
        mismatches = [PlannedItem(Kind.MISMATCH, odd, item.caption) for item in others]
        return [*mismatches, PlannedItem(Kind.REFERENCE, odd, reference)]

    def _next_video(self, busy: set[str], used: set[str]) -> str:
        """Of the next few, the one whose systems agree most with each other and the references.

        They must outscore a mismatch, and leave no doubt about which caption is the odd one out.
        """
        few = [self._turns[place] for place in range(min(CANDIDATES, len(self._turns)))]
        fresh = [video for video in few if video not in busy | used]
        choices = (fresh or [video for video in few if video not in used] or few)[:CHOICES]
        video = max(choices, key=self._fit)
        for passed in choices:
            self._turns.remove(passed)
            self._turns.append(passed)
        return video

    def _fit(self, video: str) -> tuple[bool, float]:
        true = content_words(" ".join(self._good[video]))
        said = [content_words(item.caption) for item in self._captions[video]]
        uses = Counter(word for own in said for word in own)
        agreed = all(any(uses[word] > 1 for word in own) for own in said)
        return agreed, sum(len(own & true) / (len(own) or 1) for own in said) / len(said)

    def _unlike(self, video: str, busy: set[str], used: set[str]) -> str:
        others = self._videos
        if len(others) > CANDIDATES:
            others = [self._dice.pick(others) for _ in range(CANDIDATES)]
        subjects = self._subjects(video)

        def likeness(other: str) -> tuple[bool, int, bool, bool]:
            shared = len(subjects & self._subjects(other))
            return other == video, shared, other in used, other in busy

        return min(self._dice.shuffled(others), key=likeness)

    def _subjects_of(self, video: str) -> frozenset[str]:
        texts = [*self._good[video], *(item.caption for item in self._captions[video])]
        return content_words(" ".join(texts))
