import json

import pytest

from assessment.results.findings import campaign_scores
from captioning.captioners.feature_sets import choose_features, extract_features
from captioning.captioners.generating import caption_dataset
from captioning.captioners.training import export_captioner, train_captioner
from captioning.datasets.renaming import rename
from captioning.errors import UserError
from captioning.jobs import cancel_job, start_job
from captioning.scores.stored_scores import add_scores, score_dataset
from captioning.video.settings import FeatureSettings
from tests.captioning.captioner_data import scenes_dataset
from tests.captioning.networks.tiny import QUICK

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("one_thread")]


@pytest.fixture
def judge(tmp_path):
    def give(dataset, system, score):
        rows = "".join(f"{system},{video},{score}\n" for video in dataset.videos.all())
        (tmp_path / "judge.csv").write_text(f"system,video,judge\n{rows}")
        add_scores(dataset, tmp_path / "judge.csv")

    return give


def test_a_system_and_its_campaign_both_keep_imported_scores(dacap, make_campaign, judge):
    campaign = make_campaign()
    judge(campaign.dataset, "good", 7)
    assert dacap("rename", "system", "study-clips", "good", "ours") == "Renamed good to ours.\n"
    dacap("rename", "dataset", "study-clips", "kitchen")
    assert score_dataset(campaign.dataset, metrics=["bleu"])["ours"].corpus["judge"] == 7
    campaign.refresh_from_db()
    assert campaign_scores(campaign)["good"].corpus["judge"] == 7
    assert campaign.dataset.name == "kitchen"


def test_taking_over_a_name_never_changes_a_campaigns_scores(make_campaign, judge):
    dataset = make_campaign().dataset
    good, fair = (dataset.systems.get(name=name) for name in ("good", "fair"))
    for caption in good.captions.all():
        fair.captions.filter(video=caption.video).update(text=caption.text)
    judge(dataset, "good", 7)
    judge(dataset, "fair", 3)
    good.delete()
    with pytest.raises(UserError, match="would change 12 imported scores"):
        rename(fair, "good")
    assert campaign_scores(dataset.campaigns.get())["good"].corpus["judge"] == 7


def test_renamed_features_are_still_found_by_their_settings(dacap, make_dataset):
    dataset, settings = make_dataset(videos=2), FeatureSettings("pixels", frames=2)
    features = extract_features(dataset, settings)
    with pytest.raises(UserError, match="pass for other settings"):
        rename(features, "pixels@8")
    dacap("rename", "features", "clips", "pixels@2", "tiny")
    assert extract_features(dataset, settings, progress=pytest.fail) == features
    assert {choose_features(dataset, name) for name in ("tiny", "pixels", "pixels@2")} == {features}


def test_a_renamed_captioner_carries_on_under_its_new_name(dacap, tmp_path):
    dataset = scenes_dataset(tmp_path)
    captioner = train_captioner(dataset, model="s2vt", name="A", options=QUICK)
    caption_dataset(captioner, dataset)
    dacap("rename", "captioner", "A", "B")
    dacap("rename", "features", "scenes", captioner.features, "mine")
    captioner.refresh_from_db()
    assert captioner.features == "mine"
    assert dataset.systems.get(name="A").origin.startswith("captioner B (")
    assert caption_dataset(captioner, dataset, "validate", name="A").captions.count() == 27
    assert caption_dataset(captioner, dataset).name == "B"
    export_captioner(captioner, tmp_path / "out")
    assert json.loads((tmp_path / "out/captioner.json").read_text())["name"] == "B"


def test_jobs_and_captioners_follow_a_training_sets_name(dacap, make_dataset):
    dataset = make_dataset()
    sizes = ("total", "pruned", "emptied_videos", "outlier_below", "neighbour_above")
    pruned = dataset.training_sets.create(name="old", left_out={}, **dict.fromkeys(sizes, 1))
    dataset.captioners.create(name="A", training_set="old", settings={}, epochs=1)
    job = start_job("train", dataset, model="scn", name="A", training_set="old")
    with pytest.raises(UserError, match="unfinished job uses the name 'old'"):
        rename(pruned, "new")
    cancel_job(job)
    with pytest.raises(UserError, match="means all of the references"):
        rename(pruned, "all")
    dacap("rename", "training-set", "clips", "old", "new")
    job.refresh_from_db()
    assert job.arguments["training_set"] == dataset.captioners.get().training_set == "new"
