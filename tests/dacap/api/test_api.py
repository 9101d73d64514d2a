import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from assessment.models import Campaign, Rating
from captioning.models import Caption, Reference
from tests.fixtures import careless_score, do_hit


def upload(api, dataset, what, name, content, status=200, **options):
    form = {"what": what, "files": [SimpleUploadedFile(name, content)], **options}
    return api("post", f"datasets/{dataset}/uploads/", form, status, "multipart")


def test_uploads_are_previewed_or_stored(api, tiny_video):
    dataset = api("post", "datasets/", {"name": "d"}, 201)["id"]
    seen = upload(api, dataset, "references", "r.json", b'{"a": ["a cat"]}', preview=True)
    assert (seen["summary"], Reference.objects.count()) == ("1 reference for 1 video", 0)
    api("post", f"datasets/{dataset}/uploads/confirm/", {"key": seen["key"]})
    upload(api, dataset, "captions", "s.csv", b"video,caption\na,a dog\n")
    assert "already has" in upload(api, dataset, "captions", "s.tsv", b"a\tx\n", 400)["detail"]
    (video,) = api("get", f"datasets/{dataset}/videos/", {"search": "dog"})["results"]
    assert (video["references"], video["captions"]) == (["a cat"], {"s": "a dog"})

    job = upload(api, dataset, "videos", "a.mp4", tiny_video.read_bytes())["job"]
    assert "unfinished job" in api("delete", f"datasets/{dataset}/", status=400)["detail"]
    assert api("post", f"jobs/{job['id']}/cancel/")["state"] == "cancelled"
    assert "1 reference" in api("get", f"datasets/{dataset}/deletion/")["goes"]
    api("delete", f"datasets/{dataset}/", status=204)
    assert not Caption.objects.exists()


def test_a_job_takes_only_the_arguments_that_were_given(api, make_dataset):
    path = f"datasets/{make_dataset().pk}/jobs/train/"
    job = api("post", path, {"model": "scn", "name": "mine", "epochs": 2}, 202)
    assert (job["kind"], job["arguments"]) == (
        "train",
        {"model": "scn", "name": "mine", "epochs": 2},
    )
    assert "model" in api("post", path, {"model": "other", "name": "mine"}, 400)


def test_a_study_from_estimate_to_table(api, dacap, make_dataset):
    size = {"dataset": make_dataset().pk, "ratings": 2, "reward": "1.50"}
    estimate = api("post", "campaigns/estimate/", size)
    assert (estimate["hits"], estimate["cost"]) == (1, "3.00")
    created = api("post", "campaigns/", {"name": "c", **size}, 201)
    campaign, path = Campaign.objects.get(), f"campaigns/{created['id']}"
    assert created["link"] == f"http://testserver/r/{campaign.token}/"
    careless = do_hit(campaign, careless_score).assessor
    do_hit(campaign)
    assert api("get", f"{path}/progress/")["assignments_needed"] == 1

    verdicts = [one["verdict"]["status"] for one in api("get", f"{path}/assessors/")["results"]]
    assert verdicts == ["dropped", "kept"]
    overrule = f"{path}/assessors/{careless.pk}/overrule/"
    assert "needs a reason" in api("post", overrule, {"kept": True}, 400)["detail"]
    assert api("post", overrule, {"kept": True, "reason": "Asked"})["verdict"]["status"] == "kept"

    printed = json.loads(dacap("results", "c", "--json", "--metrics", "bleu"))
    assert api("get", f"{path}/results/") == printed
    assert api("get", f"{path}/results/", {"method": "classic"})["method"] == "classic"
    worst = api("get", f"{path}/captions/", {"order": "worst", "page_size": 2})
    assert (worst["count"], [one["system"] for one in worst["results"]]) == (36, ["poor", "poor"])
    assert rb"\toprule" in api("get", f"{path}/exports/table.tex/")

    api("delete", f"{path}/assessors/{careless.pk}/", status=204)
    assert (api("delete", f"{path}/")["state"], Rating.objects.count()) == ("archived", 54)


def test_steering_and_recruiting(api, make_campaign):
    path = f"campaigns/{make_campaign().pk}"
    assert api("post", f"{path}/pause/")["state"] == "paused"
    assert api("patch", f"{path}/", {"assessors_per_hit": 3})["attempts_per_hit"] == 6
    assert "detail" in api("patch", f"{path}/", {"texts": {"no such key": "x"}}, 400)
    invited = api("post", f"{path}/invitations/", {"people": ["p1", "p2"]})["invited"]
    assert api("get", f"{path}/invitations/")["results"] == invited
    assert api("post", f"{path}/panels/", {"id_parameter": "pid"})["link"].endswith("?pid=")


def test_a_page_of_videos_takes_the_same_queries_at_any_size(api, make_dataset):
    counts = []
    for size in (2, 30):
        path = f"datasets/{make_dataset(f'd{size}', size).pk}/videos/"
        with CaptureQueriesContext(connection) as queries:
            page = api("get", path, {"page_size": 20})
        counts.append(len(queries))
        assert (page["count"], len(page["results"])) == (size, min(size, 20))
    assert counts[0] == counts[1]


def test_a_form_gets_the_same_defaults_as_json(api, make_dataset):
    form = {"name": "c", "dataset": make_dataset().pk}
    created = api("post", "campaigns/", form, 201, "multipart")
    assert (created["uniform_text"], created["sound"]) == (True, False)


def test_a_refused_upload_offers_its_fields_and_is_read_again(api):
    dataset = api("post", "datasets/", {"name": "d"}, 201)["id"]
    content = b"video,caption,response\nv1,a man runs,<think>Hm.</think>two dogs bark\n"
    refused = upload(api, dataset, "captions", "s.csv", content, 400, strip_reasoning=True)
    assert refused["detail"].endswith("Choose with text_field.")
    assert refused["fields"]["caption"] == "a man runs"
    choice = {"key": refused["key"], "text_field": "response"}
    seen = api("post", f"datasets/{dataset}/uploads/reread/", choice, encoding="multipart")
    assert seen["fields_read"] == ["s.csv: Ids were read from video and captions from response."]
    api("post", f"datasets/{dataset}/uploads/confirm/", {"key": seen["key"]})
    assert Caption.objects.get().text == "two dogs bark"
