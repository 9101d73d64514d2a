"""Uploaded files, kept in the default storage so that a worker on any machine can read them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from pathlib import Path, PurePosixPath

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from captioning.errors import UserError
from captioning.models import Job
from captioning.models.jobs import UNFINISHED
from captioning.support.storage import (
    delete_folder,
    local_file,
    local_folder,
    random_name,
    stored_names,
)

FOLDER = "uploads"
KEPT_FOR = timedelta(hours=24)
PREFIX = re.compile(rf"{FOLDER}/[0-9a-f]{{32}}")
UNNAMEABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")
# What file systems take, with room for the folders above.
NAME_BYTES, PATH_BYTES = 255, 700


def keep_uploads(files: "Sequence[UploadedFile[bytes]]", paths: Sequence[str] = ()) -> str:
    """Store all of the files or none. Give the result to a job as its `uploads` argument.

    `paths` has each file's path from a chosen folder down. That folder is then one upload.
    """
    places = _places([str(file.name) for file in files], paths)
    prefix = random_name(FOLDER)
    try:
        for place, file in zip(places, files, strict=True):
            default_storage.save(f"{prefix}/{place}", file)
    except BaseException:
        discard_uploads(prefix)
        raise
    return prefix


def _places(names: Sequence[str], paths: Sequence[str]) -> list[PurePosixPath]:
    if paths and len(paths) != len(names):
        raise UserError("Give one path for each file, in the same order.")
    places: dict[PurePosixPath, str] = {}
    numbers: dict[str, int] = {}
    for number, name in enumerate(names):
        path = paths[number] if paths else name
        *folders, _ = parts = path.replace("\\", "/").split("/")
        if paths and (
            len(path.encode(errors="replace")) > PATH_BYTES or not all(map(_is_name, parts))
        ):
            raise UserError(f"{path[:80]!r} is not a path inside a folder, such as logs/a.json.")
        # A folder for each keeps their names, which are ids, even where two are the same.
        own = numbers.setdefault(folders[0], number) if folders else number
        if (place := PurePosixPath(f"{own:05}", *folders, name)) in places:
            raise UserError(f"Two files have the path {path}.")
        places[place] = path
    for place, path in places.items():
        if not places.keys().isdisjoint(place.parents):
            raise UserError(f"{path} would be inside another of the files.")
    return list(places)


def _is_name(part: str) -> bool:
    return (
        part not in ("", ".", "..")
        and not UNNAMEABLE.search(part)
        and len(part.encode()) <= NAME_BYTES
    )


def attach(prefix: str, file: "UploadedFile[bytes]") -> str:
    """Keep a file that helps to read an upload, and that goes when the upload does."""
    return default_storage.save(f"{random_name(f'{prefix}/attached')}/{file.name}", file)


@contextmanager
def attached_path(name: str | None) -> Iterator[Path | None]:
    with local_file(name) if name else nullcontext() as path:
        yield path


@contextmanager
def uploaded_paths(prefix: str) -> Iterator[list[Path]]:
    gone = UserError("The uploaded files are gone. Upload them again.")
    if not PREFIX.fullmatch(prefix):
        raise gone
    with local_folder(prefix) as folder:
        if not (paths := sorted(folder.glob("[0-9]*/*"))):
            raise gone
        yield paths


def are_kept(prefix: str) -> bool:
    return bool(PREFIX.fullmatch(prefix)) and any(stored_names(prefix))


def discard_uploads(prefix: str) -> None:
    if PREFIX.fullmatch(prefix):
        delete_folder(prefix)


def _held_by_jobs() -> set[str]:
    jobs = Job.objects.filter(kind="videos", state__in=UNFINISHED)
    return {job.arguments["uploads"] for job in jobs}


def discard_abandoned() -> None:
    held, oldest = _held_by_jobs(), timezone.now() - KEPT_FOR
    # Another request may discard an upload while this one looks at it.
    with suppress(FileNotFoundError):
        a_file_of = {"/".join(name.split("/")[:2]): name for name in stored_names(FOLDER)}
        for uploads, name in a_file_of.items():
            if uploads not in held and default_storage.get_modified_time(name) < oldest:
                discard_uploads(uploads)
