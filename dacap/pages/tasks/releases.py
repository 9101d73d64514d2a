"""Releasing a campaign's result, and the leaderboard that anyone may then open."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from assessment.campaigns.progress import campaign_progress
from assessment.models import Campaign
from assessment.results.findings import campaign_result
from assessment.results.reports.exports import content_type
from dacap.pages.campaigns.overview import get_campaign
from dacap.pages.forms import ActionForm, name_field, page, tick_field
from dacap.tasks import releasing
from dacap.tasks.models import Release, Team

STANDALONE_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Publish(ActionForm[Campaign]):
    do, button, busy = "release", "Release the result as it stands", "Writing…"
    title = name_field("Title")
    reports = tick_field("Give each team its private report, at its link")
    leaderboard = tick_field("Publish a leaderboard that anyone can open")
    pseudonyms = tick_field("Show pseudonyms", "Each team's report tells it its own.")

    def prepare(self) -> None:
        self.initial = releasing.terms_of(self.subject)

    def perform(self) -> HttpResponse:
        releasing.release_results(self.subject, **self.cleaned_data)
        return self.done("The result is released.")


class TakeDown(ActionForm[Campaign]):
    do, button = "unrelease", "Take it down"

    def perform(self) -> HttpResponse:
        releasing.take_down(self.subject)
        return self.done("The reports and the leaderboard are no longer shown.")


def release(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)
    context = {
        "campaign": campaign,
        "ranked": bool(campaign_result(campaign).systems),
        "progress": campaign_progress(campaign),
        "release": releasing.release_of(campaign),
        "has_teams": Team.objects.filter(task__dataset=campaign.dataset).exists(),
    }
    offered = Publish(request, campaign), TakeDown(request, campaign)
    return page(request, "tasks/release.html", context, *offered)


@login_not_required
@never_cache
@require_safe
def leaderboard(request: HttpRequest, token: str, name: str = "index.html") -> HttpResponse:
    files = releasing.board_of(get_object_or_404(Release, token=token, leaderboard=True)).files()
    if name not in files:
        raise Http404
    return standalone(name, files[name])


def standalone(name: str, content: str) -> HttpResponse:
    """A file that holds its own style, so that it looks the same when it is saved."""
    headers = {"Content-Security-Policy": STANDALONE_POLICY}
    return HttpResponse(content, content_type(name), headers=headers)
