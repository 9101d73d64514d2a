import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection

from assessment.collection import group_commit as commits
from captioning.models import Dataset
from tests.services import wait_for

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.sqlite,
]


def add_together(*names):
    """Commit a dataset of each name, all arriving while an earlier commit is under way."""
    writers, begun = [], threading.Event()

    def slow():
        begun.set()
        return wait_for(lambda: len(commits._line) > len(names))

    def add(name):
        writers.append(threading.get_ident())
        return Dataset.objects.create(name=name).name == "a"

    def commit(write):
        try:
            return commits.commit(write)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(names) + 1) as pool:
        pool.submit(commit, slow)
        begun.wait()
        outcomes = [pool.submit(commit, lambda name=name: add(name)) for name in names]
    return outcomes, set(writers)


def test_writes_that_wait_together_share_a_commit_and_keep_their_own_results():
    outcomes, writers = add_together("a", "b", "c")
    assert ([outcome.result() for outcome in outcomes], len(writers)) == ([True, False, False], 1)
    assert Dataset.objects.count() == 3


def test_when_a_group_fails_none_of_it_is_stored_or_acknowledged():
    outcomes, _ = add_together("a", "b", "b")
    assert [type(outcome.exception()) for outcome in outcomes] == [IntegrityError] * 3
    assert Dataset.objects.count() == 0
    assert commits.commit(lambda: True)
