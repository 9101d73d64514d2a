import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from captioning.datasets.importing import store_captions, store_references
from captioning.datasets.queries import captions_of
from captioning.jobs import start_job
from captioning.models import Captioner, Dataset, Job, Reference
from captioning.scores.stored_scores import score_dataset
from tests.jobs import run_waiting_jobs


@pytest.fixture
def dataset(make_dataset):
    return make_dataset()


def upload(send, dataset, what, content, name="mine.csv", **options):
    file = SimpleUploadedFile(name, content.encode())
    return send("upload", [dataset.pk, what], "upload", upload=file, **options)


def test_a_preview_names_what_does_not_match_and_stores_nothing(send, dataset):
    preview = upload(send, dataset, "captions", "video,caption\nv0,a cook\nv99,a stray\n")
    assert "mine has 1 id new to the dataset: v99." in preview.text
    assert "mine lacks 11 videos" in preview.text
    assert "mine" not in captions_of(dataset)
    done = send("upload", [dataset.pk, "captions"], "confirm", key=preview.context["preview"].key)
    assert "Added mine: 2 captions." in done.text


def test_a_refusal_shows_beside_the_form_without_command_line_flags(send, dataset):
    page = upload(send, dataset, "captions", "video,caption\nv0,a cook\n", "good.csv")
    assert page.status_code == 400
    assert "Choose another name, or replace its captions." in page.text
    spoilt = send("upload", [dataset.pk, "captions"], "confirm", key="spoilt")
    assert "Upload the files again." in spoilt.text


def test_metrics_follow_the_page_and_never_outlast_their_data(visit, dataset):
    def shown(**query):
        found = visit("dataset", dataset.pk, **query).context["standings"]
        return found and found.corpus["good"]["CIDEr"]

    assert shown() is None
    assert shown(wait=1) == shown() == score_dataset(dataset, metrics=[])["good"].corpus["CIDEr"]
    for change in (
        lambda: store_references(dataset, {"v0": ["one new", "and another"]}, {}),
        lambda: store_captions(dataset, "good", {"v0": "one new"}, replace=True),
        lambda: dataset.videos.filter(name__in=["v0", "v1"]).update(split="test"),
    ):
        before = shown()
        change()
        assert shown() is None
        assert shown(wait=1) != before


def test_an_imported_metric_joins_the_table_and_can_go_again(send, visit, dataset):
    rows = "".join(f"good,v{n},{n}\n" for n in range(12))
    preview = upload(send, dataset, "scores", f"system,video,judge\n{rows}").context["preview"]
    send("upload", [dataset.pk, "scores"], "confirm", key=preview.key)
    assert ">5.500<" in visit("dataset", dataset.pk, wait=1).text
    send("delete-scores", [dataset.imported_scores.get().pk], "")
    assert "judge" not in visit("dataset", dataset.pk, wait=1).context["metrics"]


def test_splitting_reports_its_sizes_or_its_refusal(send, dataset):
    assert "sum to 1" in send("dataset", [dataset.pk], "split", validate=60, test=60, seed=0).text
    page = send("dataset", [dataset.pk], "split", validate=25, test=50, seed=0)
    assert "Split into 3 train, 3 validate, 6 test." in page.text


def test_videos_are_found_by_id_reference_or_caption(visit, dataset):
    store_captions(dataset, "odd", {"v3": "100% Zebra"})

    def found(text):
        return [video.name for video in visit("videos", dataset.pk, q=text).context["videos"]]

    assert found("v1") == ["v1", "v10", "v11"]
    assert found("chef slowly carries") == ["v0"]
    assert found("zebra") == found("%") == ["v3"]
    assert visit("system-captions", dataset.systems.get(name="odd").pk).json() == {
        "v3": "100% Zebra"
    }


def test_forms_start_jobs_with_what_was_filled_in(send, dataset):
    train = {"name": "mine", "model": "scn", "preset": "laptop", "seed": 2}
    refused = send("workbench", [dataset.pk], "train", options="beta=high", **train)
    assert "beta must be a number" in refused.text
    send("workbench", [dataset.pk], "train", options="beta=0.5", **train)
    send("workbench", [dataset.pk], "extract", backbone="pixels", frames=2, split="all")
    send("workbench", [dataset.pk], "prune", strategy="diverse", seed=0)
    Captioner.objects.create(name="mine", dataset=dataset, settings={"model": "scn"}, epochs=1)
    send("workbench", [dataset.pk], "caption", captioner="mine", beam=3)
    send("dataset", [dataset.pk], "metrics", metrics=["sts"])
    assert dict(Job.objects.values_list("kind", "arguments")) == {
        "train": train | {"replace": False, "options": {"beta": "0.5"}},
        "extract": {"backbone": "pixels", "frames": 2, "split": "all"},
        "prune": {"strategy": "diverse", "seed": 0},
        "caption": {"captioner": "mine", "beam": 3, "replace": False},
        "metrics": {"split": None, "metrics": ["bleu", "rouge", "cider", "sts"]},
    }


def test_a_job_can_be_cancelled_and_a_failed_one_gives_its_cause(send, visit, dataset):
    failing, waiting = (start_job("prune", dataset, strategy="random") for _ in range(2))
    assert "data-refresh" in visit("job", waiting.pk).text
    assert ">Cancelled<" in send("cancel-job", [waiting.pk], "").text
    run_waiting_jobs()
    page = visit("job", failing.pk).text
    assert "clips has no references in its train split" in page
    assert "data-refresh" not in page


def test_curves_draw_only_what_was_measured(visit, dataset):
    curves = [{"epoch": n, "loss": 1 / n, "CIDEr": n / 10, "METEOR": None} for n in (1, 2)]
    captioner = Captioner.objects.create(name="mine", settings={}, epochs=2, curves=curves)
    figure = visit("curves", captioner.pk).text
    assert ">CIDEr<" in figure
    assert ">METEOR<" not in figure


def test_deleting_asks_first_and_names_what_goes(admin_client, dataset, make_campaign):
    address = reverse("delete-dataset", args=[dataset.pk])
    assert "24 references" in admin_client.get(address).text
    assert Dataset.objects.exists()
    admin_client.post(address)
    assert not Dataset.objects.exists()
    used = admin_client.post(reverse("delete-dataset", args=[make_campaign("pilot").dataset_id]))
    assert (used.status_code, "1 campaign: pilot" in used.text) == (409, True)


def test_a_split_is_redone_only_after_its_preview(send, dataset):
    dataset.videos.update(split="train")
    redo = {"validate": 0, "test": 25, "seed": 0, "redo": "on"}
    preview = send("dataset", [dataset.pk], "split", **redo)
    assert "This moves 3 videos from train to test" in preview.text
    assert not dataset.videos.filter(split="test").exists()
    send("dataset", [dataset.pk], "split", agreed="on", **redo)
    assert dataset.videos.filter(split="test").count() == 3


def test_a_rename_shows_at_once_in_the_table(send, visit, dataset):
    visit("dataset", dataset.pk, wait=1)
    system = dataset.systems.get(name="good")
    assert (
        "already a system named" in send("rename-system", [system.pk], "rename", name="fair").text
    )
    assert "Renamed good to ours." in send("rename-system", [system.pk], "rename", name="ours").text
    assert "ours" in visit("dataset", dataset.pk, wait=1).context["standings"].corpus


def test_a_video_or_its_references_go_after_a_question(send, visit, dataset):
    keys = [dataset.pk, dataset.videos.get(name="v0").pk]
    assert "2 references of 1 video" in visit("delete-references", *keys).text
    send("delete-references", keys, "")
    assert "3 captions" in visit("delete-video", *keys).text
    assert (dataset.videos.count(), Reference.objects.count()) == (12, 22)
    assert "Deleted the video v0." in send("delete-video", keys, "").text
    assert dataset.videos.count() == 11


def test_the_form_says_that_another_datasets_captioner_has_the_name(send, dataset, make_dataset):
    Captioner.objects.create(
        name="A", dataset=make_dataset("theirs"), settings={"model": "scn"}, epochs=1
    )
    train = {"name": "A", "model": "scn", "preset": "laptop", "seed": 1, "replace": "on"}
    assert "trained on another dataset" in send("workbench", [dataset.pk], "train", **train).text
    assert not Job.objects.exists()


def test_a_cancelled_job_offers_resume(send, dataset):
    job = start_job("metrics", dataset)
    assert reverse("resume-job", args=[job.pk]) in send("cancel-job", [job.pk], "").text
    assert "badge queued" in send("resume-job", [job.pk], "").text
    assert [done.state for done in run_waiting_jobs()] == ["done"]


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [("extract", {}), ("prune", {"strategy": "random"}), ("train", {"model": "scn", "name": "A"})],
)
def test_a_failed_job_asks_for_no_terminal_command(dataset, kind, arguments):
    dataset.videos.update(file="")
    start_job(kind, dataset, **arguments)
    [job] = run_waiting_jobs()
    assert job.state == "failed"
    assert "dacap" not in job.message


def test_a_choice_of_fields_is_stored_only_once_it_has_been_seen(send, dataset):
    def choose(page, do, field):
        choice = {"key": page.context["key"], "choosing": "on", "text_field": field}
        return send("upload", [dataset.pk, "captions"], do, **choice)

    page = upload(send, dataset, "captions", "video,caption,response\nv0,a cook,<b>a dog</b>\n")
    assert (page.status_code, "--text-field" in page.text) == (400, False)
    assert "&lt;b&gt;a dog" in page.text
    assert "<b>a dog" not in page.text
    page = choose(choose(page, "reread", "response"), "confirm", "caption")
    assert "captions from caption." in page.text
    assert "mine" not in captions_of(dataset)
    choose(page, "confirm", "caption")
    assert captions_of(dataset)["mine"] == {"v0": "a cook"}
