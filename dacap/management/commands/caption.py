import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from captioning.captioners.generating import (
    PartlyCaptioned,
    caption_dataset,
    caption_files,
    caption_notes,
    captioner_or_folder,
)
from captioning.datasets.queries import captions_of, find_dataset, usual_split
from captioning.errors import UserError, count
from captioning.models import Captioner, Split
from dacap.management.command import DacapCommand, positive


class Command(DacapCommand):
    help = "Caption a dataset and store the captions, or caption video files and print them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("system", help="a captioner's name, or a folder made by `dacap train --out`")
        # With nargs="*", argparse would refuse videos that come after an option.
        add("videos", nargs="+", default=[], type=Path, metavar="VIDEO").required = False
        add("--dataset")
        add("--split", choices=[*Split.values, "all"], help="default: test, or all if unsplit")
        add("--beam", type=positive, default=1, help="beam width (default: 1, greedy)")
        add("--out", type=Path, metavar="FILE.json", help="also write {video: caption}")
        add("--name", help="of the stored system (default: the captioner's)")
        add(
            "--replace",
            action="store_true",
            help="discard that system's captions if another network, beam or file made them",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if bool(options["videos"]) == bool(options["dataset"]):
            raise UserError("Give either video files or --dataset.")
        captioner = captioner_or_folder(options["system"])
        if options["dataset"]:
            self.handle_dataset(captioner, options)
        elif options["split"] or options["name"] or options["replace"]:
            raise UserError("--split, --name and --replace go with --dataset.")
        else:
            self.handle_files(captioner, options)

    def handle_dataset(self, captioner: Captioner | Path, options: dict[str, Any]) -> None:
        dataset = find_dataset(options["dataset"])
        split = options["split"] or usual_split(dataset)
        system = caption_dataset(
            captioner,
            dataset,
            split,
            options["beam"],
            self.progress,
            name=options["name"],
            replace=options["replace"],
        )
        self.note(*caption_notes(system, split))
        captions = captions_of(dataset, split, [system.name])[system.name]
        self.stdout.write(f"{system}: {count(len(captions), 'caption')} of {dataset} ({split})")
        write_captions(captions, options["out"])

    def handle_files(self, captioner: Captioner | Path, options: dict[str, Any]) -> None:
        failure = None
        try:
            captions = caption_files(
                captioner, options["videos"], options["beam"], self.progress, warn=self.note
            )
        except PartlyCaptioned as error:
            captions, failure = error.captions, error
        for video, caption in captions.items():
            self.stdout.write(f"{video}\t{caption}")
        write_captions(captions, options["out"])
        if failure:
            raise failure


def write_captions(captions: dict[str, str], path: Path | None) -> None:
    if path and captions:
        path.write_text(json.dumps(captions, indent=1, ensure_ascii=False), encoding="utf-8")
