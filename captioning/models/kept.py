"""Tables of what can be worked out again. Each row says when it was last used."""

from collections.abc import Iterable
from typing import TypeVar

from django.db import models
from django.db.models.functions import Length
from django.utils import timezone

Row = TypeVar("Row", bound=models.Model)

# About what a row's key, its small columns and its place in the index take.
ROW_BYTES = 200
# Few enough that ratings need not wait for the statement.
ROWS_AT_ONCE = 500


class KeptRows(models.Manager[Row]):
    def recall(self, keys: Iterable[str]) -> dict[str, Row]:
        """The rows that there are. It writes only on a row's first use of the day."""
        rows, today = self.in_bulk(list(keys)), timezone.localdate()
        older = [key for key, row in rows.items() if row.used_on < today]  # type: ignore[attr-defined]
        for start in range(0, len(older), ROWS_AT_ONCE):
            self.filter(pk__in=older[start : start + ROWS_AT_ONCE]).update(used_on=today)
        return rows

    def prune(self, column: str, most_bytes: int) -> None:
        """Delete the longest unused until the rest fit. Today's stay: a job may be using them."""
        size = Length(column) + ROW_BYTES
        excess = self.aggregate(total=models.Sum(size, default=0))["total"] - most_bytes
        if excess <= 0:
            return
        unused = self.filter(used_on__lt=timezone.localdate())
        doomed = []
        for key, freed in unused.order_by("used_on").values_list("pk", size):
            if excess > 0:
                doomed.append(key)
                excess -= freed
        for start in range(0, len(doomed), ROWS_AT_ONCE):
            unused.filter(pk__in=doomed[start : start + ROWS_AT_ONCE]).delete()
