from contextlib import suppress
from functools import partial

import pytest
from django.db import IntegrityError, connection
from django.test.utils import CaptureQueriesContext

from assessment.collection.group_commit import commit, commit_together
from captioning.models import Dataset

pytestmark = pytest.mark.django_db(transaction=True)


def add(name):
    """Like a request, it turns an error into a reply."""
    with suppress(IntegrityError):
        return commit(lambda: Dataset.objects.create(name=name).name)
    return None


def names():
    return sorted(Dataset.objects.values_list("name", flat=True))


def test_a_group_shares_one_commit_and_each_write_keeps_its_own_outcome():
    with CaptureQueriesContext(connection) as queries:
        outcomes = commit_together([partial(add, name) for name in "abc"], lambda name: not name)
    assert outcomes == names() == ["a", "b", "c"]
    assert [query["sql"] for query in queries].count("COMMIT") == 1


@pytest.mark.parametrize("failed", [lambda name: not name, lambda name: False])
def test_a_write_that_fails_seen_or_unseen_takes_no_other_with_it(failed):
    outcomes = commit_together([partial(add, name) for name in "abbc"], failed)
    assert (outcomes, names()) == (["a", "b", None, "c"], ["a", "b", "c"])


def test_nothing_is_acknowledged_on_a_commit_that_failed(monkeypatch):
    def refuse():
        raise IntegrityError

    monkeypatch.setattr(connection, "_commit", refuse)
    outcomes = commit_together([partial(add, name) for name in "ab"], lambda name: not name)
    assert (outcomes, names()) == ([None, None], [])
