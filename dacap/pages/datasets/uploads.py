"""Adding files to a dataset: choose them, read the preview, confirm."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from captioning.datasets.uploading import IMPORTERS, cancel_upload, confirm_upload, preview_upload
from captioning.models import Dataset, Job
from dacap.pages.forms import ActionForm, name_field, page, tick_field


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file) for file in data or [None]]


class Upload(ActionForm[Dataset]):
    do, button, busy = "upload", "Preview", "Uploading and reading…"
    what: str
    # The readers say more about an empty file than a form could.
    upload = FilesField(label="Files", allow_empty_file=True)

    def prepare(self) -> None:
        if not IMPORTERS[self.what].several_files:
            self.fields["upload"].label = "File"
            self.fields["upload"].widget.attrs["multiple"] = False

    def perform(self) -> HttpResponse:
        options = self.given()
        preview = preview_upload(self.subject, self.what, options.pop("upload"), **options)
        context = {"dataset": self.subject, "what": self.what, "preview": preview}
        return render(self.request, "datasets/preview.html", context)


class Videos(Upload):
    what = "videos"
    replace = tick_field("Replace a stored video that has the same id")


class References(Upload):
    what = "references"
    append = tick_field("Keep the references that these videos already have")


class Captions(Upload):
    what = "captions"
    name = name_field("System's name", "For a single file. Empty: the file's name.", False)
    replace = tick_field("Replace the captions of a system that has the same name")


class Features(Upload):
    what = "features"
    backbone = name_field("Backbone", "The name of the network that made them.")


class Scores(Upload):
    what = "scores"
    metric = name_field("Metric's name", "Only if the file does not give it.", False)
    system = name_field("System's name", "Only if the file does not give it.", False)


UPLOADS = {form.what: form for form in (Videos, References, Captions, Features, Scores)}


class Confirm(ActionForm[Dataset]):
    do = "confirm"
    key = forms.CharField()

    def perform(self) -> HttpResponse:
        outcome = confirm_upload(self.subject, self.cleaned_data["key"])
        if isinstance(outcome, Job):
            return redirect("dataset", self.subject.pk)
        return self.done(f"Added {outcome.summary}.", "dataset", self.subject.pk)


class Discard(ActionForm[Dataset]):
    do = "discard"
    key = forms.CharField()

    def perform(self) -> HttpResponse:
        return self.done(cancel_upload(self.subject, self.cleaned_data["key"]))


def upload(request: HttpRequest, pk: int, what: str = "videos") -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    if what not in UPLOADS:
        raise Http404
    context = {"dataset": dataset, "what": what, "kinds": list(UPLOADS)}
    offered = (form(request, dataset) for form in (UPLOADS[what], Confirm, Discard))
    return page(request, "datasets/upload.html", context, *offered)
