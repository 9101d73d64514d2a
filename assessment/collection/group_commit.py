"""Group commit: writes that arrive together share one transaction, and so one wait for the disk."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from django.db import DatabaseError, transaction

Outcome = TypeVar("Outcome")


class _Spoiled(Exception):
    pass


def commit(run: Callable[[], bool]) -> bool:
    """Call `run` in a transaction of its own, or else as part of the one that is open."""
    with transaction.atomic(savepoint=False):
        return run()


def commit_together(
    writes: Sequence[Callable[[], Outcome]], failed: Callable[[Outcome], bool]
) -> list[Outcome]:
    """The writes' outcomes, once all are on disk. Each write must be safe to repeat.

    If one fails, nothing of the group is kept, and each is done again by itself.
    """
    if len(writes) > 1:
        with suppress(_Spoiled, DatabaseError), transaction.atomic():
            outcomes = []
            for write in writes:
                outcomes.append(write())
                # After an error that a write hid, leaving the block would roll back in silence.
                if failed(outcomes[-1]) or transaction.get_rollback():
                    raise _Spoiled
            return outcomes
    return [write() for write in writes]
