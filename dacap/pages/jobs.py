from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.db.models import F, Manager, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from captioning.errors import UserError
from captioning.jobs import cancel_job, resume_job
from captioning.models import Captioner, Job, JobState
from captioning.models.jobs import UNFINISHED
from dacap.accounts.access import visible
from dacap.pages.forms import page_of

RECENT = timedelta(minutes=10)
MOST_RECENT = 5


def recent_jobs(jobs: Manager[Job] | QuerySet[Job]) -> dict[str, Any]:
    """For a page that shows work under way, and how it has just ended."""
    fresh = Q(state__in=UNFINISHED) | Q(finished_at__gt=timezone.now() - RECENT)
    ordered = jobs.filter(fresh).order_by(F("finished_at").desc(nulls_first=True), "pk")
    shown = list(ordered.select_related("dataset")[:MOST_RECENT])
    return {"jobs": shown, "live": any(not job.finished for job in shown)}


@require_safe
def job_list(request: HttpRequest) -> HttpResponse:
    jobs = page_of(request, visible(request.user, Job.objects.select_related("dataset")), 30)
    live = any(not job.finished for job in jobs)
    return render(request, "jobs/list.html", {"jobs": jobs, "live": live})


@require_safe
def job(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Job.objects.select_related("dataset"), pk=pk)
    context = {
        "job": found,
        "live": not found.finished,
        "settings": [
            (name.replace("_", " "), _in_words(value))
            for name, value in _arguments(found).items()
            if name not in ("uploads", "campaign", "token") and value is not None
        ],
        "outcome": _outcome(found),
        "captioner": _trained_by(found),
    }
    return render(request, "jobs/job.html", context)


def _arguments(job: Job) -> dict[str, Any]:
    """A model's options hold sentences, so each gets a line of its own."""
    if job.kind not in ("prompt", "metrics"):
        return dict(job.arguments)
    flat: dict[str, Any] = job.arguments | job.arguments.get("options", {}) | {"options": None}
    return flat | {"questions": [name for name, *_ in flat.get("questions", ())] or None}


def _in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case dict():
            return " ".join(f"{name}={own}" for name, own in value.items())
        case list():
            return ", ".join(map(str, value))
    return str(value)


def _outcome(job: Job) -> str:
    """The page on which the job's work shows."""
    if job.dataset.campaigns.filter(pk=job.arguments.get("campaign")).exists():
        return reverse("results", args=[job.arguments["campaign"]])
    route = "workbench" if job.kind in ("extract", "prune", "train") else "dataset"
    return reverse(route, args=[job.dataset_id])


def _trained_by(job: Job) -> Captioner | None:
    """A job that was refused the name must not show the curves of the name's owner."""
    if job.kind != "train" or job.state == JobState.QUEUED:
        return None
    named = job.dataset.captioners.filter(name=job.arguments["name"])
    if job.finished_at:
        named = named.filter(created_at__lte=job.finished_at)
    if job.state == JobState.FAILED:
        named = named.filter(folder="")
    return named.first()


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    cancel_job(get_object_or_404(Job, pk=pk))
    return redirect("job", pk)


@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        resume_job(get_object_or_404(Job, pk=pk))
    except UserError as error:
        messages.error(request, str(error))
    return redirect("job", pk)
