"""The fast path against the plain equations."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from captioning.networks.hardware import Hardware
from captioning.networks.seeds import Noise
from captioning.networks.training.loss import Draws, batch_loss
from captioning.networks.training.step import Learner
from tests.captioning.networks.plain import PLAIN, pad
from tests.captioning.networks.tiny import CPU, on_each_device, random_case

pytestmark = [
    pytest.mark.parametrize("model", ["s2vt", "scn"]),
    pytest.mark.usefixtures("one_thread"),
]
DROPOUT = {"feature_dropout": 0.3, "word_dropout": 0.3, "output_dropout": 0.3}


def whole_batch(corpus, settings, seed=0, sampling=0.0):
    batch = corpus.batch(np.arange(len(corpus)), np.random.default_rng(seed), sampling)
    return batch, Draws.of(batch, settings, Noise(batch.input.device, seed))


def loss_and_gradients(network, batch, draws, settings, hardware=CPU):
    network.zero_grad()
    loss = batch_loss(network, batch, draws, settings, hardware)
    loss.backward()
    learned = {name: w.grad for name, w in network.named_parameters() if w.requires_grad}
    return loss.detach(), learned


@on_each_device
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("sampling", "beta"), [("teacher", 0), ("teacher", 1), ("argmax", 0.7), ("multinomial", 0.7)]
)
def test_loss_and_every_gradient_match_the_plain_equations(model, sampling, beta, seed, device):
    settings, network, corpus = random_case(
        model, seed, device=device, sampling=sampling, beta=beta, **DROPOUT
    )
    batch, draws = whole_batch(corpus, settings, seed, 0 if sampling == "teacher" else 0.5)
    plain = PLAIN[model](network)
    expected = plain.loss(pad(batch, draws, steps=10), beta, sampling)
    expected.backward()

    loss, gradients = loss_and_gradients(network, batch, draws, settings)

    torch.testing.assert_close(loss, expected, rtol=1e-12, atol=0)
    torch.testing.assert_close(gradients, plain.gradients(), rtol=1e-9, atol=1e-12)
    assert all(gradient.any() for gradient in gradients.values())


def test_each_sampling_strategy_feeds_other_words(model):
    losses = set()
    for sampling, chance in ("teacher", 0), ("argmax", 0.5), ("multinomial", 0.5):
        settings, network, corpus = random_case(model, sampling=sampling)
        batch, draws = whole_batch(corpus, settings, sampling=chance)
        losses.add(batch_loss(network, batch, draws, settings, CPU).item())
    assert len(losses) == 3


@on_each_device
@pytest.mark.parametrize("chance", [0, 0.1])
def test_bf16_is_close_to_fp32(model, chance, device):
    settings, network, corpus = random_case(
        model, dtype=torch.float32, device=device, sampling="argmax"
    )
    # One word far ahead, so that rounding cannot change what is sampled.
    network.word_bias.data[5] = 3
    batch, draws = whole_batch(corpus, settings, sampling=chance)
    assert bool(batch.samples) == bool(chance)

    exact, expected = loss_and_gradients(network, batch, draws, settings)
    loss, gradients = loss_and_gradients(
        network, batch, draws, settings, Hardware(torch.device(device), True)
    )

    assert loss != exact
    assert loss.item() == pytest.approx(exact.item(), rel=0.01)
    for name, gradient in gradients.items():
        assert gradient.dtype == torch.float32
        assert (gradient - expected[name]).norm() < 0.05 * expected[name].norm(), name


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.seen.add(operation)
        return operation(*args, **(kwargs or {}))


def test_a_step_never_waits_for_a_value_from_the_device(model):
    settings, network, corpus = random_case(
        model, dtype=torch.float32, sampling="multinomial", clip=1
    )
    batch, _ = whole_batch(corpus, settings, sampling=0.5)
    learner = Learner(network, settings, 10, CPU)
    with Operations() as operations:
        learner.learn(batch, 0)

    waiting = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
    assert torch.ops.aten._fused_adamw_.default in operations.seen
    assert [operation for operation in operations.seen if waiting & set(operation.tags)] == []
