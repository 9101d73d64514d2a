from typing import Any

from django.core.management.base import CommandParser

from captioning.datasets.queries import find_dataset, redo_notes, split_dataset
from dacap.management.command import DacapCommand, seed


class Command(DacapCommand):
    help = (
        "Divide the videos that have references, and no split yet, into train, validate and test."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset")
        parser.add_argument("--seed", type=seed, default=0)
        parser.add_argument("--validate", type=float, default=0.1, help="share (default 0.1)")
        parser.add_argument("--test", type=float, default=0.2, help="share (default 0.2)")
        parser.add_argument("--redo", action="store_true", help="also move those that have one")
        parser.add_argument("--yes", action="store_true", help="do not ask before moving them")

    def handle(self, **options: Any) -> None:
        dataset = find_dataset(options["dataset"])
        drawing = options["seed"], options["validate"], options["test"]
        if options["redo"] and (moves := redo_notes(dataset, *drawing)):
            self.note(*moves)
            self.confirm("The present split is not kept. Redo it?", options["yes"])
        counts = split_dataset(dataset, *drawing, redo=options["redo"])
        self.stdout.write(", ".join(f"{split} {videos:,}" for split, videos in counts.items()))
