"""Looking a campaign's hidden controls over."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from assessment.campaigns.controls import control_items, described, replace_control
from assessment.models import Campaign
from dacap.pages.campaigns.overview import get_campaign
from dacap.pages.forms import ActionForm, asked, page, page_of

SHOWN = 20


class Replace(ActionForm[Campaign]):
    do = "replace"
    item = forms.CharField()

    def perform(self) -> HttpResponse:
        control = replace_control(self.subject, self.cleaned_data["item"])
        return redirect(f"{self.request.get_full_path()}#{control.item}")


def controls(request: HttpRequest, pk: int) -> HttpResponse:
    campaign, kind = get_campaign(pk), asked(request, "kind")
    items = control_items(campaign)
    shown = page_of(request, items.filter(kind=kind) if kind else items, SHOWN)
    context = {
        "campaign": campaign,
        "page": shown,
        "controls": [*map(described, shown)],
        "kind": kind,
        "kinds": items.order_by("kind").values_list("kind", flat=True).distinct(),
    }
    return page(request, "campaigns/controls.html", context, Replace(request, campaign))
