"""Background jobs: what pages and the API call. `worker` runs them."""

import inspect
from functools import partial
from typing import Any

from django.db import transaction

from captioning.errors import UserError, name_some
from captioning.jobs import queues
from captioning.jobs.kinds import all_kinds
from captioning.jobs.states import end
from captioning.jobs.uploads import are_kept
from captioning.models import Dataset, Job, JobState


def start_job(kind: str, dataset: Dataset, /, **arguments: Any) -> Job:
    """Queue a job. The arguments are those of its kind's function, as JSON can hold them."""
    kinds = all_kinds()
    if kind not in kinds:
        raise UserError(f"There is no job of the kind {kind!r}. There are: {name_some(kinds, 20)}.")
    try:
        inspect.signature(kinds[kind].load()).bind(dataset, None, **arguments)
    except TypeError as error:
        raise UserError(f"The {kind} job cannot start: {error}.") from None
    job = dataset.jobs.create(kind=kind, arguments=arguments, queue=kinds[kind].queue)
    # If the queue is down the job is not lost: an idle worker finds its row.
    transaction.on_commit(partial(queues.announce_if_possible, job))
    return job


def cancel_job(job: Job) -> None:
    """Stop a job at its next report of progress. What it has stored so far stays."""
    row = Job.objects.filter(pk=job.pk)
    end(row.filter(state=JobState.QUEUED), JobState.CANCELLED)
    row.filter(state=JobState.RUNNING).update(state=JobState.CANCELLING)
    job.refresh_from_db()


def resume_job(job: Job) -> None:
    """Queue a cancelled job again. It carries on from what it had stored."""
    arguments = job.arguments
    if job.state not in (JobState.CANCELLED, JobState.QUEUED, JobState.RUNNING):
        raise UserError(f"Only a cancelled job can be resumed, and this one is {job.state}.")
    newer_systems = job.dataset.systems.filter(updated_at__gt=job.created_at)
    if "uploads" in arguments and not are_kept(arguments["uploads"]):
        raise UserError("Its files are no longer kept. Upload them again to add the rest.")
    if arguments.get("replace") and (
        job.kind not in ("caption", "prompt") or newer_systems.exists()
    ):
        # The consent was for what had the name then, and newer work may have it by now.
        arguments = arguments | {"replace": False}
    if Job.objects.filter(pk=job.pk, state=JobState.CANCELLED).update(
        state=JobState.QUEUED, arguments=arguments, finished_at=None, message="", crashes=0
    ):
        transaction.on_commit(partial(queues.announce_if_possible, job))
    job.refresh_from_db()
