import os
import time

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from captioning.datasets.importing import get_dataset, store_captions
from captioning.datasets.queries import captions_of, references_of
from captioning.datasets.uploading import cancel_upload, confirm_upload, preview_upload
from captioning.errors import UserError
from captioning.support.storage import stored_names
from tests.jobs import run_waiting_jobs


@pytest.fixture
def dataset(db):
    return get_dataset("clips")


def table(name="mine.csv"):
    return SimpleUploadedFile(name, b"video,caption\nv1,a dog runs\nv2,a cat sits\n")


def test_nothing_is_stored_until_the_preview_is_confirmed(dataset):
    preview = preview_upload(dataset, "captions", [table()], name="best")
    assert preview.report.summary == "best: 2 captions"
    assert not dataset.videos.exists()
    confirm_upload(dataset, preview.key)
    assert captions_of(dataset) == {"best": {"v1": "a dog runs", "v2": "a cat sits"}}
    assert list(stored_names("uploads")) == []


def test_a_second_confirmation_appends_nothing_twice(dataset):
    key = preview_upload(dataset, "references", [table()], append=True).key
    confirm_upload(dataset, key)
    with pytest.raises(UserError, match=r"already added \(2 references for 2 videos\)"):
        confirm_upload(dataset, key)
    assert references_of(dataset)["v1"] == ["a dog runs"]


def test_discarding_says_what_became_of_the_upload(dataset):
    added, dropped = (preview_upload(dataset, "references", [table()]).key for _ in range(2))
    confirm_upload(dataset, added)
    assert "already added (2 references for 2 videos)" in cancel_upload(dataset, added)
    assert "nothing was stored" in cancel_upload(dataset, dropped)
    assert "added or discarded earlier" in cancel_upload(dataset, dropped)


def test_an_old_preview_never_replaces_what_it_did_not_name(dataset):
    key = preview_upload(dataset, "captions", [table()], replace=True).key
    store_captions(dataset, "mine", {"v3": "a day's work"})
    with pytest.raises(UserError, match=r"changed since that preview.*mine's 1 caption"):
        confirm_upload(dataset, key)
    assert captions_of(dataset) == {"mine": {"v3": "a day's work"}}
    confirm_upload(dataset, preview_upload(dataset, "captions", [table()], replace=True).key)
    assert list(captions_of(dataset)["mine"]) == ["v1", "v2"]


def test_videos_are_converted_by_one_job_whose_files_stay_its_own(dataset, tiny_video):
    video = SimpleUploadedFile("a clip.mp4", tiny_video.read_bytes())
    key = preview_upload(dataset, "videos", [video]).key
    assert confirm_upload(dataset, key) == confirm_upload(dataset, key)
    assert "already being added" in cancel_upload(dataset, key)
    assert [job.summary for job in run_waiting_jobs()] == ["1 video file"]
    assert dataset.videos.get().name == "a clip"
    assert "those that were stored stay" in cancel_upload(dataset, key)


def test_a_bad_file_is_named_without_its_folder_and_not_kept(dataset, settings):
    with pytest.raises(UserError, match=r"notes\.zip") as caught:
        preview_upload(dataset, "videos", [SimpleUploadedFile("notes.zip", b"PK\5\6" + bytes(18))])
    assert str(settings.MEDIA_ROOT) not in str(caught.value)
    assert list(stored_names("uploads")) == []


@pytest.mark.parametrize(
    ("what", "files", "options", "cause"),
    [
        ("ratings", 1, {}, "cannot be uploaded"),
        ("references", 2, {}, "one file"),
        ("references", 0, {}, "Choose a file"),
        ("references", 1, {"preview": False}, "no option preview"),
        ("features", 1, {}, "backbone"),
    ],
)
def test_what_cannot_be_an_upload_is_refused(dataset, what, files, options, cause):
    with pytest.raises(UserError, match=cause):
        preview_upload(dataset, what, [table() for _ in range(files)], **options)


def test_a_key_serves_its_own_dataset_only(dataset):
    key = preview_upload(dataset, "captions", [table()]).key
    with pytest.raises(UserError, match="not of other"):
        confirm_upload(get_dataset("other"), key)


def test_cancelled_and_abandoned_uploads_are_discarded(dataset):
    cancel_upload(dataset, preview_upload(dataset, "captions", [table()]).key)
    preview_upload(dataset, "captions", [table("old.csv")])
    (old,) = stored_names("uploads")
    os.utime(default_storage.path(old), (0, time.time() - 25 * 3600))
    for name in ("a.csv", "b.csv"):
        preview_upload(dataset, "captions", [table(name)])
    assert sorted(name.split("/")[-1] for name in stored_names("uploads")) == ["a.csv", "b.csv"]
