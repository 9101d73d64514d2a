"""Imports say what they read, take the user's word for it, and name what looks wrong."""

import json
import shutil

import pyarrow.parquet
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from captioning.datasets.importing import get_dataset
from captioning.datasets.queries import captions_of, find_dataset, references_of
from captioning.datasets.uploading import (
    Unread,
    cancel_upload,
    confirm_upload,
    preview_again,
    preview_upload,
)
from captioning.errors import UserError
from captioning.models import Video
from captioning.support.storage import stored_names
from tests.jobs import run_waiting_jobs
from tests.logs import SAMPLES, write_logs

pytestmark = pytest.mark.django_db

RIVALS = b'{"video": "v1", "caption": "a man runs", "response": "two dogs bark", "n": 3}'


@pytest.fixture
def save(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_of_logs_is_added_with_its_failures_named(dacap, tmp_path, capsys, zipped):
    logs, mapped = write_logs(tmp_path), ("--doc-ids", tmp_path / "map.csv")
    dacap("add", "references", "d", logs / "llava" / SAMPLES, *mapped)
    given = shutil.make_archive(logs, "zip", logs) if zipped else logs
    dacap("add", "captions", "d", given, *mapped, "--preview")
    said = capsys.readouterr().err
    assert "Ids were read from doc_id and references from target." in said
    assert "Ids were read from doc_id and captions from filtered_resps." in said
    assert "gemini has an error message in place of the caption for 1 of 12 videos: v2." in said
    assert said.count("an empty caption") == 1
    assert "(--strip-reasoning)" in said
    dacap("add", "captions", "d", given, *mapped, "--strip-reasoning")
    assert "stripped from 12 captions of qwen" in capsys.readouterr().err
    stored = captions_of(find_dataset("d"))
    assert list(stored) == ["gemini", "llava", "qwen"]
    assert stored["qwen"]["v0"] == "Here a chef carries a basket."
    assert stored["gemini"]["v2"] == "Error: 429 Too Many Requests"


def test_the_ground_truth_as_a_system_is_named(dacap, save, capsys):
    file = save("run.csv", "name,truth,said\nv1,a man runs,a man jogs\n")
    fields = ("--id-field", "name", "--text-field", "truth")
    dacap("add", "references", "d", file, *fields)
    dacap("add", "captions", "d", file, *fields)
    assert references_of(find_dataset("d")) == {"v1": ["a man runs"]}
    assert "run has a caption equal to a reference for 1 of 1" in capsys.readouterr().err


def test_lines_that_are_one_short_may_be_shifted(dacap, save, capsys):
    full, short = save("full.txt", "a man\na dog\na cat\n"), save("short.txt", "a man\na cat\n")
    dacap("add", "captions", "d", full, short, "--preview")
    dacap("add", "references", "d", full)
    dacap("add", "captions", "d", short)
    dacap("add", "references", "d", short)
    warned = [line[:30] for line in capsys.readouterr().err.splitlines() if "shifted" in line]
    assert warned == ["short has 2 lines for 3 videos"] * 2 + ["short.txt has 2 lines for 3 vi"]


def test_addresses_keep_their_lengths_and_say_when_those_change(dacap, save, tmp_path, capsys):
    rows = [{"video": "a", "url": "https://example.org/a", "seconds": 12.5}]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "a.parquet")
    dacap("add", "videos", "d", tmp_path / "a.parquet")
    dacap("add", "videos", "d", save("bare.csv", "video,url\na,https://example.org/a\n"))
    assert Video.objects.get().seconds == 12.5
    dacap("add", "videos", "d", save("new.csv", "video,url,seconds\na,https://example.org/a,9\n"))
    assert Video.objects.get().seconds == 9
    assert capsys.readouterr().err.count("These change the length of 1 video: a.") == 1


def test_scores_can_be_parquet(dacap, save, tmp_path):
    dacap("add", "captions", "d", save("s.csv", "video,caption\na,a man\nb,a dog\n"))
    rows = [{"system": "s", "video": v, "judge": x} for v, x in (("a", 0.5), ("b", None))]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "j.parquet")
    assert "1 score" in dacap("add", "scores", "d", tmp_path / "j.parquet")


def test_metrics_take_the_fields_of_each_file(dacap, save):
    file = save("run.csv", "video,caption,answer\nv1,a man runs fast,two dogs bark now\n")
    command = ("metrics", file, "--references", file, "--metrics", "rouge", "--json")
    with pytest.raises(UserError, match="Choose with --references-text-field"):
        dacap(*command, "--text-field", "caption")
    for field, score in (("caption", 1), ("answer", 0)):
        printed = dacap(*command, "--text-field", "caption", "--references-text-field", field)
        assert bool(json.loads(printed)["systems"]["run"]["ROUGE-L"]) == score


def test_a_refused_upload_waits_through_wrong_choices_for_the_right_one():
    dataset = get_dataset("d")
    with pytest.raises(Unread) as first:
        preview_upload(dataset, "captions", [SimpleUploadedFile("run.json", RIVALS)], name="mine")
    with pytest.raises(UserError, match="preview them first"):
        confirm_upload(dataset, first.value.key)
    with pytest.raises(Unread, match="expected text") as second:
        preview_again(dataset, first.value.key, text_field="n")
    assert second.value.fields["response"] == "two dogs bark"
    confirm_upload(dataset, preview_again(dataset, second.value.key, text_field="response").key)
    assert captions_of(dataset) == {"mine": {"v1": "two dogs bark"}}
    with pytest.raises(UserError, match="already added"):
        preview_again(dataset, first.value.key, text_field="caption")


def test_the_job_for_videos_reads_as_the_preview_did():
    dataset = get_dataset("d")
    table = SimpleUploadedFile("a.csv", b"doc_id,url,mirror\n0,https://a.org/1,https://b.org/1\n")
    mapping = SimpleUploadedFile("map.json", b'["v1"]')
    seen = preview_upload(dataset, "videos", [table], text_field="mirror", doc_ids=mapping)
    confirm_upload(dataset, seen.key)
    run_waiting_jobs()
    assert Video.objects.values_list("name", "url").get() == ("v1", "https://b.org/1")


def namesakes():
    return [SimpleUploadedFile("run.csv", f"v1,a {x} runs".encode()) for x in ("man", "dog")]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ([], ["run 1", "run 2"]),
        (["m1/run.csv", "m2\\run.csv"], ["m1", "m2"]),
        (["all/m\u00a01/run.csv", "all/m2/run.csv"], ["m\u00a01", "m2"]),
    ],
)
def test_uploaded_files_of_one_name_are_told_apart(paths, names):
    dataset = get_dataset("d")
    seen = preview_upload(dataset, "captions", namesakes(), paths)
    texts = ("a man runs", "a dog runs")
    assert dict(seen.report.examples) == {f"{n}: v1": t for n, t in zip(names, texts, strict=True)}
    cancel_upload(dataset, seen.key)
    assert list(stored_names("uploads")) == []


@pytest.mark.parametrize(
    "path",
    [
        "../run.csv",
        "/run.csv",
        "a\\..\\..\\run.csv",
        "a\0/run.csv",
        "x" * 300 + "/run.csv",
        "m/run.csv",
        "m/run.csv/run.csv",
    ],
    ids=range(7),
)
def test_a_path_that_is_not_a_place_of_its_own_in_the_folder_is_refused(path):
    with pytest.raises(UserError, match=r"not a path inside|Two files|inside another"):
        preview_upload(get_dataset("d"), "captions", namesakes(), ["m/run.csv", path])
    assert list(stored_names("uploads")) == []
