"""A campaign's assessors: the verdict on each, and the scores behind it."""

from dataclasses import dataclass
from statistics import fmean

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from assessment.campaigns.administration import overrule_verdict
from assessment.campaigns.progress import scores_by_kind
from assessment.collection.dataframes import finished_assignments
from assessment.collection.tallies import has_standing
from assessment.method.result import Verdict
from assessment.models import Assessor, Campaign, Standing
from assessment.results.findings import campaign_result
from captioning.datasets.browsing import how_many
from dacap.pages.campaigns.overview import get_campaign
from dacap.pages.forms import ActionForm, asked, page, page_of

MOST_DOTS = 400
# From the captions that should score highest to those that should score lowest.
KINDS = {
    "reference": "References",
    "system": "Systems' captions",
    "repeat": "Repeats",
    "degraded": "Degraded references",
    "planted": "With false sentences put in",
    "shortened": "With much left out",
    "mismatch": "Captions of other videos",
}
DECISIONS = {"filter": None, "keep": True, "drop": False}


@dataclass(frozen=True)
class Strip:
    """One row of an assessor's plot. Dots are (score, height), both from 0 to 100."""

    label: str
    count: int
    mean: float
    dots: list[tuple[int, int]]


class Overrule(ActionForm[Assessor]):
    do, button = "overrule", "Save decision"
    decision = forms.ChoiceField(
        choices=[("filter", "Leave it to the filter"), ("keep", "Keep"), ("drop", "Drop")],
        widget=forms.RadioSelect,
    )
    reason = forms.CharField(
        required=False, max_length=500, help_text="It is printed in the result's signature."
    )

    def prepare(self) -> None:
        decision = next(key for key, kept in DECISIONS.items() if kept is self.subject.overrule)
        self.initial = {"decision": decision, "reason": self.subject.overrule_reason}

    def perform(self) -> HttpResponse:
        kept = DECISIONS[self.cleaned_data["decision"]]
        overrule_verdict(self.subject, kept, self.cleaned_data["reason"])
        return self.done("The decision is saved, and the results follow it.")


def _verdicts(campaign: Campaign) -> dict[str, Verdict]:
    return {verdict.id: verdict for verdict in campaign_result(campaign).assessors}


def _strips(assessor: Assessor, question: int) -> list[Strip]:
    scores = scores_by_kind(assessor, question)
    strips = []
    for kind, label in KINDS.items():
        if own := scores.get(kind):
            drawn = own[:: 1 + len(own) // MOST_DOTS]
            # Steps of 37 scatter the heights evenly, so that equal scores do not hide each other.
            dots = [(score, 20 + place * 37 % 61) for place, score in enumerate(drawn)]
            strips.append(Strip(label, len(own), fmean(own), dots))
    return strips


@require_safe
def assessor_list(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)
    verdicts = _verdicts(campaign)
    finished = finished_assignments(campaign).filter(assessor=OuterRef("pk"))
    rows = campaign.assessors.select_related("panel_id").annotate(hit_count=how_many(finished))
    text, standing = asked(request, "q"), asked(request, "standing")
    if text:
        named = Q(pseudonym__icontains=text) | Q(panel_id__value__icontains=text)
        rows = rows.filter(named | Exists(finished.filter(code__iexact=text)))
    if standing in Standing.values:
        rows = rows.filter(Exists(finished), has_standing(Standing(standing)))
    shown = page_of(request, rows, 50)
    context = {
        "campaign": campaign,
        "page": shown,
        "rows": [(assessor, verdicts.get(assessor.pseudonym)) for assessor in shown],
        "text": text,
        "standing": standing,
        "standings": Standing.choices,
    }
    return render(request, "campaigns/assessors.html", context)


def assessor(request: HttpRequest, pk: int, assessor: int) -> HttpResponse:
    campaign = get_campaign(pk)
    found = get_object_or_404(campaign.assessors, pk=assessor)
    context = {
        "campaign": campaign,
        "assessor": found,
        "verdict": _verdicts(campaign).get(found.pseudonym),
        "plots": [(one, _strips(found, number)) for number, one in enumerate(campaign.asked)],
        "assignments": page_of(request, found.assignments.select_related("hit"), 20),
    }
    return page(request, "campaigns/assessor.html", context, Overrule(request, found))
