import numpy as np
import pytest
from django.core.files.storage import default_storage

from captioning.captioners import feature_shards as shards
from captioning.captioners.feature_sets import (
    add_features,
    choose_features,
    extract_features,
    load_features,
)
from captioning.datasets.importing import get_dataset
from captioning.datasets.importing_videos import add_videos
from captioning.errors import UserError
from captioning.support.storage import local_file, stored_names
from captioning.video import extraction
from captioning.video.extraction import Extractor, FeatureSettings
from captioning.video.pixels import PixelsBackbone
from tests.footage import numbered, write_video

pytestmark = pytest.mark.django_db

PIXELS = FeatureSettings("pixels", frames=2)


@pytest.fixture
def dataset():
    return get_dataset("d")


@pytest.fixture
def add(dataset, tmp_path):
    def add(backbone="net", preview=False, **arrays):
        np.savez(tmp_path / "f.npz", **arrays)
        return add_features(dataset, tmp_path / "f.npz", backbone, preview=preview)

    return add


@pytest.fixture
def files(dataset, tmp_path):
    paths = [write_video(tmp_path / f"{n}.mp4", numbered(4 + 9 * i)) for i, n in enumerate("abc")]
    add_videos(dataset, paths)
    return paths


@pytest.fixture
def computed(monkeypatch):
    """Grows by one for each video that goes through the backbone."""
    calls, encode = [], PixelsBackbone.encode
    monkeypatch.setattr(PixelsBackbone, "encode", lambda *given: calls.append(1) or encode(*given))
    return calls


def loaded(dataset, videos, backbone=None):
    arrays = load_features(choose_features(dataset, backbone), videos)
    return {video: array.tolist() for video, array in arrays.items()}


def test_imported_features_come_back_from_any_number_of_shards(dataset, add, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 100)
    arrays = {f"v{i}": np.arange(12.0).reshape(4, 3) + i for i in range(7)}
    assert add(**arrays).summary == "net@4: features of 4 × 3 for 7 videos"
    assert len(list(stored_names("features"))) == 3
    assert choose_features(dataset).settings == FeatureSettings("net", frames=4)
    assert loaded(dataset, arrays) == {video: array.tolist() for video, array in arrays.items()}


def test_files_of_videos_that_vary_in_length_share_a_set(dataset, add):
    add(a=np.ones((1, 2)), b=np.ones((2, 2)))
    add(c=np.ones((5, 2)))
    assert [len(rows) for rows in loaded(dataset, "abc").values()] == [1, 2, 5]


def test_importing_again_replaces_and_frees(dataset, add, django_capture_on_commit_callbacks):
    add(a=np.ones(2))
    with django_capture_on_commit_callbacks(execute=True):
        assert add(a=np.zeros(3)).notes == ["These replace the features of 1 video: a."]
    assert loaded(dataset, "a") == {"a": [[0, 0, 0]]}
    assert len(list(stored_names("features"))) == 1


@pytest.mark.parametrize(
    ("last", "message"),
    [(np.full(3, np.nan), "NaN or infinite features for 1 video: c"), (np.ones(3), "3 .* b, c")],
)
def test_a_failed_import_changes_nothing(dataset, add, monkeypatch, last, message):
    monkeypatch.setattr(shards, "SHARD_BYTES", 1)
    add(a=np.ones(2))
    before = list(stored_names(""))
    with pytest.raises(UserError, match=message):
        add(b=np.ones(3), c=last)
    assert list(stored_names("")) == before
    assert [video.name for video in dataset.videos.all()] == ["a"]


def test_a_preview_stores_nothing(dataset, add):
    assert add(preview=True, a=np.ones((2, 5))).examples == [("a", "2 × 5")]
    assert (dataset.videos.count(), dataset.feature_sets.count(), list(stored_names(""))) == (
        0,
        0,
        [],
    )


def test_choosing_features(dataset, add):
    with pytest.raises(UserError, match="d has no features"):
        choose_features(dataset)
    add(a=np.ones((4, 2)), b=np.ones((4, 2)))
    add(a=np.ones((8, 2)))
    assert choose_features(dataset).name == "net@4"
    assert choose_features(dataset, "net@8").name == "net@8"
    add("other", a=np.ones(2))
    assert choose_features(dataset, "other").name == "other@1"
    with pytest.raises(UserError, match="Name one: net@4, net@8, other@1"):
        choose_features(dataset)
    with pytest.raises(UserError, match=r"no third features\. It has: net@4"):
        choose_features(dataset, "third")


def test_loading_names_the_videos_at_fault(dataset, add):
    add(a=np.ones(2), b=np.ones(2))
    with pytest.raises(UserError, match="are missing for 2 videos: x, y"):
        loaded(dataset, "axy")
    [shard] = stored_names("features")
    with local_file(shard) as path:
        np.save(path, np.array([1, 1, 1, np.nan], np.float32))
    with pytest.raises(UserError, match="hold NaN for 1 video: b"):
        loaded(dataset, "ab")
    default_storage.delete(shard)
    with pytest.raises(UserError, match="lost from storage for 2 videos: a, b"):
        loaded(dataset, "ab")


def test_the_command_stores_what_the_extractor_gives(dataset, files, dacap):
    assert dacap("extract", "d", "--backbone", "pixels", "--frames", 2) == (
        "pixels@2: features for 3 videos\n"
    )
    assert loaded(dataset, "abc") == {path.stem: Extractor(PIXELS)(path).tolist() for path in files}


def test_content_is_computed_once_for_each_setting(dataset, files, computed, tmp_path):
    extract_features(dataset, PIXELS)
    extract_features(dataset, PIXELS)
    other = get_dataset("other")
    add_videos(other, [files[1].rename(tmp_path / "renamed.mp4")])
    extract_features(other, PIXELS)
    assert len(computed) == 3
    assert loaded(other, ["renamed"])["renamed"] == loaded(dataset, "b")["b"]
    extract_features(other, FeatureSettings("pixels", every=2))
    assert len(computed) == 4


def test_extraction_resumes_where_it_was_stopped(dataset, files, computed):
    def stop(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        extract_features(dataset, PIXELS, progress=stop)
    assert list(loaded(dataset, "ab")) == ["a", "b"]
    extract_features(dataset, PIXELS)
    assert (len(computed), len(loaded(dataset, "abc"))) == (3, 3)


def test_work_is_saved_before_the_end(dataset, files):
    saved = []
    extract_features(
        dataset,
        PIXELS,
        progress=lambda *_: saved.append(len(dataset.videos.exclude(features=None))),
    )
    assert saved[:2] == [0, 1]


def test_bad_videos_are_named_and_the_rest_are_kept(dataset, files):
    a, b, _ = dataset.videos.all()
    default_storage.delete(a.file)
    with local_file(b.file) as path:
        path.write_bytes(b"spoiled")
    with pytest.raises(UserError, match=r"a has lost its file.*\nb cannot be opened as a video"):
        extract_features(dataset, PIXELS)
    assert list(loaded(dataset, "c")) == ["c"]


def test_a_replaced_video_is_never_given_its_old_features(dataset, files, computed):
    extract_features(dataset, PIXELS)
    add_videos(dataset, [write_video(files[0], numbered(50))], replace=True)
    with pytest.raises(UserError, match="since replaced for 1 video: a"):
        loaded(dataset, "abc")
    extract_features(dataset, PIXELS)
    assert len(computed) == 4
    assert loaded(dataset, "a") == {"a": Extractor(PIXELS)(files[0]).tolist()}


def test_lost_features_are_computed_again(dataset, files):
    extract_features(dataset, PIXELS)
    before = loaded(dataset, "abc")
    default_storage.delete(next(stored_names("features")))
    extract_features(dataset, PIXELS)
    assert loaded(dataset, "abc") == before


def test_new_weights_in_the_same_folder_are_noticed(
    dataset, files, computed, tmp_path, monkeypatch
):
    monkeypatch.setattr(extraction, "load_backbone", lambda name: PixelsBackbone())
    (tmp_path / "config.json").write_text("{}")
    for weights, expected in [(b"first", 3), (b"first", 3), (b"tuned", 6)]:
        (tmp_path / "model.safetensors").write_bytes(weights)
        extract_features(dataset, FeatureSettings(str(tmp_path)))
        assert len(computed) == expected
    (tmp_path / "model.safetensors").write_bytes(b"tuned again")
    dataset.videos.filter(name="a").update(split="test")
    extract_features(dataset, FeatureSettings(str(tmp_path)), "test")
    with pytest.raises(UserError, match="other weights than the rest for 1 video: a"):
        loaded(dataset, "abc")


def test_imported_features_are_kept_and_a_clash_of_sizes_is_named(dataset, files, add, computed):
    add("pixels", a=np.ones((2, 5)), b=np.ones((2, 5)))
    extract_features(dataset, PIXELS)
    assert len(computed) == 1
    with pytest.raises(UserError, match=r"usual 5 numbers a frame for 1 video: c \(276\)"):
        loaded(dataset, "abc")


def test_a_split_without_files_is_refused(dataset, files):
    with pytest.raises(UserError, match="d's test split has no video files"):
        extract_features(dataset, PIXELS, "test")
