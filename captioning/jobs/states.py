"""How a job's row moves between states. Each move is one conditional update, so races are safe."""

import secrets
from datetime import timedelta
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce, Now

from captioning.jobs.kinds import all_kinds
from captioning.jobs.uploads import discard_uploads
from captioning.models import Job, JobState
from captioning.models.jobs import UNDER_WAY, UNFINISHED

# Heartbeats are set and read by the database's clock, since machines' clocks differ.
STALE_AFTER = timedelta(seconds=30)
MOST_CRASHES = 3


def is_ready(job: Job) -> bool:
    """Whether the jobs whose work this one reads have ended."""
    kind = all_kinds().get(job.kind)
    earlier = Job.objects.filter(dataset=job.dataset_id, pk__lt=job.pk, state__in=UNFINISHED)
    return kind is None or not earlier.filter(kind__in=kind.after).exists()


def claim(pk: int) -> str | None:
    """Begin a run of a queued job. Returns the run's token, or `None` if it is not to be had."""
    queued = Job.objects.filter(pk=pk, state=JobState.QUEUED)
    job, run = queued.first(), secrets.token_hex(16)
    if job is None or not is_ready(job):
        return None
    claimed = queued.update(
        state=JobState.RUNNING,
        run=run,
        message="",
        heartbeat=Now(),
        started_at=Coalesce("started_at", Now()),
    )
    return run if claimed else None


def of_run(run: str) -> QuerySet[Job]:
    """The job's row, for as long as it belongs to this run."""
    return Job.objects.filter(run=run, state__in=UNDER_WAY)


def stale(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(queue=queue, state__in=UNDER_WAY, heartbeat__lt=Now() - STALE_AFTER)


def end(rows: QuerySet[Job], state: JobState, **fields: Any) -> None:
    for job in rows.all():
        ended = rows.filter(pk=job.pk).update(state=state, finished_at=Now(), **fields)
        # A cancelled job may be resumed. Its uploads go when they count as abandoned.
        if ended and "uploads" in job.arguments and state != JobState.CANCELLED:
            discard_uploads(job.arguments["uploads"])


def release(rows: QuerySet[Job], cause: str, crashed: bool) -> None:
    """Queue interrupted jobs again, unless they were cancelled or keep crashing."""
    end(rows.filter(state=JobState.CANCELLING), JobState.CANCELLED)
    running = rows.filter(state=JobState.RUNNING)
    if crashed:
        message = f"{cause} The job was given up after {MOST_CRASHES + 1} tries."
        end(running.filter(crashes__gte=MOST_CRASHES), JobState.FAILED, message=message)
    running.update(
        state=JobState.QUEUED,
        crashes=F("crashes") + int(crashed),
        message=f"{cause} The job will resume.",
    )
