"""Django's SQLite backend, with this process's writers waiting their turn on a lock.

Left to SQLite, a writer that finds the database busy sleeps for longer and longer, and can lose
to newcomers for seconds on end.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_TURN = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.has_turn = False
        self.execute_wrappers.append(self._write_in_turn)

    def _take_turn(self) -> None:
        if not _TURN.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self.has_turn = True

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
