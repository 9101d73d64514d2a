from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from captioning.captioners.options import OPTIONS
from captioning.captioners.training import export_captioner, train_captioner
from captioning.datasets.queries import find_dataset
from captioning.metrics.scores import OVERALL_OF
from captioning.models import Captioner
from captioning.networks import settings
from dacap.management.command import DacapCommand
from dacap.management.flags import add_flags, given
from dacap.management.flags import assignment as assignment

# Settings with a flag of their own. Their defaults are the preset's.
SHORTCUTS = [replace(settings.SETTINGS[name], default=None) for name in ("sampling", "beta")]


class Command(DacapCommand):
    help = "Train a captioner on a dataset's train split. Run again, it resumes where it stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("dataset")
        add_flags(parser, [*OPTIONS.values(), *SHORTCUTS])
        add("--word-vectors", type=Path, metavar="FILE", help="GloVe or word2vec text, kept frozen")
        add("--out", type=Path, metavar="FOLDER", help="also copy the portable model here")
        parser.epilog = f"--set changes any of: {', '.join(settings.OPTIONS)}."

    def handle(self, *args: Any, **options: Any) -> None:
        chosen = given(options, OPTIONS.values())
        chosen["options"] = chosen.get("options", {}) | given(options, SHORTCUTS)
        dataset, vectors = find_dataset(options["dataset"]), options["word_vectors"]
        captioner = train_captioner(dataset, word_vectors=vectors, progress=self.progress, **chosen)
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
