"""Whom to pay, and the search for a code that someone hands in."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from assessment.campaigns.costs import campaign_costs
from assessment.crowds.pay.payroll import payroll, payroll_csv
from dacap.pages.campaigns.overview import get_campaign
from dacap.pages.campaigns.results import attachment
from dacap.pages.forms import asked, page_of


@require_safe
def pay(request: HttpRequest, pk: int) -> HttpResponse:
    campaign, text = get_campaign(pk), asked(request, "q")
    context = {
        "campaign": campaign,
        "page": page_of(request, payroll(campaign, text), 50),
        "text": text,
        "costs": campaign_costs(campaign),
    }
    return render(request, "campaigns/pay.html", context)


@require_safe
def download(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)
    return attachment(campaign, "pay.csv", payroll_csv(campaign))
