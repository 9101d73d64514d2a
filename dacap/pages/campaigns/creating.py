"""The form that builds a campaign, and the estimate that follows it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from assessment.campaigns.costs import campaign_costs
from assessment.campaigns.creating import create_campaign, default_split
from assessment.campaigns.estimate import estimate_campaign
from assessment.method.design import FEWEST_CONTROLS
from assessment.results.metric_jobs import start_scoring
from captioning.errors import UserError, count
from captioning.models import Dataset
from dacap.pages.forms import SPLITS, ActionForm, name_field, number_field, page, tick_field

METHODS = [
    ("guarded", "Guarded: also catches assessors who never watch, and corrects for many tests"),
    ("classic", "Classic: as published for TRECVID, for comparison with earlier papers"),
]


def reward_field() -> forms.DecimalField:
    return forms.DecimalField(
        label="Pay for one HIT",
        help_text="In any currency. Cost and hourly pay are worked out from it.",
        required=False,
        min_value=0,
        max_value=10_000,
        decimal_places=2,
    )


def min_watch_field() -> forms.FloatField:
    return forms.FloatField(
        label="Seconds to watch",
        help_text="Before a rating can be given. Empty: the whole video.",
        required=False,
        min_value=0,
        max_value=86_400,
    )


def hits_per_assessor_field() -> forms.IntegerField:
    why = "More people show smaller gaps. Raise it for a few colleagues. Empty: no limit."
    return number_field("Most HITs for one assessor", why, most=100_000)


def panel_only_field() -> forms.BooleanField:
    return tick_field(
        "This panel only", "Test what these assessors prefer, and not what people in general would."
    )


class NewCampaign(ActionForm[Dataset]):
    do, button, busy = "campaign", "Create and open", "Building the HITs…"
    folded = (
        *("min_watch", "hit_size", "controls", "panel_only"),
        *("seed", "anchor", "sound", "uniform_text"),
    )
    name = name_field("Name")
    systems = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    split = forms.ChoiceField(choices=SPLITS)
    videos = number_field("Videos to rate", "A random sample, which can grow later. Empty: all.")
    ratings = number_field("Ratings for each caption", "By different assessors.", 1, most=1000)
    reward = reward_field()
    hits_per_assessor = hits_per_assessor_field()
    method = forms.ChoiceField(choices=METHODS, initial="guarded", widget=forms.RadioSelect)
    min_watch = min_watch_field()
    hit_size = number_field("Items in a HIT", "Empty: up to 100, within 30 minutes.", most=10_000)
    controls = number_field(
        "Controls of each kind", "Empty: up to 10.", None, FEWEST_CONTROLS, 1000
    )
    panel_only = panel_only_field()
    seed = number_field("Seed", "Decides the sample and the layout.", initial=0, least=0)
    anchor = forms.ChoiceField(
        required=False, help_text="A system that stands in for references in the controls."
    )
    sound = tick_field("Play videos with their sound")
    uniform_text = tick_field("Give every caption a capital and a full stop", initial=True)

    def prepare(self) -> None:
        systems = list(self.subject.systems.values_list("name", "name"))
        self.offer("systems", systems)
        self.offer("anchor", [("", "None"), *systems])
        self.initial = {
            "systems": [name for name, _ in systems],
            "hits_per_assessor": 1,
            "split": default_split(self.subject),
        }

    def perform(self) -> HttpResponse:
        campaign = create_campaign(dataset=self.subject, **self.given())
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
    for idle in ("name", "sound"):
        del form.fields[idle]
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        try:
            context["estimate"] = estimate_campaign(form.subject, **form.given())
        except UserError as error:
            form.add_error(None, str(error))
    return render(request, "campaigns/estimate.html", context)
