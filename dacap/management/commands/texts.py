import json
from typing import Any

from django.core.management.base import CommandParser

from assessment.campaigns.creating import find_campaign
from assessment.collection.texts import DEFAULTS, texts_of
from dacap.management.command import DacapCommand


class Command(DacapCommand):
    help = "Print what assessors read, as JSON to edit and give to `dacap campaign set --texts`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign", nargs="?", help="without one, the defaults")

    def handle(self, **options: Any) -> None:
        name = options["campaign"]
        texts = texts_of(find_campaign(name)) if name else DEFAULTS
        self.stdout.write(json.dumps(texts, indent=1, ensure_ascii=False))
