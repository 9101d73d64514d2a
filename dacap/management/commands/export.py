from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from assessment.campaigns.creating import find_campaign
from assessment.results.findings import campaign_findings, campaign_scores
from assessment.results.reports.exports import ALL_EXPORTS, export, exports_of
from captioning.metrics.systems import collected_notes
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
        metrics, folder = options["metrics"].split(","), options["out"]
        names = options["files"] or exports_of(campaign)

        def write() -> None:
            for name in names:
                content = export(campaign, name, options["method"], options["question"])
                folder.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)

        if not (bare := campaign_findings(campaign, options["method"], wait=False)).scores:
            self.note(bare.result.headline, "The files follow once the quick metrics are in.")
        first = campaign_findings(campaign, options["method"])
        scores, awaited = first.scores, first.awaits(metrics)
        write()
        self.stdout.write("\n".join(str(folder / name) for name in names))
        self.stdout.flush()
        # People's scores never wait for a metric.
        if awaited:
            self.note("People's scores are written. The files are written again with the metrics.")
            scores = campaign_scores(campaign, metrics, self.progress)
            if campaign_findings(campaign, options["method"]).stamp != first.stamp:
                write()
        # A table has no column for a metric that was left out, and so no note on it.
        self.note(*collected_notes(scores))
