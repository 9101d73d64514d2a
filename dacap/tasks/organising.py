"""What an organiser does: opening a task, keeping its teams, and finding the runs to rate."""

import re
from datetime import UTC, datetime

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from assessment.campaigns.presentation import present_system
from assessment.models import Campaign, State
from assessment.models.campaigns import new_token
from captioning.datasets.queries import captions_of, checked_name, default_split
from captioning.datasets.renaming import rename
from captioning.errors import UserError, count, name_some
from captioning.models import Dataset
from dacap.tasks.models import Run, Task, Team
from dacap.tasks.runs import enter_primary, expected_videos, is_rated

USUAL_RUNS, MOST_RUNS, MOST_TEAMS = 4, 100, 1000
WHEN = "such as 2031-06-30T12:00, in UTC unless it has an offset; a day alone means its end"


def read_moment(text: str) -> datetime:
    # Python would take the offset in 2031-06-30+02:00 for a time of day.
    ended = re.sub(r"^([\dW-]{8}|[\dW-]{10})(?=$|[Z+-])", r"\1T23:59:59", text.strip())
    try:
        read = datetime.fromisoformat(ended)
        return read.astimezone(UTC) if read.tzinfo else read.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise UserError(f"{text!r} is not a date {WHEN}.") from None


def task_of(dataset: Dataset) -> Task:
    if not (task := Task.objects.filter(dataset=dataset).first()):
        raise UserError(f"{dataset.name} is not open for submissions. Give it a deadline first.")
    return task


def teams_of(task: Task) -> QuerySet[Team]:
    return task.teams.prefetch_related(Prefetch("runs", Run.objects.defer("captions")))


@transaction.atomic
def open_task(
    dataset: Dataset,
    deadline: datetime | None = None,
    most_runs: int | None = None,
    split: str | None = None,
) -> Task:
    """Open it for submissions, or change the terms that are given. A past deadline closes it."""
    if not (task := Task.objects.filter(dataset=dataset).first()):
        if not deadline:
            raise UserError("Give a deadline (--deadline).")
        task = Task(dataset=dataset, most_runs=USUAL_RUNS, split=default_split(dataset))
    elif split not in (None, task.split) and Run.objects.filter(team__task=task).exists():
        raise UserError("Teams have sent runs for these videos, so the split must stay.")
    task.deadline, task.split = deadline or task.deadline, split or task.split
    task.most_runs = task.most_runs if most_runs is None else most_runs
    if not 1 <= task.most_runs <= MOST_RUNS:
        raise UserError(f"The limit on a team's runs is from 1 to {MOST_RUNS}.")
    if not expected_videos(task).exists():
        raise UserError(
            f"{dataset.name} has no videos for teams to caption there. Add videos or references "
            "first, or choose another split."
        )
    task.save()
    return task


def what_goes_with_task(dataset: Dataset) -> list[str]:
    teams = Team.objects.filter(task__dataset=dataset)
    runs = count(Run.objects.filter(team__in=teams).count(), "run")
    return [f"{count(teams.count(), 'team')}, with their links and {runs}"] * teams.exists()


@transaction.atomic
def add_teams(task: Task, names: list[str], adopt: bool = False) -> list[Team]:
    """A team that is there already stays as it is.

    With `adopt`, a system of the same name becomes the team's, as for a run that came by e-mail.
    """
    names = list(dict.fromkeys(checked_name(name, "team") for name in names if name.strip()))
    if not names or len(names) + task.teams.count() > MOST_TEAMS:
        raise UserError(f"Name at least one team. A task has {MOST_TEAMS:,} at most.")
    known = {team.name: team for team in task.teams.all()}
    for name in (name for name in names if name not in known):
        _refuse_taken(task, name, adopt)
        known[name] = task.teams.create(name=name, system=name)
    return [known[name] for name in names]


def _refuse_taken(task: Task, name: str, adopt: bool = False) -> None:
    if task.teams.filter(system=name).exists() or task.teams.filter(name=name).exists():
        raise UserError(f"Another team has or had the name {name!r}. Choose another.")
    dataset = task.dataset
    rated = any(name in systems for systems in dataset.campaigns.values_list("systems", flat=True))
    if not adopt and (rated or dataset.systems.filter(name=name).exists()):
        raise UserError(
            f"{dataset.name} has a system named {name!r}. Choose another name, or let a new team "
            "adopt it (--adopt): the team then gets its report, and can replace its captions."
        )


@transaction.atomic
def rename_team(team: Team, name: str) -> None:
    name, dataset = checked_name(name, "team"), team.task.dataset
    if name == team.name:
        return
    if name != team.system:
        _refuse_taken(team.task, name)
    rating = [campaign for campaign in dataset.campaigns.all() if team.system in campaign.systems]
    for campaign in rating:
        present_system(campaign, team.system, name)
    if not rating and is_rated(team):
        raise UserError(f"A campaign of {team}'s run is being built. Rename it once that is done.")
    system = dataset.systems.filter(name=team.system).first()
    team.name, team.system = name, team.system if rating else name
    team.save(update_fields=["name", "system"])
    if system:
        rename(system, team.system)


def extend_deadline(team: Team, until: datetime | None) -> None:
    if until and until != team.extension and until <= team.task.deadline:
        raise UserError(
            f"A team's own deadline must be later than the task's, which is "
            f"{team.task.deadline:%d %B %Y at %H:%M} UTC."
        )
    team.extension = until
    team.save(update_fields=["extension"])


def renew_link(team: Team) -> None:
    """The old link stops working."""
    team.token = new_token()
    team.save(update_fields=["token"])


@transaction.atomic
def change_team(team: Team, name: str | None, until: datetime | None, renew: bool = False) -> None:
    """All of it or, if one part is refused, none."""
    extend_deadline(team, until)
    rename_team(team, name or team.name)
    if renew:
        renew_link(team)


def what_goes_with_team(team: Team) -> list[str]:
    runs = team.runs.count()
    return ["its link", count(runs, "run"), *[f"its system {team.system}"] * bool(runs)]


@transaction.atomic
def remove_team(team: Team) -> None:
    """With its runs. Campaigns keep their own copy of the one that they rate."""
    if team.runs.exists():
        team.task.dataset.systems.filter(name=team.system).delete()
    team.delete()


def primary_systems(task: Task) -> list[str]:
    """The teams' systems. One that was deleted is first made again from its run."""
    there = task.dataset.systems.values("name")
    for run in Run.objects.filter(team__task=task, primary=True).exclude(team__system__in=there):
        enter_primary(run)
    return list(task.teams.filter(system__in=there).values_list("system", flat=True))


def systems_to_rate(task: Task) -> list[str]:
    if not (systems := primary_systems(task)):
        raise UserError("No team has sent a run yet.")
    return systems


def campaign_of(task: Task) -> Campaign | None:
    """The newest campaign that rates a team's run."""
    systems = set(task.teams.values_list("system", flat=True))
    campaigns = task.dataset.campaigns.exclude(state=State.ARCHIVED)
    return next((one for one in campaigns if systems.intersection(one.systems)), None)


def late_runs(task: Task) -> tuple[Campaign, list[str]]:
    """That campaign and the teams' systems that it lacks, for `add_systems`."""
    if not (campaign := campaign_of(task)):
        raise UserError("No campaign rates the teams' runs yet. Create one first.")
    if not (late := [name for name in primary_systems(task) if name not in campaign.systems]):
        raise UserError(f"{campaign.name} already rates every team's primary run.")
    return campaign, late


def warnings_before_rating(task: Task) -> list[str]:
    there = set(task.dataset.systems.values_list("name", flat=True))
    teams = [team for team in task.teams.all() if team.system in there]
    notes = []
    if absent := [team.name for team in task.teams.all() if team.system not in there]:
        notes.append(
            f"No run yet from {name_some(absent, 20)}. One that comes later can join late."
        )
    if replaced := [team.system for team in teams if _was_replaced(team)]:
        notes.append(
            f"The captions of {name_some(replaced, 20)} were replaced, and are not those on the "
            "team's receipt. To rate the team's own run, first delete that system."
        )
    notes += [
        f"{team} was rated as {team.system}, and has that name in a new campaign too. You can "
        "change it in that campaign's settings."
        for team in teams
        if team.name != team.system
    ]
    if any(team.in_time and not is_rated(team) for team in teams):
        notes.append("The deadline has not passed. A primary run cannot change once it is rated.")
    return notes


def _was_replaced(team: Team) -> bool:
    if not (run := team.runs.filter(primary=True).first()):
        return False
    stored = captions_of(team.task.dataset, "all", [team.system])[team.system]
    return any(run.captions.get(video, text) != text for video, text in stored.items())
