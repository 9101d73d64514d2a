from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from captioning.captioners.feature_sets import add_features
from captioning.datasets.importing import Report, add_captions, add_references, importing_into
from captioning.datasets.importing_videos import add_videos
from captioning.models import Dataset
from captioning.scores.stored_scores import add_scores
from dacap.management.command import DacapCommand
from dacap.management.flags import add_field_flags, chosen_fields


class Command(DacapCommand):
    help = "Add files to a dataset, in any order. The dataset is made if it is new."

    def add_arguments(self, parser: CommandParser) -> None:
        things = parser.add_subparsers(dest="thing", required=True, metavar="WHAT")

        def thing(name: str, text: str, files: str | int = 1) -> ArgumentParser:
            options = things.add_parser(name, help=text, description=text)
            options.add_argument("dataset", metavar="DATASET")
            options.add_argument("paths", metavar="PATH", type=Path, nargs=files)
            options.add_argument("--preview", action="store_true", help="report, and store nothing")
            return options

        videos = thing("videos", "files, folders, a zip, or a table of ids and addresses", "+")
        videos.add_argument("--replace", action="store_true", help="replace videos that differ")
        add_field_flags(videos, "the address")
        references = thing("references", "people's captions, and the split if the file has one")
        references.add_argument("--append", action="store_true", help="keep earlier references")
        add_field_flags(references, "the reference")
        captions = thing(
            "captions",
            "files, folders or a zip: a system for each file, or each `system` in it",
            "+",
        )
        captions.add_argument("--name", help="the system's name (default: its file's or folder's)")
        captions.add_argument("--replace", action="store_true", help="reuse a system's name")
        captions.add_argument(
            "--strip-reasoning", action="store_true", help="keep only what follows <think> tags"
        )
        add_field_flags(captions, "the caption")
        features = thing("features", "an .npz, .safetensors or .h5 file, or a folder of .npy files")
        features.add_argument("--backbone", required=True, help="the model that made them")
        scores = thing("scores", "another metric's score for each caption")
        scores.add_argument("--metric", help="its name, where the file gives none")
        scores.add_argument("--system", help="whose captions, where the file does not say")

    def handle(self, **options: Any) -> None:
        with importing_into(options["dataset"]) as dataset:
            report = self.add(dataset, options)
        self.note(*report.fields_read, *report.notes)
        if options["preview"]:
            self.note(*(f"  {video}: {text}" for video, text in report.examples))
        verb = "Would add" if options["preview"] else "Added"
        self.stdout.write(f"{verb} to {dataset.name}: {report.summary}")

    def add(self, dataset: Dataset, options: dict[str, Any]) -> Report:
        paths, preview = options["paths"], options["preview"]
        match options["thing"]:
            case "videos":
                return add_videos(
                    dataset,
                    paths,
                    replace=options["replace"],
                    preview=preview,
                    progress=self.progress,
                    **chosen_fields(options),
                )
            case "references":
                return add_references(
                    dataset,
                    paths[0],
                    append=options["append"],
                    preview=preview,
                    **chosen_fields(options),
                )
            case "captions":
                return add_captions(
                    dataset,
                    paths,
                    name=options["name"],
                    replace=options["replace"],
                    preview=preview,
                    strip_reasoning=options["strip_reasoning"],
                    **chosen_fields(options),
                )
            case "features":
                return add_features(dataset, paths[0], options["backbone"], preview=preview)
            case _:
                return add_scores(
                    dataset, paths[0], options["metric"], options["system"], preview=preview
                )
