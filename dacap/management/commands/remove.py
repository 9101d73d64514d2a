from argparse import ArgumentParser
from typing import Any

from captioning.datasets.deleting import (
    Deletable,
    References,
    Videos,
    delete,
    what_goes_with,
    what_stays,
)
from captioning.datasets.queries import find_dataset
from captioning.models import Dataset
from captioning.support.terminal import bullets
from dacap.management.command import DacapCommand
from dacap.management.parts import PARTS, add_part, find_part
from dacap.tasks.organising import what_goes_with_task


class Command(DacapCommand):
    help = "Delete a dataset or a part of one. It first says what would go, and asks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        things = parser.add_subparsers(dest="thing", required=True, metavar="WHAT")
        videos = things.add_parser("videos", help="videos, with all that is stored of them")
        references = things.add_parser("references", help="those of some videos, or of all")
        for own, amount in ((videos, "+"), (references, "*")):
            own.add_argument("dataset", metavar="DATASET")
            own.add_argument("videos", nargs=amount, metavar="VIDEO_ID")
        for own in (videos, references, *(add_part(things, word) for word in PARTS)):
            own.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, **options: Any) -> None:
        thing = _chosen(options)
        teams = what_goes_with_task(thing) if isinstance(thing, Dataset) else []
        self.note("This cannot be undone. It removes:", bullets(what_goes_with(thing) + teams))
        self.note(what_stays(thing))
        self.confirm(f"Remove {thing}?", options["yes"])
        delete(thing)
        self.stdout.write(f"Removed {thing}.")


def _chosen(options: dict[str, Any]) -> Deletable:
    match options["thing"]:
        case "videos":
            return Videos(find_dataset(options["dataset"]), options["videos"])
        case "references":
            return References(find_dataset(options["dataset"]), options["videos"] or None)
    return find_part(options)
