"""WMD, Match and Facts."""

import json
from math import exp

import numpy as np
import pytest

from captioning.errors import UserError
from captioning.metrics import sts
from captioning.metrics.evaluator import Evaluator
from captioning.metrics.learned import facts, match
from captioning.metrics.learned.options import Case, Means, MetricOptions
from captioning.metrics.systems import score_systems
from captioning.video.footage import Footage, footage_in
from tests import needs
from tests.captioning.tiny_models import COLOURS


def test_wmd_moves_each_word_the_least_way(monkeypatch):
    places = {"dog": (0, 0), "puppy": (0, 1), "runs": (9, 0), "sprints": (9, 2)}
    monkeypatch.setattr(sts, "embed", lambda words, model: np.array([places[w] for w in words]))
    references = {"1": ["the puppy sprints", "A dog runs."], "2": ["dog"], "3": ["dog"]}
    scores = Evaluator(references, ["wmd"]).score({"1": "runs, a dog", "2": "dog runs", "3": "?"})
    assert scores.per_video["WMD"] == pytest.approx([(exp(-1.5) + 1) / 2, exp(-4.5), 0])
    assert scores.signature.startswith(f"wmd:{sts.DEFAULT}-exp-mean|")


def test_facts_counts_statements_both_ways(tiny_model, monkeypatch):
    def chances(self, pairs):
        return {(premise, statement): float(statement in premise) for premise, statement in pairs}

    monkeypatch.setattr(facts.Facts, "_chances", chances)
    filler = " ".join(f"The cat sleeps {n}." for n in range(60))
    cases = [
        Case(
            "a dog runs. A man cooks", ("A dog runs. A cat sleeps. It is red.", "A dog runs"), None
        ),
        Case("A dog runs.", (f"{filler} A dog runs.",), None),
        Case("A dog runs.", ("A cat sleeps.",), None),
    ]
    rows = facts.Facts(tiny_model("entailment")).score(cases)
    np.testing.assert_allclose(rows, [[1 / 2, 2 / 3, 4 / 7], [1, 1 / 61, 1 / 31], [0, 0, 0]])


def test_facts_in_batches_is_the_models_chance_of_entailment(tiny_model):
    import torch

    scorer = facts.Facts(tiny_model("entailment"), tokens_per_batch=40)
    texts = ["A dog.", "The man cooks in the red park.", "A cat sleeps.", "Dog " * 700]
    rows = scorer.score([Case(text, ("The dog runs.",), None) for text in texts])
    for text, row in zip(texts[:3], rows, strict=False):
        inputs = scorer._tokenizer("The dog runs.", text, return_tensors="pt")
        with torch.inference_mode():
            chances = scorer.network(**inputs.to(scorer.network.device)).logits.softmax(1)
        assert row[0] == pytest.approx(chances[0, 1].item(), abs=1e-4)


def test_the_default_facts_model_notices_a_false_sentence_and_a_missing_one():
    needs.model(MetricOptions.facts_model)
    reference = "A woman slices an onion in a kitchen. Then she fries it in a pan."
    captions = {
        "whole": "A woman cuts an onion. She fries the onion in a pan.",
        "false": "A woman cuts an onion. A horse jumps a fence. She fries the onion in a pan.",
    }
    systems = {name: {"v": text} for name, text in captions.items()}
    systems |= {"same": {"v": reference}, "half": {"v": reference.partition(" Then")[0]}}
    scores = {k: s.corpus for k, s in score_systems({"v": [reference]}, systems, ["facts"]).items()}
    assert scores["false"]["Facts-P"] < scores["whole"]["Facts-P"] - 0.2
    assert scores["half"]["Facts-R"] < scores["same"]["Facts-R"] - 0.3


def test_match_reads_every_sentence_and_every_piece_of_a_long_one(
    tiny_model, coloured, monkeypatch
):
    scorer, red = match.Match(tiny_model("siglip"), at_once=2), Footage.of(coloured / "red.mp4")
    monkeypatch.setattr(match, "max", lambda value, floor: value, raising=False)
    one, other = "a dog runs in the park", "the man cooks a red cat"
    texts = [one, other, f"{one}\n{other}", f"{one} {other}"]
    first, second, both, run_on = np.ravel(scorer.score([Case(text, (), red) for text in texts]))
    assert abs(first - second) > 1e-3
    assert both == pytest.approx((first + second) / 2) == run_on


def test_match_needs_no_references_and_names_the_videos_that_it_lacks(
    tiny_model, coloured, tmp_path
):
    (tmp_path / "bad.mp4").write_text("no video")
    footage = footage_in(coloured, COLOURS) | footage_in(tmp_path, ["bad"])
    means = Means(MetricOptions(match_model=tiny_model("siglip")), footage)
    captions = {"a": dict.fromkeys(["red", "blue", "bad", "absent"], "a dog"), "b": {"red": "cat"}}
    scores = score_systems({}, captions, ["match"], means=means)
    assert scores["a"].videos == ("absent", "bad", "blue", "red")
    assert np.isnan(scores["a"].per_video["Match"]).tolist() == [True, True, False, False]
    assert scores["b"].per_video["Match"][2] == 0
    assert scores["a"].notes == (
        "Match leaves out 2 of 4 videos, for want of a file that can be read: absent, bad.",
    )
    with pytest.raises(UserError, match="match needs the videos' files"):
        score_systems({}, captions, ["match"])


def test_the_default_match_model_prefers_a_clips_own_reference():
    needs.model(MetricOptions.match_model)
    texts = json.loads(needs.data("clips-references.json").read_bytes())
    names = ["3qqEKTPxLNs_1_15.avi", "0lh_UWF9ZP4_62_69.avi"]
    footage = {name: Footage.of(needs.data("clips") / name) for name in names}
    systems = {name: dict.fromkeys(names, texts[name][1]) for name in names}
    scores = score_systems({}, systems, ["match"], means=Means(footage=footage))
    table = np.array([scores[name].per_video["Match"] for name in sorted(names)])
    assert table.argmax(axis=0).tolist() == [0, 1]


def test_each_different_caption_is_scored_once(tiny_model, monkeypatch):
    seen, score = [], facts.Facts.score
    monkeypatch.setattr(
        facts.Facts, "score", lambda self, cases: seen.extend(cases) or score(self, cases)
    )
    means = Means(MetricOptions(facts_model=tiny_model("entailment")))
    systems = {"a": {"1": "a dog", "2": "a cat"}, "b": {"1": "a dog", "2": "a man"}}
    for reference, total in ("the dog", 3), ("the dog", 3), ("the cat", 5):
        score_systems({"1": ["a dog runs"], "2": [reference]}, systems, ["facts"], means=means)
        assert len(seen) == total


@pytest.mark.parametrize(
    ("kind", "model"),
    [(facts.Facts, "llava"), (match.Match, "entailment")],
)
def test_another_kind_of_model_is_refused(tiny_model, kind, model):
    with pytest.raises(UserError, match="could not be loaded"):
        kind(tiny_model(model))
