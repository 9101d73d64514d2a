import json

import numpy as np
import pytest

from captioning.captioners.feature_sets import extract_features
from captioning.captioners.generating import (
    PartlyCaptioned,
    caption_dataset,
    caption_files,
    caption_notes,
)
from captioning.captioners.training import export_captioner, train_captioner
from captioning.datasets.importing import get_dataset, store_captions, store_references
from captioning.datasets.importing_videos import add_videos
from captioning.datasets.queries import captions_of
from captioning.errors import UserError
from captioning.video.extraction import Extractor, FeatureSettings
from tests.captioning.captioner_data import add_arrays, scenes_dataset
from tests.captioning.networks.tiny import QUICK, SMALL, scenes
from tests.footage import BLUE, GREEN, RED, write_video

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("one_thread")]
COLOURS = {"red": RED, "green": GREEN, "blue": BLUE}
TRUTH = {colour: f"it's a {colour} screen" for colour in COLOURS}


@pytest.fixture
def files(tmp_path):
    return [
        write_video(tmp_path / f"{name}.mp4", [np.full((48, 64, 3), colour, np.uint8)] * 6)
        for name, colour in COLOURS.items()
    ]


@pytest.fixture
def painter(files, tmp_path):
    """Trained on imported features of 3 frames, in a dataset that has no video files."""
    dataset = get_dataset("imported")
    references = {name: [text] for name, text in TRUTH.items()}
    store_references(dataset, references, dict.fromkeys(COLOURS, "train"))
    extract = Extractor(FeatureSettings("pixels", frames=3))
    add_arrays(dataset, {path.stem: extract(path) for path in files}, tmp_path, "pixels")
    options = SMALL | {"steps": 30, "learning_rate": 0.03}
    return train_captioner(dataset, model="s2vt", name="painter", options=options)


@pytest.fixture
def trained(tmp_path):
    return train_captioner(scenes_dataset(tmp_path), model="scn", name="A", options=QUICK)


def test_raw_files_are_captioned_from_a_folder_with_no_captioner_stored(
    dacap, painter, files, tmp_path
):
    export_captioner(painter, tmp_path / "portable")
    painter.delete()
    printed = dacap("caption", tmp_path / "portable", "--out", tmp_path / "out.json", *files)
    assert printed.splitlines() == [f"{name}\t{text}" for name, text in TRUTH.items()]
    assert json.loads((tmp_path / "out.json").read_text()) == TRUTH


def test_another_dataset_gets_the_features_that_training_had(dacap, painter, files):
    dataset = get_dataset("footage")
    add_videos(dataset, files)
    assert dacap("caption", "painter", "--dataset", "footage", "--beam", 3) == (
        "painter: 3 captions of footage (all)\n"
    )
    assert captions_of(dataset) == {"painter": TRUTH}
    assert [own.name for own in dataset.feature_sets.all()] == ["pixels@3"]


def test_a_file_that_it_was_trained_on_is_named(dacap, files, tmp_path, capsys):
    dataset = get_dataset("footage")
    add_videos(dataset, files[:2])
    store_references(dataset, {"red": ["red"], "green": ["green"]}, {"red": "train"})
    extract_features(dataset, FeatureSettings("pixels", frames=2))
    train_captioner(dataset, model="s2vt", name="A", options=SMALL | {"steps": 2})
    dacap("caption", "A", files[0].rename(tmp_path / "holiday.mp4"), files[1])
    said = capsys.readouterr().err
    assert "A: its captioner was trained on 1 of the 2 videos" in said
    assert "publish: holiday." in said


def test_a_video_that_will_not_decode_is_named_and_costs_no_other_caption(
    dacap, painter, files, tmp_path
):
    (broken := tmp_path / "broken.mp4").write_bytes(b"not a video")
    with pytest.raises(PartlyCaptioned, match=r"1 video got no caption.*broken\.mp4"):
        dacap("caption", "painter", broken, *files, "--out", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == TRUTH


def test_files_that_are_absent_or_share_an_id_are_refused_at_once(files, tmp_path):
    with pytest.raises(UserError, match=r"no such file.*absent\.mp4"):
        caption_files(tmp_path, [*files, tmp_path / "absent.mp4"])
    with pytest.raises(UserError, match="same id"):
        caption_files(tmp_path, [*files, tmp_path / "red.avi"])


def test_splits_add_up_but_decodings_never_mix(trained):
    assert caption_dataset(trained, trained.dataset).captions.count() == 13
    assert caption_dataset(trained, trained.dataset, "validate").captions.count() == 27
    with pytest.raises(UserError, match=r"named A, with 27 captions from captioner A .*greedy"):
        caption_dataset(trained, trained.dataset, beam=2)
    assert len(captions_of(trained.dataset)["A"]) == 27
    system = caption_dataset(trained, trained.dataset, beam=2, replace=True)
    assert system.captions.count() == 13
    assert system.origin == f"captioner A (SCN {trained.fingerprint[:8]}, beam of 2)"


def test_a_retrained_captioner_does_not_overwrite_the_first_ones_captions(trained):
    first = caption_dataset(trained, trained.dataset, "all")
    again = train_captioner(
        trained.dataset, model="scn", name="A", options=QUICK, seed=2, replace=True
    )
    with pytest.raises(UserError, match="named A, with 81 captions"):
        caption_dataset(again, trained.dataset)
    assert first.captions.count() == 81


def test_an_imported_system_of_the_same_name_is_not_overwritten(trained):
    dataset, theirs = trained.dataset, {"red-dog-runs-2": "their own words"}
    store_captions(dataset, "A", theirs, "A.json")
    with pytest.raises(UserError, match="already has a system named A"):
        caption_dataset(trained, dataset)
    assert caption_dataset(trained, dataset, name="B").name == "B"
    assert captions_of(dataset)["A"] == theirs
    assert caption_dataset(trained, dataset, replace=True).captions.count() == 13


def test_missing_and_wrongly_sized_features_and_an_empty_split_are_named(trained, tmp_path):
    lacking = scenes_dataset(tmp_path, "lacking", without=["red-dog-sleeps-2"])
    system = caption_dataset(trained, lacking)
    assert system.captions.count() == 12
    assert caption_notes(system, "test") == [
        "No caption for 1 video with neither a file nor features: red-dog-sleeps-2."
    ]

    narrow = get_dataset("narrow")
    add_arrays(narrow, {"thin": scenes()[0]["red-dog-runs-0"][:1, :7]}, tmp_path)
    with pytest.raises(UserError, match=r"not frames of 40 numbers for 1 video: thin \(1 × 7\)"):
        caption_dataset(trained, narrow, "all")
    with pytest.raises(UserError, match="test split of narrow is empty"):
        caption_dataset(trained, narrow)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["A"], "either video files or --dataset"),
        (["A", "a.mp4", "--dataset", "d"], "either video files or --dataset"),
        (["A", "--dataset", "d"], "no captioner named 'A'"),
    ],
)
def test_the_command_refuses(dacap, arguments, message):
    with pytest.raises(UserError, match=message):
        dacap("caption", *arguments)
