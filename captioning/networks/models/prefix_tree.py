"""Captions of one video that begin alike, merged into a tree.

The network's state after "a man is" is the same whatever word comes next, so one row serves every
caption that begins so. Loss and gradients are those of the captions taken one by one.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from captioning.networks.models.vocabulary import START


@dataclass(frozen=True)
class Lesson:
    """One caption to learn."""

    video: int
    words: Sequence[int]
    weight: float
    # For each word: is the next input the network's own guess at it?
    sampled: Sequence[bool]


class PrefixTree:
    """Packed rows, one for each different beginning. The lessons must come longest first."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.sizes: list[int] = []
        # For each row: its parent (at step 0, its video), and the number of its input.
        self.rows: list[tuple[int, int]] = []
        # Numbers for (video, word). A word yet to be sampled is negative, and like no other.
        self.inputs: dict[tuple[int, int], int] = {}
        # The total weight of the captions that go on from a row with a word, by (row, word).
        self.targets: dict[tuple[int, int], float] = defaultdict(float)
        # For each step, what to sample from it: (lesson, its row in the step, the input to fill).
        self.samples: list[list[tuple[int, int, int]]] = []

        heads = [(lesson.video, self._input(lesson.video, START)) for lesson in lessons]
        while heads:
            heads = self._grow(lessons, heads)

    def _grow(
        self, lessons: Sequence[Lesson], heads: list[tuple[int, int]]
    ) -> list[tuple[int, int]]:
        """Add a step, from each running lesson's parent and input. Return the next step's."""
        step, places = len(self.sizes), {head: n for n, head in enumerate(dict.fromkeys(heads))}
        next_heads, samples = [], []
        for number, (lesson, head) in enumerate(zip(lessons, heads, strict=False)):
            place, word = places[head], lesson.words[step]
            self.targets[len(self.rows) + place, word] += lesson.weight
            if step + 1 < len(lesson.words):
                if lesson.sampled[step]:
                    word = -len(self.inputs)
                    samples.append((number, place, len(self.inputs)))
                next_heads.append((place, self._input(lesson.video, word)))
        self.sizes.append(len(places))
        self.rows += places
        self.samples.append(samples)
        return next_heads

    def _input(self, video: int, word: int) -> int:
        return self.inputs.setdefault((video, word), len(self.inputs))
