from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from assessment.campaigns.creating import find_campaign
from assessment.results.findings import campaign_scores
from assessment.results.reports.exports import ALL_EXPORTS, export, exports_of
from dacap.management.campaign_options import add_reading_options
from dacap.management.command import DacapCommand


class Command(DacapCommand):
    help = "Write a campaign's tables, figures, report, methods paragraph and release bundle."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the campaign")
        parser.add_argument(
            "files",
            metavar="FILE",
            nargs="*",
            help=f"default: all that apply of {', '.join(ALL_EXPORTS)}",
        )
        parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
        parser.add_argument(
            "--question", metavar="NAME", help="for tables and figures (default: the overall score)"
        )
        add_reading_options(parser)

    def handle(self, **options: Any) -> None:
        campaign = find_campaign(options["name"])
        campaign_scores(campaign, options["metrics"].split(","), self.progress)
        for name in options["files"] or exports_of(campaign):
            content = export(campaign, name, options["method"], options["question"])
            options["out"].mkdir(parents=True, exist_ok=True)
            (options["out"] / name).write_bytes(content)
            self.stdout.write(str(options["out"] / name))
