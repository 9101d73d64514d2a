"""From settings to an untrained network."""

import torch

from captioning.networks.models.network import Network
from captioning.networks.models.s2vt import S2VT
from captioning.networks.models.scn import SCN
from captioning.networks.settings import Settings


def build_network(settings: Settings, feature_size: int, words: int) -> Network:
    """A network with its seed's first weights. The caller's random state is left alone."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings.seed)
        return (SCN if settings.model == "scn" else S2VT)(settings, feature_size, words)
