"""Named training sets: the train split's references, pruned one of three ways."""

import hashlib
import json
import tempfile
from pathlib import Path

import numpy as np
from django.core.files.storage import default_storage

from captioning.datasets.queries import checked_name, find_named, references_of
from captioning.errors import UserError
from captioning.metrics import sts
from captioning.models import Dataset, Split, TrainingSet
from captioning.networks.training import pruning as rules
from captioning.support.progress import Progress, silent
from captioning.support.storage import local_file, store_file

Strategy = TrainingSet.Strategy
ALL = "all"


def prune(
    dataset: Dataset,
    strategy: str,
    name: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
    sentence_model: str = sts.DEFAULT,
) -> TrainingSet:
    """Store which references a strategy leaves out. Only the train split is read.

    Running it again brings the training set up to date with the references.
    """
    if strategy not in Strategy.values:
        raise UserError(f"{strategy!r} is not a strategy. Choose homogeneous, diverse or random.")
    seed = seed if strategy == Strategy.RANDOM else 0
    name = checked_name(name or (f"{strategy}-{seed}" if seed else strategy), "training set")
    recipe = {"strategy": strategy, "seed": seed, "sentence_model": sentence_model}
    if name == ALL or dataset.training_sets.filter(name=name).exclude(**recipe).exists():
        raise UserError(f"The name {name!r} already means another training set. Choose another.")
    references = _train_references(dataset)
    if not references:
        raise UserError(
            f"{dataset.name} has no references in its train split. Add references, then split "
            "the dataset if their file gives no split."
        )
    videos = _similarities(list(references.values()), sentence_model, progress)
    thresholds = rules.Thresholds.of(videos)
    if strategy == Strategy.RANDOM:
        left_out = rules.random(videos, thresholds, seed)
    else:
        rule = rules.diverse if strategy == Strategy.DIVERSE else rules.homogeneous
        left_out = rule(videos, thresholds)
    outcome = {
        "left_out": {video: own for video, own in zip(references, left_out, strict=True) if own},
        "references_digest": _digest(references),
        "total": sum(map(len, videos)),
        "pruned": sum(map(len, left_out)),
        "emptied_videos": sum(len(v) == len(own) for v, own in zip(videos, left_out, strict=True)),
        "outlier_below": thresholds.outlier_below,
        "neighbour_above": thresholds.neighbour_above,
    }
    return dataset.training_sets.update_or_create(name=name, defaults=recipe | outcome)[0]


def training_references(dataset: Dataset, training_set: str | None = None) -> dict[str, list[str]]:
    """The train split's references by video: all of them, or those that a training set keeps."""
    references = _train_references(dataset)
    if not training_set or training_set == ALL:
        return references
    found = find_named(dataset.training_sets.all(), training_set, "training set")
    if found.references_digest != _digest(references):
        raise UserError(
            f"The train split's references have changed since the training set {found.name!r} "
            f"was made. Prune again with the {found.strategy} strategy, and the same name and seed."
        )
    kept = {
        video: [text for i, text in enumerate(texts) if i not in found.left_out.get(video, ())]
        for video, texts in references.items()
    }
    return {video: texts for video, texts in kept.items() if texts}


def _train_references(dataset: Dataset) -> dict[str, list[str]]:
    # Sorted, so that the order of import decides neither a random draw nor a digest.
    return dict(sorted(references_of(dataset, Split.TRAIN).items()))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _similarities(references: list[list[str]], model: str, progress: Progress) -> list[np.ndarray]:
    """Embedding takes nearly all of the time, so its result is stored for the other strategies."""
    name = f"similarities/{_digest([model, references])}.npy"
    sizes = [len(texts) for texts in references]
    if (flat := _stored(name)) is None:
        parts = []
        progress("Comparing references", 0, len(references))
        for video in rules.similarities(references, lambda texts: sts.embed(texts, model)):
            parts.append(video.ravel())
            progress("Comparing references", len(parts), len(references))
        flat = np.concatenate(parts)
        with tempfile.TemporaryDirectory() as folder:
            np.save(Path(folder) / "similarities.npy", flat)
            store_file(Path(folder) / "similarities.npy", name)
    squares = np.split(flat, np.cumsum(np.square(sizes))[:-1])
    return [square.reshape(size, size) for square, size in zip(squares, sizes, strict=True)]


def _stored(name: str) -> np.ndarray | None:
    if not default_storage.exists(name):
        return None
    try:
        with local_file(name) as path:
            flat: np.ndarray = np.load(path)
    except (ValueError, EOFError):  # its writer was killed
        default_storage.delete(name)
        return None
    return flat
