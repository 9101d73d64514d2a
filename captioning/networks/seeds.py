"""Randomness that depends only on a seed and a place in the run, so a resumed run repeats it."""

import numpy as np
import torch
from torch import Tensor


class Noise:
    def __init__(self, device: torch.device, *seed: int) -> None:
        self.device = device
        state = np.random.SeedSequence(seed).generate_state(1)
        self.generator = torch.Generator(device).manual_seed(int(state[0]))

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device)

    def mask(self, dropout: float, *shape: int) -> Tensor:
        return (self.uniform(*shape) >= dropout) / (1 - dropout)
