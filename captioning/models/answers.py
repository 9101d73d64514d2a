import json
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import models

from captioning.support.memo import Memo


class Answer(models.Model):
    """A prompted model's reply, or a slow metric's values for one caption."""

    key = models.CharField(max_length=64, primary_key=True)
    # JSON, as text: a reply may hold a NUL, which PostgreSQL's own JSON type refuses.
    value = models.TextField()

    def __str__(self) -> str:
        return self.key


class StoredMemo(Memo):
    def recall(self, keys: Iterable[str]) -> dict[str, Any]:
        rows = Answer.objects.in_bulk(list(keys))
        return {key: json.loads(row.value) for key, row in rows.items()}

    def keep(self, answers: Mapping[str, Any]) -> None:
        rows = [Answer(key, json.dumps(value)) for key, value in answers.items()]
        Answer.objects.bulk_create(rows, ignore_conflicts=True)
