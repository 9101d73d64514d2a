"""What training and search need from a captioning network."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from captioning.networks.models.batches import Batch
from captioning.networks.models.packing import Clips
from captioning.networks.settings import Settings

# Whatever a network carries from word to word. Each tensor has a row for each sequence.
State = tuple[Tensor, ...]


def matrix(*shape: int) -> nn.Parameter:
    """A weight of (..., inputs, outputs) that keeps its input's variance."""
    return nn.Parameter(torch.randn(shape) * shape[-2] ** -0.5)


def gate_bias(size: int, forget: float) -> nn.Parameter:
    return nn.Parameter(torch.tensor([0.0, 0.0, forget, 0.0]).repeat_interleave(size))


class Network(nn.Module, ABC):
    """Networks hold no randomness: dropout comes in as masks, so two passes can share it."""

    centre: Tensor
    spread: Tensor
    condenser: Tensor | None

    def __init__(self, settings: Settings, feature_size: int, words: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(feature_size))
        self.register_buffer("spread", torch.ones(feature_size))
        size = settings.condensed_size
        self.register_buffer("condenser", torch.zeros(feature_size, size) if size else None)
        self.frame_size = size or feature_size
        self.hidden_size = settings.hidden_size
        self.word_vectors = nn.Parameter(torch.randn(words, settings.word_size) * 0.2)
        self.word_bias = nn.Parameter(torch.zeros(words))

    def standardise_by(self, frames: Tensor) -> None:
        variance, self.centre = torch.var_mean(frames, 0, correction=0)
        # The floor keeps a feature that barely moves in training from exploding later.
        self.spread = (variance + 0.1 * variance.mean() + 1e-12).sqrt()

    def standardised(self, frames: Tensor) -> Tensor:
        return (frames.to(self.centre) - self.centre) / self.spread

    def condensed(self, frames: Tensor) -> Tensor:
        frames = self.standardised(frames)
        return frames if self.condenser is None else frames @ self.condenser

    def outputs(self, states: Tensor) -> Tensor:
        return states[:, : self.hidden_size]

    def logits(self, outputs: Tensor) -> Tensor:
        return nn.functional.linear(*self.read_out(outputs), self.word_bias)

    @abstractmethod
    def prepare(self, frames: Tensor) -> Tensor:
        """The part of one video's input that training does not change, as (steps, size)."""

    @abstractmethod
    def encode(self, frames: Tensor, clips: Clips) -> State:
        """Each video's state before its first word, from the prepared and packed frames."""

    @abstractmethod
    def step(self, words: Tensor, state: State, mask: Tensor | float = 1) -> tuple[Tensor, State]:
        """Read one word of each sequence. Return the outputs and the next state."""

    @abstractmethod
    def unroll(self, words: Tensor, state: State, mask: Tensor, batch: Batch) -> Tensor:
        """What `step` would output at every row, from a word an input and a state a video."""

    @abstractmethod
    def read_out(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        """Two matrices, (rows, n) and (vocabulary, n), whose rows' dot products score the words."""
