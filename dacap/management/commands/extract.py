from argparse import ArgumentParser
from typing import Any

from captioning.captioners.feature_sets import extract_features, extraction_report
from captioning.datasets.queries import find_dataset
from captioning.models import Split
from captioning.video.settings import DEFAULT_BACKBONE, DEFAULT_FRAMES, FeatureSettings
from dacap.management.command import DacapCommand, positive


class Command(DacapCommand):
    help = "Compute features for a dataset's videos. Run again, it does only what is left."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset")
        parser.add_argument(
            "--backbone",
            default=DEFAULT_BACKBONE,
            help="a Hugging Face name, a folder, or `pixels` (default: %(default)s)",
        )
        parser.add_argument("--motion", help="a video backbone whose vector joins each frame's")
        sampling = parser.add_mutually_exclusive_group()
        sampling.add_argument(
            "--frames", type=positive, help=f"evenly spaced frames (default: {DEFAULT_FRAMES})"
        )
        sampling.add_argument("--every", type=positive, metavar="N", help="one frame in N")
        parser.add_argument("--split", choices=[*Split.values, "all"], default="all")

    def handle(self, *args: Any, **options: Any) -> None:
        dataset = find_dataset(options["dataset"])
        settings = FeatureSettings(
            options["backbone"],
            options["motion"],
            options["frames"] or DEFAULT_FRAMES,
            options["every"],
        )
        features = extract_features(dataset, settings, options["split"], self.progress)
        report = extraction_report(features, options["split"])
        self.stdout.write(report.summary)
        self.note(*report.notes)
