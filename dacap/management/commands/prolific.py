from typing import Any

from django.core.management.base import CommandParser

from assessment.crowds.pay.approval import on_stranded
from assessment.crowds.prolific import studies
from assessment.crowds.prolific.api import TOKEN_VARIABLE
from assessment.crowds.prolific.bonuses import pay_bonuses
from assessment.crowds.prolific.fair_pay import pay_warning
from assessment.crowds.prolific.recruiter import completion_codes, prolific_crowd, study_link
from assessment.crowds.prolific.submissions import approve_submissions, read_submissions
from assessment.models import Campaign
from captioning.errors import count
from dacap.management.campaign_options import action_adder, money
from dacap.management.command import positive
from dacap.management.crowd_command import CrowdCommand, add_approval_options, add_yes


class Command(CrowdCommand):
    help = f"Recruit and pay on Prolific. All but `link` need an API token in {TOKEN_VARIABLE}."

    def add_arguments(self, parser: CommandParser) -> None:
        action = action_adder(parser)
        action("link", "print the link and codes, to set a study up on Prolific's pages")
        action("attach", "take on a study that was set up there").add_argument(
            "study", metavar="STUDY_ID"
        )
        add = action(
            "draft", "create the study as a draft, or update it; spends nothing"
        ).add_argument
        add("--reward", type=money, help="for one HIT, such as 3.00 (default: the campaign's)")
        add("--places", type=positive, metavar="N", help="default: the people still needed")
        add("--minutes", type=positive, metavar="N", help="default: as measured, or estimated")
        add("--project", default="", metavar="ID", help="default: your first on Prolific")
        add_yes(action("publish", "state the draft's total cost, ask, and publish it"))
        action("resume", "recruit again for a paused study's places")
        action("stop", "recruit no more")
        action("submissions", "print the submissions as CSV")
        add_approval_options(action("approve", "pay everyone who finished, kept or dropped"))
        bonus = action("bonus", "bring each person's bonus up to an amount; a repeat pays nothing")
        bonus.add_argument("--amount", type=money, required=True, help="for each, in all")
        bonus.add_argument(
            "--to", nargs="+", default=[], metavar="ID", help="default: all who finished"
        )
        add_yes(bonus)

    def run_link(self, campaign: Campaign, options: dict[str, Any]) -> None:
        crowd = prolific_crowd(campaign)
        for use, value in [("Study link", study_link(crowd)), *completion_codes(crowd)]:
            self.stdout.write(f"{use}: {value}")

    def run_attach(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.print_study(campaign, studies.attach_study(campaign, options["study"]))

    def run_draft(self, campaign: Campaign, options: dict[str, Any]) -> None:
        chosen = {key: options[key] for key in ("reward", "places", "minutes", "project")}
        self.print_study(campaign, studies.draft_study(campaign, **chosen))
        self.note("Preview it and choose its screeners on Prolific, then publish it.")

    def run_publish(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.stdout.write(studies.publish_study(campaign, self.ask_first(options)).sentence)

    def run_resume(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.print_study(campaign, studies.resume_study(campaign))

    def run_stop(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.stdout.write(studies.stop_study(campaign).sentence)

    def run_submissions(self, campaign: Campaign, options: dict[str, Any]) -> None:
        found, submissions = read_submissions(campaign)
        self.note(*(f"{study.sentence} {pay_warning(campaign, study)}".strip() for study in found))
        self.print_submissions(submissions)

    def run_approve(self, campaign: Campaign, options: dict[str, Any]) -> None:
        approved = approve_submissions(campaign, self.ask_first(options), options["also"])
        self.stdout.write(f"Approved {count(approved, 'submission')}.")
        self.note(*on_stranded(read_submissions(campaign)[1]))

    def run_bonus(self, campaign: Campaign, options: dict[str, Any]) -> None:
        paid = pay_bonuses(campaign, options["amount"], self.ask_first(options), options["to"])
        self.stdout.write(f"Paid a bonus for {count(paid, 'submission')}.")

    def print_study(self, campaign: Campaign, study: studies.Study) -> None:
        self.stdout.write(study.sentence)
        if warning := pay_warning(campaign, study):
            self.note(warning)
