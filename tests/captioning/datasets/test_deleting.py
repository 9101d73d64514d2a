import io

import numpy as np
import pytest

from captioning.captioners.feature_sets import add_features, extract_features
from captioning.datasets.deleting import References, Videos, delete, what_goes_with
from captioning.datasets.importing_videos import add_videos
from captioning.datasets.queries import references_of
from captioning.errors import UserError
from captioning.jobs import cancel_job, start_job
from captioning.models import Caption, Dataset, FeatureSet
from captioning.support.storage import stored_names
from captioning.video.settings import FeatureSettings


@pytest.fixture
def with_features(make_dataset, tmp_path):
    dataset = make_dataset(videos=3)
    np.savez(tmp_path / "features.npz", v0=np.ones((2, 4)), v1=np.ones((2, 4)))
    add_features(dataset, tmp_path / "features.npz", "resnet")
    return dataset


def test_a_dataset_goes_with_its_files_and_leaves_those_of_others(with_features, make_dataset):
    other = make_dataset("other", videos=2)
    assert what_goes_with(with_features) == [
        "3 videos",
        "3 stored video files",
        "6 references",
        "1 feature set",
        "the captions of 3 systems: fair, good, poor",
    ]
    delete(with_features)
    assert list(Dataset.objects.all()) == [other]
    assert Caption.objects.count() == 6
    assert list(stored_names("")) == [other.videos.first().file]


def test_features_go_with_their_files(with_features):
    features = with_features.feature_sets.get()
    assert what_goes_with(features) == ["the features of 2 videos"]
    delete(features)
    assert list(stored_names("features")) == []


@pytest.mark.parametrize("action", [what_goes_with, delete])
def test_a_dataset_with_campaigns_is_refused_naming_them(make_campaign, action):
    dataset = make_campaign("pilot").dataset
    with pytest.raises(UserError, match="1 campaign: pilot"):
        action(dataset)
    assert len(list(stored_names("videos"))) == 1


def test_a_dataset_waits_for_its_jobs(make_dataset):
    dataset = make_dataset(videos=2)
    job = start_job("metrics", dataset)
    with pytest.raises(UserError, match="1 unfinished job"):
        delete(dataset)
    cancel_job(job)
    delete(dataset)
    assert not Dataset.objects.exists()


def test_a_campaign_keeps_the_captions_of_a_deleted_system(make_campaign):
    campaign = make_campaign()
    system = campaign.dataset.systems.get(name="good")
    assert what_goes_with(system) == ["12 captions"]
    delete(system)
    assert Caption.objects.count() == 24
    assert campaign.clips.get(name="v0").captions["good"] == "a chef carries a basket"


def test_features_wait_for_their_extraction_job(with_features):
    start_job("extract", with_features, backbone="pixels")
    with pytest.raises(UserError, match="1 unfinished job"):
        delete(with_features.feature_sets.get())


def test_an_extraction_whose_features_are_deleted_fails(make_dataset, monkeypatch):
    dataset = make_dataset(videos=3)
    for video in dataset.videos.all():
        dataset.videos.filter(pk=video.pk).update(digest=video.name)
    monkeypatch.setattr("captioning.features._MOST_UNSAVED_SECONDS", -1)

    def delete_midway(stage, done, total):
        if done == 1:
            delete(FeatureSet.objects.get())

    with pytest.raises(UserError, match="deleted while they were being extracted"):
        extract_features(dataset, FeatureSettings("pixels", frames=2), progress=delete_midway)
    assert (FeatureSet.objects.count(), list(stored_names("features"))) == (0, [])


def test_a_video_goes_with_its_file_unless_a_campaign_shows_it(make_campaign, tiny_video):
    campaign = make_campaign()
    dataset, shown = campaign.dataset, campaign.clips.first().file
    add_videos(dataset, [tiny_video])
    everything = Videos(dataset, [video.name for video in dataset.videos.all()])
    assert what_goes_with(everything) == [
        "13 videos",
        "1 stored video file",
        "24 references",
        "36 captions",
    ]
    delete(everything)
    assert (dataset.videos.count(), list(stored_names("videos"))) == (0, [shown])
    assert campaign.clips.count() == 12


def test_a_video_leaves_the_files_that_others_share(with_features):
    before = list(stored_names(""))
    delete(Videos(with_features, ["v0.mp4"]))
    assert list(stored_names("")) == before
    delete(Videos(with_features, ["v1"]))
    assert list(stored_names("")) == [with_features.videos.get().file]


def test_an_unknown_id_removes_nothing(make_dataset):
    dataset = make_dataset(videos=2)
    with pytest.raises(UserError, match="no video with the id v9"):
        delete(References(dataset, ["v0", "v9"]))
    assert len(references_of(dataset)) == 2


def test_the_command_says_what_goes_and_asks(dacap, make_dataset, monkeypatch, capsys):
    dataset, other = make_dataset(videos=3), make_dataset("other", videos=3)
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    with pytest.raises(UserError, match="Nothing was done"):
        dacap("remove", "references", "clips")
    assert "- 6 references of 3 videos" in capsys.readouterr().err
    assert (
        dacap("remove", "references", "clips", "v0", "--yes") == "Removed the references of v0.\n"
    )
    dacap("remove", "videos", "clips", "v1", "--yes")
    dacap("remove", "system", "clips", "good", "--yes")
    assert list(references_of(dataset)) == ["v2"]
    assert [video.name for video in dataset.videos.all()] == ["v0", "v2"]
    assert (dataset.systems.count(), other.systems.count(), len(references_of(other))) == (2, 3, 3)
