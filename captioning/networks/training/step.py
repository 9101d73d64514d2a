"""One training step, and the optimiser's state between steps."""

from typing import Any

import torch
from torch import Tensor

from captioning.networks.hardware import Hardware
from captioning.networks.models.batches import Batch
from captioning.networks.models.network import Network
from captioning.networks.seeds import Noise
from captioning.networks.settings import Settings
from captioning.networks.training.averaging import Average
from captioning.networks.training.loss import Draws, batch_loss

MOMENTUM = 0.9
WARM_UP_SHARE = 0.03
STAIR_STEPS, STAIR_FACTOR = 20_350, 0.316


def learning_rate(settings: Settings, step: int, steps: int) -> float:
    """The rate for a step, counted from 0, in a run of `steps`."""
    share = 1.0
    if settings.schedule == "linear":
        share = min((step + 1) / (WARM_UP_SHARE * steps), 1 - step / steps)
    elif settings.schedule == "staircase":
        share = STAIR_FACTOR ** (step // STAIR_STEPS)
    return settings.learning_rate * share


def sampling_chance(settings: Settings, epoch: int, epochs: int) -> float:
    """How often an input is the network's own word: 0.008 × epoch in the paper's 50 epochs."""
    return 0.0 if settings.sampling == "teacher" else settings.sampling_limit * epoch / epochs


class Learner:
    def __init__(
        self, network: Network, settings: Settings, steps: int, hardware: Hardware
    ) -> None:
        self.network, self.settings, self.steps, self.hardware = network, settings, steps, hardware
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        self.average = Average(self.weights, settings.averaging * steps)
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in self.weights if weight.ndim > 1]},
            {"params": [weight for weight in self.weights if weight.ndim == 1], "weight_decay": 0},
        ]
        rate, decay = settings.learning_rate, settings.weight_decay
        self.optimiser: torch.optim.Optimizer = (
            torch.optim.AdamW(groups, rate, weight_decay=decay, fused=True)
            if settings.optimiser == "adam"
            else torch.optim.SGD(groups, rate, MOMENTUM, weight_decay=decay, fused=True)
        )

    def learn(self, batch: Batch, step: int) -> Tensor:
        """Take a step. The loss stays on the device, where reading it would stall the next one."""
        settings = self.settings
        draws = Draws.of(batch, settings, Noise(self.hardware.device, settings.seed, step + 1))
        loss = batch_loss(self.network, batch, draws, settings, self.hardware)
        torch.autograd.backward(loss)
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(self.weights, settings.clip)
        for group in self.optimiser.param_groups:
            group["lr"] = learning_rate(settings, step, self.steps)
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.average.update(step + 1)
        return loss.detach()

    def moments(self) -> dict[str, Tensor]:
        state = self.optimiser.state_dict()["state"]
        return {f"{n}.{name}": value for n, each in state.items() for name, value in each.items()}

    def restore(self, moments: dict[str, Tensor]) -> None:
        saved = self.optimiser.state_dict()
        for key, value in moments.items():
            number, name = key.split(".")
            saved["state"].setdefault(int(number), {})[name] = value
        self.optimiser.load_state_dict(saved)
