from argparse import ArgumentParser
from typing import Any

from captioning.datasets.renaming import rename, what_keeps_its_name
from dacap.management.command import DacapCommand
from dacap.management.parts import PARTS, add_part, find_part


class Command(DacapCommand):
    help = "Rename a dataset, a system, a feature set, a training set or a captioner."

    def add_arguments(self, parser: ArgumentParser) -> None:
        things = parser.add_subparsers(dest="thing", required=True, metavar="WHAT")
        for word in PARTS:
            add_part(things, word).add_argument("new", metavar="NEW_NAME")

    def handle(self, **options: Any) -> None:
        thing = find_part(options)
        old = thing.name
        rename(thing, options["new"])
        self.stdout.write(f"Renamed {old} to {thing.name}.")
        if note := what_keeps_its_name(thing):
            self.note(note)
