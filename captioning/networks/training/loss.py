"""A batch's loss: scheduled sampling and length modulation (Chen et al. 2020, III-B and III-C)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from captioning.networks.hardware import Hardware
from captioning.networks.models.batches import Batch, Corpus
from captioning.networks.models.network import Network, State
from captioning.networks.models.packing import take
from captioning.networks.models.recurrence import matmul_type
from captioning.networks.seeds import Noise
from captioning.networks.settings import Settings


@dataclass(frozen=True)
class Draws:
    """One step's randomness. A dropout mask holds for all of a video's frames, or words."""

    features: Tensor  # (videos, input size)
    words: Tensor  # (videos, word size)
    outputs: Tensor  # (videos, hidden size)
    quantiles: Tensor  # (steps, captions), for drawing words

    @classmethod
    def of(cls, batch: Batch, settings: Settings, noise: Noise) -> "Draws":
        videos = len(batch.clips.last)
        return cls(
            noise.mask(settings.feature_dropout, videos, batch.clips.table.shape[1]),
            noise.mask(settings.word_dropout, videos, settings.word_size),
            noise.mask(settings.output_dropout, videos, settings.hidden_size),
            noise.uniform(len(batch.steps.sizes), len(batch.lessons)),
        )


def batch_loss(
    network: Network, batch: Batch, draws: Draws, settings: Settings, hardware: Hardware
) -> Tensor:
    """Equation 13 over the batch size: the mean of -log p(caption) / length^β."""
    clips = batch.clips
    # Autocast keeps its copies of the weights until its block ends, and the copies made while
    # sampling carry no gradient. Hence three blocks.
    with hardware.autocast():
        state = network.encode(clips.frames() * take(draws.features, clips.video), clips)
    words = batch.input_word
    if batch.samples:
        with hardware.autocast(), torch.no_grad():
            words = _sample_inputs(network, state, batch, draws, settings.sampling)
    with hardware.autocast():
        outputs = network.unroll(words, state, take(draws.words, batch.input_video), batch)
        vectors, table = network.read_out(outputs * take(draws.outputs, batch.video))
        loss: Tensor = _CrossEntropy.apply(vectors, table, network.word_bias, batch)  # type: ignore[no-untyped-call]
    return loss


@torch.no_grad()
def mean_loss(network: Network, corpus: Corpus, settings: Settings, hardware: Hardware) -> float:
    """The loss for each caption of a corpus, under teacher forcing."""
    rng, noise = np.random.default_rng(0), Noise(hardware.device, 0)
    total = torch.zeros((), device=hardware.device)
    for captions in corpus.shuffle(rng, 128, together=len(corpus)):
        batch = corpus.batch(captions, rng)
        draws = Draws.of(batch, settings, noise)
        total += batch_loss(network, batch, draws, settings, hardware) * len(captions)
    return float(total) / len(corpus)


def _sample_inputs(
    network: Network, state: State, batch: Batch, draws: Draws, strategy: str
) -> Tensor:
    """The inputs, with the network's own words where the batch asks for them (algorithm 2).

    No gradient flows through a drawn word. Drawing them first, under the same dropout, therefore
    changes nothing, and lets the pass that learns treat all steps at once.
    """
    inputs, steps = batch.input_word.clone(), batch.steps
    parents, videos, reads = map(steps.split, (steps.parents, batch.video, batch.input))
    for step, samples in enumerate(batch.samples[:-1]):
        state = tuple(take(part, parents[step]) for part in state)
        words = inputs.index_select(0, reads[step])
        outputs, state = network.step(words, state, take(draws.words, videos[step]))
        if len(samples):
            captions, rows, to_fill = samples.T
            logits = network.logits(take(outputs * take(draws.outputs, videos[step]), rows))
            if strategy == "argmax":
                words = logits.argmax(1)
            else:
                below = logits.softmax(1, dtype=draws.quantiles.dtype).cumsum(1)
                quantiles = draws.quantiles[step].index_select(0, captions)[:, None]
                words = torch.searchsorted(below, quantiles * below[:, -1:])[:, 0]
                words.clamp_max_(below.shape[1] - 1)  # if training diverged, NaN sorts last
            inputs.index_copy_(0, to_fill, words)
    return inputs


class _CrossEntropy(torch.autograd.Function):
    """The output layer and its weighted loss in one (rows, vocabulary) buffer, not autograd's 4."""

    @staticmethod
    def forward(ctx: Any, vectors: Tensor, table: Tensor, bias: Tensor, batch: Batch) -> Tensor:
        fast = matmul_type(table)
        vectors, table = vectors.to(fast), table.to(fast)
        chances = torch.addmm(bias.to(fast), vectors, table.T).to(bias.dtype)
        torch.softmax(chances, 1, out=chances)
        targets = batch.target_row * len(table) + batch.target_word
        right = chances.view(-1).index_select(0, targets)
        wanted = batch.target_weight / batch.weight.index_select(0, batch.target_row)
        chances.view(-1).index_copy_(0, targets, right - wanted)
        ctx.save_for_backward(vectors, table, chances, batch.weight)
        return -(right.clamp_min(torch.finfo(right.dtype).tiny).log() * batch.target_weight).sum()

    @staticmethod
    def backward(ctx: Any, *given: Tensor) -> tuple[Tensor | None, ...]:
        vectors, table, errors, shares = ctx.saved_tensors
        shares = shares * given[0]
        d_bias = shares @ errors
        errors, shares = errors.to(table.dtype), shares[:, None]
        d_table = None
        if ctx.needs_input_grad[1]:
            d_table = errors.T @ (vectors * shares).to(table.dtype)
        return (errors @ table) * shares, d_table, d_bias, None
