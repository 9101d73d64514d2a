"""A campaign's results, the captions behind them, and what can be taken away."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from assessment.campaigns.presentation import choose_columns, possible_columns
from assessment.campaigns.progress import campaign_progress
from assessment.method.design import METHODS
from assessment.method.questions import OVERALL
from assessment.models import Campaign
from assessment.results.examples import ORDERS, captions_behind, per_caption_metrics
from assessment.results.findings import Findings, campaign_findings, campaign_result
from assessment.results.marks import marked_readings, marked_texts
from assessment.results.metric_jobs import scoring_jobs, scoring_requests, start_scoring
from assessment.results.reports.exports import (
    ALL_EXPORTS,
    content_type,
    export,
    exports_of,
)
from assessment.results.reports.paragraph import methods_paragraph
from assessment.results.reports.sheets import ordering_sheet, sheets_of
from assessment.results.reports.tables import BLANK, Line, ResultsTable, results_table
from captioning.errors import UserError
from captioning.metrics.scores import BUILT_IN
from captioning.prompted.asking import Due
from captioning.scores.stored_scores import metric_options
from captioning.support.garbage import without_collection
from dacap.pages.campaigns.overview import get_campaign
from dacap.pages.datasets.asking import ScoringForm
from dacap.pages.forms import ActionForm, page, page_of
from dacap.pages.jobs import recent_jobs
from dacap.templatetags.pages import metric_title

HUMAN = "human"


@dataclass(frozen=True)
class Cell:
    text: str
    link: str
    best: bool = False


class MoreMetrics(ScoringForm[Campaign]):
    def prepare(self) -> None:
        self.show_options(metric_options(self.subject.dataset))

    def due(self, **arguments: Any) -> Due:
        return scoring_requests(self.subject, **arguments)

    def start(self, **arguments: Any) -> HttpResponse:
        start_scoring(self.subject, **arguments)
        return self.started()


class Columns(ActionForm[Campaign]):
    do, button = "columns", "Show these"
    metrics = forms.MultipleChoiceField(
        label="Metrics in the table, here and in LaTeX and Markdown",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def prepare(self) -> None:
        self.possible = possible_columns(self.subject)
        self.offer("metrics", [(name, metric_title(name) or name) for name in self.possible])
        chosen = self.subject.columns
        self.initial = {"metrics": self.possible if chosen is None else chosen}

    def perform(self) -> HttpResponse:
        chosen = self.cleaned_data["metrics"]
        choose_columns(self.subject, None if len(chosen) == len(self.possible) else chosen)
        return self.done("The table's columns are saved.", self.request.get_full_path())


def _method(request: HttpRequest, campaign: Campaign) -> str:
    method = request.GET.get("method", "")
    return method if method in METHODS else campaign.method


def _question(request: HttpRequest, campaign: Campaign) -> str | None:
    """The question in the address, if the campaign has several and that is one or `overall`."""
    names = [question.name for question in campaign.asked]
    question = request.GET.get("question")
    return question if len(names) > 1 and question in (OVERALL, *names) else None


def _query(findings: Findings) -> str:
    """What a link carries on, so that it leads to the same reading of the ratings."""
    question = {"question": findings.view} if findings.views else {}
    return urlencode({"method": findings.result.method, **question})


def _by_place(campaign: Campaign, among: Collection[str]) -> dict[str, str]:
    """Names by their key in an address: a system's place in the campaign, which never changes."""
    names = enumerate(campaign.shown_systems.values())
    return {str(place): name for place, name in names if name in among}


def _systems(campaign: Campaign, findings: Findings) -> dict[str, str]:
    human = findings.result.human
    return _by_place(campaign, findings.scores) | ({HUMAN: human.name} if human else {})


def _linked_rows(
    campaign: Campaign, findings: Findings, table: ResultsTable
) -> list[tuple[Line, str, list[Cell]]]:
    """Each line of the table, with a link from every number to the captions behind it."""
    path, values = reverse("examples", args=[campaign.pk]), findings.metrics
    per_caption = per_caption_metrics(findings)
    best = {
        metric: max(own.get(metric) or 0 for own in values.values())
        for metric in table.metrics
        if metric in BUILT_IN
    }
    rows = []
    for line in table.lines:
        system = HUMAN if line.human else [*campaign.shown_systems.values()].index(line.name)
        link = f"{path}?{_query(findings)}&system={system}"
        cells = [
            Cell(text, "")
            if text == BLANK
            else Cell(
                text,
                f"{link}&{urlencode({'metric': metric})}" if metric in per_caption else link,
                values[line.name][metric] == best.get(metric),
            )
            for metric, text in zip(table.metrics, line.metrics, strict=True)
        ]
        rows.append((line, link, cells))
    return rows


@without_collection()
def results(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)
    method = _method(request, campaign)
    result = campaign_result(campaign, method)
    context: dict[str, Any] = {"campaign": campaign, "result": result, "methods": METHODS}
    if not result.systems:
        return page(request, "results/waiting.html", context)
    # A large campaign's ranking shows first, and the page then asks again for its metrics.
    findings = campaign_findings(campaign, method, wait="wait" in request.GET)
    findings = findings.on(_question(request, campaign) or result.headline_question)
    table, progress = results_table(findings), campaign_progress(campaign)
    context |= {
        "result": findings.result,
        "findings": findings,
        "query": _query(findings),
        "sheets": {sheet.key: sheet for sheet in (*sheets_of(findings), ordering_sheet(findings))},
        "asked": next(
            (one for one in campaign.asked if one.name == findings.result.question), None
        ),
        "progress": progress,
        "kept": sum(verdict.kept for verdict in findings.result.assessors),
        "table": table,
        "rows": _linked_rows(campaign, findings, table),
        "paragraph": methods_paragraph(campaign, findings, progress),
        # Figures have their links beside them.
        "files": [
            (name, one.title)
            for name, one in exports_of(campaign).items()
            if not name.endswith((".svg", ".pdf"))
        ],
        **recent_jobs(scoring_jobs(campaign)),
    }
    offered = MoreMetrics(request, campaign), Columns(request, campaign)
    return page(request, "results/results.html", context, *offered)


@require_safe
def examples(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)
    method = _method(request, campaign)
    question = _question(request, campaign)
    findings = campaign_findings(campaign, method).on(question)
    systems, system = _systems(campaign, findings), request.GET.get("system", "")
    if system and system not in systems:
        raise Http404
    order, metric = request.GET.get("order", ORDERS[0]), request.GET.get("metric") or None
    context: dict[str, Any] = {
        "campaign": campaign,
        "method": method,
        "systems": systems,
        "system": system,
        "name": systems.get(system),
        "query": _query(findings),
        "views": findings.views,
        "question": findings.view,
        "metrics": per_caption_metrics(findings),
        "metric": metric,
        "order": order,
    }
    try:
        found = captions_behind(campaign, systems.get(system), order, metric, method, question)
    except UserError as error:
        return render(request, "results/examples.html", context | {"error": str(error)}, status=400)
    return render(request, "results/examples.html", context | {"page": page_of(request, found, 12)})


@require_safe
def marks(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)
    method = _method(request, campaign)
    result = campaign_result(campaign, method)
    rated = {row.name for row in (*result.systems, *result.out_of_competition)}
    systems, system = _by_place(campaign, rated), request.GET.get("system", "")
    if system and system not in systems:
        raise Http404
    shown = page_of(request, marked_readings(campaign, systems.get(system), method), 12)
    context = {
        "campaign": campaign,
        "method": method,
        "systems": systems,
        "system": system,
        "name": systems.get(system),
        "page": shown,
        "texts": marked_texts(campaign, list(shown)),
    }
    return render(request, "results/marks.html", context)


def attachment(campaign: Campaign, name: str, content: str | bytes) -> HttpResponse:
    saved_as = f"{slugify(campaign.name) or 'campaign'}-{name}"
    headers = {"Content-Disposition": content_disposition_header(True, saved_as)}
    return HttpResponse(content, content_type(name), headers=headers)


@require_safe
def download(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    campaign = get_campaign(pk)
    if name not in ALL_EXPORTS:
        raise Http404
    content = export(campaign, name, _method(request, campaign), _question(request, campaign))
    return attachment(campaign, name, content)


@require_safe
@cache_control(private=True, max_age=3600)
def figure(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    """Pages put the findings' stamp in the address, so a browser never shows an outdated one."""
    campaign = get_campaign(pk)
    if f"{name}.svg" not in ALL_EXPORTS:
        raise Http404
    reading = _method(request, campaign), _question(request, campaign)
    return HttpResponse(export(campaign, f"{name}.svg", *reading), "image/svg+xml")
