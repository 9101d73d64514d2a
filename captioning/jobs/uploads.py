"""Uploaded files, kept in the default storage so that a worker on any machine can read them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from captioning.errors import UserError
from captioning.support.storage import delete_folder, local_folder, random_name, stored_names

FOLDER = "uploads"
PREFIX = re.compile(rf"{FOLDER}/[0-9a-f]{{32}}")


def keep_uploads(files: "Sequence[UploadedFile[bytes]]") -> str:
    """Store all of the files or none. Give the result to a job as its `uploads` argument."""
    prefix = random_name(FOLDER)
    try:
        for number, file in enumerate(files):
            # A folder for each keeps their names, which are ids, even where two are the same.
            default_storage.save(f"{prefix}/{number:05}/{file.name}", file)
    except BaseException:
        discard_uploads(prefix)
        raise
    return prefix


@contextmanager
def uploaded_paths(prefix: str) -> Iterator[list[Path]]:
    gone = UserError("The uploaded files are gone. Upload them again.")
    if not PREFIX.fullmatch(prefix):
        raise gone
    with local_folder(prefix) as folder:
        if not (paths := sorted(folder.glob("*/*"))):
            raise gone
        yield paths


def are_kept(prefix: str) -> bool:
    return bool(PREFIX.fullmatch(prefix)) and any(stored_names(prefix))


def discard_uploads(prefix: str) -> None:
    if PREFIX.fullmatch(prefix):
        delete_folder(prefix)
