"""Recruiting and paying on Prolific, and batches for MTurk and Turkle."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.functional import SimpleLazyObject

from assessment.campaigns.bills import Confirm
from assessment.crowds.addresses import is_private, unreachable_from
from assessment.crowds.links import public_url
from assessment.crowds.mturk.exporting import make_batch, zip_batch
from assessment.crowds.mturk.importing import import_upload
from assessment.crowds.mturk.sites import CLOSED
from assessment.crowds.pay import approval
from assessment.crowds.prolific import studies
from assessment.crowds.prolific.api import TOKEN_VARIABLE, has_token
from assessment.crowds.prolific.bonuses import pay_bonuses
from assessment.crowds.prolific.fair_pay import pay_warning
from assessment.crowds.prolific.recruiter import completion_codes, prolific_crowd, study_link
from assessment.crowds.prolific.states import PAUSED
from assessment.crowds.prolific.submissions import approve_submissions, read_submissions
from assessment.models import Campaign
from captioning.errors import UserError, count
from dacap.pages.campaigns.creating import reward_field
from dacap.pages.campaigns.overview import get_campaign
from dacap.pages.campaigns.recruiting import base_of
from dacap.pages.campaigns.results import attachment
from dacap.pages.forms import ActionForm, SpendingForm, number_field, page, page_of, tick_field

FAULTS_SHOWN = 10


class ProlificForm(ActionForm[Campaign]):
    busy = "Asking Prolific…"


class Draft(ProlificForm):
    do, button = "draft", "Save draft"
    folded = ("project",)
    reward = reward_field()
    places = number_field("Places", "Empty: the people still needed.")
    minutes = number_field("Minutes for one HIT", "Empty: as measured, or else estimated.")
    project = forms.CharField(label="Project id", required=False, help_text="Empty: your first.")

    def prepare(self) -> None:
        self.fields["reward"].initial = self.subject.reward
        self.fields["reward"].help_text = f"In {studies.CURRENCY}."

    def perform(self) -> HttpResponse:
        studies.draft_study(self.subject, **self.given())
        return self.done("Saved the draft. Nothing was spent.")


class Attach(ProlificForm):
    do, button = "attach", "Attach study"
    study = forms.CharField(label="Study id", help_text="To read and approve its submissions here.")

    def perform(self) -> HttpResponse:
        studies.attach_study(self.subject, self.cleaned_data["study"])
        return self.done("Attached the study.")


class Stop(ProlificForm):
    do, button = "stop", "Stop recruiting"

    def perform(self) -> HttpResponse:
        studies.stop_study(self.subject)
        return self.done("Stopped the study. Those who have begun can finish.")


class Resume(ProlificForm):
    do, button = "resume", "Resume recruiting"

    def perform(self) -> HttpResponse:
        studies.resume_study(self.subject)
        return self.done("The study is recruiting again.")


class Spending(ProlificForm, SpendingForm[Campaign]):
    def ticked(self) -> list[str]:
        """The submissions that were chosen in the table."""
        return self.request.POST.getlist("chosen")


class Publish(Spending):
    do, button, verb = "publish", "Publish…", "Publish"

    def spend(self, confirm: Confirm) -> HttpResponse:
        studies.publish_study(self.subject, confirm)
        return self.done("Published the study.")


class Approve(Spending):
    do, button, verb = "approve", "Approve those who finished…", "Approve"

    def spend(self, confirm: Confirm) -> HttpResponse:
        approved = approve_submissions(self.subject, confirm, self.ticked())
        return self.done(f"Approved {count(approved, 'submission')}.")


class Bonus(Spending):
    do, button, verb = "bonus", "Pay a bonus…", "Pay bonuses"
    amount = forms.DecimalField(
        label="Bonus for each, in all",
        help_text="For those ticked, or else all who finished. Earlier bonuses count towards it.",
        min_value=approval.CENT,
        decimal_places=2,
    )
    use_required_attribute = False

    def spend(self, confirm: Confirm) -> HttpResponse:
        paid = pay_bonuses(self.subject, self.cleaned_data["amount"], confirm, self.ticked())
        return self.done(f"Paid a bonus for {count(paid, 'submission')}.")


def prolific(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)
    crowd = prolific_crowd(campaign)
    context: dict[str, Any] = {
        "campaign": campaign,
        "link": study_link(crowd, base_of(request)),
        "codes": completion_codes(crowd),
        "connected": has_token(),
        "token_variable": TOKEN_VARIABLE,
        "no_address": unreachable_from("Prolific"),
    }
    if has_token() and crowd.settings["studies"]:
        # Prolific is asked only if the page is shown, which is after any form has been performed.
        context["now"] = SimpleLazyObject(lambda: _on_prolific(request, campaign))
    offered = (
        form(request, campaign) for form in (Draft, Attach, Publish, Resume, Stop, Approve, Bonus)
    )
    return page(request, "platforms/prolific.html", context, *offered)


def _on_prolific(request: HttpRequest, campaign: Campaign) -> dict[str, Any]:
    try:
        found, submissions = read_submissions(campaign)
    except UserError as error:
        return {"trouble": str(error)}
    possible = {
        Approve: any(one.payable or one.needs_a_decision for one in submissions),
        Publish: any(study.status == studies.DRAFT for study in found),
        Resume: any(study.status == PAUSED for study in found),
        Stop: any(study.status in studies.RUNNING for study in found),
    }
    awaiting_first = sorted(
        submissions, key=lambda one: (not one.needs_a_decision, not one.payable)
    )
    return {
        "studies": found,
        "tally": approval.tally(submissions),
        "warnings": [
            *filter(None, map(partial(pay_warning, campaign), found)),
            *approval.left_out(submissions),
        ],
        "rows": page_of(request, awaiting_first, 50),
        "next_steps": [form(request, campaign) for form in possible if possible[form]],
    }


class Export(ActionForm[Campaign]):
    do, button = "export", "Download batch"
    base_url = forms.CharField(
        label="Address of the videos", help_text="Workers fetch stored videos from dacap there."
    )
    everything = tick_field("Also the HITs that need no more assessors")

    def prepare(self) -> None:
        self.fields["base_url"].initial = public_url("", base_of(self.request))

    def perform(self) -> HttpResponse:
        batch = make_batch(self.subject, **self.given())
        return attachment(self.subject, "batch.zip", zip_batch(batch))


class Import(ActionForm[Campaign]):
    do, button, busy = "import", "Import", "Reading…"
    file = forms.FileField(label="Results file", allow_empty_file=True)
    with_rejected = tick_field("Also store work that you rejected")

    def perform(self) -> HttpResponse:
        imported = import_upload(self.subject, **self.given())
        for note in imported.notes:
            messages.warning(self.request, note)
        for fault in imported.faults[:FAULTS_SHOWN]:
            messages.error(self.request, fault)
        if rest := imported.faults[FAULTS_SHOWN:]:
            messages.error(self.request, f"{count(len(rest), 'more row')} could not be read.")
        return self.done(imported.sentence)


def mturk(request: HttpRequest, pk: int) -> HttpResponse:
    campaign, base = get_campaign(pk), public_url("", base_of(request))
    context = {"campaign": campaign, "closed": CLOSED, "base": base, "local_only": is_private(base)}
    offered = Export(request, campaign), Import(request, campaign)
    return page(request, "platforms/mturk.html", context, *offered)
