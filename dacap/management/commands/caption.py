import json
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from captioning.captioners.generating import (
    PartlyCaptioned,
    caption_dataset,
    caption_files,
    caption_notes,
    captioner_or_folder,
)
from captioning.captioners.prompting import prompt_dataset, prompt_files
from captioning.datasets.queries import captions_of, checked_name, find_dataset, usual_split
from captioning.errors import UserError, count, name_some
from captioning.models import Captioner, Split
from captioning.prompted.settings import OPTIONS, Prompting
from dacap.management.asking import asker_for
from dacap.management.command import DacapCommand
from dacap.management.flags import add_flags, given

Source = Prompting | Captioner | Path


class Command(DacapCommand):
    help = "Caption a dataset and store the captions, or caption video files and print them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "system",
            help="a captioner's name, or a folder made by `dacap train --out`; "
            "with --model, a name for the system",
        )
        # With nargs="*", argparse would refuse videos that come after an option.
        add("videos", nargs="+", default=[], type=Path, metavar="VIDEO").required = False
        add("--dataset")
        add("--split", choices=[*Split.values, "all"], help="default: test, or all if unsplit")
        add("--out", type=Path, metavar="FILE.json", help="also write {video: caption}")
        add("--name", help="of the stored system (default: the captioner's)")
        add(
            "--replace",
            action="store_true",
            help="discard that system's captions if other settings or a file made them",
        )
        add_flags(parser, (replace(option, required=False) for option in OPTIONS.values()))
        add("--yes", action="store_true", help="do not ask before sending requests to an endpoint")

    def handle(self, *args: Any, **options: Any) -> None:
        if bool(options["videos"]) == bool(options["dataset"]):
            raise UserError("Give either video files or --dataset.")
        chosen = given(options, OPTIONS.values())
        prompting = Prompting(**chosen) if "model" in chosen else None
        if not prompting and (others := [OPTIONS[name].label for name in chosen if name != "beam"]):
            raise UserError(f"These go with --model: {name_some(others).lower()}.")
        options.setdefault("beam", 1)
        source = prompting or captioner_or_folder(options["system"])
        if options["dataset"]:
            self.handle_dataset(source, options)
        elif options["split"] or options["name"] or options["replace"]:
            raise UserError("--split, --name and --replace go with --dataset.")
        else:
            self.handle_files(source, options)

    def handle_dataset(self, source: Source, options: dict[str, Any]) -> None:
        dataset = find_dataset(options["dataset"])
        split, anew = options["split"] or usual_split(dataset), options["replace"]
        if isinstance(source, Prompting):
            name, asker = options["name"] or options["system"], asker_for(self, options["yes"])
            name = checked_name(name, "system")
            report = prompt_dataset(
                source, dataset, name, asker, split, self.progress, replace=anew
            )
            self.note(*report.notes)
        else:
            system = caption_dataset(
                source,
                dataset,
                split,
                options["beam"],
                self.progress,
                name=options["name"],
                replace=anew,
            )
            name = system.name
            self.note(*caption_notes(system, split))
        captions = captions_of(dataset, split, [name])[name]
        self.stdout.write(f"{name}: {count(len(captions), 'caption')} of {dataset} ({split})")
        write_captions(captions, options["out"])

    def handle_files(self, source: Source, options: dict[str, Any]) -> None:
        failure, videos = None, options["videos"]
        try:
            if isinstance(source, Prompting):
                asker = asker_for(self, options["yes"])
                captions = prompt_files(source, videos, asker, self.progress, warn=self.note)
            else:
                captions = caption_files(
                    source, videos, options["beam"], self.progress, warn=self.note
                )
        except PartlyCaptioned as error:
            captions, failure = error.captions, error
        for video, caption in captions.items():
            self.stdout.write(f"{video}\t{' '.join(caption.split())}")
        write_captions(captions, options["out"])
        if failure:
            raise failure


def write_captions(captions: dict[str, str], path: Path | None) -> None:
    if path and captions:
        path.write_text(json.dumps(captions, indent=1, ensure_ascii=False), encoding="utf-8")
