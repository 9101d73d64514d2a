"""Opening a dataset for submissions, keeping its teams, and having their runs rated."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from captioning.datasets.queries import default_split
from captioning.errors import count
from captioning.models import Dataset
from dacap.pages.campaigns.creating import NewCampaign
from dacap.pages.campaigns.rounds import AddSystems
from dacap.pages.deleting import ask
from dacap.pages.forms import SPLITS, ActionForm, name_field, number_field, page, tick_field
from dacap.pages.tasks.team import run_file
from dacap.tasks import organising
from dacap.tasks.models import Task, Team


def moment_field(label: str, help_text: str, required: bool = True) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, help_text=help_text, required=required, widget=widget)


def to_the_minute(moment: datetime | None) -> datetime | None:
    """As its field shows it, so that a field that is left alone counts as unchanged."""
    return moment and moment.replace(second=0, microsecond=0)


class Terms(ActionForm[Dataset]):
    do, button = "terms", "Open for submissions"
    deadline = moment_field("Deadline, in UTC", "One in the past closes the task.")
    most_runs = number_field(
        "Runs for each team", initial=organising.USUAL_RUNS, most=organising.MOST_RUNS
    )
    split = forms.ChoiceField(label="Videos to caption", choices=SPLITS)

    def prepare(self) -> None:
        self.initial = {"split": default_split(self.subject)}
        self.task = task = Task.objects.filter(dataset=self.subject).first()
        if task:
            self.button = "Save terms"
            self.initial = {name: getattr(task, name) for name in self.fields}
            self.initial["deadline"] = to_the_minute(task.deadline)
            self.remember_shown()

    def perform(self) -> HttpResponse:
        organising.open_task(self.subject, **(self.edits() if self.task else self.given()))
        return self.done("The terms are saved.")


class AddTeams(ActionForm[Task]):
    do, button = "teams", "Add teams"
    folded = ("adopt",)
    names = forms.CharField(
        label="Teams' names", help_text="One on each line.", widget=forms.Textarea({"rows": 3})
    )
    adopt = tick_field(
        "Let a team adopt the system that has its name",
        "For a run that came by e-mail. The team gets its report, and can replace its captions.",
    )

    def perform(self) -> HttpResponse:
        names, adopt = self.cleaned_data["names"].splitlines(), self.cleaned_data["adopt"]
        teams = organising.add_teams(self.subject, names, adopt)
        return self.done(f"Links are ready for {count(len(teams), 'team')}. dacap sends no mail.")


class AddLateRuns(AddSystems):
    button = "Add late runs…"

    def prepare(self) -> None:
        teams = Team.objects.filter(task__dataset=self.subject.dataset)
        systems = self.subject.dataset.systems.filter(name__in=teams.values("system"))
        late = list(systems.exclude(name__in=self.subject.systems).values_list("name", flat=True))
        self.offer("systems", [(name, name) for name in late])
        self.initial["systems"] = late


def teams(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    if not (task := Task.objects.filter(dataset=dataset).first()):
        return page(request, "tasks/teams.html", {"dataset": dataset}, Terms(request, dataset))
    campaign = organising.campaign_of(task)
    context = {
        "dataset": dataset,
        "task": task,
        "teams": organising.teams_of(task),
        "rating": campaign,
        "has_runs": dataset.systems.filter(name__in=task.teams.values("system")).exists()
        or task.teams.filter(runs__primary=True).exists(),
    }
    offered: list[ActionForm[Any]] = [Terms(request, dataset), AddTeams(request, task)]
    offered += [AddLateRuns(request, campaign)] if campaign else []
    return page(request, "tasks/teams.html", context, *offered)


class RatePrimaryRuns(NewCampaign):
    def prepare(self) -> None:
        task = get_object_or_404(Task, dataset=self.subject)
        systems = organising.primary_systems(task)
        super().prepare()
        self.initial.update(name=self.subject.name, systems=systems, split=task.split)


def rate_runs(request: HttpRequest, pk: int) -> HttpResponse:
    task = get_object_or_404(Task, dataset=pk)
    form = RatePrimaryRuns(request, task.dataset)
    if not form.is_bound:
        for note in organising.warnings_before_rating(task):
            messages.warning(request, note)
    context = {"dataset": task.dataset, "has_systems": form.initial["systems"]}
    return page(request, "campaigns/new.html", context, form)


class EditTeam(ActionForm[Team]):
    do, button = "team", "Save team"
    name = name_field("Name")
    extension = moment_field("A later deadline, in UTC", "For this team alone.", required=False)

    def prepare(self) -> None:
        self.initial = {
            "name": self.subject.name,
            "extension": to_the_minute(self.subject.extension),
        }
        self.remember_shown()

    def perform(self) -> HttpResponse:
        edits = self.edits()
        until = edits.get("extension", self.subject.extension)
        organising.change_team(self.subject, edits.get("name"), until)
        return self.done("The team is saved.")


class RenewLink(ActionForm[Team]):
    do, button = "renew", "Replace the link"

    def perform(self) -> HttpResponse:
        organising.renew_link(self.subject)
        return self.done("The old link no longer works. Send the team this one.")


def team(request: HttpRequest, pk: int, team: int) -> HttpResponse:
    found = get_object_or_404(Team, task__dataset=pk, pk=team)
    context = {"dataset": found.task.dataset, "team": found, "runs": found.runs.defer("captions")}
    offered = EditTeam(request, found), RenewLink(request, found)
    return page(request, "tasks/team.html", context, *offered)


def download_run(request: HttpRequest, pk: int, team: int, number: int) -> HttpResponse:
    return run_file(get_object_or_404(Team, task__dataset=pk, pk=team), number)


def delete_team(request: HttpRequest, pk: int, team: int) -> HttpResponse:
    found = get_object_or_404(Team, task__dataset=pk, pk=team)

    def act() -> str:
        organising.remove_team(found)
        return f"Deleted the team {found.name}."

    return ask(
        request,
        act,
        reverse("teams", args=[pk]),
        noun="team",
        name=found.name,
        goes=organising.what_goes_with_team(found),
        stays="Campaigns keep their own copy. To take it out of a result, withdraw it there.",
    )


def delete_task(request: HttpRequest, pk: int) -> HttpResponse:
    task = get_object_or_404(Task, dataset=pk)

    def act() -> str:
        task.delete()
        return "The dataset no longer takes submissions."

    return ask(
        request,
        act,
        reverse("teams", args=[pk]),
        noun="shared task on",
        name=task.dataset.name,
        goes=["its terms", *organising.what_goes_with_task(task.dataset)],
        stays="The primary runs stay as systems, and so do campaigns and their leaderboards.",
    )
