"""A running average of the weights.

While the learning rate is high, the weights jitter, and greedy captions with them. A small validate
split then picks an epoch by luck. The average is steady, so that any epoch is a safe pick.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor


class Average:
    """An exponential moving average over about `horizon` steps. At 1 or less, it is off."""

    def __init__(self, weights: Sequence[Tensor], horizon: float) -> None:
        self.weights = [weight.detach() for weight in weights] if horizon > 1 else []
        self.horizon = horizon
        self.means = {str(n): torch.zeros_like(weight) for n, weight in enumerate(self.weights)}

    def update(self, steps_taken: int) -> None:
        for mean, weight in zip(self.means.values(), self.weights, strict=True):
            mean.lerp_(weight, 1 / min(steps_taken, self.horizon))

    def restore(self, means: dict[str, Tensor]) -> None:
        for name, mean in self.means.items():
            mean.copy_(means[name])

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Swap the averaged weights into the network until the block ends."""
        own = [weight.clone() for weight in self.weights]
        for weight, mean in zip(self.weights, self.means.values(), strict=True):
            weight.copy_(mean)
        try:
            yield
        finally:
            for weight, kept in zip(self.weights, own, strict=True):
                weight.copy_(kept)
