import json

import numpy as np
import pytest
import torch

from captioning.errors import UserError
from captioning.metrics.evaluator import Evaluator
from captioning.networks.hardware import Hardware
from captioning.networks.models.captioner import Model
from captioning.networks.settings import choose_settings
from captioning.networks.training.examples import Examples
from captioning.networks.training.run import Training
from tests.captioning.networks.tiny import CPU, DEVICES, QUICK, SMALL, examples, on_each_device

pytestmark = pytest.mark.usefixtures("one_thread")
both_models = pytest.mark.parametrize("model", ["s2vt", "scn"])


def training(model="s2vt", preset="laptop", validate=None, vectors=None, hardware=CPU, **options):
    settings = choose_settings(model, preset, options or QUICK)
    return Training(
        settings, examples("train"), validate or examples("validate"), vectors, hardware
    )


def on(device, bf16=False):
    return Hardware(torch.device(device), bf16)


def assert_same_weights(one, other):
    torch.testing.assert_close(one.network.state_dict(), other.network.state_dict(), rtol=0, atol=0)


@both_models
@on_each_device
@pytest.mark.parametrize("opened_on", DEVICES)
def test_it_describes_videos_that_it_never_saw_also_after_saving(
    model, device, opened_on, tmp_path, monkeypatch
):
    monkeypatch.setattr(Hardware, "best", lambda: on(opened_on))
    run = training(
        model, hardware=on(device), **SMALL, steps=120, learning_rate=0.02, tagger_epochs=20
    )
    run.run().save(tmp_path)
    test = examples("test")

    captions = Model.load(tmp_path).caption({video: test.features[video] for video in test.videos})

    assert {video: text.split()[1:4] for video, text in captions.items()} == {
        video: video.split("-")[:3] for video in test.videos
    }
    assert run.tagger_map is None if model == "s2vt" else run.tagger_map > 0.8


@both_models
@on_each_device
@pytest.mark.parametrize("preset", ["laptop", "paper"])
def test_it_resumes_mid_epoch_and_between_epochs_to_the_same_weights(
    model, preset, device, tmp_path
):
    straight = training(model, preset, hardware=on(device))
    finished = straight.run(pause=lambda: straight.save(tmp_path / str(straight.step)))
    for step in (10, 14, 21):
        resumed = training(model, preset, hardware=on(device))
        resumed.restore(tmp_path / str(step))
        assert_same_weights(resumed.run(), finished)
        assert resumed.curves == straight.curves


@both_models
@on_each_device
def test_a_checkpoint_resumes_on_any_device(model, device, tmp_path):
    straight = training(model, hardware=on(device))
    straight.run(pause=lambda: straight.save(tmp_path / str(straight.step)))
    for other in DEVICES:
        resumed = training(model, hardware=on(other))
        resumed.restore(tmp_path / "10")
        resumed.run()
        # Each kind of device draws its own dropout.
        assert resumed.curves[-1]["loss"] == pytest.approx(straight.curves[-1]["loss"], rel=0.05)


@both_models
@on_each_device
def test_it_learns_in_bf16_as_in_fp32(model, device):
    exact, rounded = (training(model, hardware=on(device, bf16)) for bf16 in (False, True))
    losses = [[row["loss"] for row in run.run().record["curves"]] for run in (exact, rounded)]
    assert losses[1] != losses[0]
    assert losses[1] == pytest.approx(losses[0], rel=0.01)


def test_a_beam_is_tried_on_validation_with_the_kept_weights():
    model, held_out = training().run(), examples("validate")
    features = {video: held_out.features[video] for video in held_out.videos}
    greedy, beam = (
        100 * Evaluator(held_out.references).score(model.caption(features, n)).corpus["CIDEr"]
        for n in (1, 3)
    )
    assert greedy != beam
    assert f"CIDEr {beam:.1f} against {greedy:.1f}" in model.record["notes"][-1]


def test_the_model_that_is_kept_is_the_best_epochs():
    # Validation wants wrong captions, so its scores fall as the network learns.
    true = examples("validate")
    wrong = dict(zip(true.videos, reversed(true.references.values()), strict=True))
    run = training(validate=Examples(wrong, true.features), **SMALL, epochs=30, learning_rate=0.03)
    model = run.run()

    best = max(run.curves, key=lambda row: (row["Overall"], row["epoch"]))
    assert model.record["best_epoch"] == best["epoch"]
    cider = (
        Evaluator(wrong).score(model.caption({v: true.features[v] for v in wrong})).corpus["CIDEr"]
    )
    assert cider == pytest.approx(best["CIDEr"])
    assert cider != pytest.approx(run.curves[-1]["CIDEr"])


@pytest.mark.parametrize(("script", "cause"), [(None, "needs Java"), ("exit 1", "Java failed")])
def test_a_run_outlives_meteor_and_says_so(script, cause, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    if script:
        (tmp_path / "java").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "java").chmod(0o755)
    record = training(**QUICK | {"meteor": True}).run().record
    assert record["notes"][:-1] == [f"The epoch is chosen by Overall without METEOR ({cause})."]
    assert [row["METEOR"] for row in record["curves"]] == [None] * 3


def test_without_a_validate_split_the_last_epoch_is_kept():
    record = training("scn", validate=Examples({}, {})).run().record
    assert (record["best_epoch"], record["tagger_map"]) == (3, None)
    assert "validate split has 0 videos" in record["notes"][0]


def test_a_small_dataset_gets_more_epochs_by_default():
    run = training(**SMALL)
    assert (run.epoch_steps, run.steps, run.epochs) == (1, 300, 300)


@both_models
def test_pretrained_word_vectors_are_used_and_stay_frozen(model, tmp_path):
    (tmp_path / "glove.txt").write_text("dog 1 2 3\ncat 4 5 6\nzebra 7 8 9\n")
    trained = training(model, vectors=tmp_path / "glove.txt").run()
    rows = [trained.vocabulary.numbers[word] for word in ("dog", "cat")]
    assert trained.network.word_vectors[rows].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert trained.record["word_vectors"]["words"] == 2


def test_divergence_is_reported_and_not_saved():
    with pytest.raises(UserError, match="diverged in epoch 1"):
        training(**QUICK, learning_rate=1e30, sampling="multinomial").run()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (None, "are missing for 1 video: odd"),
        (np.full((2, 40), np.nan), "hold NaN for 1 video: odd"),
        (np.ones((2, 41)), r"not frames of 40 numbers for 1 video: odd \(2 × 41\)"),
        (np.ones((0, 40)), r"not frames of 40 numbers for 1 video: odd \(0 × 40\)"),
    ],
)
@pytest.mark.parametrize("split", ["train", "validate"])
def test_bad_features_are_named_before_training_starts(split, array, message):
    splits = {name: examples(name) for name in ("train", "validate")}
    features = splits[split].features | ({} if array is None else {"odd": array})
    splits[split] = Examples(splits[split].references | {"odd": ["a dog"]}, features)
    with pytest.raises(UserError, match=message):
        Training(choose_settings("s2vt", options=QUICK), **splits)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("weights.safetensors", None, "lacks weights.safetensors"),
        ("weights.safetensors", "cut", "cannot be read"),
        ("vocabulary.json", json.dumps({"words": ["a"], "tags": []}), "size mismatch"),
        ("captioner.json", "[]", "cannot be read"),
        ("captioner.json", json.dumps({"format": 2}), "it has format 2"),
    ],
)
def test_a_damaged_folder_is_refused(file, content, message, tmp_path):
    training().model.save(tmp_path)
    (tmp_path / file).write_text(content) if content else (tmp_path / file).unlink()
    with pytest.raises(UserError, match=message):
        Model.load(tmp_path)
