"""A training option that is declared is in every way in, with nothing more written."""

from unittest import mock

import pytest

from captioning.captioners.options import OPTIONS
from captioning.errors import UserError
from captioning.jobs import start_job, work
from captioning.models import Job
from captioning.support.progress import silent

CHOSEN = {
    "model": "scn",
    "name": "mine",
    "epochs": 3,
    "seed": 7,
    "preset": "paper",
    "training_set": "few",
    "backbone": "net",
    "options": {"clip": "5"},
    "replace": True,
}


@pytest.fixture
def dataset(make_dataset):
    dataset = make_dataset()
    dataset.feature_sets.create(name="net", stored_settings={})
    counts = ("total", "pruned", "emptied_videos", "outlier_below", "neighbour_above")
    dataset.training_sets.create(name="few", left_out=[], **dict.fromkeys(counts, 0))
    return dataset


def test_the_command_passes_on_every_option(dataset, dacap):
    flags = [
        f"--{name.replace('_', '-')}={value}"
        for name, value in CHOSEN.items()
        if name not in ("options", "replace")
    ]
    train = "dacap.management.commands.train.train_captioner"
    with mock.patch(train, side_effect=UserError) as called, pytest.raises(UserError):
        dacap("train", dataset.name, *flags, "--set=clip=5", "--replace")
    assert {name: called.call_args.kwargs[name] for name in OPTIONS} == CHOSEN


def test_the_form_and_the_api_store_every_option(dataset, admin_client):
    form = CHOSEN | {"do": "train", "options": "clip=5"}
    admin_client.post(f"/datasets/{dataset.pk}/captioners/", form)
    admin_client.post(f"/api/datasets/{dataset.pk}/jobs/train/", CHOSEN, "application/json")
    assert [job.arguments for job in Job.objects.all()] == [CHOSEN, CHOSEN]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": ""}, "This field is required"),
        ({"name": "x" * 300}, "name must have 1 to"),
        ({"seed": 2**31}, "less than or equal"),
        ({"options": "clip"}, "Write each as name=value"),
    ],
)
def test_the_form_refuses_what_the_job_would(change, message, dataset, admin_client):
    form = {"do": "train", "model": "scn", "name": "mine"} | change
    assert message in admin_client.post(f"/datasets/{dataset.pk}/captioners/", form).text
    assert not Job.objects.exists()


def test_the_job_takes_the_declared_options_and_no_others(dataset):
    with mock.patch.object(work, "train_captioner") as called:
        work.train(dataset, silent, *CHOSEN.values())
    assert called.call_args.kwargs == CHOSEN | {"progress": silent}
    with pytest.raises(UserError, match="unexpected keyword argument 'speed'"):
        start_job("train", dataset, model="scn", name="mine", speed=2)
    with pytest.raises(UserError, match="missing a required argument: 'name'"):
        start_job("train", dataset, model="scn")
