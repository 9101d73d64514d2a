from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from assessment.campaigns.progress import campaign_progress
from assessment.crowds.mturk import publishing
from assessment.crowds.mturk.exporting import make_batch, write_batch
from assessment.crowds.mturk.importing import import_results
from assessment.crowds.mturk.qualifications import Qualifications
from assessment.crowds.mturk.service import LIVE, SANDBOX, connect
from assessment.crowds.mturk.sites import CLOSURE
from assessment.models import Campaign
from captioning.errors import UserError, count
from dacap.management.campaign_options import action_adder, money
from dacap.management.command import positive
from dacap.management.crowd_command import CrowdCommand, add_approval_options, add_yes


class Command(CrowdCommand):
    help = f"Export, import or publish HITs for MTurk and Turkle. {CLOSURE}"

    def add_arguments(self, parser: CommandParser) -> None:
        action = action_adder(parser)
        add = action("export", "write batch.csv and template.html").add_argument
        add("--out", type=Path, required=True, metavar="FOLDER")
        add("--base-url", default="", metavar="URL", help="where workers reach stored videos")
        add("--copy-videos", action="store_true", help="also write them, for any web host")
        add("--all", action="store_true", help="also the HITs that need no more assessors")

        add = action("import", "store a results file's HITs, each once").add_argument
        add("file", type=Path, metavar="FILE")
        add("--rejected", action="store_true", help="also store work that you rejected")

        publish = action("publish", f"publish HITs through the API. {CLOSURE}")
        _add_offer_options(publish)
        approve = action("approve", "pay everyone who finished, kept or dropped")
        add_approval_options(approve)
        sync = action("sync", "print the published HITs' submissions as CSV")
        for options in (publish, approve, sync, action("withdraw", "take the HITs off offer")):
            where = options.add_mutually_exclusive_group().add_argument
            where("--endpoint", default=SANDBOX, metavar="URL", help="default: MTurk's sandbox")
            where("--live", dest="endpoint", action="store_const", const=LIVE, help="real money")

    def run_export(self, campaign: Campaign, options: dict[str, Any]) -> None:
        batch = make_batch(campaign, options["base_url"], options["all"])
        write_batch(batch, options["out"], options["copy_videos"])
        self.note(*batch.notes)
        self.stdout.write(
            f"Wrote {' and '.join(batch.files)} in {options['out']}: {batch.sentence}"
        )

    def run_import(self, campaign: Campaign, options: dict[str, Any]) -> None:
        imported = import_results(campaign, options["file"], options["rejected"])
        self.note(*imported.notes, *imported.faults)
        self.stdout.write(f"{imported.sentence} {campaign_progress(campaign).sentence}")
        if imported.faults:
            raise UserError(f"{count(len(imported.faults), 'row')} could not be read.")

    def run_publish(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.note(CLOSURE)
        needs = ("approved_hits", "approval_rate", "countries", "adult", "held")
        offer = publishing.Offer(
            **{key: options[key] for key in ("reward", "total", "days", "worker_sites")},
            qualifications=Qualifications(**{key: options[key] for key in needs}),
        )
        service = connect(options["endpoint"])
        added = publishing.publish_hits(service, campaign, offer, self.ask_first(options))
        more = "" if added else " There are enough already; a higher --total adds more."
        self.stdout.write(f"Published {count(added, 'HIT')} on {service.place}.{more}")

    def run_sync(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.print_submissions(publishing.sync_assignments(connect(options["endpoint"]), campaign))

    def run_approve(self, campaign: Campaign, options: dict[str, Any]) -> None:
        approved = publishing.approve_assignments(
            connect(options["endpoint"]), campaign, self.ask_first(options), options["also"]
        )
        self.stdout.write(f"Approved {count(approved, 'submission')}.")

    def run_withdraw(self, campaign: Campaign, options: dict[str, Any]) -> None:
        withdrawn = publishing.withdraw_hits(connect(options["endpoint"]), campaign)
        self.stdout.write(f"Withdrew {count(withdrawn, 'HIT')}.")


def _add_offer_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--reward", type=money, help="US dollars for one HIT (default: the campaign's)")
    add("--total", type=positive, metavar="N", help="HITs, with earlier ones (default: as needed)")
    add("--days", type=positive, default=7, metavar="N", help="how long they stay on offer (7)")
    add("--approved-hits", type=positive, default=0, metavar="N", help="a worker's, at least")
    add("--approval-rate", type=positive, default=0, metavar="PERCENT", help="at least")
    add("--countries", type=lambda text: text.split(","), default=[], metavar="US,GB")
    add("--adult", action="store_true", help="only workers who accept adult content")
    add("--qualification", dest="held", action="append", default=[], metavar="ID")
    add(
        "--worker-site",
        dest="worker_sites",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="with --endpoint: a site that may frame the page and take its form",
    )
    add_yes(parser)
