"""Watching a campaign, and opening, pausing and closing it."""

from typing import Any

from django import forms
from django.db.models import OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from assessment.campaigns import administration
from assessment.campaigns.progress import campaign_progress, reported_videos
from assessment.crowds.halting import halt_recruiting, resume_reminder, set_alarm
from assessment.models import Assignment, Campaign, Hit, State
from assessment.results.history import campaign_history
from captioning.datasets.browsing import how_many
from dacap.pages.forms import ActionForm, page

MOST_REPORTS = 50
STATE_CHANGES = {
    "open": administration.open_campaign,
    "paused": administration.pause_campaign,
    "closed": administration.close_campaign,
}


def get_campaign(pk: int) -> Campaign:
    return get_object_or_404(Campaign.objects.select_related("dataset"), pk=pk)


def listed_campaigns() -> QuerySet[Any]:
    finished = Assignment.objects.filter(hit__campaign=OuterRef("pk"), finished_at__isnull=False)
    return Campaign.objects.select_related("dataset").annotate(
        hit_count=how_many(Hit.objects.filter(campaign=OuterRef("pk"))),
        finished_count=how_many(finished),
    )


class ChangeState(ActionForm[Campaign]):
    do = "state"
    state = forms.ChoiceField(choices=[(state, state) for state in STATE_CHANGES])

    def perform(self) -> HttpResponse:
        STATE_CHANGES[self.cleaned_data["state"]](self.subject)
        reminder = resume_reminder(self.subject) if self.subject.state == State.OPEN else ""
        return self.done(f"{self.subject.name} is {self.subject.state}. {reminder}".strip())


class AnswerAlarm(ActionForm[Campaign]):
    do = "alarm"
    dismiss = forms.BooleanField(required=False)

    def perform(self) -> HttpResponse:
        if self.cleaned_data["dismiss"]:
            set_alarm(self.subject, "")
        elif self.subject.state != State.OPEN:
            halt_recruiting(self.subject)
        return redirect(self.request.path)


def progress(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)
    reported = reported_videos(campaign)
    most = reported[:MOST_REPORTS]
    videos = campaign.dataset.videos.filter(name__in=[name for name, _ in most])
    keys = dict(videos.values_list("name", "pk"))
    context = {
        "campaign": campaign,
        "progress": campaign_progress(campaign),
        "history": campaign_history(campaign),
        "troubles": [t for crowd in campaign.crowds.all() if (t := crowd.settings.get("trouble"))],
        "reported": [(name, keys.get(name), people) for name, people in most],
        "more_reported": len(reported) - len(most),
    }
    offered = ChangeState(request, campaign), AnswerAlarm(request, campaign)
    return page(request, "campaigns/progress.html", context, *offered)
