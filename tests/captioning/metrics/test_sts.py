import numpy as np
import pytest

from captioning.errors import UserError
from captioning.metrics import sts
from captioning.metrics.evaluator import Evaluator
from tests import needs

TEXTS = ["A dog runs.", "a puppy is running in the park", "a dog runs .", "he cooks", "dog " * 600]


def test_vectors_equal_masked_mean_pooling_of_one_padded_batch():
    import torch

    tokenizer, network = sts._load(needs.model(sts.DEFAULT))
    batch = tokenizer(TEXTS, padding=True, truncation=True, max_length=256, return_tensors="pt")
    with torch.inference_mode():
        states = network(**batch.to(network.device)).last_hidden_state
    sums = (states * batch["attention_mask"][..., None]).sum(dim=1).cpu().numpy()
    expected = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    np.testing.assert_allclose(sts.embed(TEXTS), expected, atol=1e-5)
    assert sts.embed([]).shape == (0, 384)


def test_sts_is_the_mean_cosine_over_references(monkeypatch):
    needs.model(sts.DEFAULT)
    monkeypatch.setattr(sts, "VIDEOS_AT_ONCE", 2)
    dog, puppy, _, cook, _ = sts.embed(TEXTS)
    references = {"1": [TEXTS[1], TEXTS[3]], "2": [TEXTS[0]], "3": [TEXTS[3]]}
    scores = Evaluator(references, ["sts"]).score({"1": TEXTS[0], "3": TEXTS[3]})
    assert scores.per_video["STS"] == pytest.approx(
        [(dog @ puppy + dog @ cook) / 2, 0, 1], abs=1e-5
    )
    assert f"sts:{sts.DEFAULT}|" in scores.signature


def test_a_text_that_is_not_read_to_its_end_is_named():
    needs.model(sts.DEFAULT)
    fits, long = "dog " * 254, "dog " * 255
    evaluator = Evaluator({"1": [fits], "2": ["a dog", long]}, ["sts"])
    notes = [n for n in evaluator.score({"1": long, "2": fits}).notes if "first 256 tokens" in n]
    assert len(notes) == 2
    assert "the caption for 1 video: 1." in notes[0]
    assert "a reference for 1 video: 2." in notes[1]


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(UserError, match="could not be loaded"):
        sts.embed(["a dog"], str(tmp_path))
