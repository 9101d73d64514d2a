"""Pages that name what would go, and ask first."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from assessment import steering
from assessment.models import Rating
from captioning.deleting import delete, what_goes_with
from captioning.errors import UserError, count
from captioning.imported_scores import remove_scores
from captioning.models import Captioner, Dataset, FeatureSet, ImportedScore, System, TrainingSet
from dacap.pages.campaigns import get_campaign

# For each kind of thing: its noun, the page that lists it, and what outlives it.
PARTS: dict[type[Any], tuple[str, str, str]] = {
    Dataset: ("dataset", "dataset", "Captioners that were trained on it stay."),
    System: ("system", "dataset", "Campaigns keep their own copy, so no result changes."),
    FeatureSet: ("features", "workbench", "Captioners that were trained on them stay."),
    TrainingSet: ("training set", "workbench", "The references themselves stay."),
    Captioner: ("captioner", "workbench", "The captions that it has written stay."),
}


def _ask(
    request: HttpRequest, act: Callable[[], str], then: str, verb: str = "Delete", **context: Any
) -> HttpResponse:
    """Show the question, and on a POST do `act`, which returns what to say afterwards."""
    if request.method == "POST":
        messages.success(request, act())
        return redirect(then)
    return render(request, "confirm.html", {"verb": verb, "back": then} | context)


def delete_part(request: HttpRequest, pk: int, model: type[Any]) -> HttpResponse:
    thing = get_object_or_404(model, pk=pk)
    noun, route, stays = PARTS[model]
    owner = pk if model is Dataset else thing.dataset_id
    back = reverse(route, args=[owner]) if owner else reverse("home")
    named = {"noun": noun, "name": thing.name, "back": back}

    def act() -> str:
        delete(thing)
        return f"Deleted the {noun} {thing.name}."

    try:
        then = reverse("home") if model is Dataset else back
        goes = what_goes_with(thing) or ["only its name, as it is empty"]
        return _ask(request, act, then, goes=goes, stays=stays, **named)
    except UserError as error:
        context = {"verb": "Delete", "refusal": str(error), **named}
        return render(request, "confirm.html", context, status=409)


def delete_scores(request: HttpRequest, pk: int) -> HttpResponse:
    """`pk` is that of any system's scores on the metric."""
    row = get_object_or_404(ImportedScore, pk=pk)
    systems = row.dataset.imported_scores.filter(metric=row.metric).count()

    def act() -> str:
        remove_scores(row.dataset, row.metric)
        return f"Deleted the metric {row.metric}."

    goes = [f"its scores of {count(systems, 'system')}, here and in every campaign's results"]
    then = reverse("dataset", args=[row.dataset_id])
    return _ask(request, act, then, noun="imported metric", name=row.metric, goes=goes)


def delete_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)

    def act() -> str:
        if steering.delete_campaign(campaign):
            return f"Deleted the campaign {campaign.name}."
        return f"Archived the campaign {campaign.name}. Its ratings and results stay."

    wording: dict[str, Any] = {"goes": steering.what_goes_with(campaign)}
    if reason := steering.why_kept(campaign):
        stays = (
            f"This campaign {reason}, so it is never deleted. Once archived it offers no HITs, "
            "but its ratings and results stay, and it can be opened again."
        )
        wording = {"verb": "Archive", "stays": stays}
    wording |= {"name": campaign.name, "back": reverse("campaign-settings", args=[pk])}
    return _ask(request, act, reverse("home"), noun="campaign", **wording)


def erase_assessor(request: HttpRequest, pk: int, assessor: int) -> HttpResponse:
    found = get_object_or_404(get_campaign(pk).assessors, pk=assessor)

    def act() -> str:
        steering.erase_assessor(found)
        return f"Erased the data of {found.pseudonym}."

    ratings = Rating.objects.filter(assignment__assessor=found).count()
    return _ask(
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
