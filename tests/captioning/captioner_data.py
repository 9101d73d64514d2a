"""Datasets that a tiny captioner learns in a moment."""

import numpy as np

from captioning.captioners.feature_sets import add_features
from captioning.datasets.importing import get_dataset, store_references
from tests.captioning.networks.tiny import scenes


def add_arrays(dataset, arrays, folder, backbone="made-up"):
    np.savez(folder / "features.npz", **arrays)
    add_features(dataset, folder / "features.npz", backbone)


def scenes_dataset(folder, name="scenes", without=()):
    features, references, splits = scenes()
    dataset = get_dataset(name)
    store_references(dataset, references, splits)
    add_arrays(dataset, {v: array for v, array in features.items() if v not in without}, folder)
    return dataset
