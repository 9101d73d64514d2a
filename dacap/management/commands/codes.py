from typing import Any

from django.core.management.base import CommandParser

from assessment.campaigns.creating import find_campaign
from assessment.crowds.links import completion_codes
from captioning.formats.files.spreadsheet import write_csv
from dacap.management.command import DacapCommand


class Command(DacapCommand):
    help = "Print the completion code that each earner of a HIT's pay was given, as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign")

    def handle(self, **options: Any) -> None:
        codes = completion_codes(find_campaign(options["campaign"]))
        self.stdout.write(write_csv(["person", "source", "finished", "code"], codes))
