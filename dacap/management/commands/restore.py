from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from dacap.home.backup import restore
from dacap.management.command import DacapCommand


class Command(DacapCommand):
    help = "Fill an empty home from a backup, whichever database and storage it came from."
    needs_home = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, **options: Any) -> None:
        self.stdout.write(f"Restored {restore(options['file'], self.progress)}")
