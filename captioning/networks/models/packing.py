"""Sequences without padding, and the videos' frames laid out so.

Rows are *packed* step by step: those of step 0, then those of step 1, and so on. All indices are
worked out on the host, so a training step never has to ask the device anything.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

Indices = NDArray[np.int64]

# In bf16 a CPU compiles a kernel for each new shape of matrix product. A few filler rows, which
# count for nothing, keep the shapes few.
ROW_MULTIPLE = 16


def with_filler(rows: int) -> int:
    return rows + -rows % ROW_MULTIPLE


def take(table: Tensor, rows: Tensor) -> Tensor:
    """table[rows], but with a gradient that is summed in a repeatable order."""
    return torch.nn.functional.embedding(rows, table)


def sum_into(values: Tensor, rows: Tensor, count: int) -> Tensor:
    """The gradient of `take`: `count` rows, each the sum of the values that name it."""
    sums: Tensor = torch.ops.aten.embedding_dense_backward(values, rows, count, -1, False)
    return sums


@dataclass(frozen=True)
class Steps:
    """Each row goes on from its parent: a row of the step before, or a first state."""

    sizes: list[int]
    parents: Tensor  # (rows,) counted from the start of that step

    def split(self, rows: Tensor) -> tuple[Tensor, ...]:
        """A view of each step's rows, and a last one of any filler."""
        return rows.split_with_sizes([*self.sizes, len(rows) - sum(self.sizes)])


class Packing:
    """The layout of sequences with these lengths, which must not increase."""

    def __init__(self, lengths: Indices) -> None:
        running = np.arange(lengths[0])[:, None] < lengths
        self.step, self.sequence = np.nonzero(running)
        sizes = running.sum(1)
        self.sizes: list[int] = sizes.tolist()
        self.starts = sizes.cumsum() - sizes


@dataclass(frozen=True)
class Clips:
    """The packed frames of some videos."""

    table: Tensor  # every video's frames
    rows: Tensor  # (frames,) where each packed frame is in the table
    video: Tensor  # (frames,) whose it is
    last: Tensor  # (videos,) the packed row of each video's last frame
    steps: Steps

    def frames(self) -> Tensor:
        return take(self.table, self.rows)


class FrameTable:
    """All videos' inputs in one tensor, which stays on the device."""

    def __init__(self, videos: Sequence[Tensor]) -> None:
        self.lengths = np.array([len(frames) for frames in videos])
        self.starts = self.lengths.cumsum() - self.lengths
        self.values = torch.cat(list(videos))

    def send(self, indices: ArrayLike) -> Tensor:
        return torch.from_numpy(np.asarray(indices, np.int64)).to(self.values.device)

    def steps(self, packing: Packing) -> Steps:
        return Steps(packing.sizes, self.send(packing.sequence))

    def clips(self, videos: Indices) -> Clips:
        lengths = self.lengths[videos]
        order = np.argsort(-lengths, kind="stable")
        packing = Packing(lengths[order])
        video = order[packing.sequence]
        rows = self.starts[videos[video]] + packing.step
        last = packing.starts[lengths - 1] + np.argsort(order)
        send = self.send
        return Clips(self.values, send(rows), send(video), send(last), self.steps(packing))
