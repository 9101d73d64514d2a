from argparse import ArgumentTypeError
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from captioning.jobs.kinds import QUEUES
from dacap.management.command import DacapCommand


def port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def processes(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 64:
        raise ArgumentTypeError(f"{text!r} is not a number from 1 to 64")
    return int(text)


class Command(DacapCommand):
    help = "Serve the pages and the API, and run background jobs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--port", type=port, default=8000, help="default 8000; 0 for any")
        parser.add_argument(
            "--queue",
            choices=("all", *QUEUES, "none"),
            default="all",
            help="the jobs to run here; the rest wait for a `dacap worker` (default all)",
        )
        parser.add_argument(
            "--processes",
            type=processes,
            default=1,
            help="web processes that answer assessors, at most one for each core (default 1)",
        )

    def handle(self, **options: Any) -> None:
        from dacap.server.serving import serve

        queues = [queue for queue in QUEUES if options["queue"] in ("all", queue)]
        serve(options["host"], options["port"], self.announce, queues, options["processes"])

    def announce(self, address: str) -> None:
        from dacap.accounts.signin import anyone_has_password, sign_in_link

        public = f", and at {settings.PUBLIC_URL}" if settings.PUBLIC_URL else ""
        self.stdout.write(f"dacap is at {address}{public}")
        if not anyone_has_password():
            self.stdout.write(f"Sign in: {sign_in_link(None, settings.PUBLIC_URL or address)}")
        self.stdout.flush()
