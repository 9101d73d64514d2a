"""Captions and references whose files go by different id fields."""

import json

import pytest

from captioning.datasets.importing import add_captions, add_references, get_dataset
from captioning.metrics.files import score_files

pytestmark = pytest.mark.django_db
UNMATCHED = "No video has both references and captions"


@pytest.fixture
def file(tmp_path):
    def write(text, *ids):
        records = [{"seg_id": str(n), "image": f"{n}.jpg", text: f"{n} men run"} for n in (7, 90)]
        path = tmp_path / f"{text}.json"
        path.write_text(json.dumps([{k: r[k] for k in (*ids, text)} for r in records]))
        return path

    return write


def videos(dataset):
    return set(dataset.videos.values_list("name", flat=True))


def test_captions_follow_the_references(file):
    dataset = get_dataset("d")
    add_references(dataset, file("refs", "seg_id"))
    notes = " ".join(add_captions(dataset, [file("hyp", "seg_id", "image")]).notes)
    assert videos(dataset) == {"7", "90"}
    assert "from seg_id, which matches" in notes
    assert UNMATCHED not in notes


def test_references_follow_the_captions(file):
    dataset = get_dataset("d")
    add_captions(dataset, [file("hyp", "seg_id")])
    add_references(dataset, file("refs", "seg_id", "image"))
    assert videos(dataset) == {"7", "90"}


def test_captions_that_came_first_are_warned_of_and_can_be_added_again(file):
    dataset, captions = get_dataset("d"), [file("hyp", "seg_id", "image")]
    assert "also be read from seg_id" in add_captions(dataset, captions).notes[-1]
    note = add_references(dataset, file("refs", "seg_id")).notes[-1]
    assert UNMATCHED in note
    assert "--id-field seg_id" in note
    add_captions(dataset, captions, replace=True)
    assert set(dataset.systems.get().captions.values_list("video__name", flat=True)) == {"7", "90"}


def test_a_choice_that_matches_nothing_names_the_other_field(file):
    dataset = get_dataset("d")
    add_references(dataset, file("refs", "seg_id"))
    report = add_captions(dataset, [file("hyp", "seg_id", "image")], id_field="image", preview=True)
    assert UNMATCHED in report.notes[-1]
    assert "also be read from seg_id" in report.notes[-1]


@pytest.mark.parametrize(("ours", "theirs"), [(["image"], []), ([], ["image"])])
def test_files_that_are_scored_are_matched_too(file, ours, theirs):
    scored = score_files([file("hyp", "seg_id", *ours)], file("refs", "seg_id", *theirs))
    assert list(scored.systems["hyp"].videos) == ["7", "90"]
    assert any("from seg_id, which matches" in note for note in scored.notes)
