import io
import json
import shutil
import zipfile
from collections import Counter

import pytest
from django.core.files.storage import default_storage

from captioning.datasets.queries import captions_of, find_dataset, references_of
from captioning.errors import UserError
from captioning.models import Dataset, System, Video

pytestmark = pytest.mark.django_db


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(json.dumps(content))
        return tmp_path / name

    return write


@pytest.fixture
def folder(tmp_path, tiny_video):
    (tmp_path / "videos/more").mkdir(parents=True)
    for name in ("7.mp4", "more/007.MP4", ".hidden.mp4", "notes.md"):
        shutil.copy(tiny_video, tmp_path / "videos" / name)
    return tmp_path / "videos"


@pytest.mark.parametrize("order", ["vrc", "crv", "rcv"])
def test_files_meet_on_their_ids_in_any_order(dacap, save, folder, order):
    steps = {
        "v": ("videos", "d", folder),
        "r": ("references", "d", save("r.json", {"7.avi": ["a cat"], "007": ["a spy"]})),
        "c": ("captions", "d", save("mine.json", [{"image_id": 7, "caption": "cat"}])),
    }
    for step in order:
        dacap("add", *steps[step])
    dataset = find_dataset("d")
    assert references_of(dataset) == {"7": ["a cat"], "007": ["a spy"]}
    assert captions_of(dataset) == {"mine": {"7": "cat"}}
    assert [default_storage.exists(video.file) for video in dataset.videos.all()] == [True, True]


def test_a_taken_name_needs_replace_and_refuses_the_whole_import(dacap, save):
    dacap("add", "captions", "d", save("a.json", {"1": "old", "2": "old"}))
    again = ("add", "captions", "d", save("b.json", {"1": "b"}), save("a.json", {"1": "new"}))
    with pytest.raises(UserError, match="already has a system named a"):
        dacap(*again)
    assert System.objects.count() == 1
    dacap(*again, "--replace")
    assert captions_of(find_dataset("d")) == {"a": {"1": "new"}, "b": {"1": "b"}}


def test_a_preview_says_what_it_would_replace(dacap, save, folder, tmp_path, capsys):
    dacap("add", "captions", "d", save("a.json", {"7": "old", "007": "old"}))
    dacap("add", "references", "d", save("r.json", {"7": ["one", "two"]}))
    dacap("add", "videos", "d", folder)
    (tmp_path / "urls.csv").write_text("video,url\n7,https://example.org/a.mp4\n")
    capsys.readouterr()
    dacap("add", "captions", "d", save("a.json", {"7": "new"}), "--replace", "--preview")
    dacap("add", "references", "d", save("r.json", {"7": ["three"]}), "--preview")
    dacap("add", "videos", "d", tmp_path / "urls.csv", "--replace", "--preview")
    assert [line for line in capsys.readouterr().err.splitlines() if "replace" in line] == [
        "These replace a's 2 captions from a.json. It will no longer have one for 1 video: 007.",
        "These replace the 2 references of 1 video: 7.",
        "These replace 1 stored video: 7.",
    ]


def test_only_videos_count_as_video_files(dacap, tmp_path, tiny_video, capsys):
    paper, disguised = tmp_path / "paper.pdf", tmp_path / "disguised.mp4"
    for path in (paper, disguised):
        path.write_bytes(b"%PDF-1.7\n" + bytes(200))
    unusual = shutil.copy(tiny_video, tmp_path / "camera.raw")
    printed = dacap("add", "videos", "d", paper, disguised, unusual, "--preview")
    assert printed == "Would add to d: 1 video file\n"
    said = capsys.readouterr().err
    assert "Passed over, as they are not videos: paper.pdf." in said
    assert "cannot be opened as videos, and will fail: disguised.mp4." in said
    for path, cause in ((paper, "There is no video in"), (disguised, "cannot be opened")):
        with pytest.raises(UserError, match=cause):
            dacap("add", "videos", "d", path, "--preview")


def test_missing_and_unknown_videos_are_counted_and_named(dacap, save, capsys):
    dacap("add", "references", "d", save("r.json", {"a": "x", "b": "y", "c": "z"}))
    dacap("add", "captions", "d", save("s.json", {"a": "x", "q": "y"}))
    said = capsys.readouterr().err
    assert "s has 1 id new to the dataset: q." in said
    assert "s lacks 2 videos: b, c." in said


def test_references_replace_or_append_for_the_videos_in_the_file(dacap, save):
    dacap("add", "references", "d", save("r.json", {"a": "one", "b": "two"}))
    dacap("add", "references", "d", save("r.json", {"a": "three"}))
    dacap("add", "references", "d", save("r.json", {"b": "four"}), "--append")
    assert references_of(find_dataset("d")) == {"a": ["three"], "b": ["two", "four"]}


def test_a_preview_or_a_failure_leaves_no_dataset(dacap, save, folder, tmp_path):
    assert "2 video files" in dacap("add", "videos", "d", folder, "--preview")
    assert "1 reference" in dacap("add", "references", "d", save("r.json", {"a": "x"}), "--preview")
    with pytest.raises(UserError, match=r"absent\.json"):
        dacap("add", "captions", "d", tmp_path / "absent.json")
    assert not Dataset.objects.exists()


def test_a_broken_video_is_named_and_the_others_stay(dacap, folder):
    (folder / "broken.avi").write_bytes(b"not a video")
    with pytest.raises(UserError, match=r"Stored 2 videos; 1 failed:\n.*broken\.avi"):
        dacap("add", "videos", "d", folder)
    stored = dict(Video.objects.values_list("name", "file"))
    (folder / "broken.avi").unlink()
    dacap("add", "videos", "d", folder)
    assert dict(Video.objects.values_list("name", "file")) == stored
    assert sorted(stored) == ["007", "7"]


def test_two_files_with_one_id_are_refused(dacap, folder):
    shutil.copy(folder / "7.mp4", folder / "more/7.mov")
    with pytest.raises(UserError, match="both have the id '7'"):
        dacap("add", "videos", "d", folder)


def test_a_zip_and_a_table_of_addresses(dacap, tmp_path, tiny_video):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.write(tiny_video, "clips/a.mp4")
    (tmp_path / "urls.csv").write_text("video,url\na,https://example.org/a.mp4\n")
    dacap("add", "videos", "d", tmp_path / "v.zip")
    old = Video.objects.get()
    assert old.seconds == pytest.approx(0.4, abs=0.05)
    with pytest.raises(UserError, match="different video for 1 id: a"):
        dacap("add", "videos", "d", tmp_path / "urls.csv")
    dacap("add", "videos", "d", tmp_path / "urls.csv", "--replace")
    assert Video.objects.values_list("file", "url").get() == ("", "https://example.org/a.mp4")
    assert default_storage.exists(old.file), "a campaign may still show it"


def test_split_is_seeded_and_keeps_the_splits_that_files_gave(dacap, save):
    ids = [f"v{n}" for n in range(50)]
    for name, order in (("a", ids), ("b", ids[::-1])):
        dacap("add", "references", name, save("r.json", dict.fromkeys(order, "text")))
        Video.objects.filter(name__in=ids[:10]).update(split="train")
        assert dacap("split", name, "--seed", 5) == "train 28, validate 4, test 8\n"
    a, b = (dict(find_dataset(name).videos.values_list("name", "split")) for name in "ab")
    assert a == b
    assert Counter(a.values()) == {"train": 38, "validate": 4, "test": 8}
    with pytest.raises(UserError, match="already have a split"):
        dacap("split", "a")


def test_a_split_is_redone_only_after_saying_what_moves(dacap, make_dataset, monkeypatch, capsys):
    dataset = make_dataset(videos=10)
    dataset.videos.update(split="train")
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    with pytest.raises(UserError, match="Nothing was done"):
        dacap("split", "clips", "--redo")
    said = capsys.readouterr().err
    assert not dataset.videos.exclude(split="train").exists()
    assert dacap("split", "clips", "--redo") == "train 7, validate 1, test 2\n"
    tested = ", ".join(video.name for video in dataset.videos.filter(split="test"))
    assert f"This moves 2 videos from train to test: {tested}." in said
