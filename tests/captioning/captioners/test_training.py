import json
from pathlib import Path

import pytest
from django.core.files.storage import default_storage, storages

from captioning.captioners import training
from captioning.captioners.training import delete_captioner, export_captioner, train_captioner
from captioning.errors import UserError
from captioning.models import Captioner, Reference, VideoFeatures
from captioning.support.storage import stored_names
from tests.captioning.captioner_data import scenes_dataset
from tests.captioning.networks.tiny import QUICK

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("one_thread")]
FILES = ["captioner.json", "vocabulary.json", "weights.safetensors"]


class Killed(Exception):
    pass


def killed_at(step):
    def progress(stage, done, total):
        if stage.startswith("Training, epoch") and done == step:
            raise Killed

    return progress


def train(dataset, name="first", model="s2vt", **more):
    return train_captioner(dataset, model=model, name=name, options=QUICK, **more)


def weights(captioner):
    with default_storage.open(f"{captioner.folder}/weights.safetensors") as file:
        return file.read()


@pytest.fixture
def dataset(tmp_path):
    return scenes_dataset(tmp_path)


@pytest.fixture
def half_trained(dataset, monkeypatch):
    """Killed in the second of three epochs of 7 steps, with a checkpoint after every step."""
    with monkeypatch.context() as patch:
        patch.setattr(training, "CHECKPOINT_SECONDS", 0)
        patch.setattr(training, "CHECKPOINT_SHARE", float("inf"))
        with pytest.raises(Killed):
            train(dataset, progress=killed_at(9))
    return Captioner.objects.get()


def test_the_row_and_the_portable_folder_record_the_run(dataset, tmp_path):
    captioner = train(dataset, model="scn", seed=7)
    export_captioner(captioner, tmp_path / "out")

    assert (captioner.model, captioner.finished, captioner.epochs) == ("scn", True, 3)
    assert [row["step"] for row in captioner.curves] == [7, 14, 21]
    assert 0 < captioner.tagger_map <= 1
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == FILES
    record = json.loads((tmp_path / "out" / "captioner.json").read_text())
    assert record["settings"] == captioner.settings
    assert record["settings"]["seed"] == 7
    assert record["features"]["backbone"] == "made-up"
    assert record["data"]["dataset"] == "scenes"
    assert (record["data"]["train"]["videos"], record["data"]["validate"]["videos"]) == (54, 14)
    assert (record["curves"], record["best_epoch"]) == (captioner.curves, captioner.best_epoch)


def test_a_killed_run_keeps_its_curves_and_resumes_to_the_same_weights(dataset, half_trained):
    assert (half_trained.finished, len(half_trained.curves)) == (False, 1)
    assert list(stored_names("captioners")) == [half_trained.checkpoint]
    steps = []

    resumed = train(dataset, progress=lambda stage, done, total: steps.append(done))

    assert steps == list(range(9, 22))
    assert [Path(name).name for name in stored_names("captioners")] == FILES
    straight = train(dataset, "second")
    assert (weights(resumed), resumed.curves) == (weights(straight), straight.curves)


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"cut")])
def test_a_lost_checkpoint_only_costs_time(dataset, half_trained, damage):
    damage(Path(default_storage.path(half_trained.checkpoint)))
    assert weights(train(dataset)) == weights(train(dataset, "second"))


def test_it_resumes_from_a_storage_that_is_not_a_disk(settings, tmp_path, request):
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": memory}
    assert type(storages["default"]).__name__ == "InMemoryStorage"
    dataset = request.getfixturevalue("half_trained").dataset
    steps = []

    export_captioner(train(dataset, progress=lambda *told: steps.append(told[1])), tmp_path / "out")

    assert steps[0] == 9
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == FILES


def test_an_unfinished_captioner_says_how_to_finish_it(half_trained, tmp_path):
    with pytest.raises(UserError, match=r"finished 1 of 3 epochs.*resumes"):
        export_captioner(half_trained, tmp_path / "out")


def test_other_settings_or_data_never_resume_or_overwrite_a_run(dataset, half_trained):
    with pytest.raises(UserError, match=r"already partly trained, with other settings \(seed=1\)"):
        train(dataset, seed=2)
    first = train(dataset)
    assert train(dataset, progress=killed_at(21)) == first

    Reference.objects.filter(video__split="train").first().delete()
    with pytest.raises(UserError, match=r"already trained, with other data.*--replace"):
        train(dataset)
    assert train(dataset, replace=True).fingerprint != first.fingerprint
    assert len(list(stored_names("captioners"))) == len(FILES)


def test_test_videos_play_no_part(dataset):
    first = train(dataset, model="scn")
    dataset.videos.filter(split="test").delete()
    assert weights(train(dataset, "second", "scn")) == weights(first)


def test_bad_input_is_refused_before_anything_is_replaced(dataset):
    first = train(dataset)
    VideoFeatures.objects.filter(video__split="train").delete()
    with pytest.raises(UserError, match="No video of scenes's train split has made-up@"):
        train(dataset, replace=True)
    dataset.videos.update(split="")
    with pytest.raises(UserError, match=r"train split of scenes is empty.*split the dataset"):
        train(dataset, replace=True)
    assert list(Captioner.objects.all()) == [first]


def test_videos_without_features_are_left_out_and_named(dataset, tmp_path):
    failed = ["red-cat-eats-0", "red-dog-runs-2"]
    captioner = train(scenes_dataset(tmp_path, "lacking", without=failed))
    assert captioner.notes[-3:-1] == [
        "Left out for lack of features: 1 of the train split's 54 videos (red-cat-eats-0).",
        "Left out for lack of features: 1 of the validate split's 14 videos (red-dog-runs-2).",
    ]
    record = captioner.training_record
    assert (len(record.trained), len(record.selected)) == (53, 13)
    dataset.videos.filter(name__in=failed).delete()
    assert weights(train(dataset, "second")) == weights(captioner)


@pytest.mark.parametrize("replace", [False, True])
def test_another_datasets_captioner_is_never_discarded(dataset, tmp_path, replace):
    theirs = train(dataset)
    other = scenes_dataset(tmp_path, "other")
    with pytest.raises(UserError, match="'first' was trained on another dataset"):
        train(other, seed=2, replace=replace)
    assert weights(Captioner.objects.get()) == weights(theirs)


def test_deleting_a_running_captioner_stops_it_and_leaves_no_file(dataset):
    def delete(stage, done, total):
        if done == 2:
            delete_captioner(Captioner.objects.get())

    with pytest.raises(UserError, match="deleted or replaced"):
        train(dataset, progress=delete)
    assert list(stored_names("captioners")) == []


def test_the_command_passes_its_options_on_and_prints_the_curves(dacap, dataset, tmp_path):
    sets = [f"--set={name}={value}" for name, value in QUICK.items() if name != "epochs"]
    options = ["--epochs", 2, "--beta", 0, "--sampling", "argmax", "--out", tmp_path / "out"]
    lines = dacap("train", "scenes", "--model", "scn", "--name", "A", *options, *sets).splitlines()

    captioner = Captioner.objects.get()
    chosen = [captioner.settings[name] for name in ("epochs", "beta", "sampling", "hidden_size")]
    assert chosen == [2, 0, "argmax", 32]
    assert lines[0] == "epoch     loss  validation loss   BLEU-4  ROUGE-L    CIDEr  Overall"
    assert lines[2].split()[5] == f"{100 * captioner.curves[1]['CIDEr']:.1f}"
    assert lines[3:] == [
        f"The tagger's mAP on validation is {captioner.tagger_map:.3f}.",
        f"A is trained, and keeps epoch {captioner.best_epoch}.",
    ]
    assert (tmp_path / "out" / "weights.safetensors").read_bytes() == weights(captioner)
