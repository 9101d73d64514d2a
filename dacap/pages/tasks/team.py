"""A team's own pages. Its link is all that it needs."""

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from dacap.pages.forms import ActionForm, page, tick_field
from dacap.pages.tasks.releases import standalone
from dacap.tasks import runs
from dacap.tasks.models import Team
from dacap.tasks.releasing import reports_for


class Submit(ActionForm[Team]):
    do, button, busy = "submit", "Send run", "Checking…"
    folded = ("id_field", "text_field")
    file = forms.FileField(
        help_text="JSON, JSON Lines or a table of ids and captions. If the ids are 1, 2, 3…, a "
        "caption on each line will do.",
        allow_empty_file=True,
    )
    primary = tick_field("Make it our primary run")
    id_field = forms.CharField(required=False, help_text="The dotted path to each video's id.")
    text_field = forms.CharField(required=False, help_text="The dotted path to each caption.")

    def perform(self) -> HttpResponse:
        run = runs.submit_run(self.subject, **self.given())
        return self.done(f"Run {run.number} is received. Its receipt is below.")


class MarkPrimary(ActionForm[Team]):
    do = "primary"
    number = forms.IntegerField()

    def perform(self) -> HttpResponse:
        run = runs.mark_primary(self.subject, self.cleaned_data["number"])
        return self.done(f"Run {run.number} is your primary run.")


class Remove(ActionForm[Team]):
    do = "remove"
    number = forms.IntegerField()

    def perform(self) -> HttpResponse:
        runs.remove_run(self.subject, self.cleaned_data["number"])
        return self.done(f"Removed run {self.cleaned_data['number']}.")


@login_not_required
@never_cache
def home(request: HttpRequest, token: str) -> HttpResponse:
    team = get_object_or_404(Team, token=token)
    context = {
        "team": team,
        "runs": team.runs.defer("captions"),
        "videos": runs.expected_videos(team.task).count(),
        "rated": runs.is_rated(team),
        "reports": reports_for(team),
        "address": request.build_absolute_uri(reverse("api-team-runs", args=[token])),
    }
    offered = (form(request, team) for form in (Submit, MarkPrimary, Remove))
    return page(request, "tasks/submit.html", context, *offered)


@login_not_required
@never_cache
@require_safe
def videos(request: HttpRequest, token: str) -> HttpResponse:
    task = get_object_or_404(Team, token=token).task
    table = runs.videos_csv(task, request.build_absolute_uri("/"))
    headers = {"Content-Disposition": content_disposition_header(True, "videos.csv")}
    return HttpResponse(table, "text/csv; charset=utf-8", headers=headers)


@login_not_required
@never_cache
@require_safe
def own_run(request: HttpRequest, token: str, number: int) -> HttpResponse:
    return run_file(get_object_or_404(Team, token=token), number)


def run_file(team: Team, number: int) -> HttpResponse:
    return JsonResponse(
        get_object_or_404(team.runs, number=number).captions,
        json_dumps_params={"ensure_ascii": False, "indent": 1},
        headers={"Content-Disposition": content_disposition_header(True, f"run-{number}.json")},
    )


@login_not_required
@never_cache
@require_safe
def report(request: HttpRequest, token: str, number: int) -> HttpResponse:
    team = get_object_or_404(Team, token=token)
    if not (board := reports_for(team).get(number)):
        raise Http404
    return standalone("report.html", board.report_page(team.system))
