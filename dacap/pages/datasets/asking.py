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
from captioning.prompted.asking import Due
from captioning.scores.stored_scores import metric_options
from dacap.pages.forms import (
    SPLITS,
    SpendingForm,
    Subject,
    name_field,
    slow_metrics_field,
    tick_field,
)


class AskingForm(SpendingForm[Subject]):
    """It starts a job. Requests to an endpoint are counted and agreed to first."""

    verb = "Send the requests"

    def arguments(self) -> dict[str, Any]:
        raise NotImplementedError

    def due(self, **arguments: Any) -> Due:
        raise NotImplementedError

    def start(self, **arguments: Any) -> HttpResponse:
        raise NotImplementedError

    def spend(self, confirm: Confirm) -> HttpResponse:
        arguments = self.arguments()
        if (due := self.due(**arguments)).requests:
            confirm(Bill(due.statement, Decimal(0), [repr(arguments)]))
            arguments["requests"] = due.requests
        return self.start(**arguments)


class Prompt(AskingForm[Dataset]):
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

    def due(self, **arguments: Any) -> Due:
        return requests_of("prompt", self.subject, **arguments)

    def start(self, **arguments: Any) -> HttpResponse:
        return redirect("job", start_job("prompt", self.subject, **arguments).pk)


class ScoringForm(AskingForm[Subject]):
    do, button = "metrics", "Compute"
    metrics = slow_metrics_field()

    def show_options(self, known: learned.MetricOptions) -> None:
        self.add_options(learned.OPTIONS.values())
        self.initial = {name: getattr(known, name) for name in learned.OPTIONS}

    def changes(self) -> dict[str, Any]:
        given = self.given().keys() & learned.OPTIONS.keys()
        return {name: self.cleaned_data[name] for name in self.changed_data if name in given}

    def arguments(self) -> dict[str, Any]:
        metrics, changes = [*QUICK, *self.cleaned_data["metrics"]], self.changes()
        return {"metrics": metrics} | ({"options": changes} if changes else {})

    def started(self) -> HttpResponse:
        return self.done(
            "The metrics will appear as they are computed.", self.request.get_full_path()
        )


class MetricsForm(ScoringForm[Dataset]):
    folded = ("questions",)
    questions = forms.ChoiceField(label="The judge's questions", required=False)

    def prepare(self) -> None:
        self.show_options(known := metric_options(self.subject))
        asked = ", ".join(question.name for question in known.questions)
        self.offer("questions", [("", f"As last time: {asked}"), *((p, p) for p in PRESETS)])

    def changes(self) -> dict[str, Any]:
        preset = self.cleaned_data["questions"]
        return super().changes() | (
            {"questions": judge_questions(PRESETS[preset])} if preset else {}
        )

    def arguments(self) -> dict[str, Any]:
        split = self.request.GET.get("split")
        return {"split": split if split in dict(SPLITS) else None, **super().arguments()}

    def due(self, **arguments: Any) -> Due:
        return requests_of("metrics", self.subject, **arguments)

    def start(self, **arguments: Any) -> HttpResponse:
        start_job("metrics", self.subject, **arguments)
        return self.started()
