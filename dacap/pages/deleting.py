"""Pages that name what would go, and ask first."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from assessment.campaigns import administration
from assessment.models import Rating
from captioning.datasets.deleting import (
    Deletable,
    References,
    Videos,
    delete,
    what_goes_with,
    what_stays,
)
from captioning.datasets.renaming import Named, noun_of
from captioning.errors import UserError, count
from captioning.models import Dataset, ImportedScore, System, Video
from captioning.scores.imported_scores import remove_scores
from dacap.pages.campaigns.overview import get_campaign
from dacap.tasks.organising import what_goes_with_task


def listed_on(thing: Named) -> str:
    """The address of the page that shows it."""
    owner = thing.pk if isinstance(thing, Dataset) else thing.dataset_id
    route = "dataset" if isinstance(thing, Dataset | System) else "workbench"
    return reverse(route, args=[owner]) if owner else reverse("home")


def ask(
    request: HttpRequest, act: Callable[[], str], then: str, verb: str = "Delete", **context: Any
) -> HttpResponse:
    """Show the question, and on a POST do `act`, which returns what to say afterwards."""
    if request.method == "POST":
        messages.success(request, act())
        return redirect(then)
    return render(request, "confirm.html", {"verb": verb, "back": then} | context)


def _ask_to_delete(
    request: HttpRequest, thing: Deletable, noun: str, name: str, back: str, then: str = ""
) -> HttpResponse:
    named = {"noun": noun, "name": name, "back": back}

    def act() -> str:
        delete(thing)
        return f"Deleted the {noun} {name}."

    try:
        goes, stays = what_goes_with(thing), what_stays(thing)
        goes += what_goes_with_task(thing) if isinstance(thing, Dataset) else []
        return ask(request, act, then or back, "Delete", goes=goes, stays=stays, **named)
    except UserError as error:
        context = {"verb": "Delete", "refusal": str(error), **named}
        return render(request, "confirm.html", context, status=409)


def delete_part(request: HttpRequest, pk: int, model: type[Any]) -> HttpResponse:
    thing = get_object_or_404(model, pk=pk)
    then = reverse("home") if model is Dataset else ""
    return _ask_to_delete(request, thing, noun_of(model), thing.name, listed_on(thing), then)


def delete_video(request: HttpRequest, pk: int, video: int) -> HttpResponse:
    found = get_object_or_404(Video, dataset=pk, pk=video)
    back, then = reverse("video", args=[pk, video]), reverse("videos", args=[pk])
    chosen = Videos(found.dataset, [found.name])
    return _ask_to_delete(request, chosen, "video", found.name, back, then)


def delete_references(request: HttpRequest, pk: int, video: int | None = None) -> HttpResponse:
    """One video's, or all of the dataset's."""
    dataset = get_object_or_404(Dataset, pk=pk)
    ids, back = None, listed_on(dataset)
    if video is not None:
        ids = [get_object_or_404(dataset.videos, pk=video).name]
        back = reverse("video", args=[pk, video])
    name = ids[0] if ids else dataset.name
    return _ask_to_delete(request, References(dataset, ids), "references of", name, back)


def delete_scores(request: HttpRequest, pk: int) -> HttpResponse:
    """`pk` is that of any system's scores on the metric."""
    row = get_object_or_404(ImportedScore, pk=pk)
    systems = row.dataset.imported_scores.filter(metric=row.metric).count()

    def act() -> str:
        remove_scores(row.dataset, row.metric)
        return f"Deleted the metric {row.metric}."

    goes = [f"its scores of {count(systems, 'system')}, here and in every campaign's results"]
    then = reverse("dataset", args=[row.dataset_id])
    return ask(request, act, then, noun="imported metric", name=row.metric, goes=goes)


def delete_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)

    def act() -> str:
        if administration.delete_campaign(campaign):
            return f"Deleted the campaign {campaign.name}."
        if campaign.recruiting_alarm:
            messages.error(request, campaign.recruiting_alarm)
        return f"Archived the campaign {campaign.name}. Its ratings and results stay."

    wording: dict[str, Any] = {"goes": administration.what_goes_with(campaign)}
    if reason := administration.why_kept(campaign):
        stays = (
            f"This campaign {reason}, so it is never deleted. Once archived it offers no HITs, "
            "but its ratings and results stay, and it can be opened again."
        )
        wording = {"verb": "Archive", "stays": stays}
    wording |= {"name": campaign.name, "back": reverse("campaign-settings", args=[pk])}
    return ask(request, act, reverse("home"), noun="campaign", **wording)


def erase_assessor(request: HttpRequest, pk: int, assessor: int) -> HttpResponse:
    found = get_object_or_404(get_campaign(pk).assessors, pk=assessor)

    def act() -> str:
        administration.erase_assessor(found)
        return f"Erased the data of {found.pseudonym}."

    ratings = Rating.objects.filter(assignment__assessor=found).count()
    return ask(
        request,
        act,
        reverse("assessors", args=[pk]),
        "Erase",
        noun="assessor",
        name=found.pseudonym,
        goes=[
            f"{count(ratings, 'rating')} in {count(found.assignments.count(), 'HIT')}",
            "their consent, their link, and any name or platform id",
        ],
        stays="The results are worked out again without them, and their HITs are offered again.",
        back=reverse("assessor", args=[pk, assessor]),
    )
