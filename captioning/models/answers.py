import json
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import models
from django.utils import timezone

from captioning.models.kept import KeptRows
from captioning.support.memo import Memo


class Answer(models.Model):
    """A prompted model's reply, or a slow metric's values for one caption."""

    key = models.CharField(max_length=64, primary_key=True)
    # JSON, as text: a reply may hold a NUL, which PostgreSQL's own JSON type refuses.
    value = models.TextField()
    used_on = models.DateField(default=timezone.localdate)

    objects = KeptRows["Answer"]()

    def __str__(self) -> str:
        return self.key


class StoredMemo(Memo):
    def recall(self, keys: Iterable[str]) -> dict[str, Any]:
        rows = Answer.objects.recall(keys)
        return {key: json.loads(row.value) for key, row in rows.items()}

    def keep(self, answers: Mapping[str, Any]) -> None:
        rows = [Answer(key, json.dumps(value)) for key, value in answers.items()]
        Answer.objects.bulk_create(rows, ignore_conflicts=True)
