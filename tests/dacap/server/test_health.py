"""A full disk."""

import errno
import os
from contextlib import contextmanager

import pytest
from django.contrib.sessions.models import Session
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test import Client

from assessment.collection.admission import INVITATION, admit
from assessment.collection.offering import claim_hit
from assessment.models import Rating
from captioning.datasets.importing import store_references
from captioning.jobs.uploads import keep_uploads
from captioning.models import Dataset, Reference, Video
from captioning.support.storage import stored_names
from dacap.server import health


@contextmanager
def full_database():
    """SQLite then fails just as it does on a full disk."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")
        try:
            yield
        finally:
            cursor.execute("PRAGMA max_page_count = 1073741823")


@pytest.mark.sqlite
def test_a_rating_gets_a_503_stores_nothing_and_is_taken_later(transactional_db, make_campaign):
    campaign = make_campaign(ratings=9)
    assignments = [claim_hit(admit(campaign, INVITATION)) for _ in range(3)]
    client = Client(raise_request_exception=False)

    def rate(assignment, position):
        url, rating = f"/api/rating/hits/{assignment.token}/ratings/", {"position": position}
        return client.post(url, rating | {"score": 50}, "application/json")

    places = [(one, position) for one in assignments for position in range(1, one.hit.size + 1)]
    with full_database():
        # The first few fit in a page that the file already has.
        replies = enumerate(rate(*place) for place in places)
        stored, refusal = next((n, reply) for n, reply in replies if reply.status_code != 200)
        assert client.get("/healthz").status_code == 503
    assert client.get("/healthz").status_code == 200
    assert (refusal.status_code, refusal["Retry-After"]) == (503, "5")
    assert refusal.json()["detail"].startswith("The server's disk is full")
    assert Rating.objects.count() == stored
    assert rate(*places[stored]).status_code == 200
    assert Rating.objects.count() == stored + 1


@pytest.mark.sqlite
def test_a_database_that_can_only_be_read_is_not_healthy(transactional_db, monkeypatch):
    monkeypatch.setattr(health, "_healthy_until", 0)
    client = Client(raise_request_exception=False)
    connection.cursor().execute("PRAGMA query_only = ON")
    try:
        assert client.get("/healthz").status_code == 503
    finally:
        connection.cursor().execute("PRAGMA query_only = OFF")
    assert client.get("/healthz").status_code == 200
    assert not Session.objects.exists()


@pytest.mark.sqlite
def test_an_import_leaves_nothing_behind(transactional_db):
    dataset = Dataset.objects.create(name="clips")
    references = {f"v{n}": ["a long sentence " * 50] for n in range(10)}
    with full_database(), pytest.raises(OperationalError, match="disk is full"):
        store_references(dataset, references, {})
    assert (Video.objects.count(), Reference.objects.count()) == (0, 0)


def test_an_upload_leaves_nothing_behind(monkeypatch):
    save = FileSystemStorage._save

    def room_for_one(self, name, content):
        save(self, name, content)
        if name.endswith("b.mp4"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return name

    monkeypatch.setattr(FileSystemStorage, "_save", room_for_one)
    with pytest.raises(OSError, match="No space left"):
        keep_uploads([SimpleUploadedFile(name, b"x") for name in ("a.mp4", "b.mp4")])
    assert list(stored_names("")) == []
