from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from dacap.home.backup import back_up
from dacap.management.command import DacapCommand


class Command(DacapCommand):
    help = "Save the database and the stored files in one zip. The server may keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file",
            nargs="?",
            type=Path,
            default=Path(),
            help="in a folder, the file is named after the time (default: this folder)",
        )
        parser.add_argument("--replace", action="store_true", help="overwrite the file")

    def handle(self, **options: Any) -> None:
        target = options["file"]
        if target.is_dir():
            target /= f"dacap-{timezone.now():%Y-%m-%d-%H%M%S}.zip"
        summary = back_up(target, options["replace"], self.progress)
        self.stdout.write(f"Saved {summary} in {target}")
