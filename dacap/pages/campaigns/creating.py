"""The form that builds a campaign, and the estimate that follows it."""

import json
from dataclasses import asdict
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from assessment.campaigns.costs import campaign_costs
from assessment.campaigns.creating import create_campaign, default_split
from assessment.campaigns.estimate import compare_designs, estimate_campaign
from assessment.campaigns.options import OPTIONS
from assessment.method.questions import MOST_QUESTIONS, Question
from assessment.models import Campaign
from assessment.results.metric_jobs import start_creating, start_scoring
from captioning.errors import UserError, count
from captioning.models import Dataset
from dacap.accounts.access import own_name
from dacap.pages.forms import ActionForm, name_field, option_field, page

# Captions. More take over a second to lay out, which is then a job.
MOST_WHILE_WAITING = 5000
ASKING = ("questions", "mark_errors", "own_questions", "headline", "until")
EXAMPLE = asdict(Question("invents", "It makes things up", "Never", "Often", "lower", "accuracy"))


def reward_field() -> forms.Field:
    return option_field(OPTIONS["reward"])


def min_watch_field() -> forms.Field:
    return option_field(OPTIONS["min_watch"])


def hits_per_assessor_field() -> forms.Field:
    return option_field(OPTIONS["hits_per_assessor"])


class NewCampaign(ActionForm[Dataset]):
    do, button, busy = "campaign", "Create and open", "Building the HITs…"
    name = name_field("Name")

    def prepare(self) -> None:
        self.add_options(OPTIONS.values())
        self.fields["own_questions"] = forms.JSONField(
            label="Your own questions",
            help_text=f"Up to {MOST_QUESTIONS} in JSON, in place of those above. The direction is "
            "the better end. One measures accuracy, coverage, both or other.",
            required=False,
            widget=forms.Textarea({"rows": 5, "placeholder": json.dumps([EXAMPLE])}),
        )
        self.folded += ("own_questions",)
        shown = [name for name in self.fields if name not in ASKING]
        place = shown.index("per_screen") + 1
        self.order_fields([*shown[:place], *ASKING])
        systems = dict(self.subject.systems.values_list("name", "name"))
        self.offer("systems", list(systems.items()))
        self.fields["anchor"].widget = forms.Select(choices=[("", "None"), *systems.items()])
        self.initial = {
            "systems": list(systems),
            "split": default_split(self.subject),
            # As plans assume.
            "hits_per_assessor": 1,
        }

    def given(self) -> dict[str, Any]:
        options = super().given()
        own = options.pop("own_questions", None)
        return options if own is None else options | {"questions": own}

    def perform(self) -> HttpResponse:
        options = self.given()
        name = own_name(self.request.user, Campaign, options.pop("name"))
        if estimate_campaign(self.subject, **options).captions > MOST_WHILE_WAITING:
            job = start_creating(name, self.subject, **options)
            return self.done(f"{name} opens once its HITs are built.", "job", job.pk)
        campaign = create_campaign(name, self.subject, **options)
        start_scoring(campaign)
        message = f"{campaign.name} is open, with {count(campaign.hits.count(), 'HIT')}."
        return self.done(f"{message} {campaign_costs(campaign).sentence}", "campaign", campaign.pk)


def new_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    context = {"dataset": dataset, "has_systems": dataset.systems.exists()}
    return page(request, "campaigns/new.html", context, NewCampaign(request, dataset))


@require_POST
def estimate(request: HttpRequest, pk: int) -> HttpResponse:
    form = NewCampaign(request, get_object_or_404(Dataset, pk=pk))
    del form.fields["name"]
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        try:
            context["estimate"] = estimate_campaign(form.subject, **form.given())
            context["designs"] = compare_designs(form.subject, **form.given())
        except UserError as error:
            form.add_error(None, str(error))
    return render(request, "campaigns/estimate.html", context)
