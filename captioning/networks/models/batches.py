"""The training captions, dealt into batches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from captioning.networks.models.packing import (
    Clips,
    FrameTable,
    Indices,
    Packing,
    Steps,
    with_filler,
)
from captioning.networks.models.prefix_tree import Lesson, PrefixTree


@dataclass(frozen=True)
class Batch:
    """A tree of captions, and their videos. Nothing that captions share is there twice."""

    lessons: list[Lesson]
    clips: Clips
    video_steps: Steps  # each video runs for as long as its longest caption
    steps: Steps
    # A row for each word that a video's captions read, then filler.
    input_video: Tensor
    input_word: Tensor
    # A row for each of the tree's, then filler.
    video: Tensor
    video_row: Tensor  # in `video_steps`
    input: Tensor
    weight: Tensor  # of the captions that pass through it
    # A row for each word that follows one of the tree's.
    target_row: Tensor
    target_word: Tensor
    target_weight: Tensor
    # Under scheduled sampling, the tree's `samples` for each step.
    samples: tuple[Tensor, ...]


class Corpus:
    """The training captions as numbers, with their videos. `beta` is that of equation 13."""

    def __init__(
        self, table: FrameTable, captions: Sequence[Sequence[Sequence[int]]], beta: float = 0
    ) -> None:
        self.table, self.beta = table, beta
        self.captions = [caption for of_video in captions for caption in of_video]
        self.video = np.repeat(np.arange(len(captions)), [len(each) for each in captions])
        self.lengths = np.array([len(caption) for caption in self.captions])

    def __len__(self) -> int:
        return len(self.video)

    def shuffle(
        self,
        rng: np.random.Generator,
        batch_size: int,
        together: int,
        weights: NDArray[np.float64] | None = None,
    ) -> list[Indices]:
        """Deal an epoch into batches, keeping a video's captions in runs of `together`.

        Each caption comes once, or as often as its weight, rounded up or down at random.
        A video's weights have mean 1, so it comes as often either way.
        """
        order = np.arange(len(self))
        if weights is not None:
            order = np.searchsorted(weights.cumsum()[:-1], order + rng.random(), side="right")
        order = order[np.lexsort((rng.random(len(self)), self.video))]
        place = np.arange(len(self)) - np.searchsorted(self.video, self.video)
        run = np.cumsum(place % together == 0) - 1
        order = order[np.argsort(rng.permutation(run[-1] + 1)[run], kind="stable")]
        return np.split(order, range(batch_size, len(order), batch_size))

    def batch(self, captions: Indices, rng: np.random.Generator, sampling: float = 0) -> Batch:
        """Pack these captions. Each input after the first is sampled with chance `sampling`."""
        captions = captions[np.argsort(-self.lengths[captions], kind="stable")]
        lengths = self.lengths[captions]

        # Videos are numbered in the order of their longest captions, so they pack as well.
        _, first, inverse = np.unique(self.video[captions], return_index=True, return_inverse=True)
        longest = np.sort(first)
        videos = Packing(lengths[longest])
        lessons = list(
            map(
                Lesson,
                np.searchsorted(longest, first)[inverse].tolist(),
                [self.captions[caption] for caption in captions],
                (lengths ** -float(self.beta) / len(captions)).tolist(),
                (rng.random((len(captions), lengths[0])) < sampling).tolist(),
            )
        )
        tree = PrefixTree(lessons)
        parents, inputs = np.array(tree.rows).T
        input_video, input_word = np.array(list(tree.inputs)).T
        target_row, target_word = np.array(list(tree.targets)).T
        weights = np.array(list(tree.targets.values()))
        video = input_video[inputs]

        send = self.table.send
        samples: tuple[Tensor, ...] = ()
        if every_sample := [sample for step in tree.samples for sample in step]:
            samples = send(every_sample).split_with_sizes([len(step) for step in tree.samples])

        def filled(rows: Indices) -> Tensor:
            return send(np.concatenate([rows, [0] * (with_filler(len(rows)) - len(rows))]))

        def as_values(numbers: NDArray[np.generic]) -> Tensor:
            return torch.from_numpy(numbers).to(self.table.values)

        return Batch(
            lessons=lessons,
            clips=self.table.clips(self.video[captions[longest]]),
            video_steps=self.table.steps(videos),
            steps=Steps(tree.sizes, send(parents)),
            input_video=filled(input_video),
            input_word=filled(input_word.clip(min=0)),
            video=filled(video),
            video_row=filled(videos.starts.repeat(tree.sizes) + video),
            input=filled(inputs),
            weight=as_values(np.bincount(target_row, weights, with_filler(len(video)))),
            target_row=send(target_row),
            target_word=send(target_word),
            target_weight=as_values(weights),
            samples=samples,
        )
