"""What a HIT is made of, and how long it should be."""

from dataclasses import dataclass
from enum import StrEnum
from math import ceil

from captioning.errors import UserError, count

USUAL_SYSTEM_ITEMS = 70
USUAL_CONTROLS = 10
FEWEST_CONTROLS = 6
CONTROL_KINDS = 3
USUAL_OVERLAP = 0.1  # the share of HITs that everyone in a small panel does
LONGEST_HIT_SECONDS = 30 * 60

WORDS_READ_A_SECOND = 200 / 60
SECONDS_TO_ANSWER = 4.0
# For the consent form, the instructions and the practice.
SECONDS_BEFORE_HIT = 120

USUAL_ROUNDS, MOST_ROUNDS = 6, 20

MOST_PER_SCREEN = 6
FEWEST_CONTROL_SCREENS = 3

# One mark in this many words, each as slow as an answer. It is assumed, not measured.
WORDS_A_MARK = 100

# From this mean length, captions are descriptions, and have controls of their own.
LONG_WORDS = 35
FEWEST_PLANTED, USUAL_PLANTED = 2, 3  # texts in a HIT
PLANTED_SENTENCES = 6
LONGEST_PLANTED = 150  # words
# What planting adds to a text that is too short to give up as many true sentences.
PLANTED_WORDS = 25
SHORTENED_SHARE = 1 / 3
MOST_CONTROL_SHARE = 0.3  # of a HIT's time


class Kind(StrEnum):
    SYSTEM = "system"
    REPEAT = "repeat"
    REFERENCE = "reference"
    DEGRADED = "degraded"
    MISMATCH = "mismatch"
    # For long descriptions: a true one with false sentences put in, and one with much left out.
    PLANTED = "planted"
    SHORTENED = "shortened"


class Method(StrEnum):
    GUARDED = "guarded"
    CLASSIC = "classic"


METHODS = tuple(method.value for method in Method)


def check_method(method: str) -> None:
    if method not in METHODS:
        raise UserError(f"There is no method {method!r}. Choose {' or '.join(METHODS)}.")


@dataclass(frozen=True)
class Effort:
    """What a typical item asks of an assessor."""

    video_seconds: float
    words: float
    questions: int = 1
    marking: bool = False
    # The time that people take, over what the constants here give.
    pace: float = 1.0

    def seconds(self, per_screen: int = 1, words: float | None = None) -> float:
        """To read a caption and answer, with its share of watching the video."""
        words = self.words if words is None else words
        answers = self.questions + self.marking * words / WORDS_A_MARK
        reading = words / WORDS_READ_A_SECOND
        return self.pace * (self.video_seconds / per_screen + reading + SECONDS_TO_ANSWER * answers)


@dataclass(frozen=True)
class Design:
    """A full HIT: system items, then `controls` each of references, degraded references, and
    mismatches (guarded) or repeats (classic). Evening out may leave a HIT fewer system items.

    With several captions a screen, it has `controls` screens with a mismatch, and as many inverted.

    For `long_text`, it has `controls` descriptions with planted sentences, a shortened one if
    `omissions`, and `mismatch_screens` on which every description is of another video.
    """

    method: Method
    system_items: int = USUAL_SYSTEM_ITEMS
    controls: int = USUAL_CONTROLS
    per_screen: int = 1
    long_text: bool = False
    omissions: bool = False

    def __post_init__(self) -> None:
        check_method(self.method)
        if self.long_text:
            self._check_long_text()
            return
        if self.per_screen > 1:
            self._check_screens()
            return
        if self.controls < FEWEST_CONTROLS:
            raise UserError(
                f"A HIT needs at least {FEWEST_CONTROLS} controls of each kind to tell careful "
                f"assessors from careless ones, not {self.controls}."
            )
        if self.system_items < self.controls:
            raise UserError(
                f"A HIT with {self.controls} controls of each kind needs at least "
                f"{(CONTROL_KINDS + 1) * self.controls} items, not {self.size}."
            )

    def _check_screens(self) -> None:
        if self.method == Method.CLASSIC:
            raise UserError("The classic method shows one caption a screen. Choose guarded.")
        if self.controls < FEWEST_CONTROL_SCREENS:
            raise UserError(
                f"A HIT needs at least {FEWEST_CONTROL_SCREENS} control screens of each kind to "
                f"tell careful assessors from careless ones, not {self.controls}."
            )
        if self.system_items < self.per_screen:
            raise UserError(
                f"A HIT with {self.controls} control screens of each kind needs at least "
                f"{self.control_items + self.per_screen} items, not {self.size}."
            )

    def _check_long_text(self) -> None:
        if self.method == Method.CLASSIC:
            raise UserError("The classic method has no controls for descriptions. Choose guarded.")
        if self.controls < FEWEST_PLANTED:
            raise UserError(
                f"A HIT needs at least {FEWEST_PLANTED} descriptions with planted sentences to "
                f"tell careful assessors from careless ones, not {self.controls}."
            )
        if self.system_items < self.per_screen:
            raise UserError(
                f"A HIT with {self.controls} planted descriptions needs at least "
                f"{self.control_items + self.per_screen} items, not {self.size}."
            )

    @property
    def mismatch_screens(self) -> int:
        """For long text. Larger screens cost more, and each is more evidence."""
        return self.controls + 2 - min(self.per_screen, 3)

    @property
    def sentences_each(self) -> int:
        """Those planted in one description."""
        return max(2, PLANTED_SENTENCES // self.controls)

    @property
    def control_items(self) -> int:
        """All that is on control screens, with any systems' captions that fill them."""
        if self.long_text:
            damaged = slots_for(self.controls + self.omissions, self.per_screen)
            return damaged + self.mismatch_screens * self.per_screen
        kinds = CONTROL_KINDS if self.per_screen == 1 else 2
        return kinds * self.controls * self.per_screen

    @property
    def size(self) -> int:
        return self.system_items + self.control_items

    @property
    def label(self) -> str:
        if self.long_text:
            screens = self.system_items // self.per_screen
            controls = f"{self.mismatch_screens}m+{self.controls}p+{self.omissions:d}s"
            return f"({screens}+{controls})x{self.per_screen}"
        if self.per_screen > 1:
            screens = self.system_items // self.per_screen
            return f"({screens}+{self.controls}+{self.controls})x{self.per_screen}"
        return "+".join(map(str, [self.system_items, *[self.controls] * CONTROL_KINDS]))

    def seconds(self, effort: Effort, items: float | None = None) -> float:
        """The time to rate a HIT of so many items, by default a full one."""
        each = effort.seconds(self.per_screen)
        return (items or self.size) * each + sum(
            effort.seconds(self.per_screen, words) - each for words in self._damaged_words(effort)
        )

    def control_share(self, effort: Effort) -> float:
        """For long text: the share of a full HIT's time that rates no system."""
        mismatches = [effort.words] * self.mismatch_screens * self.per_screen
        lengths = mismatches + self._damaged_words(effort)
        return sum(effort.seconds(self.per_screen, n) for n in lengths) / self.seconds(effort)

    def _damaged_words(self, effort: Effort) -> list[float]:
        planted = min(effort.words + PLANTED_WORDS, LONGEST_PLANTED)
        damaged = [planted] * self.controls + [effort.words * SHORTENED_SHARE] * self.omissions
        return damaged if self.long_text else []

    def hits_for(self, captions: int) -> int:
        """How many HITs hold this many distinct captions or, with several a screen, slots."""
        return ceil(captions / self.system_items)


def shared_hits(hits: int, ratings: int, panel: int | None, overlap: float) -> int:
    """How many HITs a whole panel does, beyond those that their ratings already ask of them all."""
    return ceil(round(hits * overlap, 9)) if panel and panel > ratings else 0


def item_seconds(video_seconds: float, caption_words: float, per_screen: int = 1) -> float:
    """The time to read a caption and set its slider, with its share of watching the video."""
    return Effort(video_seconds, caption_words).seconds(per_screen)


def slots_for(captions: int, per_screen: int) -> int:
    """Those on the whole screens that one video's captions take."""
    return ceil(captions / per_screen) * per_screen


def choose_design(
    method: Method,
    *,
    videos: int,
    captions: int,
    systems: int,
    seconds_per_item: float,
    size: int | None = None,
    controls: int | None = None,
) -> tuple[Design, list[str]]:
    """Fit the HIT to a study of `captions` distinct captions, with notes for the researcher.

    `size` (items a HIT) and `controls` (of each kind) are the researcher's own and are obeyed.
    """
    if captions < FEWEST_CONTROLS:
        raise UserError(
            f"A sound HIT needs at least {FEWEST_CONTROLS} different captions to rate, and "
            f"{count(videos, 'video')} with {count(systems, 'system')} give {captions}. "
            "Add videos or systems."
        )

    def holding(system_items: int) -> Design:
        share = system_items * USUAL_CONTROLS / USUAL_SYSTEM_ITEMS
        each = _controls_for(share, videos) if controls is None else controls
        return Design(method, max(system_items, each), each)

    if size is not None:
        share = size * USUAL_CONTROLS / Design(method).size
        each = _controls_for(share, videos) if controls is None else controls
        design = Design(method, size - CONTROL_KINDS * each, each)
        return design, _notes(design, "As asked", systems, seconds_per_item, is_shortest=False)

    # Shorter than this, a HIT would be nearly all controls or would leave systems out.
    fewest = min(max(2 * FEWEST_CONTROLS, systems), USUAL_SYSTEM_ITEMS)
    most = USUAL_SYSTEM_ITEMS
    while most > fewest and holding(most).size * seconds_per_item > LONGEST_HIT_SECONDS:
        most -= 1
    design = holding(most)
    if design.hits_for(captions) <= 2:
        design = holding(ceil(captions / design.hits_for(captions)))

    if most < USUAL_SYSTEM_ITEMS:
        why = f"To stay near {LONGEST_HIT_SECONDS // 60} minutes"
    elif design == Design(method, controls=controls or USUAL_CONTROLS):
        why = "As asked"
    else:
        why = f"For a small study ({count(videos, 'video')}, {count(captions, 'caption')})"
    return design, _notes(design, why, systems, seconds_per_item, is_shortest=True)


def _controls_for(share: float, videos: int) -> int:
    # At most half the videos: if each has one reference, the other half supply the mismatches.
    return max(FEWEST_CONTROLS, min(round(share), videos // 2))


def _notes(
    design: Design, why: str, systems: int, seconds_per_item: float, *, is_shortest: bool
) -> list[str]:
    notes = []
    usual = Design(design.method)
    if design != usual:
        note = f"{why}, a HIT has up to {design.size} items ({design.label}, not {usual.label})."
        if design.controls < usual.controls:
            note += (
                f" With {design.controls} controls of each kind, one HIT is weaker evidence of an "
                "assessor's care, so a careful one is more likely to be dropped."
            )
        extra = (design.size / design.system_items) / (usual.size / usual.system_items) - 1
        if extra >= 0.02:
            note += (
                f" Controls are {1 - design.system_items / design.size:.0%} of the items, so each "
                f"rated caption costs {extra:.0%} more."
            )
        notes.append(note)
    if design.system_items < systems:
        notes.append(
            f"A HIT has room for {design.system_items} of the {systems} systems, so assessors meet "
            "different systems and z-scores are noisier. A larger HIT size would hold them all."
        )
    return notes + on_length(design.size * seconds_per_item, is_shortest=is_shortest)


def on_length(seconds: float, *, is_shortest: bool) -> list[str]:
    if seconds <= LONGEST_HIT_SECONDS:
        return []
    subject = "Even the shortest sound HIT" if is_shortest else "A HIT of this size"
    return [
        f"{subject} takes about {ceil(seconds / 60)} minutes. Assessors tire and give up "
        f"beyond {LONGEST_HIT_SECONDS // 60}: pay for the time, or use shorter videos."
    ]
