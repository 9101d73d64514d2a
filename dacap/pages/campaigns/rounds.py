"""Adding systems to a campaign, and its result as it stood after an earlier round."""

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from assessment.campaigns.bills import Confirm
from assessment.campaigns.joining import add_systems, remove_late_systems
from assessment.models import Campaign
from assessment.results.history import decisive_part, result_after
from assessment.results.metric_jobs import start_scoring
from captioning.errors import UserError, name_some
from dacap.pages.campaigns.overview import get_campaign
from dacap.pages.forms import ActionForm, SpendingForm, number_field, tick_field


class AddSystems(SpendingForm[Campaign]):
    do, button, busy, verb = "add", "See the cost…", "Building the HITs…", "Add and open"
    systems = forms.MultipleChoiceField(label="Systems", widget=forms.CheckboxSelectMultiple)
    videos = number_field("Videos", "Empty: three quarters of those that were rated.")
    empty = tick_field("Rate an empty caption where it lacks a video")

    def prepare(self) -> None:
        others = self.subject.dataset.systems.exclude(name__in=self.subject.systems)
        self.offer("systems", list(others.values_list("name", "name")))

    def spend(self, confirm: Confirm) -> HttpResponse:
        systems, videos, empty = (self.cleaned_data[key] for key in ("systems", "videos", "empty"))
        added = add_systems(self.subject, systems, confirm, videos, "empty" if empty else "drop")
        start_scoring(self.subject)
        return self.done(
            f"Round {added.number} rates {name_some(systems)}.", "campaign", self.subject.pk
        )


class TakeBack(ActionForm[Campaign]):
    do, button = "unadd", "Take the last added systems back"

    def perform(self) -> HttpResponse:
        return self.done(f"Took {name_some(remove_late_systems(self.subject))} out again.")


def earlier_result(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    campaign = get_campaign(pk)
    try:
        result = decisive_part(result_after(campaign, min(number, 1000)))
    except UserError as error:
        raise Http404 from error
    context = {"campaign": campaign, "number": number, "result": result}
    return render(request, "campaigns/round.html", context)
