"""Group commit: writes that arrive together share one transaction, and so one wait for the disk."""

import threading
from collections.abc import Callable

from django.db import connection, transaction


class _Write:
    def __init__(self, run: Callable[[], bool]) -> None:
        self.run = run
        self.outcome: bool | BaseException | None = None
        # Released when it has an outcome, or has come to the head of the line.
        self.waiting = threading.Lock()
        self.waiting.acquire()


_line: list[_Write] = []
_line_lock = threading.Lock()


def commit(run: Callable[[], bool]) -> bool:
    """Call `run` in a transaction, perhaps on another thread. Returns once that is on disk."""
    # PostgreSQL groups commits by itself, and a caller's open transaction is the caller's own.
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            return run()
    write = _Write(run)
    with _line_lock:
        _line.append(write)
        first = len(_line) == 1
    if not first:
        write.waiting.acquire()
    if write.outcome is None:
        _commit_line()
    if isinstance(write.outcome, BaseException):
        raise write.outcome
    return bool(write.outcome)


def _commit_line() -> None:
    """The thread at the head of the line commits for all who are in it now."""
    group = _line.copy()
    outcomes: list[bool | BaseException]
    try:
        with transaction.atomic():
            outcomes = [write.run() for write in group]
    except BaseException as error:
        outcomes = [error] * len(group)
    for write, outcome in zip(group, outcomes, strict=True):
        write.outcome = outcome
    with _line_lock:
        del _line[: len(group)]
        for write in group[1:] + _line[:1]:
            write.waiting.release()
