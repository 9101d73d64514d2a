from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse

from captioning.captioners.generating import caption_dataset
from captioning.captioners.training import export_captioner, train_captioner
from captioning.datasets.browsing import standings
from captioning.datasets.deleting import delete
from captioning.datasets.importing import store_captions
from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import references_of
from captioning.datasets.renaming import rename
from captioning.jobs import start_job
from captioning.models import Captioner, Reference, System, TrainingRecord
from captioning.scores.stored_scores import score_dataset
from tests.captioning.captioner_data import scenes_dataset
from tests.captioning.networks.tiny import QUICK
from tests.jobs import run_waiting_jobs

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("one_thread")]
LEAKED = "red-dog-runs-0"
WARNING = (
    "A: its captioner was trained on 1 of the 14 videos, so its scores are too high to compare "
    f"or publish: {LEAKED}."
)


@pytest.fixture
def dataset(tmp_path):
    return scenes_dataset(tmp_path)


@pytest.fixture
def captioner(dataset):
    trained = train_captioner(dataset, model="s2vt", name="A", options=QUICK)
    caption_dataset(trained, dataset, "all")
    return trained


def leak(dataset):
    dataset.videos.filter(name=LEAKED).update(split="test")


def notes(dataset, split="test", system="A"):
    return leakage_notes(dataset, [system], references_of(dataset, split))


def forget_records():
    """Leave the rows as the first version stored them."""
    for model in (System, Captioner):
        model.objects.update(training_record=None)
    TrainingRecord.objects.all().delete()


def upgrade():
    migration = import_module("captioning.migrations.0002_training_records")
    migration.record_stored_captioners(apps, connection.schema_editor())


def test_only_videos_that_it_learned_from_are_warned_of(dataset, captioner):
    assert notes(dataset) == notes(dataset, "train", "unknown") == []
    assert "was trained on 54 of the 54 videos" in notes(dataset, "train")[0]
    assert "had its epoch chosen on 14 of the 14 videos" in notes(dataset, "validate")[0]
    store_captions(dataset, "A", {LEAKED: "another's words"}, replace=True)
    assert notes(dataset, "train") == []


def test_an_import_reports_the_videos_that_it_moves(dacap, dataset, captioner, tmp_path, capsys):
    (tmp_path / "r.csv").write_text(f"video,caption,split\n{LEAKED},a red dog,test\n")
    for flags in (["--preview"], []):
        dacap("add", "references", "scenes", tmp_path / "r.csv", "--append", *flags)
        said = capsys.readouterr().err
        assert f"This moves 1 video from train to test: {LEAKED}." in said
        assert "A learned from 1 video that this moves to test" in said
    assert notes(dataset) == [WARNING]


def test_every_way_to_a_score_warns(dacap, dataset, captioner, admin_client, capsys):
    assert standings(dataset).leakage == ()
    leak(dataset)
    assert WARNING in score_dataset(dataset, metrics=["bleu"])["A"].notes
    page = admin_client.get(reverse("dataset", args=[dataset.pk]), {"wait": 1}).text
    assert page.count(WARNING) == page.count(f'warning">{WARNING}') == 1
    assert WARNING in admin_client.get(f"/api/datasets/{dataset.pk}/metrics/").json()["notes"]
    start_job("caption", dataset, captioner="A")
    start_job("metrics", dataset, metrics=["bleu"])
    assert [job.notes[0] for job in run_waiting_jobs()] == [WARNING, WARNING]
    dacap("caption", "A", "--dataset", "scenes")
    assert WARNING in capsys.readouterr().err


def test_the_record_outlives_the_captioner_and_every_name(dataset, captioner):
    leak(dataset)
    rename(captioner, "B")
    delete(captioner)
    rename(dataset, "renamed")
    rename(dataset.systems.get(), "C")
    assert notes(dataset, system="C") == [WARNING.replace("A:", "C:")]


def test_a_portable_folder_knows_its_videos_in_another_home(dataset, tmp_path):
    dataset.videos.filter(name=LEAKED).update(digest="d" * 64)
    export_captioner(
        train_captioner(dataset, model="s2vt", name="A", options=QUICK), tmp_path / "A"
    )
    forget_records()
    other = scenes_dataset(tmp_path, "other")
    other.videos.filter(name=LEAKED).update(name="copy", digest="d" * 64)
    caption_dataset(tmp_path / "A", other, "all")
    same_file, same_id = leakage_notes(other, ["A"], ["copy", "red-dog-runs-1", "red-dog-sleeps-2"])
    assert "was trained on 1 of the 3 videos" in same_file
    assert same_file.endswith(": copy.")
    assert same_id.endswith("If they are the same videos, its scores are too high: red-dog-runs-1.")


def test_an_upgrade_recovers_the_videos_while_the_data_is_unchanged(dataset, captioner):
    recorded = captioner.training_record.videos
    forget_records()
    upgrade()
    assert dataset.systems.get().training_record.videos == recorded
    leak(dataset)
    assert notes(dataset) == [WARNING]


def test_an_upgrade_never_guesses(dataset, captioner):
    """The sizes of the splits stay the same."""
    forget_records()
    leak(dataset)
    dataset.videos.filter(name="red-dog-sleeps-2").update(split="train")
    upgrade()
    [note] = notes(dataset)
    assert "was trained on are not on record" in note

    dataset.videos.filter(name=LEAKED).update(split="train")
    dataset.videos.filter(name="red-dog-sleeps-2").update(split="test")
    train_captioner(dataset, model="s2vt", name="A", options=QUICK, progress=pytest.fail)
    assert notes(dataset) == []


def test_an_upgrade_keeps_what_it_can_prove(dataset, captioner):
    forget_records()
    Reference.objects.filter(video__split="validate").first().delete()
    upgrade()
    leak(dataset)
    unknown, proven = notes(dataset)
    assert ("epoch are not on record" in unknown, proven) == (True, WARNING)


def test_an_upgrade_marks_the_systems_of_a_deleted_captioner_only(dataset, captioner):
    store_captions(dataset, "imported", {LEAKED: "a dog"}, "captioner.json")
    forget_records()
    delete(captioner)
    upgrade()
    assert "not on record" in notes(dataset)[0]
    assert notes(dataset, system="imported") == []
