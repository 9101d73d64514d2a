"""An upload in two steps: see what was understood, then let it into the dataset."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from django.core import signing
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from captioning.captioners.feature_sets import add_features
from captioning.datasets.importing import Report, add_captions, add_references
from captioning.datasets.importing_videos import add_videos
from captioning.errors import UserError, name_some
from captioning.formats.files.text import name_of
from captioning.formats.records.fields import FieldsError
from captioning.jobs import start_job
from captioning.jobs.uploads import (
    KEPT_FOR,
    are_kept,
    attach,
    attached_path,
    discard_abandoned,
    discard_uploads,
    keep_uploads,
    uploaded_paths,
)
from captioning.metrics.settings import digest
from captioning.models import Dataset, Job
from captioning.scores.imported_scores import add_scores
from captioning.support.cache import recall, remembered

SALT = "captioning.uploading"
FIELD_OPTIONS = ("id_field", "text_field", "doc_ids")


@dataclass(frozen=True)
class Importer:
    add: Callable[..., Report]
    options: tuple[str, ...]
    several_files: bool = False
    # Whether it names things after their files' paths, and so takes those as `labels`.
    labelled: bool = False


IMPORTERS = {
    "videos": Importer(add_videos, ("replace", *FIELD_OPTIONS), several_files=True),
    "references": Importer(add_references, ("append", *FIELD_OPTIONS)),
    "captions": Importer(
        add_captions,
        ("name", "replace", "strip_reasoning", *FIELD_OPTIONS),
        several_files=True,
        labelled=True,
    ),
    "features": Importer(add_features, ("backbone",)),
    "scores": Importer(add_scores, ("metric", "system")),
}


@dataclass(frozen=True)
class Preview:
    report: Report
    # Signed. It names the files, the options and what they overwrite, so that what is confirmed
    # is what was seen.
    key: str


class Unread(FieldsError):
    """A refusal that other options may mend. The files wait under `key`, for `preview_again`."""

    def __init__(self, message: str, fields: dict[str, str], key: str) -> None:
        super().__init__(message, fields)
        self.key = key


def preview_upload(
    dataset: Dataset,
    what: str,
    files: Sequence["UploadedFile[bytes]"],
    paths: Sequence[str] = (),
    **options: Any,
) -> Preview:
    """Read files of one of `IMPORTERS` and change nothing. They wait a day to be confirmed.

    `paths` is as for `keep_uploads`, and the option `doc_ids` is an uploaded file.
    """
    _check_options(what, options)
    _check_files(what, len(files))
    discard_abandoned()
    uploads = keep_uploads(files, paths)
    try:
        return _preview(dataset, what, uploads, _attached(uploads, options))
    except Unread:
        raise
    except BaseException:
        discard_uploads(uploads)
        raise


def preview_again(dataset: Dataset, key: str, **changes: Any) -> Preview:
    """Read the waiting files with some options changed. An empty one returns to its default."""
    what, uploads, options, _ = _read_key(dataset, key)
    if not are_kept(uploads) or dataset.jobs.filter(arguments__uploads=uploads).exists():
        raise UserError(_what_became_of(uploads))
    changed = {name: value for name, value in (options | changes).items() if value}
    _check_options(what, changed)
    return _preview(dataset, what, uploads, _attached(uploads, changed))


def chosen_in(dataset: Dataset, key: str) -> tuple[str, dict[str, Any]]:
    """What a preview is of, and the options that it was made with."""
    what, _, options, _ = _read_key(dataset, key)
    return what, options


def _attached(uploads: str, options: dict[str, Any]) -> dict[str, Any]:
    return {
        name: attach(uploads, value) if isinstance(value, UploadedFile) else value
        for name, value in options.items()
    }


def _preview(dataset: Dataset, what: str, uploads: str, options: dict[str, Any]) -> Preview:
    def key(overwrites: str | None) -> str:
        return signing.dumps([dataset.pk, what, uploads, options, overwrites], salt=SALT)

    def offered(fields: dict[str, str]) -> dict[str, str]:
        # A wrong choice can fail in a way that lists no fields, and must leave another to make.
        return (remembered(f"{uploads}/fields", lambda: fields or None) or {}) | fields

    try:
        report = _add(dataset, what, uploads, options | {"preview": True})
    except UserError as error:
        if fields := offered(error.fields if isinstance(error, FieldsError) else {}):
            raise Unread(str(error), fields, key(None)) from error
        raise
    offered(report.fields)
    return Preview(report, key(digest(report.overwrites)))


def confirm_upload(dataset: Dataset, key: str) -> Report | Job:
    """Store what was previewed. Videos are converted first, which a job does."""
    what, uploads, options, overwrites = _read_key(dataset, key)
    if overwrites is None:
        raise UserError(
            "These files could not be read. Choose their fields and preview them first."
        )
    if what == "videos":
        with transaction.atomic():
            started = dataset.jobs.filter(arguments__uploads=uploads).first()
            return started or start_job("videos", dataset, uploads=uploads, **options)
    if not are_kept(uploads):
        raise UserError(_what_became_of(uploads))
    now = _add(dataset, what, uploads, options | {"preview": True}).overwrites
    if now and digest(now) != overwrites:
        raise UserError(
            f"{dataset.name} has changed since that preview, so nothing was stored. "
            f"{' '.join(now)} Upload the files again to go on."
        )
    report = _add(dataset, what, uploads, options)
    remembered(uploads, lambda: report.summary)
    discard_uploads(uploads)
    return report


def cancel_upload(dataset: Dataset, key: str) -> str:
    """Discard what was previewed, if it still waits. Returns what to tell the user."""
    _, uploads, _, _ = _read_key(dataset, key)
    if job := dataset.jobs.filter(arguments__uploads=uploads).first():
        if not job.finished:
            return "These videos are already being added. To stop that, cancel the job."
        discard_uploads(uploads)
        return "These videos were already sent to be added, and those that were stored stay."
    if not are_kept(uploads):
        return _what_became_of(uploads)
    discard_uploads(uploads)
    return "The upload was discarded, and nothing was stored."


def _what_became_of(uploads: str) -> str:
    """For someone who has gone back to a preview. The cache may have forgotten it."""
    if summary := recall(uploads):
        return f"This upload is gone because it was already added ({summary}), and that stays."
    return "This upload is gone: it was added or discarded earlier. Nothing has changed now."


def _check_options(what: str, options: dict[str, Any]) -> None:
    if what not in IMPORTERS:
        raise UserError(f"{what!r} cannot be uploaded. Choose from {name_some(IMPORTERS)}.")
    if unknown := sorted(options.keys() - IMPORTERS[what].options):
        raise UserError(f"An upload of {what} has no option {name_some(unknown)}.")
    if what == "features" and not options.get("backbone"):
        raise UserError("Name the backbone that made these features.")


def _check_files(what: str, files: int) -> None:
    if not files:
        raise UserError("Choose a file to upload.")
    if files > 1 and not IMPORTERS[what].several_files:
        raise UserError(f"Upload one file of {what} at a time.")


def _add(dataset: Dataset, what: str, uploads: str, options: dict[str, Any]) -> Report:
    importer = IMPORTERS[what]
    with uploaded_paths(uploads) as paths, attached_path(options.get("doc_ids")) as mapping:
        if mapping:
            options = options | {"doc_ids": mapping}
        if importer.labelled:
            options = options | {"labels": _labels(paths)}
        try:
            return importer.add(dataset, paths if importer.several_files else paths[0], **options)
        except UserError as error:
            error.args = (_without_folders(str(error), paths),)
            raise


def _labels(paths: Sequence[Path]) -> dict[Path, PurePath]:
    """A browser tells no loose file's folder, so namesakes are numbered as they were sent."""
    uses, seen = Counter(path.name for path in paths), Counter[str]()
    labels = {}
    for path in paths:
        seen[path.name] += 1
        folder = f"{name_of(path)} {seen[path.name]}" if uses[path.name] > 1 else ""
        labels[path] = PurePath(folder, path.name)
    return labels


def _without_folders(message: str, paths: Sequence[Path]) -> str:
    for path in paths:
        message = message.replace(f"{path.parent}{os.sep}", "")
    return message


def _read_key(dataset: Dataset, key: str) -> tuple[str, str, dict[str, Any], str | None]:
    with suppress(signing.BadSignature, ValueError):
        owner, what, uploads, options, seen = signing.loads(key, salt=SALT, max_age=KEPT_FOR)
        if owner == dataset.pk:
            return what, uploads, options, seen
    raise UserError(f"That preview is too old, or not of {dataset.name}. Upload the files again.")
