"""A dataset's overview, and its videos."""

from dataclasses import dataclass

from django import forms
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from assessment.results.reports.tables import BLANK
from captioning.datasets.browsing import (
    Standings,
    contents_of,
    how_many,
    known_standings,
    search_videos,
    standings,
)
from captioning.datasets.queries import HAS_REFERENCES, captions_of, redo_notes, split_dataset
from captioning.metrics.analysis.tables import shown
from captioning.metrics.scores import LEARNED_COLUMNS, in_order
from captioning.models import Caption, Dataset, Reference, Split, System, Video
from dacap.pages.campaigns.overview import listed_campaigns
from dacap.pages.datasets.asking import MetricsForm
from dacap.pages.forms import (
    SPLITS,
    ActionForm,
    asked,
    number_field,
    page,
    page_of,
    tick_field,
)
from dacap.pages.jobs import recent_jobs


class SplitForm(ActionForm[Dataset]):
    do, button = "split", "Split at random"
    validate = number_field("Validate, %", initial=10, least=0, most=100)
    test = number_field("Test, %", initial=20, least=0, most=100)
    seed = number_field("Seed", initial=0, least=0)
    redo = tick_field("Also move videos that have a split")
    agreed = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def prepare(self) -> None:
        self.initial["redo"] = not self.subject.videos.filter(HAS_REFERENCES, split="").exists()

    def perform(self) -> HttpResponse:
        given = self.cleaned_data
        drawing = given["seed"], given["validate"] / 100, given["test"] / 100
        if given["redo"] and not given["agreed"] and (moves := redo_notes(self.subject, *drawing)):
            context = {"dataset": self.subject, "moves": moves, "form": self}
            return render(self.request, "datasets/resplit.html", context)
        sizes = split_dataset(self.subject, *drawing, redo=given["redo"])
        return self.done("Split into " + ", ".join(f"{n:,} {s}" for s, n in sizes.items()) + ".")


@dataclass(frozen=True)
class Cell:
    value: str
    interval: str
    reason: str


def _split(request: HttpRequest) -> str | None:
    split = request.GET.get("split")
    return split if split in dict(SPLITS) else None


def _metrics_of(found: Standings) -> list[str]:
    scored = {name for row in found.corpus.values() for name in row if row[name] is not None}
    # Papers report BLEU-4, and the lower orders would push the learned metrics off the page.
    if not scored.isdisjoint(LEARNED_COLUMNS):
        scored -= {"BLEU-1", "BLEU-2", "BLEU-3"}
    return in_order(scored - {"vocabulary", "distinct"})


def _cell(found: Standings, system: str, metric: str) -> Cell:
    interval = found.uncertainty.intervals.get(system, {}).get(metric, ())
    return Cell(
        shown(metric, found.corpus.get(system, {}).get(metric), BLANK),
        "–".join(shown(metric, end) for end in interval),
        found.unavailable.get(system, {}).get(metric, ""),
    )


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    dataset, split = get_object_or_404(Dataset, pk=pk), _split(request)
    contents = contents_of(dataset)
    captions = how_many(Caption.objects.filter(system=OuterRef("pk")))
    systems = list(dataset.systems.annotate(caption_count=captions))
    # Scoring can take seconds, so the page comes first and then asks again, with `wait`.
    look_up = standings if "wait" in request.GET else known_standings
    found = look_up(dataset, split) if systems else None
    metrics = _metrics_of(found) if found else []
    context = {
        "dataset": dataset,
        "contents": contents,
        "split": split or ("test" if "test" in contents.splits else "all"),
        "standings": found,
        "notes": [note for note in found.notes if note not in found.leakage] if found else [],
        "metrics": metrics,
        "systems": [
            (system, [_cell(found, system.name, metric) for metric in metrics] if found else [])
            for system in systems
        ],
        "imported": dict(dataset.imported_scores.values_list("metric", "pk")).items(),
        "campaigns": listed_campaigns().filter(dataset=dataset),
        **recent_jobs(dataset.jobs),
    }
    offered = SplitForm(request, dataset), MetricsForm(request, dataset)
    return page(request, "datasets/overview.html", context, *offered)


@require_safe
def system_captions(request: HttpRequest, pk: int) -> HttpResponse:
    system = get_object_or_404(System, pk=pk)
    return JsonResponse(
        captions_of(system.dataset, systems=[system.name])[system.name],
        json_dumps_params={"ensure_ascii": False, "indent": 1},
        headers={"Content-Disposition": content_disposition_header(True, f"{system.name}.json")},
    )


@require_safe
def videos(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    text, split = asked(request, "q"), _split(request)
    # Keys first, so that the search runs once and not again for the page.
    shown = page_of(
        request, list(search_videos(dataset, text, split).values_list("pk", flat=True)), 24
    )
    first = Reference.objects.filter(video=OuterRef("pk")).values("text")[:1]
    context = {
        "dataset": dataset,
        "page": shown,
        "videos": Video.objects.filter(pk__in=list(shown)).annotate(reference=Subquery(first)),
        "text": text,
        "split": split,
        "splits": Split.choices,
    }
    return render(request, "datasets/videos.html", context)


@require_safe
def video(request: HttpRequest, pk: int, video: int) -> HttpResponse:
    found = get_object_or_404(Video.objects.select_related("dataset"), dataset=pk, pk=video)
    others = found.dataset.videos
    context = {
        "dataset": found.dataset,
        "video": found,
        "references": found.references.all(),
        "captions": found.captions.select_related("system").order_by("system__name"),
        "previous": others.filter(pk__lt=video).last(),
        "next": others.filter(pk__gt=video).first(),
    }
    return render(request, "datasets/video.html", context)
