"""What the commands for crowd platforms share."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from assessment.campaigns.bills import Confirm
from assessment.campaigns.creating import find_campaign
from assessment.crowds.pay.approval import Submission, summary
from captioning.formats.files.spreadsheet import write_csv
from dacap.management.command import DacapCommand

SUBMISSION_COLUMNS = ("id", "member", "status", "reward", "assessor", "finished", "standing")


class CrowdCommand(DacapCommand):
    def handle(self, **options: Any) -> None:
        getattr(self, f"run_{options['action']}")(find_campaign(options["name"]), options)

    def ask_first(self, options: dict[str, Any]) -> Confirm:
        """The total is stated even when --yes has answered the question."""
        if options["yes"]:
            return lambda bill: self.note(f"{bill.question} Yes, by --yes.")
        return lambda bill: self.confirm(bill.question, yes=False)

    def print_submissions(self, submissions: Sequence[Submission]) -> None:
        rows = ([getattr(one, column) for column in SUBMISSION_COLUMNS] for one in submissions)
        self.stdout.write(write_csv(SUBMISSION_COLUMNS, rows))
        self.note(summary(submissions))


def add_yes(parser: ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="state the total, but do not ask")


def add_approval_options(parser: ArgumentParser) -> None:
    add_yes(parser)
    parser.add_argument(
        "--also", nargs="+", default=[], metavar="ID", help="ones that timed out, or have no HIT"
    )
