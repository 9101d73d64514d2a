from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.urls import reverse

from assessment.crowds.links import open_link
from dacap.accounts.signin import sign_in_link
from dacap.management.command import DacapCommand
from dacap.management.commands.serve import port


class Command(DacapCommand):
    help = "Build two small studies with drawn clips and simulated assessors, and serve them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=port, default=8000, help="default 8000; 0 for any")
        parser.add_argument(
            "--files", type=Path, metavar="FOLDER", help="only write its clips and captions there"
        )

    def handle(self, **options: Any) -> None:
        from dacap.demo.building import build_demo, build_long_demo, write_demo_files
        from dacap.server.serving import serve

        if folder := options["files"]:
            write_demo_files(folder)
            self.stdout.write(f"Wrote videos/, references.json and lookalike.json in {folder}")
            return
        campaign, second = build_demo(self.progress), build_long_demo(self.progress)
        if not find_spec("torch"):
            self.note("torch is not installed, so the demo trains nothing and ranks two baselines.")

        def announce(address: str) -> None:
            results = reverse("results", args=[campaign.pk])
            self.stdout.write(
                "\nThe demo is ready. Its clips are drawn and its assessors are simulated.\n\n"
                f"  Sign in:    {sign_in_link(None, settings.PUBLIC_URL or address, results)}\n"
                f"  Rate a HIT: {open_link(campaign, address)}\n"
                f"  Or one of long descriptions: {open_link(second, address)}\n\n"
                "Ctrl-C stops the server."
            )
            self.stdout.flush()

        serve(port=options["port"], ready=announce)
