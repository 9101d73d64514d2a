"""One run of one job, and the outcome that it leaves in the job's row."""

import logging
import os
import time

from django.db import connections

from captioning.errors import UserError
from captioning.jobs.kinds import all_kinds
from captioning.jobs.states import end, of_run
from captioning.models import JobState
from captioning.support.without_torch import explaining_missing_torch

log = logging.getLogger(__name__)

REPORT_SECONDS = 0.5


class Cancelled(BaseException):
    """Raised by the progress callback. Like Ctrl-C, it passes through `except Exception`."""


class RowProgress:
    """Writes progress to the job's row, and stops the work once the row is no longer its own."""

    def __init__(self, run: str) -> None:
        self.row = of_run(run).filter(state=JobState.RUNNING)
        self.stage, self.reported_at = "", 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self.stage or done == total or now - self.reported_at > REPORT_SECONDS:
            self.stage, self.reported_at = stage, now
            if not self.row.update(stage=stage, done=done, total=total):
                raise Cancelled


def perform(run: str) -> None:
    """Do the work of a claimed job in this process."""
    row = of_run(run)
    job = row.select_related("dataset").first()
    if job is None:
        return
    try:
        with explaining_missing_torch():
            report = all_kinds()[job.kind].load()(job.dataset, RowProgress(run), **job.arguments)
    except Cancelled:
        end(row, JobState.CANCELLED)
    except UserError as error:
        end(row, JobState.FAILED, message=str(error))
    except Exception as error:
        log.exception("The %s failed", job)
        # If the database is down this fails too. The process then dies, and is tried again.
        end(row, JobState.FAILED, message=f"{type(error).__name__}: {error}")
    else:
        end(row, JobState.DONE, summary=report.summary, notes=report.notes)


def perform_in_child(run: str) -> None:
    if hasattr(os, "nice"):
        # Assessors' requests come first.
        os.nice(19)
    try:
        perform(run)
    finally:
        connections.close_all()
