from argparse import ArgumentParser
from typing import Any

from captioning.captioners.training_sets import Strategy, prune
from captioning.datasets.queries import find_dataset
from captioning.errors import count
from captioning.metrics import sts
from dacap.management.command import DacapCommand, seed


class Command(DacapCommand):
    help = "Make a named training set with fewer references. The references are not changed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset")
        parser.add_argument(
            "--strategy",
            required=True,
            choices=Strategy.values,
            help="homogeneous drops outliers, diverse thins out near-duplicates, and random "
            "drops as many as those two do on average",
        )
        parser.add_argument("--name", help="the training set's name (default: the strategy)")
        parser.add_argument("--seed", type=seed, default=0, help="for random (default: 0)")
        parser.add_argument(
            "--sts-model", default=sts.DEFAULT, help="a name or folder (default: %(default)s)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        made = prune(
            find_dataset(options["dataset"]),
            options["strategy"],
            options["name"],
            options["seed"],
            self.progress,
            options["sts_model"],
        )
        self.stdout.write(made.summary)
        self.stdout.write(
            f"Outliers average below {made.outlier_below:.3f}; "
            f"neighbours are above {made.neighbour_above:.3f}."
        )
        if made.emptied_videos:
            self.note(f"It leaves {count(made.emptied_videos, 'video')} with no reference.")
