"""Temporary files that do not outlast their process, however it ends.

Each process keeps its own in one folder of the home, and holds a lock beside that folder. The
system frees the lock of a process that was killed, and so marks its folder as litter.
"""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock


@contextmanager
def own_scratch() -> Iterator[None]:
    """Meanwhile `tempfile` makes everything in this process's folder."""
    sweep_scratch()
    folder = settings.HOME / "scratch" / secrets.token_hex(8)
    with ExitStack() as stack:
        # On a full disk, the commands that make room must still run.
        with suppress(OSError):
            stack.enter_context(_held(folder))
            folder.mkdir()
            stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
            tempfile.tempdir = str(folder)
        yield


def sweep_scratch() -> None:
    """Remove the folders of processes that have ended."""
    for lock in (settings.HOME / "scratch").glob("*.lock"):
        # filelock's Timeout is an OSError too.
        with suppress(OSError), _held(lock.with_suffix("")):
            pass


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    """Lock a folder, and remove it afterwards."""
    lock = folder.with_suffix(".lock")
    with FileLock(lock, timeout=0):
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        lock.unlink()
