"""Stored files as local paths, whether the storage is this machine's disk or a bucket."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage


def is_local() -> bool:
    return isinstance(default_storage, FileSystemStorage)


def random_name(folder: str, suffix: str = "") -> str:
    """A name that nobody can guess, and that says nothing of its content."""
    return f"{folder}/{secrets.token_hex(16)}{suffix}"


def store_file(path: Path, name: str) -> str:
    """Store a file under a name that is not yet taken, whole or not at all."""
    taken = default_storage.exists(name)
    with path.open("rb") as content:
        try:
            return default_storage.save(name, File(content))
        except OSError:
            if not taken:
                default_storage.delete(name)
            raise


def store_folder(folder: Path, prefix: str) -> None:
    """Store a flat folder's files, in place of any with the same names under the prefix."""
    for path in sorted(folder.iterdir()):
        default_storage.delete(f"{prefix}/{path.name}")
        store_file(path, f"{prefix}/{path.name}")


def stored_names(prefix: str) -> Iterator[str]:
    """Every stored file under a prefix, at any depth."""
    if is_local() and not default_storage.exists(prefix):
        return
    folders, files = default_storage.listdir(prefix)
    start = f"{prefix}/" if prefix else ""
    yield from (start + name for name in sorted(files))
    for folder in sorted(folders):
        yield from stored_names(start + folder)


def delete_folder(prefix: str) -> None:
    if is_local():
        shutil.rmtree(default_storage.path(prefix), ignore_errors=True)
    for name in list(stored_names(prefix)):
        default_storage.delete(name)


def download(name: str, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with default_storage.open(name) as stored, target.open("wb") as copy:
        shutil.copyfileobj(stored, copy)


@contextmanager
def local_file(name: str) -> Iterator[Path]:
    """A path from which to read a stored file."""
    if is_local():
        yield Path(default_storage.path(name))
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / Path(name).name
        download(name, path)
        yield path


@contextmanager
def local_folder(prefix: str) -> Iterator[Path]:
    """A path from which to read the stored files under a prefix."""
    if is_local():
        yield Path(default_storage.path(prefix))
        return
    with tempfile.TemporaryDirectory() as folder:
        for name in stored_names(prefix):
            download(name, Path(folder) / Path(name).relative_to(prefix))
        yield Path(folder)
