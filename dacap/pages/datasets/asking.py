"""Forms whose job may ask a model: prompted captioning, and the slow metrics."""

from decimal import Decimal
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect

from assessment.campaigns.bills import Bill, Confirm
from assessment.method.questions import PRESETS
from assessment.method.ranking.metric_correlation import judge_questions
from captioning.jobs import start_job
from captioning.jobs.work import requests_of
from captioning.metrics.learned import options as learned
from captioning.metrics.settings import QUICK
from captioning.models import Dataset
from captioning.prompted import settings as prompted
from captioning.scores.stored_scores import metric_options
from dacap.pages.forms import (
    SLOW_METRICS,
    SPLITS,
    SpendingForm,
    name_field,
    slow_metrics_field,
    tick_field,
)


class AskingForm(SpendingForm[Dataset]):
    """Its `do` is the kind of job. Requests to an endpoint are counted and agreed to first."""

    verb = "Send the requests"

    def arguments(self) -> dict[str, Any]:
        raise NotImplementedError

    def started(self, job: int) -> HttpResponse:
        return redirect("job", job)

    def spend(self, confirm: Confirm) -> HttpResponse:
        arguments = self.arguments()
        if (due := requests_of(self.do, self.subject, **arguments)).requests:
            confirm(Bill(due.statement, Decimal(0), [repr(arguments)]))
            arguments["requests"] = due.requests
        return self.started(start_job(self.do, self.subject, **arguments).pk)


class Prompt(AskingForm):
    do, button = "prompt", "Caption with this model"
    folded = ("split", "replace")
    name = name_field("System's name")
    split = forms.ChoiceField(choices=[("", "Test, or all if unsplit"), *SPLITS], required=False)
    replace = tick_field(
        "Discard the captions of a system that has the same name",
        "All of them, in every split, unless the same settings made them.",
    )

    def prepare(self) -> None:
        self.add_options(prompted.OPTIONS.values())
        self.fields["prompt"].widget = forms.Textarea({"rows": 2})
        self.order_fields(["name", "model", "prompt"])

    def arguments(self) -> dict[str, Any]:
        given = self.given()
        given.pop("confirm", None)
        options = {name: given.pop(name) for name in prompted.OPTIONS if name in given}
        # A browser sends line breaks as CR LF, which would make this another prompt.
        options["prompt"] = options.get("prompt", prompted.DEFAULT_PROMPT).replace("\r\n", "\n")
        return given | {"options": options}


class MetricsForm(AskingForm):
    do, button = "metrics", "Compute"
    folded = ("questions",)
    metrics = slow_metrics_field()
    questions = forms.ChoiceField(label="The judge's questions", required=False)

    def prepare(self) -> None:
        known = metric_options(self.subject)
        self.add_options(learned.OPTIONS.values())
        self.initial = {name: getattr(known, name) for name in learned.OPTIONS}
        self.offer("metrics", [*SLOW_METRICS, ("judge", "Judge (asks an endpoint)")])
        asked = ", ".join(question.name for question in known.questions)
        self.offer("questions", [("", f"As last time: {asked}"), *((p, p) for p in PRESETS)])

    def arguments(self) -> dict[str, Any]:
        given, split = self.given(), self.request.GET.get("split")
        arguments = {
            "split": split if split in dict(SPLITS) else None,
            "metrics": [*QUICK, *given["metrics"]],
        }
        changes = {
            name: given[name]
            for name in self.changed_data
            if name in learned.OPTIONS and name in given
        }
        if "questions" in given:
            changes["questions"] = judge_questions(PRESETS[given["questions"]])
        return arguments | ({"options": changes} if changes else {})

    def started(self, job: int) -> HttpResponse:
        return self.done(
            "The metrics will appear as they are computed.", self.request.get_full_path()
        )
