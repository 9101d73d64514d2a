"""Undoing mistakes through the API."""

from captioning.models import Job, Reference


def test_patch_renames_within_the_dataset(api, make_dataset):
    dataset, other = make_dataset(), make_dataset("other")
    system = f"datasets/{dataset.pk}/systems/{dataset.systems.get(name='good').pk}/"
    assert api("patch", system, {"name": " ours "})["name"] == "ours"
    assert "already" in api("patch", f"datasets/{dataset.pk}/", {"name": "other"}, 400)["detail"]
    assert other.systems.filter(name="good").exists()


def test_removals_can_be_previewed(api, make_dataset):
    dataset = make_dataset()
    path, chosen = f"datasets/{dataset.pk}/removals/", {"what": "videos", "videos": ["v0"]}
    goes = {"goes": ["1 video", "2 references", "3 captions"]}
    assert api("post", path, chosen | {"preview": True}) == goes
    api("post", path, {"what": "videos"}, 400)
    api("post", path, {"what": "references", "videos": []}, 400)
    assert api("post", path, chosen) == goes
    api("post", path, {"what": "references"})
    assert (dataset.videos.count(), Reference.objects.count()) == (11, 0)


def test_a_redone_split_can_be_previewed(api, make_dataset):
    dataset = make_dataset(videos=10)
    dataset.videos.update(split="train")
    path, shares = f"datasets/{dataset.pk}/split/redo/", {"validate_share": 0}
    seen = api("post", path, shares | {"preview": True})
    assert seen["notes"][0].startswith("This moves 2 videos from train to test")
    assert api("post", path, shares) == seen
    assert dataset.videos.filter(split="test").count() == 2


def test_a_job_resumes_and_its_message_names_no_flag(api, make_dataset):
    job = api("post", f"datasets/{make_dataset().pk}/jobs/metrics/", {}, 202)["id"]
    api("post", f"jobs/{job}/cancel/")
    assert api("post", f"jobs/{job}/resume/")["state"] == "queued"
    Job.objects.update(message="Choose another name (--name).")
    assert api("get", f"jobs/{job}/")["message"] == "Choose another name."
