import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models.functions import Now

from captioning.datasets.importing import store_captions
from captioning.errors import UserError
from captioning.jobs import cancel_job, queues, resume_job, start_job
from captioning.jobs.running import Cancelled, RowProgress, perform
from captioning.jobs.states import STALE_AFTER, claim
from captioning.jobs.uploads import discard_uploads, keep_uploads
from captioning.jobs.worker import sweep
from captioning.models import Dataset, Job
from captioning.support.storage import stored_names
from tests.jobs import run_waiting_jobs
from tests.services import free_port


@pytest.fixture
def dataset(db, settings, tmp_path):
    settings.HOME = tmp_path
    return Dataset.objects.create(name="clips")


def add_videos(dataset, **contents):
    files = [SimpleUploadedFile(f"{name}.mp4", content) for name, content in contents.items()]
    return start_job("videos", dataset, uploads=keep_uploads(files))


def test_uploaded_videos_are_added_and_their_uploads_removed(dataset, tiny_video):
    add_videos(dataset, **{"a café": tiny_video.read_bytes()})
    [job] = run_waiting_jobs()
    assert (job.state, job.summary, job.stage) == ("done", "1 video file", "Adding videos")
    video = dataset.videos.get()
    assert (video.name, list(stored_names(""))) == ("a café", [video.file])


def test_a_failure_gives_its_cause_and_leaves_nothing(dataset):
    add_videos(dataset, broken=b"not a video")
    [job] = run_waiting_jobs()
    assert (job.state, "broken.mp4" in job.message) == ("failed", True)
    assert (dataset.videos.count(), list(stored_names(""))) == (0, [])


def test_an_unforeseen_error_is_named_too(dataset):
    start_job("extract", dataset, frames="many")
    [job] = run_waiting_jobs()
    assert (job.state, job.message.partition(":")[0]) == ("failed", "TypeError")


def test_a_job_cannot_be_pointed_at_other_stored_files(make_dataset):
    dataset = make_dataset()
    before = list(stored_names(""))
    start_job("videos", dataset, uploads="videos")
    assert run_waiting_jobs()[0].message == "The uploaded files are gone. Upload them again."
    assert list(stored_names("")) == before


def test_metrics_are_computed(make_dataset):
    start_job("metrics", make_dataset(), metrics=["bleu"])
    assert run_waiting_jobs()[0].summary == "Scored 3 systems"


def test_a_wrong_kind_or_argument_is_refused_at_once(dataset):
    with pytest.raises(UserError, match="no job of the kind 'dance'"):
        start_job("dance", dataset)
    with pytest.raises(UserError, match="missing a required argument: 'strategy'"):
        start_job("prune", dataset)
    assert not Job.objects.exists()


def test_a_queued_job_is_cancelled_at_once(dataset):
    job = add_videos(dataset, a=b"x")
    cancel_job(job)
    assert (job.state, claim(job.pk)) == ("cancelled", None)


def test_a_running_job_stops_at_its_next_report(dataset, tiny_video):
    job = add_videos(dataset, a=tiny_video.read_bytes())
    run = claim(job.pk)
    cancel_job(job)
    assert job.state == "cancelling"
    perform(run)
    job.refresh_from_db()
    assert (job.state, dataset.videos.count()) == ("cancelled", 0)


def test_a_job_waits_for_the_work_that_it_reads(dataset):
    videos, extract = add_videos(dataset, a=b"x"), start_job("extract", dataset)
    elsewhere = start_job("extract", Dataset.objects.create(name="other"))
    assert claim(extract.pk) is None
    assert claim(elsewhere.pk)
    cancel_job(videos)
    assert claim(extract.pk)
    assert claim(extract.pk) is None


def test_each_kind_goes_to_its_own_queue(dataset, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        extract, metrics = start_job("extract", dataset), start_job("metrics", dataset)
    assert [queues.take(name) for name in ("cpu", "cpu", "gpu")] == [metrics.pk, None, extract.pk]


def test_a_job_started_while_redis_is_down_is_found_later(
    dataset, settings, django_capture_on_commit_callbacks
):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"
    with django_capture_on_commit_callbacks(execute=True):
        job = start_job("metrics", dataset)
    settings.REDIS_URL = ""
    sweep("cpu")
    assert queues.take("cpu") == job.pk


def test_only_a_stale_job_is_queued_again_and_its_old_run_is_then_shut_out(dataset):
    job = start_job("metrics", dataset)
    old = claim(job.pk)
    sweep("cpu")
    assert queues.take("cpu") is None
    Job.objects.update(heartbeat=Now() - 2 * STALE_AFTER)
    sweep("cpu")
    new = claim(queues.take("cpu"))
    with pytest.raises(Cancelled):
        RowProgress(old)("Old", 1, 2)
    perform(old)
    RowProgress(new)("New", 1, 2)
    job.refresh_from_db()
    assert (job.state, job.stage) == ("running", "New")


def test_a_cancelled_job_resumes_while_its_files_are_kept(dataset, tiny_video):
    job, expired = (add_videos(dataset, a=tiny_video.read_bytes()) for _ in range(2))
    cancel_job(job)
    cancel_job(expired)
    discard_uploads(expired.arguments["uploads"])
    with pytest.raises(UserError, match="no longer kept"):
        resume_job(expired)
    resume_job(job)
    resume_job(job)
    [done] = run_waiting_jobs()
    assert (done, done.state, dataset.videos.count()) == (job, "done", 1)
    with pytest.raises(UserError, match="this one is done"):
        resume_job(done)


def test_a_resumed_job_has_no_consent_to_discard_newer_work(dataset):
    def resumed(job):
        cancel_job(job)
        resume_job(job)
        return job.arguments["replace"]

    assert not resumed(start_job("train", dataset, model="scn", name="A", replace=True))
    uploads = keep_uploads([SimpleUploadedFile("a.mp4", b"x")])
    assert not resumed(start_job("videos", dataset, uploads=uploads, replace=True))
    job = start_job("caption", dataset, captioner="A", replace=True)
    assert resumed(job)
    store_captions(dataset, "A", {"v1": "newer work"})
    assert not resumed(job)
