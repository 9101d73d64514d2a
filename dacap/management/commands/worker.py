from typing import Any

from django.core.management.base import CommandParser

from captioning.jobs.kinds import QUEUES
from captioning.jobs.worker import run_worker
from dacap.management.command import DacapCommand


class Command(DacapCommand):
    help = "Run background jobs, one at a time from each queue. `dacap serve` does this too."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--queue",
            choices=("all", *QUEUES),
            default="all",
            help="gpu: extract, prune, train and caption; cpu: the rest (default all)",
        )

    def handle(self, **options: Any) -> None:
        queues = [queue for queue in QUEUES if options["queue"] in ("all", queue)]
        self.note(f"Waiting for {' and '.join(queues)} jobs.")
        run_worker(queues)
