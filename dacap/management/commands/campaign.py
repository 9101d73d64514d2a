import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from assessment.campaigns import administration
from assessment.campaigns.administration import CHANGEABLE
from assessment.campaigns.bills import Bill, Confirm
from assessment.campaigns.controls import controls_csv, replace_control
from assessment.campaigns.costs import campaign_costs
from assessment.campaigns.creating import create_campaign, draft_campaign, find_campaign
from assessment.campaigns.estimate import Estimate, estimate_campaign
from assessment.campaigns.extending import extend_campaign
from assessment.campaigns.joining import add_systems, remove_late_systems
from assessment.campaigns.options import OPTIONS
from assessment.campaigns.presentation import choose_columns, present_system, reword_questions
from assessment.campaigns.progress import campaign_progress, reported_videos
from assessment.collection.dataframes import items_csv
from assessment.crowds.halting import resume_reminder
from assessment.crowds.links import invite, open_link
from assessment.crowds.pay.payroll import payroll_csv
from assessment.models import Campaign
from assessment.results.findings import SIMULATED_NOTE, ratings_csv
from assessment.results.history import campaign_history, result_after, rounds_json
from assessment.results.marks import marks_csv
from assessment.results.reports.rounds_text import render_history, render_stored
from assessment.results.reports.text import render_figures
from captioning.datasets.queries import find_dataset
from captioning.errors import count, name_some
from captioning.formats.files.spreadsheet import write_csv
from dacap.management.campaign_options import add_actions
from dacap.management.command import DacapCommand
from dacap.management.flags import given, read_document, read_object

STATE_CHANGES = {
    "open": administration.open_campaign,
    "pause": administration.pause_campaign,
    "close": administration.close_campaign,
}


class Command(DacapCommand):
    help = "Create, extend, steer and export a campaign."

    def add_arguments(self, parser: CommandParser) -> None:
        add_actions(parser)

    def handle(self, **options: Any) -> None:
        action = options["action"]
        if action == "create":
            self.create(options)
        elif action == "list":
            for campaign in Campaign.objects.all():
                self.stdout.write(f"{campaign.name} ({describe(campaign)})")
        else:
            campaign = find_campaign(options["name"])
            if action in STATE_CHANGES:
                STATE_CHANGES[action](campaign)
            getattr(self, f"run_{action}", self.run_status)(campaign, options)
            if action in (*STATE_CHANGES, "delete") and campaign.recruiting_alarm:
                self.note(f"WARNING: {campaign.recruiting_alarm}")

    def create(self, options: dict[str, Any]) -> None:
        dataset, chosen = find_dataset(options["dataset"]), given(options, OPTIONS.values())
        if options["preview"]:
            # An estimate looks at the first captions alone.
            notes = draft_campaign(dataset, **chosen).campaign.notes
            self.stdout.write(render_estimate(estimate_campaign(dataset, **chosen), notes))
            return
        campaign = create_campaign(options["name"], dataset, progress=self.progress, **chosen)
        self.note(render_estimate(estimate_campaign(dataset, **chosen), ()))
        self.note(*campaign.notes)
        if campaign.long_text:
            self.note("Look the controls over before you send the link: dacap campaign controls.")
        self.run_status(campaign, options)

    def run_status(self, campaign: Campaign, options: dict[str, Any]) -> None:
        progress = campaign_progress(campaign)
        longest = max(design.size for design in campaign.designs)
        lines = [
            f"{campaign.name} ({describe(campaign)}): {count(len(campaign.systems), 'system')} on "
            f"{count(campaign.videos, 'video')}, in HITs of up to {longest} items.",
            *[SIMULATED_NOTE] * campaign.simulated,
            progress.sentence,
            *filter(None, [campaign.recruiting_alarm]),
            campaign_costs(campaign).sentence,
        ]
        if progress.ratings:
            lines.append(
                f"{count(progress.ratings, 'rating')}. Assessors: {progress.kept:,} kept, "
                f"{progress.dropped:,} dropped, {progress.undecided:,} undecided."
            )
        if progress.effective_assessors:
            effective = f"{progress.effective_assessors:.1f}"
            lines.append(f"By their shares of the work, that is {effective} effective assessors.")
        if progress.mostly_reported:
            lines.append(
                f"In {count(progress.mostly_reported, 'HIT')}, most videos were reported as "
                "broken, so no code was given. Check that the videos play."
            )
        if progress.median_minutes is not None:
            pay = f", which pays {progress.hourly_pay:.2f} an hour" if progress.hourly_pay else ""
            lines.append(f"A HIT takes a median of {progress.median_minutes:.1f} minutes{pay}.")
        if reported := reported_videos(campaign):
            lines.append(f"Reported as broken: {name_some(video for video, _ in reported)}.")
        if options["action"] == "open" and (reminder := resume_reminder(campaign)):
            lines.append(reminder)
        lines.append(f"Link for assessors, while `dacap serve` runs: {open_link(campaign)}")
        self.stdout.write("\n".join(lines))

    def telling(self, yes: bool) -> Confirm:
        def confirm(bill: Bill) -> None:
            # A script is only told the cost, unless the HITs would be mostly controls.
            if not yes and (bill.wasteful or sys.stdin.isatty()):
                self.confirm(bill.question, yes=False)
            else:
                self.note(bill.question)

        return confirm

    def run_add(self, campaign: Campaign, options: dict[str, Any]) -> None:
        chosen = given(options, [OPTIONS["systems"], OPTIONS["missing"]])
        add_systems(
            campaign, confirm=self.telling(options["yes"]), videos=options["videos"], **chosen
        )
        self.run_status(campaign, options)

    def run_unadd(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.stdout.write(f"Took {name_some(remove_late_systems(campaign))} out of {campaign}.")

    def run_rounds(self, campaign: Campaign, options: dict[str, Any]) -> None:
        if options["round"]:
            stood = result_after(campaign, options["round"])
            if options["json"]:
                self.print_json(stood)
            else:
                self.stdout.write(render_stored(stood))
        elif options["json"]:
            self.stdout.write(rounds_json(campaign))
        else:
            history = campaign_history(campaign)
            self.stdout.write(render_history(history) if history else f"{campaign} has one round.")

    def run_extend(self, campaign: Campaign, options: dict[str, Any]) -> None:
        confirm = self.telling(options["yes"])
        hits = extend_campaign(campaign, options["videos"], confirm, options["hit_size"])
        self.note(f"Added {count(hits, 'HIT')}.")
        self.run_status(campaign, options)

    def run_rename(self, campaign: Campaign, options: dict[str, Any]) -> None:
        administration.rename_campaign(campaign, options["new"])
        self.stdout.write(f"Renamed {options['name']} to {campaign}.")

    def run_system(self, campaign: Campaign, options: dict[str, Any]) -> None:
        present_system(campaign, options["system"], options["label"], options["role"])
        for system, label in campaign.shown_systems.items():
            self.stdout.write(f"{system}: {campaign.roles.get(system, 'competing')}, as {label}")

    def run_columns(self, campaign: Campaign, options: dict[str, Any]) -> None:
        choose_columns(campaign, None if options["metrics"] == ["all"] else options["metrics"])
        shown = "all" if campaign.columns is None else ", ".join(campaign.columns) or "none"
        self.stdout.write(f"Metrics in the table: {shown}.")

    def run_controls(self, campaign: Campaign, options: dict[str, Any]) -> None:
        for item in options["replace"] or ():
            self.stdout.write(f"{item}: {replace_control(campaign, item).caption}")
        if not options["replace"]:
            self.stdout.write(controls_csv(campaign))

    def run_questions(self, campaign: Campaign, options: dict[str, Any]) -> None:
        if options["file"]:
            reword_questions(campaign, read_document(options["file"]))
        self.print_json([asdict(question) for question in campaign.asked])

    def run_pay(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.stdout.write(payroll_csv(campaign, options["search"]))

    def run_items(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.stdout.write(items_csv(campaign))

    def run_ratings(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.stdout.write(ratings_csv(campaign, options["unfinished"]))

    def run_marks(self, campaign: Campaign, options: dict[str, Any]) -> None:
        if not campaign.mark_errors:
            self.note(f"{campaign} was created without --mark-errors, so it has no marks.")
        self.stdout.write(marks_csv(campaign, options["unfinished"]))

    def run_invite(self, campaign: Campaign, options: dict[str, Any]) -> None:
        self.stdout.write(write_csv(["person", "link"], invite(campaign, options["people"])))

    def run_set(self, campaign: Campaign, options: dict[str, Any]) -> None:
        administration.change_settings(campaign, **given(options, CHANGEABLE.values()))
        self.run_status(campaign, options)

    def run_overrule(self, campaign: Campaign, options: dict[str, Any]) -> None:
        kept = {"keep": True, "drop": False, "undo": None}[options["decision"]]
        assessor = administration.find_assessor(campaign, options["assessor"])
        administration.overrule_verdict(assessor, kept, options["reason"])
        self.run_status(campaign, options)

    def run_erase(self, campaign: Campaign, options: dict[str, Any]) -> None:
        assessor = administration.find_assessor(campaign, options["assessor"])
        hits = count(assessor.assignments.count(), "HIT")
        self.confirm(f"Erase {assessor}, with their ratings in {hits}, for good?", options["yes"])
        administration.erase_assessor(assessor)
        self.stdout.write(f"Erased {assessor}.")

    def run_delete(self, campaign: Campaign, options: dict[str, Any]) -> None:
        if reason := administration.why_kept(campaign):
            question = f"{campaign} {reason}, so it cannot be deleted. Archive it?"
        else:
            question = (
                f"Delete {campaign}, with {'; '.join(administration.what_goes_with(campaign))}?"
            )
        self.confirm(question, options["yes"])
        gone = administration.delete_campaign(campaign)
        self.stdout.write(f"{'Deleted' if gone else 'Archived'} {campaign}.")


def describe(campaign: Campaign) -> str:
    return ", ".join([campaign.method, campaign.state, *["simulated"] * campaign.simulated])


def render_estimate(estimate: Estimate, notes: Sequence[str]) -> str:
    figures = {
        "Videos": f"{estimate.videos:,}",
        "HITs to be done": f"{estimate.assignments:,}",
        "Minutes a HIT": f"{estimate.minutes_per_hit:.1f}",
        "Hours in all": f"{estimate.hours:,.1f}",
        "People": f"{estimate.assessors:,}",
        "Cost": "not known without --reward",
    }
    if estimate.cost is not None:
        figures |= {"Cost": f"{estimate.cost:,.2f}", "Cost at most": f"{estimate.most_cost:,.2f}"}
        figures["Hourly pay"] = f"{estimate.hourly_pay:,.2f}"
    if estimate.expected_hours:
        figures["Hours expected, stopping early"] = f"{estimate.expected_hours:,.1f}"
    if estimate.expected_cost:
        figures["Cost expected, stopping early"] = f"{estimate.expected_cost:,.2f}"
    if estimate.detectable_gap:
        figures["Detectable gap in z"] = f"{estimate.detectable_gap:.2f}"
    return render_figures(figures, [*notes, *estimate.power_notes])


def read_texts(path: Path) -> dict[str, str]:
    return read_object(path)
