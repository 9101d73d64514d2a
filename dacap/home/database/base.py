"""Django's SQLite backend, with writers that take turns.

Left to SQLite, a writer that finds the database busy sleeps for longer and longer, and can lose
to newcomers for seconds on end. Here a process's writers line up on a lock, and the first in line
keeps a close watch on other processes.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_TURN = threading.Lock()
WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
BUSY = ("SQLITE_BUSY", "SQLITE_BUSY_RECOVERY")
SHORTEST_SLEEP, LONGEST_SLEEP = 0.0002, 0.02


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.has_turn = False
        self.execute_wrappers.append(self._write_in_turn)

    @contextmanager
    def _ending_turn(self) -> Iterator[None]:
        """Release the writers' lock afterwards, unless a transaction is then open."""
        try:
            yield
        finally:
            if self.has_turn and not (self.connection and self.connection.in_transaction):
                self.has_turn = False
                _TURN.release()

    def _write_in_turn(
        self, execute: Callable[..., Any], sql: str, values: Any, many: bool, context: Any
    ) -> Any:
        write = partial(execute, sql, values, many, context)
        if self.has_turn or not sql.startswith(WRITES):
            return write()
        patience = self.settings_dict["OPTIONS"]["timeout"]
        if not _TURN.acquire(timeout=patience):
            raise OperationalError("database is locked")
        self.has_turn = True
        with self._ending_turn():
            # Of many statements, some may have been stored, so they cannot be tried again.
            return write() if many else self._when_free(write, patience)

    def _when_free(self, write: Callable[[], Any], patience: float) -> Any:
        started = time.monotonic()
        self.connection.execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    return write()
                except OperationalError as error:
                    waited = time.monotonic() - started
                    busy = getattr(error.__cause__, "sqlite_errorname", None) in BUSY
                    if not busy or waited > patience:
                        raise
                    time.sleep(min(SHORTEST_SLEEP + waited / 20, LONGEST_SLEEP))
        finally:
            self.connection.execute(f"PRAGMA busy_timeout = {int(1000 * patience)}")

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
