import sqlite3
import threading
from contextlib import closing

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from captioning.models import Dataset

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.sqlite]


@pytest.fixture
def outsider():
    """It is writing, and like another process it does not line up with dacap's threads."""
    name = connection.settings_dict["NAME"]
    with closing(sqlite3.connect(name, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield other


def add(name):
    return Dataset.objects.create(name=name)


def patience():
    return connection.cursor().execute("PRAGMA busy_timeout").fetchone()[0] / 1000


@pytest.mark.parametrize("write", [add, transaction.atomic(add)])
def test_a_writer_waits_for_another_process_and_writes_once(outsider, write):
    threading.Timer(0.1, outsider.commit).start()
    assert [write("late")] == list(Dataset.objects.all())
    assert patience() == connection.settings_dict["OPTIONS"]["timeout"]


def test_a_writer_gives_up_in_the_end_and_lets_the_next_one_try(outsider, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OperationalError, match="locked"):
        patch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.05)
        add("never")
    outsider.commit()
    assert [add("next")] == list(Dataset.objects.all())


def test_no_other_fault_is_tried_again():
    add("twice")
    with pytest.raises(IntegrityError):
        add("twice")
    with pytest.raises(OperationalError, match="no such table"):
        connection.cursor().execute("DELETE FROM nowhere")
    assert add("then").pk
