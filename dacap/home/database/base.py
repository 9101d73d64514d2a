"""Django's SQLite backend, with this process's writers waiting their turn on a lock.

Left to SQLite, a writer that finds the database busy sleeps for longer and longer, and can lose
to newcomers for seconds on end. One thread may be given right of way, to save ratings.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_TURN = threading.Lock()
_WAY_IS_CLEAR = threading.Event()
_WAY_IS_CLEAR.set()
# A statement gives way for no longer, so that a flood of ratings cannot stop everything else.
GIVE_WAY_SECONDS = 0.25


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.has_turn = self.goes_first = False
        self.execute_wrappers.append(self._write_in_turn)

    @contextmanager
    def right_of_way(self) -> Iterator[None]:
        """Meanwhile other threads stop at their next statement, unless they are writing.

        This one then waits for one writer at most, and has the interpreter to itself.
        """
        self.goes_first = True
        _WAY_IS_CLEAR.clear()
        try:
            yield
        finally:
            self.goes_first = False
            _WAY_IS_CLEAR.set()

    def _take_turn(self) -> None:
        until = time.monotonic() + GIVE_WAY_SECONDS
        while _TURN.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            if self.goes_first or _WAY_IS_CLEAR.is_set() or time.monotonic() > until:
                self.has_turn = True
                return
            _TURN.release()
            _WAY_IS_CLEAR.wait(GIVE_WAY_SECONDS)
        raise OperationalError("database is locked")

    @contextmanager
    def _ending_turn(self) -> Iterator[None]:
        """Release the writers' lock afterwards, unless a transaction is then open."""
        try:
            yield
        finally:
            if self.has_turn and not (self.connection and self.connection.in_transaction):
                self.has_turn = False
                _TURN.release()

    def _write_in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if not (self.has_turn or self.goes_first):
            _WAY_IS_CLEAR.wait(GIVE_WAY_SECONDS)
        if self.has_turn or not sql.startswith(("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")):
            return execute(sql, *rest)
        self._take_turn()
        with self._ending_turn():
            return execute(sql, *rest)

    def commit(self) -> None:
        with self._ending_turn():
            super().commit()

    def rollback(self) -> None:
        with self._ending_turn():
            super().rollback()

    def close(self) -> None:
        # Within `atomic`, Django keeps hold of a closed connection, which cannot be asked anything.
        if self.has_turn:
            self.has_turn = False
            _TURN.release()
        super().close()
