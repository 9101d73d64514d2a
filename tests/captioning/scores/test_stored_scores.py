import numpy as np
import pytest

from captioning.datasets.importing import store_captions, store_references
from captioning.datasets.queries import captions_of, references_of
from captioning.errors import UserError
from captioning.metrics.systems import score_systems
from captioning.models import Dataset, ImportedScore, StoredScore
from captioning.scores import stored_scores as scoring
from captioning.scores.stored_scores import add_scores, remove_scores, score_dataset, stored_scores

pytestmark = pytest.mark.django_db

REFERENCES = {"1": ["a dog runs", "the dog is running"], "2": ["a cat sleeps"], "3": ["he cooks"]}
CAPTIONS = {
    "A": {"1": "a dog is running", "2": "a cat", "3": "he cooks " * 200},
    "B": {"1": "a man", "2": "a cat sleeps"},
}
METEOR_ROW = "3 3 1 1 1 1 1 1 0 0 0 0 0 0 0 0 0 0 0 0 1 2 2"


@pytest.fixture
def dataset():
    dataset = Dataset.objects.create(name="pets")
    splits = {**dict.fromkeys(REFERENCES, "test"), "4": "train"}
    store_references(dataset, {**REFERENCES, "4": ["a bird sings"]}, splits)
    for name, captions in CAPTIONS.items():
        store_captions(dataset, name, {**captions, "4": "a bird"})
    return dataset


def quick(dataset, split=None):
    return score_dataset(dataset, split, ["bleu"])


def write(tmp_path, rows):
    (tmp_path / "scores.csv").write_text("system,video,judge\n" + rows)
    return tmp_path / "scores.csv"


def test_stored_scores_equal_fresh_ones_and_are_computed_once(
    monkeypatch, django_assert_num_queries
):
    fresh = score_systems(REFERENCES, CAPTIONS)
    stored_scores(REFERENCES, CAPTIONS)
    monkeypatch.delattr(scoring, "Evaluator")
    with django_assert_num_queries(1):
        stored = stored_scores(dict(reversed(REFERENCES.items())), CAPTIONS)
    for name, scores in fresh.items():
        assert stored[name].corpus == {**scores.corpus, "METEOR": None}
        assert (stored[name].notes, stored[name].missing) == (scores.notes, scores.missing)
        np.testing.assert_equal(stored[name].per_video, scores.per_video)


def test_changed_captions_or_references_are_scored_again(dataset):
    before = quick(dataset)
    store_captions(dataset, "B", {**CAPTIONS["B"], "1": "a dog runs"}, replace=True)
    assert quick(dataset)["B"].per_video["ROUGE-L"].tolist() == [1, 1, 0]
    assert StoredScore.objects.count() == 3
    store_references(dataset, {"2": ["nothing happens"]}, {})
    assert quick(dataset)["B"].per_video["ROUGE-L"].tolist() == [1, 0, 0]
    assert quick(dataset)["B"].signature != before["B"].signature


def test_the_test_split_is_the_default(dataset):
    assert quick(dataset)["A"].videos == ("1", "2", "3")
    assert quick(dataset, "all")["A"].videos == ("1", "2", "3", "4")
    assert quick(dataset, "train")["A"].unavailable["CIDEr"] == "undefined"


def test_nothing_is_computed_unasked():
    scores = stored_scores(REFERENCES, CAPTIONS, ["bleu", "sts"], compute=False)["A"]
    assert set(scores.corpus.values()) == {None}
    assert scores.unavailable["BLEU-4"] == scores.unavailable["STS"] == "not computed yet"
    assert not StoredScore.objects.exists()


def test_meteor_joins_the_stored_scores_once_java_works(fake_java):
    def meteor(metrics):
        scores = stored_scores(REFERENCES, CAPTIONS, metrics)["A"]
        return scores.unavailable.get("METEOR", scores.corpus["METEOR"])

    fake_java()
    assert meteor(["meteor"]) == meteor(["bleu"]) == "needs Java"
    fake_java("exit 1")
    assert (meteor(["meteor"]), meteor(["bleu"])) == ("Java failed", "not computed yet")
    fake_java(f"while read line; do echo {METEOR_ROW}; done")
    expected = 1 / 1.75 * (1 - 0.6 * 0.5**0.2)
    assert meteor(["meteor"]) == meteor(["bleu"]) == pytest.approx(expected)


def test_cells_say_when_there_is_nothing_to_score():
    assert stored_scores({}, CAPTIONS)["A"].unavailable["CIDEr"] == "no references"
    scores = stored_scores(REFERENCES, {**CAPTIONS, "C": {"9": "a cow"}})
    assert scores["C"].unavailable["CIDEr"] == "no captions"
    assert stored_scores(REFERENCES, {}) == {}


def test_an_imported_metric_stands_beside_the_others(dataset, tmp_path):
    report = add_scores(dataset, write(tmp_path, "A,1,5\nA,2,2\nA,4,1\nB,3,1\n"))
    assert report.summary == "judge: 3 scores for 1 system"
    assert report.notes == [
        "1 judge score for no known caption, left out: B on 3.",
        "The file has no judge score for 1 caption of A: 3.",
    ]
    scores = quick(dataset)
    assert (scores["A"].corpus["judge"], scores["B"].unavailable["judge"]) == (3.5, "not imported")
    np.testing.assert_equal(scores["A"].per_video["judge"], [5, 2, np.nan])
    assert "judge is the mean over the 2 of 3 videos" in scores["A"].notes[-1]
    assert scores["A"].signature.startswith("imported:judge|")


def test_a_replaced_caption_drops_its_score_and_a_copy_keeps_it(dataset, tmp_path):
    add_scores(dataset, write(tmp_path, "B,1,5\nB,2,2\n"))
    copy = references_of(dataset, "test"), captions_of(dataset, "test")
    store_captions(dataset, "B", {**CAPTIONS["B"], "1": "a wolf"}, replace=True)
    np.testing.assert_equal(quick(dataset)["B"].per_video["judge"], [np.nan, 2, np.nan])

    report = add_scores(dataset, write(tmp_path, "B,1,1\nB,2,3\n"))
    assert report.notes == ["These replace 1 judge score of B."]
    np.testing.assert_equal(quick(dataset)["B"].per_video["judge"], [1, 3, np.nan])
    dataset.systems.all().delete()
    assert stored_scores(*copy, dataset=dataset)["B"].corpus["judge"] == 4
    assert stored_scores({}, copy[1], dataset=dataset)["B"].corpus["judge"] == 4
    assert "judge" not in stored_scores(*copy, dataset=Dataset.objects.create(name="x"))["B"].corpus


def test_a_preview_or_a_mistake_stores_nothing(dataset, tmp_path):
    add_scores(dataset, write(tmp_path, "A,1,5\n"), preview=True)
    with pytest.raises(UserError, match="They are for Z on 1; the systems are A, B"):
        add_scores(dataset, write(tmp_path, "Z,1,5\n"))
    (tmp_path / "scores.csv").write_text("system,video,judge,cider\nA,1,5,1\n")
    with pytest.raises(UserError, match="its own column named cider"):
        add_scores(dataset, tmp_path / "scores.csv")
    assert not ImportedScore.objects.exists()


def test_an_imported_metric_can_be_removed(dataset, tmp_path):
    add_scores(dataset, write(tmp_path, "A,1,5\n"))
    with pytest.raises(UserError, match="It has judge"):
        remove_scores(dataset, "jugde")
    remove_scores(dataset, "judge")
    assert "judge" not in quick(dataset)["A"].corpus


def test_meteor_is_left_out_of_very_long_captions_once_and_for_all(fake_java):
    fake_java("exit 1")
    long = {"A": dict.fromkeys(REFERENCES, "a dog runs " * 200)}
    stored_scores(REFERENCES, long, ["meteor"])
    scores = stored_scores(REFERENCES, long, ["bleu"])["A"]
    assert scores.unavailable["METEOR"] == "too long"
    assert any("average over 400 words" in note for note in scores.notes)


def test_very_long_captions_are_not_read_again_to_say_the_same_of_meteor(fake_java, monkeypatch):
    fake_java("exit 1")
    long = {"A": dict.fromkeys(REFERENCES, "un chien court " * 200)}
    stored_scores(REFERENCES, long, ["meteor"])
    expected = stored_scores(REFERENCES, long)["A"]
    StoredScore.objects.all().delete()
    stored_scores(REFERENCES, long)
    monkeypatch.delattr("captioning.metrics.evaluator.tokenize")
    for metrics in (["meteor"], []):
        scores = stored_scores(REFERENCES, long, metrics)["A"]
        for part in ("corpus", "unavailable", "notes", "signature"):
            assert getattr(scores, part) == getattr(expected, part)
