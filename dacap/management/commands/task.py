from argparse import ArgumentTypeError, BooleanOptionalAction
from datetime import datetime
from functools import partial
from typing import Any

from django.core.management.base import CommandParser
from django.urls import reverse

from assessment.campaigns.creating import find_campaign
from assessment.campaigns.options import OPTIONS
from assessment.crowds.links import public_url
from captioning.datasets.queries import find_dataset, find_named
from captioning.errors import UserError, count
from captioning.formats.files.spreadsheet import write_csv
from captioning.formats.records.names import SPLIT_NAMES
from dacap.management.campaign_options import action_adder, add_on_dataset
from dacap.management.command import positive
from dacap.management.commands import campaign
from dacap.management.flags import add_flags
from dacap.tasks import organising, releasing
from dacap.tasks.models import Task
from dacap.tasks.organising import WHEN


def moment(text: str) -> datetime:
    try:
        return organising.read_moment(text)
    except UserError as error:
        raise ArgumentTypeError(str(error)) from None


class Command(campaign.Command):
    help = "Run a shared task: take teams' runs, have them rated, and release the result."

    def add_arguments(self, parser: CommandParser) -> None:
        action = action_adder(parser)
        on_dataset = partial(add_on_dataset, action)
        add = on_dataset("open", "open a dataset for submissions, or change its terms").add_argument
        add("--deadline", type=moment, help=WHEN)
        add("--runs", type=positive, help=f"for each team (default: {organising.USUAL_RUNS})")
        add("--split", choices=list(SPLIT_NAMES), help="default: test, or all if that is empty")
        add = on_dataset("teams", "add teams, and print every team's link as CSV").add_argument
        add("names", nargs="*", metavar="TEAM")
        add("--adopt", action="store_true", help="a system of the same name becomes the team's")
        add = on_dataset("team", "change or remove one team").add_argument
        add("team", metavar="TEAM")
        add("--rename", metavar="NEW")
        add("--until", type=moment, help=f"a later deadline for it alone, {WHEN}")
        add("--no-extension", action="store_true", help="give it the task's deadline again")
        add("--renew-link", action="store_true", help="end its link, and make another")
        add("--remove", action="store_true", help="delete it with its runs")
        add("--yes", action="store_true", help="do not ask before removing")
        rate = on_dataset("campaign", "create a campaign of the primary runs")
        rate.add_argument("--name", help="default: the dataset's")
        rate.add_argument("--preview", action="store_true", help="check and price it only")
        add_flags(rate, [one for name, one in OPTIONS.items() if name not in ("systems", "split")])
        add = on_dataset("late", "add late runs to that campaign, stating the cost").add_argument
        add("--videos", type=positive, help="default: three quarters of those rated")
        add("--yes", action="store_true", help="state the cost, but do not ask")
        add = action("release", "give each team its report of the result as it stands").add_argument
        add("--leaderboard", action=BooleanOptionalAction, help="default: as before, or else none")
        add("--reports", action=BooleanOptionalAction, help="default: as before, or else given")
        add("--show", choices=["names", "pseudonyms"], help="default: as before, or else names")
        add("--title", default="", help="default: as before, or else the campaign's name")
        action("unrelease", "take the reports and the leaderboard down")

    def handle(self, **options: Any) -> None:
        action = options["action"]
        if action == "release":
            self.release(options)
        elif action == "unrelease":
            releasing.take_down(find_campaign(options["name"]))
            self.stdout.write("The reports and the leaderboard are no longer shown.")
        elif action == "open":
            terms = options["deadline"], options["runs"], options["split"]
            task = organising.open_task(find_dataset(options["dataset"]), *terms)
            until = f"{task.deadline:%Y-%m-%d %H:%M} UTC"
            self.stdout.write(f"{task} takes {count(task.most_runs, 'run')} a team until {until}.")
        else:
            task = organising.task_of(find_dataset(options["dataset"]))
            getattr(self, f"task_{action}")(task, options)

    def task_teams(self, task: Task, options: dict[str, Any]) -> None:
        if options.get("names"):
            organising.add_teams(task, options["names"], options["adopt"])
        rows = [
            (
                team.name,
                len(team.runs.all()),
                next((run.file for run in team.runs.all() if run.primary), ""),
                team.deadline.isoformat(timespec="minutes"),
                public_url(reverse("team-link", args=[team.token])),
            )
            for team in organising.teams_of(task)
        ]
        self.stdout.write(write_csv(["team", "runs", "primary", "deadline", "link"], rows))

    def task_team(self, task: Task, options: dict[str, Any]) -> None:
        team = find_named(task.teams.all(), options["team"], "team")
        if options["remove"]:
            goes = ", ".join(organising.what_goes_with_team(team))
            self.confirm(f"Delete {team}, with {goes}?", options["yes"])
            organising.remove_team(team)
        else:
            until = None if options["no_extension"] else options["until"] or team.extension
            organising.change_team(team, options["rename"], until, options["renew_link"])
        self.task_teams(task, options)

    def task_campaign(self, task: Task, options: dict[str, Any]) -> None:
        chosen = {"systems": organising.systems_to_rate(task), "split": task.split}
        self.note(*organising.warnings_before_rating(task))
        self.create(options | chosen | {"name": options["name"] or task.dataset.name})

    def task_late(self, task: Task, options: dict[str, Any]) -> None:
        rating, late = organising.late_runs(task)
        self.run_add(rating, options | {"systems": late, "missing": "drop"})

    def release(self, options: dict[str, Any]) -> None:
        release = releasing.release_results(
            find_campaign(options["name"]),
            options["reports"],
            options["leaderboard"],
            options["show"] and options["show"] == "pseudonyms",
            options["title"],
        )
        self.note(f"Released with {'pseudonyms' if release.pseudonyms else 'names'}.")
        if release.reports:
            self.note("Each team finds its report at its link.")
        if release.leaderboard:
            self.stdout.write(public_url(reverse("leaderboard", args=[release.token])))
