from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from captioning.captioners.training import export_captioner, train_captioner
from captioning.datasets.queries import find_dataset
from captioning.metrics.scores import OVERALL_OF
from captioning.models import Captioner
from captioning.networks.settings import DEFAULT_SEED, MODELS, OPTIONS, PRESETS, SAMPLING
from dacap.management.command import DacapCommand, positive, seed


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.strip().replace("-", "_"), value.strip()


class Command(DacapCommand):
    help = "Train a captioner on a dataset's train split. Run again, it resumes where it stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("dataset")
        add("--model", required=True, choices=MODELS)
        add("--name", required=True, help="of the captioner, and of the systems that it makes")
        add("--epochs", type=positive, help="default: the preset's, or more on a small dataset")
        add("--seed", type=seed, default=DEFAULT_SEED)
        add("--preset", choices=PRESETS, default="laptop", help="paper: as published")
        add("--training-set", metavar="NAME", help="made by `dacap prune` (default: all)")
        add("--backbone", help="whose features, where the dataset has several")
        add("--sampling", choices=SAMPLING, help="teacher forcing, or scheduled sampling")
        add("--beta", type=float, help="a caption's loss is divided by its length to this power")
        add("--word-vectors", type=Path, metavar="FILE", help="GloVe or word2vec text, kept frozen")
        add(
            "--set",
            type=assignment,
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help=f"change any setting: {', '.join(OPTIONS)}",
        )
        add("--out", type=Path, metavar="FOLDER", help="also copy the portable model here")
        add("--replace", action="store_true", help="discard this dataset's captioner of that name")

    def handle(self, *args: Any, **options: Any) -> None:
        named = {name: options[name] for name in ("sampling", "beta") if options[name] is not None}
        captioner = train_captioner(
            find_dataset(options["dataset"]),
            model=options["model"],
            name=options["name"],
            epochs=options["epochs"],
            seed=options["seed"],
            preset=options["preset"],
            training_set=options["training_set"],
            backbone=options["backbone"],
            options=dict(options["set"]) | named,
            word_vectors=options["word_vectors"],
            replace=options["replace"],
            progress=self.progress,
        )
        self.note(*captioner.notes)
        self.print_curves(captioner)
        if options["out"]:
            export_captioner(captioner, options["out"])

    def print_curves(self, captioner: Captioner) -> None:
        scales = {"loss": 1, "validation_loss": 1, **dict.fromkeys((*OVERALL_OF, "Overall"), 100)}
        shown = [name for name in scales if captioner.curves[0].get(name) is not None]
        self.stdout.write("  ".join(["epoch", *(f"{name:>7}" for name in shown)]).replace("_", " "))
        for row in captioner.curves:
            cells = [
                ("–" if row[name] is None else f"{row[name] * scales[name]:.1f}").rjust(
                    max(7, len(name))
                )
                for name in shown
            ]
            self.stdout.write("  ".join([f"{row['epoch']:>5}", *cells]))
        if captioner.tagger_map is not None:
            self.stdout.write(f"The tagger's mAP on validation is {captioner.tagger_map:.3f}.")
        self.stdout.write(f"{captioner.name} is trained, and keeps epoch {captioner.best_epoch}.")
