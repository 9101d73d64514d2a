"""Small networks and data for the captioners' tests."""

from itertools import product

import numpy as np
import pytest
import torch

from captioning.networks.hardware import Hardware
from captioning.networks.models.batches import Corpus
from captioning.networks.models.building import build_network
from captioning.networks.models.packing import FrameTable
from captioning.networks.models.vocabulary import END, UNKNOWN
from captioning.networks.settings import choose_settings
from captioning.networks.training.examples import Examples

CPU = Hardware(torch.device("cpu"))
DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
on_each_device = pytest.mark.parametrize("device", DEVICES)
WORDS = 12
SMALL = {"hidden_size": 32, "word_size": 24, "factor_size": 16, "tagger_size": 32, "meteor": False}
QUICK = {**SMALL, "epochs": 3, "batch_size": 16, "tagger_epochs": 2}

COLOURS = ("red", "green", "blue")
ANIMALS = ("dog", "cat", "horse")
ACTIONS = ("runs", "sleeps", "eats")


def random_case(model, seed=0, dtype=torch.float64, words=WORDS, device="cpu", **options):
    """A random network, and videos that differ in frames, captions and caption lengths.

    Some captions repeat another, begin as it does, or are its cut-off beginning.
    """
    sizes = {"hidden_size": 8, "word_size": 6, "factor_size": 5, "tags": 7, "tagger_size": 4}
    settings = choose_settings(model, options={"seed": seed, "condensed_size": 0} | sizes | options)
    network = build_network(settings, 9, words).to(device, dtype)
    rng = np.random.default_rng(seed)
    videos = [torch.from_numpy(rng.normal(size=(rng.integers(1, 6), 9))) for _ in range(5)]
    captions = [
        [
            [*rng.integers(UNKNOWN, words, rng.integers(1, 8)), END]
            for _ in range(rng.integers(1, 4))
        ]
        for _ in videos
    ]
    for own in captions:
        own += [own[0], [*own[0][:2], *own[-1]], own[0][:-1]][: rng.integers(4)]
    table = FrameTable([network.prepare(frames) for frames in videos])
    return settings, network, Corpus(table, captions, settings.beta)


def scenes(copies=3, seed=0):
    """Videos whose 2 to 5 noisy frames show a colour, an animal and an action.

    Returns their features, references and splits. The last copy of each scene is held out.
    """
    rng = np.random.default_rng(seed)
    looks = {word: rng.normal(size=40) for word in (*COLOURS, *ANIMALS, *ACTIONS)}
    features, references, splits = {}, {}, {}
    for copy, (number, scene) in product(
        range(copies), enumerate(product(COLOURS, ANIMALS, ACTIONS))
    ):
        video = f"{'-'.join(scene)}-{copy}"
        noise = rng.normal(0, 0.3, (rng.integers(2, 6), 40))
        features[video] = (sum(looks[word] for word in scene) + noise).astype(np.float32)
        references[video] = [f"A {' '.join(scene)}.", f"the {' '.join(scene)} outside"]
        splits[video] = "train" if copy < copies - 1 else ("validate", "test")[number % 2]
    return features, references, splits


def examples(split, copies=3):
    features, references, splits = scenes(copies)
    return Examples({v: texts for v, texts in references.items() if splits[v] == split}, features)
