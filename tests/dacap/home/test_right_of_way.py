import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection, transaction

from captioning.models import Dataset
from dacap.home.database import base

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.sqlite]


@pytest.fixture
def beside():
    def run(work):
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        yield lambda work: pool.submit(run, work)


def add(name):
    return Dataset.objects.create(name=name)


def test_a_writer_finishes_and_those_in_line_let_the_ratings_pass(beside, monkeypatch):
    monkeypatch.setattr(base, "GIVE_WAY_SECONDS", 60)
    writing, go_on = threading.Event(), threading.Event()

    @transaction.atomic
    def write_slowly():
        writing.set()
        go_on.wait()
        add("under way")

    beside(write_slowly)
    writing.wait()
    in_line = beside(lambda: add("in line"))
    wait([in_line], timeout=0.2)
    with connection.right_of_way():
        reading = beside(Dataset.objects.count)
        go_on.set()
        add("first")
        assert not wait([in_line, reading], timeout=0.2).done
    assert in_line.result() and reading.result() >= 2
    names = Dataset.objects.order_by("pk").values_list("name", flat=True)
    assert list(names) == ["under way", "first", "in line"]


def test_nobody_gives_way_for_ever(beside):
    with connection.right_of_way():
        assert beside(lambda: add("patient")).result(timeout=30).name == "patient"
