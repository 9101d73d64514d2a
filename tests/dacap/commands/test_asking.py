"""Prompted captioners and the learned metrics, through each way in."""

import io
import json
from pathlib import Path

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from assessment.campaigns.creating import create_campaign
from assessment.collection.admission import OPEN_LINK, admit
from assessment.collection.saving import Answer, record_hit
from assessment.models import Campaign, Rating
from assessment.results.findings import campaign_findings, campaign_scores
from captioning.datasets.browsing import standings
from captioning.datasets.importing import get_dataset, store_captions, store_references
from captioning.datasets.importing_videos import add_videos
from captioning.datasets.queries import captions_of
from captioning.errors import UserError
from captioning.metrics.learned.options import MetricOptions
from captioning.models import Job, StoredMemo
from captioning.prompted.asking import Asker, at_most
from captioning.scores.stored_scores import add_scores, metric_options, score_dataset
from tests.captioning.prompted.stand_in import KEY, completion, error
from tests.captioning.tiny_models import COLOURS, colour_of
from tests.fixtures import careful_score
from tests.jobs import run_waiting_jobs

SEEN = {colour: f"It is {colour}." for colour in COLOURS}


@pytest.fixture
def dataset(db, coloured, chat, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chat.answer = lambda one: SEEN[colour_of(one.pictures[0])] if one.pictures else "70"
    add_videos(dataset := get_dataset("clips"), [coloured])
    return dataset


@pytest.fixture
def caption(dacap, dataset, chat):
    start = "caption", "vlm", "--dataset=clips", "--model=m", f"--endpoint={chat.url}"
    return lambda *options: dacap(*start, *options)


@pytest.fixture
def described(dataset):
    store_references(dataset, {colour: [f"the {colour} park"] for colour in COLOURS}, {})
    store_captions(dataset, "a", {"red": "a red dog", "green": "a cat", "blue": "the man"})
    return dataset


def test_a_system_is_stored_with_its_settings_and_without_the_key(caption, dataset, chat, capsys):
    assert (
        caption("--prompt=Say 100%.", "--frames=2", "--out=o.json")
        == "vlm: 3 captions of clips (all)\n"
    )
    assert "This sends 3 requests to m at" in capsys.readouterr().err
    assert captions_of(dataset)["vlm"] == SEEN == json.loads(Path("o.json").read_bytes())
    system = dataset.systems.get()
    assert (system.settings["prompt"], system.settings["frames"]) == ("Say 100%.", 2)
    assert system.origin.startswith(f"m at {chat.url} (“Say 100%.”, 2 × 512 px, greedy, up to 512")
    call_command("dumpdata", "captioning", stdout=(stored := io.StringIO()))
    assert "It is red." in stored.getvalue() and KEY not in stored.getvalue()


def test_other_settings_need_replace_and_going_back_is_free(caption, chat):
    caption()
    with pytest.raises(UserError, match="already has a system named vlm"):
        caption("--prompt=Other")
    caption("--prompt=Other", "--replace")
    caption("--replace")
    caption()
    assert chat.paid == 6


def test_failures_and_cut_replies_are_named_and_a_second_run_fills_the_gap(
    caption, dataset, chat, capsys
):
    answers = {
        "red": error(400, "Filtered"),
        "green": completion("It\0 is", "length"),
        "blue": "Blue.",
    }
    chat.answer = lambda one: answers[colour_of(one.pictures[0])]
    caption()
    told = capsys.readouterr().err
    assert (
        "1 video got no caption. red: " in told and "cut off the reply for 1 video: green" in told
    )
    answers["red"] = "Red."
    caption()
    assert (captions_of(dataset)["vlm"], chat.paid) == (
        {"blue": "Blue.", "green": "It is", "red": "Red."},
        3,
    )


def test_a_person_at_the_terminal_is_asked_first(caption, chat, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", type("Terminal", (io.StringIO,), {"isatty": lambda _: True})("n\n")
    )
    with pytest.raises(UserError, match="Nothing was done"):
        caption()
    assert not chat.requests
    caption("--yes")


def test_loose_files_and_stray_options(dacap, dataset, chat, coloured):
    options = "--model=m", f"--endpoint={chat.url}"
    assert dacap("caption", "x", coloured / "red.mp4", *options) == "red\tIt is red.\n"
    with pytest.raises(UserError, match="These go with --model: endpoint"):
        dacap("caption", "x", "--dataset=clips", options[1])


def test_from_videos_alone_to_match_scores(dacap, dataset, coloured, tiny_model):
    model = f"--model={tiny_model('llava')}"
    for name, tokens in ("short", 5), ("long", 9):
        dacap(
            "caption",
            name,
            "--dataset=clips",
            model,
            f"--max-tokens={tokens}",
            f"--out={name}.json",
        )
    options = "--metrics=match", f"--videos={coloured}", f"--match-model={tiny_model('siglip')}"
    scores = json.loads(
        dacap("metrics", "short.json", "long.json", *options, "--intervals", "--json")
    )
    assert list(scores["bootstrap"]["intervals"]["long"]) == ["Match"]
    assert scores["signature"].startswith("match:")
    with pytest.raises(UserError, match=r"Give references \(--references\) for facts"):
        dacap("metrics", "short.json", "--metrics=facts,match")


def test_the_judge_in_the_terminal_beside_an_imported_metric_of_its_name(dacap, dataset, chat):
    Path("a.json").write_text(json.dumps(SEEN))
    Path("s.csv").write_text("system,video,Judge\na,red,4\n")
    Path("q.json").write_text('[{"name": "wrong", "statement": "It errs", "direction": "lower"}]')
    options = "--metrics=judge", f"--endpoint={chat.url}", "--judge-model=m", "--questions=q.json"
    for _ in range(2):
        printed = dacap(
            "metrics", "a.json", "--references=a.json", "--scores=s.csv", *options, "--json"
        )
        row = json.loads(printed)["systems"]["a"]
        assert (row["Judge"], row["Judge (imported)"], chat.paid) == (30, 4, 3)


def test_the_page_states_the_requests_before_any_job(admin_client, dataset, chat):
    url = reverse("workbench", args=[dataset.pk])
    fields = {"do": "prompt", "name": "vlm", "model": "m", "endpoint": chat.url}
    bill = admin_client.post(url, fields)
    assert "This sends 3 requests to m" in bill.text and not Job.objects.exists()
    for _ in range(2):
        admin_client.post(url, fields | {"confirm": bill.context["bill"].key})
    assert [job.state for job in run_waiting_jobs()] == ["done"] * 2
    assert (captions_of(dataset)["vlm"], chat.paid) == (SEEN, 3)
    refused = admin_client.post(url, fields | {"endpoint": "nowhere"})
    assert refused.status_code == 400 and "An endpoint is an address" in refused.text


def test_the_page_computes_match_with_no_references(admin_client, dataset, tiny_model):
    store_captions(dataset, "a", SEEN)
    url = reverse("dataset", args=[dataset.pk])
    admin_client.post(
        url, {"do": "metrics", "metrics": "match", "match_model": tiny_model("siglip")}
    )
    assert [job.state for job in run_waiting_jobs()] == ["done"]
    assert admin_client.get(url, {"wait": 1}).context["metrics"] == ["Match", "length"]
    dataset.videos.filter(name="red").update(digest="another")
    assert admin_client.get(url, {"wait": 1}).context["metrics"] == []


def test_the_api_sends_only_what_was_agreed_to(admin_client, described, chat, tiny_model):
    def post(kind, **given):
        url = f"/api/datasets/{described.pk}/jobs/{kind}/"
        return admin_client.post(url, given, content_type="application/json")

    asked = {"name": "vlm", "model": "m", "endpoint": chat.url}
    assert (post("prompt", **asked).status_code, post("prompt", **asked).json()["requests"]) == (
        409,
        3,
    )
    assert post("prompt", **asked, requests=3).status_code == 202
    judging = {"metrics": ["judge", "facts"], "endpoint": chat.url, "judge_model": "m"}
    judging |= {"questions": "detailed", "facts_model": tiny_model("entailment")}
    assert post("metrics", **judging).json()["requests"] == 6
    post("metrics", **judging, requests=6)
    # By then there is a second system, which doubles the number.
    assert "This sends 12 requests" in run_waiting_jobs()[1].message
    post("metrics", **judging, requests=12)
    run_waiting_jobs()
    found = admin_client.get(f"/api/datasets/{described.pk}/metrics/").json()
    assert (found["corpus"]["vlm"]["Judge-coverage"], chat.paid) == (70, 15)
    assert {"Facts-F", "Judge"} < found["uncertainty"]["intervals"]["a"].keys()
    assert "model-labelled" in " ".join(found["notes"])


def test_a_campaign_shows_the_judge_as_a_metric_and_never_pays_unasked(
    admin_client, make_dataset, chat
):
    chat.answer = lambda request: "70"
    dataset = make_dataset()
    given = {"metrics": ["judge"], "endpoint": chat.url, "judge_model": "m", "requests": 36}
    admin_client.post(
        f"/api/datasets/{dataset.pk}/jobs/metrics/", given, content_type="application/json"
    )
    run_waiting_jobs()
    dataset.refresh_from_db()
    assert campaign_scores(create_campaign("one", dataset))["good"].corpus["Judge"] == 70
    assert not Rating.objects.exists()
    store_captions(dataset, "new", {f"v{n}": f"thing {n}" for n in range(12)})
    with pytest.raises(UserError, match="not agreed to: This sends 12 requests"):
        campaign_scores(create_campaign("two", dataset), ["judge"])


@pytest.mark.parametrize("way", ["terminal", "page", "api"])
def test_the_judge_is_asked_a_campaigns_own_questions(way, dacap, admin_client, make_dataset, chat):
    chat.answer = lambda request: "20" if "It rambles" in request.text else "60"
    questions = [
        {"name": "true", "statement": "It is true", "measures": "both"},
        {"name": "long", "statement": "It rambles", "direction": "lower"},
    ]
    campaign = create_campaign("study", dataset := make_dataset(), questions=questions)
    hit, now = campaign.hits.first(), timezone.now()
    answers = [Answer([[careful_score(item)] * 2], 1) for item in hit.items.order_by("position")]
    record_hit(admit(campaign, OPEN_LINK), hit, answers, now, now)
    people = campaign_findings(campaign).result.to_dict()
    given = {"metrics": ["judge"], "endpoint": chat.url, "judge_model": "m"}
    if way == "terminal":
        dacap("results", "study", "--metrics=judge", f"--endpoint={chat.url}", "--judge-model=m")
    elif way == "page":
        url, given = reverse("results", args=[campaign.pk]), given | {"do": "metrics"}
        bill = admin_client.post(url, given)
        assert "This sends 72 requests" in bill.text and not chat.paid
        admin_client.post(url, given | {"confirm": bill.context["bill"].key})
    else:
        url = f"/api/campaigns/{campaign.pk}/jobs/metrics/"
        due = admin_client.post(url, given, content_type="application/json")
        assert (due.status_code, due.json()["requests"], chat.paid) == (409, 72, 0)
        admin_client.post(url, given | {"requests": 72}, content_type="application/json")
    run_waiting_jobs()
    findings = campaign_findings(Campaign.objects.get())
    row = findings.metrics["good"]
    assert (row["Judge-true"], row["Judge-long"], row["Judge"], chat.paid) == (60, 80, 70, 72)
    assert findings.result.to_dict() == people
    assert any("model-labelled" in note for note in findings.warnings)
    dacap("campaign", "columns", "study", "judge-long")
    assert "Judge-long" in dacap("results", "study", "--metrics=bleu")
    dataset.refresh_from_db()
    assert metric_options(dataset).questions == MetricOptions().questions


def test_scores_imported_under_the_new_names_stay_as_they_were(described):
    Path("s.csv").write_text("system,video,WMD,judge\na,red,1.5,4\n")
    add_scores(described, Path("s.csv"))
    row = standings(described).corpus["a"]
    assert (row["WMD"], row["judge"]) == (1.5, 4)


def test_a_request_that_the_judge_refused_is_made_again_next_time(described, chat):
    options = MetricOptions(endpoint=chat.url, judge_model="m")
    asker = Asker(StoredMemo(), at_most(3))
    for response, mean in (error(400), 70), ("40", 60), ("0", 60):
        chat.answer = lambda one, response=response: response if "a cat" in one.text else "70"
        score_dataset(described, metrics=["judge"], options=options, asker=asker)
        assert standings(described).corpus["a"]["Judge"] == mean
    assert chat.paid == 3
