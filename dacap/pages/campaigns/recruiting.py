"""The ways in for a campaign's assessors."""

from django import forms
from django.conf import settings
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.views.decorators.http import require_safe

from assessment.crowds import links
from assessment.models import Campaign
from captioning.errors import UserError, count
from captioning.formats.files.spreadsheet import write_csv
from dacap.pages.campaigns.overview import get_campaign
from dacap.pages.campaigns.results import attachment
from dacap.pages.forms import ActionForm, asked, number_field, page, page_of


def base_of(request: HttpRequest) -> str:
    return request.build_absolute_uri("/")


class Invite(ActionForm[Campaign]):
    do, button = "invite", "Make links"
    names = forms.CharField(
        label="Names or addresses",
        help_text="One on each line. They are kept apart from the ratings. dacap sends no mail.",
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )
    number = number_field("Or a number of unnamed people", most=links.MOST_INVITATIONS)

    def perform(self) -> HttpResponse:
        given = self.given()
        if len(given) != 1:
            raise UserError("Give either names or a number of people.")
        invited = links.invite(self.subject, given.get("number") or given["names"].splitlines())
        return self.done(f"Invited {count(len(invited), 'person', 'people')}.")


class AddPanel(ActionForm[Campaign]):
    do, button = "panel", "Save panel"
    name = forms.CharField(label="Panel's name", initial=links.PANEL)
    id_parameter = forms.CharField(help_text="Holds each person's id in the link.")
    finish_url = forms.CharField(
        label="Address to return to", required=False, help_text="{id} and {code} are filled in."
    )
    code = forms.CharField(
        label="Completion code", required=False, help_text="Empty: each HIT has its own."
    )
    decline_url = forms.CharField(label="Address after declining", required=False)
    no_work_url = forms.CharField(label="Address when there is no HIT", required=False)

    def prepare(self) -> None:
        panels = self.subject.crowds.filter(kind=links.PANEL)
        self.panel = panels.filter(name=asked(self.request, "panel")).first()
        self.initial = links.panel_settings(self.panel)
        if self.panel:
            self.initial["name"], self.fields["name"].disabled = self.panel.name, True
            self.remember_shown()

    def perform(self) -> HttpResponse:
        given = self.edits() | {"name": self.cleaned_data["name"]}
        return self.done(f"Saved the panel {links.add_panel(self.subject, **given)}.")


class RemovePanel(ActionForm[Campaign]):
    do = "remove"
    name = forms.CharField()

    def perform(self) -> HttpResponse:
        links.remove_panel(self.subject, self.cleaned_data["name"])
        return self.done("Removed the panel. Its link no longer works.")


def recruit(request: HttpRequest, pk: int) -> HttpResponse:
    campaign, base = get_campaign(pk), base_of(request)
    host, _ = split_domain_port(request.get_host())
    context = {
        "campaign": campaign,
        "local_only": not settings.PUBLIC_URL and host in settings.LOOPBACK_HOSTS,
        "open_link": links.open_link(campaign, base),
        "invitations": page_of(request, links.invitations(campaign, base)[::-1], 10),
        "panels": [
            (panel, links.panel_link(panel, base), links.panel_settings(panel))
            for panel in campaign.crowds.filter(kind=links.PANEL).annotate(sent=Count("visits"))
        ],
    }
    offered = (form(request, campaign) for form in (Invite, AddPanel, RemovePanel))
    return page(request, "campaigns/recruit.html", context, *offered)


@require_safe
def invitations(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)
    table = write_csv(["person", "link"], links.invitations(campaign, base_of(request)))
    return attachment(campaign, "invitations.csv", table)
