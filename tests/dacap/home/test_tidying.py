import os
import subprocess
import sys
import time
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from captioning import limits
from captioning.jobs.uploads import keep_uploads
from captioning.models import Answer, Dataset, StoredMemo, StoredScore
from captioning.models.kept import ROW_BYTES
from captioning.scores.stored_scores import scores_stamp, stored_scores
from captioning.support.cache import recall, remembered
from captioning.support.scratch import sweep_scratch
from captioning.support.storage import stored_names
from dacap.home.tidying import tidy_up
from tests import needs
from tests.services import wait_for

DAY = 24 * 3600
REFERENCES = {"1": ["a dog runs"], "2": ["a cat sleeps"]}
STALL_IN_AN_UPLOAD = """
import time, django
django.setup()
from captioning.video import convert
from dacap.cli import main

convert.make_playable = lambda *_, **__: time.sleep(600)
main()
"""


@pytest.fixture
def tidy(db, settings, tmp_path):
    """Tidy a home of this test's own, as if an hour had passed."""
    settings.HOME = tmp_path
    settings.CACHES = {"default": settings.CACHES["default"] | {"LOCATION": tmp_path / "cache"}}

    def tidy():
        (tmp_path / "tidied").unlink(missing_ok=True)
        tidy_up()

    return tidy


def age(rows, days):
    rows.update(used_on=timezone.localdate() - timedelta(days))


def scores_of(caption, **options):
    return stored_scores(REFERENCES, {"A": {"1": caption}}, **options)["A"].corpus["ROUGE-L"]


def test_the_longest_unused_scores_go_past_the_limit_and_come_back_the_same(tidy, monkeypatch):
    dataset, captions = Dataset.objects.create(name="pets"), ("a dog", "a dog runs", "dog")
    first = []
    for days, caption in zip((30, 20, 10), captions, strict=True):
        first.append(scores_of(caption))
        age(StoredScore.objects.filter(used_on=timezone.localdate()), days)
    assert all(first)
    tidy()
    assert StoredScore.objects.count() == 3
    stamp = scores_stamp(dataset)

    scores_of("a dog")
    one = len(StoredScore.objects.first().statistics) + ROW_BYTES
    monkeypatch.setattr(limits, "STORED_SCORE_BYTES", 2.5 * one)
    tidy_up()
    assert StoredScore.objects.count() == 3, "once an hour is enough"
    tidy()
    assert [scores_of(caption, compute=False) for caption in captions] == [first[0], None, first[2]]
    scores_of("a cat")
    assert (StoredScore.objects.count(), scores_stamp(dataset) == stamp) == (3, False)
    assert scores_of("a dog runs") == first[1]


def test_answers_that_were_used_today_stay_whatever_the_limit(tidy, monkeypatch):
    memo = StoredMemo()
    memo.keep({"old": "a", "used": "b"})
    age(Answer.objects.all(), 5)
    memo.recall(["used"])
    memo.keep({"new": "c"})
    monkeypatch.setattr(limits, "ANSWER_BYTES", 0)
    tidy()
    assert memo.recall(["old", "used", "new"]) == {"used": "b", "new": "c"}


def test_the_cache_keeps_the_newest_that_fit_and_nothing_expired(tidy, monkeypatch):
    for key, days in (("expired", 8), ("older", 2), ("newer", 1)):
        cache.set(key, os.urandom(1000), None)
        os.utime(cache._key_to_file(key), (0, time.time() - days * DAY))
    tidy()
    assert set(cache.get_many(["expired", "older", "newer"])) == {"older", "newer"}
    monkeypatch.setattr(limits, "CACHE_BYTES", 1500)
    tidy()
    assert set(cache.get_many(["older", "newer"])) == {"newer"}


def test_the_cache_keeps_to_its_bound_between_tidyings(tidy, settings, monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 25_000)
    for revision in range(10):
        remembered(f"result/{revision}", lambda: os.urandom(10_000))
    assert len(list(settings.CACHES["default"]["LOCATION"].iterdir())) == 3
    assert remembered("too-large", lambda: bytes(30_000)) == recall("too-large")


def test_an_abandoned_upload_goes_without_another_being_made(tidy, dacap, tmp_path):
    for name in ("old.csv", "new.csv"):
        keep_uploads([SimpleUploadedFile(name, b"x")])
    (old,) = (name for name in stored_names("uploads") if name.endswith("old.csv"))
    os.utime(default_storage.path(old), (0, time.time() - 2 * DAY))
    dacap("login")
    assert [Path(name).name for name in stored_names("uploads")] == ["new.csv"]


def test_a_killed_upload_leaves_no_unpacked_zip(instance, settings, tiny_video, tmp_path):
    with zipfile.ZipFile(tmp_path / "clips.zip", "w") as archive:
        archive.write(tiny_video, "cat.mp4")
    (tmp_path / "tmp").mkdir()
    command = [sys.executable, "-c", STALL_IN_AN_UPLOAD, "add", "videos", "pets", "clips.zip"]
    environment = instance | {"TMPDIR": str(tmp_path / "tmp"), "PYTHONPATH": str(needs.ROOT)}
    with subprocess.Popen(command, env=environment, cwd=tmp_path) as process:
        try:
            (unpacked,) = wait_for(lambda: list(tmp_path.rglob("*.mp4")), seconds=60)
            sweep_scratch()
            assert unpacked.exists()
        finally:
            process.kill()
    sweep_scratch()
    assert [*(settings.HOME / "scratch").iterdir(), *(tmp_path / "tmp").iterdir()] == []
