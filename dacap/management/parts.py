"""Naming a dataset, or a part of one, on the command line."""

from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from captioning.datasets.queries import find_dataset, find_named
from captioning.datasets.renaming import Named, noun_of, siblings
from captioning.models import Captioner, Dataset, FeatureSet, System, TrainingSet

PARTS: dict[str, type[Named]] = {
    "dataset": Dataset,
    "system": System,
    "features": FeatureSet,
    "training-set": TrainingSet,
    "captioner": Captioner,
}


def add_part(things: Any, word: str) -> ArgumentParser:
    """Add the subcommand for one of `PARTS`."""
    parser: ArgumentParser = things.add_parser(word, help=f"a {noun_of(PARTS[word])}")
    if PARTS[word] not in (Dataset, Captioner):
        parser.add_argument("dataset", metavar="DATASET")
    parser.add_argument("name", metavar="NAME")
    return parser


def find_part(options: Mapping[str, Any]) -> Named:
    model = PARTS[options["thing"]]
    dataset = find_dataset(options["dataset"]).pk if "dataset" in options else None
    found: Named = find_named(siblings(model, dataset), options["name"], noun_of(model))
    return found
