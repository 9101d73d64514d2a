"""Adding files to a dataset: choose them, read the preview, confirm."""

import re
from collections.abc import Callable
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from captioning.datasets.uploading import (
    IMPORTERS,
    Preview,
    Unread,
    cancel_upload,
    chosen_in,
    confirm_upload,
    preview_again,
    preview_upload,
)
from captioning.errors import UserError
from captioning.models import Dataset, Job
from dacap.pages.forms import ActionForm, name_field, page, tick_field

# Messages advise flags. On the preview, the table of fields does their work.
ADVICE = {
    "--id-field doc_id": "doc_id as the id",
    "--id-field": "the Id buttons below",
    "--text-field": "the Text buttons below",
}


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file) for file in data or [None] * self.required]


def _show(
    request: HttpRequest, dataset: Dataset, read: Callable[[], Preview], **more: Any
) -> HttpResponse:
    """The preview, or a refusal that choosing fields may mend."""
    try:
        preview = read()
        key, fields = preview.key, preview.report.fields
        more |= {"preview": preview, "notes": map(_for_page, preview.report.notes)}
    except Unread as refusal:
        key, fields = refusal.key, refusal.fields
        more |= {"refusal": _for_page(str(refusal))}
    what, chosen = chosen_in(dataset, key)
    # What was chosen stays on offer, even if it is a path that the readers do not list.
    paths = filter(None, (chosen.get("id_field"), chosen.get("text_field")))
    fields = fields | {path: "" for path in paths if path not in fields}
    # As pairs, since a template would take a field named `items` for the method.
    more |= {"key": key, "fields": list(fields.items()), "has_doc_ids": "doc_id" in fields}
    context = {"dataset": dataset, "what": what, "chosen": chosen, **more}
    return render(
        request, "datasets/preview.html", context, status=400 if "refusal" in more else 200
    )


def _for_page(message: str) -> str:
    return re.sub("|".join(ADVICE), lambda flag: ADVICE[flag[0]], message)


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
        files = options.pop("upload")
        return _show(
            self.request,
            self.subject,
            lambda: preview_upload(self.subject, self.what, files, **options),
        )


class Videos(Upload):
    what = "videos"
    replace = tick_field("Replace a stored video that has the same id")


class References(Upload):
    what = "references"
    append = tick_field("Keep the references that these videos already have")


class Captions(Upload):
    what = "captions"
    upload = FilesField(label="Files", allow_empty_file=True, required=False)
    folder = FilesField(
        label="Or a folder",
        allow_empty_file=True,
        required=False,
        widget=FilesInput({"webkitdirectory": True}),
    )
    # Django keeps only a file's name, so a script lists the paths, one a line.
    paths = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    name = name_field(
        "System's name", "For one file. Empty: named after its file or folder.", False
    )
    replace = tick_field("Replace the captions of a system that has the same name")

    def given(self) -> dict[str, Any]:
        given = super().given()
        loose, inside = given["upload"], given.pop("folder")
        paths = re.findall(r"[^\r\n]+", given.pop("paths", "")) if inside else []
        if inside and len(paths) != len(inside):
            raise UserError("Choosing a folder needs JavaScript. Upload a zip of it instead.")
        given["upload"] = loose + inside
        return given | {"paths": [file.name for file in loose] + paths if paths else []}


class Features(Upload):
    what = "features"
    backbone = name_field("Backbone", "The name of the network that made them.")


class Scores(Upload):
    what = "scores"
    metric = name_field("Metric's name", "Only if the file does not give it.", False)
    system = name_field("System's name", "Only if the file does not give it.", False)


UPLOADS = {form.what: form for form in (Videos, References, Captions, Features, Scores)}


class Reread(ActionForm[Dataset]):
    do = "reread"
    key = forms.CharField()
    # Set where the preview offered the choices below.
    choosing = forms.BooleanField(required=False)
    id_field = forms.CharField(required=False, strip=False)
    text_field = forms.CharField(required=False, strip=False)
    doc_ids = forms.FileField(required=False, allow_empty_file=True)
    strip_reasoning = forms.BooleanField(required=False)
    replace = forms.BooleanField(required=False)

    def changes(self) -> dict[str, Any]:
        sent = self.cleaned_data
        if not sent["choosing"]:
            return {}
        _, before = chosen_in(self.subject, sent["key"])
        names = ("id_field", "text_field", "strip_reasoning", "replace")
        changes = {n: sent[n] for n in names if (sent[n] or None) != (before.get(n) or None)}
        return changes | ({"doc_ids": sent["doc_ids"]} if sent["doc_ids"] is not None else {})

    def perform(self) -> HttpResponse:
        key = self.cleaned_data["key"]
        return _show(
            self.request,
            self.subject,
            lambda: preview_again(self.subject, key, **self.changes()),
            overtaken=self.do != Reread.do,
        )


class Confirm(Reread):
    do = "confirm"

    def perform(self) -> HttpResponse:
        if self.changes():  # nothing is stored that has not been seen
            return super().perform()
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
    offered = (form(request, dataset) for form in (UPLOADS[what], Reread, Confirm, Discard))
    return page(request, "datasets/upload.html", context, *offered)
