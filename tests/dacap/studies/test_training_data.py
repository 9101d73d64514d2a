import json

import numpy as np
import pytest

from assessment.models import Campaign
from captioning.captioners.feature_sets import add_features
from captioning.datasets.importing import store_references
from captioning.datasets.queries import captions_of, references_of
from captioning.errors import UserError
from captioning.metrics import sts
from captioning.metrics.evaluator import Evaluator
from captioning.models import Captioner
from dacap.studies.training_data import run_study
from tests import needs

SYSTEMS = [f"d-s2vt-{label}" for label in ("ALL", "HOM", "DIV", "RAND")]
QUICK = {"hidden_size": 16, "word_size": 8, "batch_size": 32, "meteor": False}
ARGUMENTS = ["--epochs", 2, "--metrics", "cider", *(f"--set={k}={v}" for k, v in QUICK.items())]


@pytest.fixture
def with_features(make_dataset, tmp_path):
    def make(name, videos):
        dataset = make_dataset(name, videos, systems=())
        np.savez(tmp_path / "f.npz", **{f"v{n}": np.eye(80)[n] for n in range(videos)})
        add_features(dataset, tmp_path / "f.npz", "net")
        return dataset

    return make


@pytest.fixture
def dataset(with_features):
    """Ten videos to train on, with 73 references, and 60 to test on."""
    needs.model(sts.DEFAULT)
    dataset = with_features("d", 70)
    known = references_of(dataset)
    others = ["rain falls", "taxes are due", "a quiet song", "two plus two", "blue paint dries"]
    train = {f"v{n}": known[f"v{n}"] + others for n in range(1, 10)}
    train["v0"] = known["v0"][:1] * 10
    store_references(dataset, train, {v: "train" if v in train else "test" for v in known})
    return dataset


def study(dataset, **options):
    return run_study(dataset, **{"epochs": 2, "metrics": ["cider"], "options": QUICK} | options)


def test_the_command_trains_scores_and_builds_the_campaign(dataset, dacap):
    printed = json.loads(dacap("study", "d", *ARGUMENTS, "--json"))
    captioners = [Captioner.objects.get(name=name) for name in SYSTEMS]
    assert [c.training_set for c in captioners] == ["", "homogeneous", "diverse", "random-1"]
    assert len({c.fingerprint for c in captioners}) == 4
    assert [(c.settings["epochs"], c.settings["steps"]) for c in captioners] == [(0, 6)] * 4
    assert printed["training_sets"]["diverse"] == {"pruned": 6, "total": 73}
    with Evaluator(references_of(dataset, "test"), ["cider"]) as evaluator:
        for system, captions in captions_of(dataset).items():
            assert len(captions) == 60
            cider = evaluator.score(captions).corpus["CIDEr"]
            assert printed["systems"][system]["CIDEr"] == pytest.approx(cider)
    assert list(printed["bootstrap"]["intervals"]) == SYSTEMS
    assert Campaign.objects.get(name=printed["campaign"]).systems == sorted(SYSTEMS)

    text = dacap("study", "d", *ARGUMENTS)
    assert "diverse: 6 of 73 references pruned (8.2%)" in text
    assert "95% intervals" in text
    assert "Campaign d-s2vt. Link for assessors" in text
    assert Campaign.objects.count() == 1
    Campaign.objects.update(state="archived")
    assert "The campaign is archived, so its link offers no HITs." in study(dataset).notes


def test_a_stopped_study_resumes_and_can_caption_another_dataset(dataset, with_features):
    def stop(stage, done, total):
        if stage.startswith("DIV: Training"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study(dataset, progress=stop)
    other = with_features("other", 5)
    other.videos.update(file="")
    stages = []
    done = study(dataset, test_dataset=other, progress=lambda stage, *_: stages.append(stage))
    assert {stage.partition(":")[0] for stage in stages if "Training" in stage} == {"DIV", "RAND"}
    assert [len(scores.videos) for scores in done.scores.values()] == [5] * 4
    assert done.campaign is None
    assert "No campaign: other has no video files or addresses to show to assessors." in done.notes


def test_other_settings_never_pass_for_the_earlier_study(dataset):
    first = study(dataset).campaign
    with pytest.raises(UserError, match="already trained, with other settings"):
        study(dataset, seed=2)
    again = study(dataset, options=QUICK | {"learning_rate": 0.3}, replace=True)
    assert again.campaign is None
    assert "'d-s2vt' already exists with other captions" in again.notes[-1]
    assert list(Campaign.objects.all()) == [first]


def test_what_cannot_be_captioned_is_refused_before_any_training(dataset, make_dataset):
    bare = make_dataset("bare", 2)
    bare.videos.update(file="")
    with pytest.raises(UserError, match=r"neither a file nor net features for 2 videos .*: v0, v1"):
        study(dataset, test_dataset=bare)
    with pytest.raises(UserError, match="The validate split of d is empty"):
        study(dataset, split="validate")
    assert not Captioner.objects.exists()


def test_a_campaign_option_is_checked_before_any_training(make_dataset, dacap):
    with pytest.raises(UserError, match="Videos must be 1 or more"):
        dacap("study", make_dataset().name, "--videos", 0)
