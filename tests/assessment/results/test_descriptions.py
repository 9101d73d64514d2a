"""The results of a study with questions, marks and long descriptions, in every way out."""

import csv
import io
import json
import subprocess
import zipfile
from itertools import groupby
from unittest import mock

import numpy as np
import pytest
from django.urls import reverse
from django.utils import timezone

from assessment.campaigns.administration import overrule_verdict
from assessment.campaigns.creating import create_campaign
from assessment.campaigns.presentation import present_system, reword_questions
from assessment.collection.admission import OPEN_LINK, admit
from assessment.collection.saving import Answer, record_hit
from assessment.formats.ratings import score_file
from assessment.method.text.marks import Marked
from assessment.results.findings import campaign_findings
from assessment.results.marks import marked_readings
from assessment.results.reports.exports import export, exports_of
from captioning.datasets.importing import store_captions
from captioning.errors import UserError
from tests import needs
from tests.fixtures import SCENES

WRONG = "<img>& 100%"
QUESTIONS = [
    {"name": "false_claims", "statement": "It says false things", "direction": "lower"}
    | {"measures": "accuracy"},
    {"name": "coverage", "statement": "It leaves nothing out"},
]
SENTENCES = [
    "A {2} {0} a {1} in the middle of the yard.",
    "The {2} looks closely at the {1} for a while.",
    "Then the {1} is turned over by the {2} twice.",
    "Next to the {1} the {2} stops and {0} it again.",
    "At one point the {2} lifts the {1} high up.",
    "Later the {2} puts the {1} down on the ground.",
    "In the end the {2} walks away from the {1}.",
    "Only the {1} of the {2} is left in view.",
]
# Where the sliders are set: exact is the truer, and wordy the more complete.
MERITS = {"exact": (10, 55), "wordy": (45, 95), "planted": (70, 70), "shortened": (15, 20)}


def answer(items, rng):
    scores, marks = [], []
    for item in items:
        merit = MERITS.get(item.systems[0] if item.systems else item.kind, (97, 3))
        scores.append([int(np.clip(one + rng.integers(-9, 10), 0, 100)) for one in merit])
        spans, at = [*item.planted], item.caption.find(WRONG)
        spans += [(at, at + len(WRONG))] * (item.kind == "system" and at >= 0)
        marks.append([Marked(*span, "major") for span in spans])
    return Answer(scores, 1, marks=marks, seconds_on_screen=60)


@pytest.fixture
def study(make_dataset):
    def rated(**options):
        dataset, rng = make_dataset(videos=24, systems=()), np.random.default_rng(0)
        scenes = {f"v{n}": SCENES[n * 101 % len(SCENES)] for n in range(24)}
        for system, least, more in (("exact", 4, ""), ("wordy", 5, f" A sign reads {WRONG}.")):
            captions = {
                video: " ".join(SENTENCES[: least + rng.integers(4)]).format(*scene) + more
                for video, scene in scenes.items()
            }
            store_captions(dataset, system, captions)
        options = {"questions": QUESTIONS, "mark_errors": True} | options
        campaign, now = create_campaign("study", dataset, **options), timezone.now()
        for hit in [*campaign.hits.all()] * 4:
            screens = groupby(hit.items.order_by("position"), lambda item: item.screen)
            answers = [answer(list(items), rng) for _, items in screens]
            record_hit(admit(campaign, OPEN_LINK), hit, answers, now, now)
        return campaign

    return rated


def rows(campaign, name, **options):
    return list(csv.DictReader(io.StringIO(export(campaign, name, **options).decode())))


@pytest.mark.parametrize("per_screen", [1, 2])
def test_the_bundle_scored_alone_gives_the_campaigns_result(study, tmp_path, per_screen):
    campaign = study(per_screen=per_screen, headline="coverage")
    zipfile.ZipFile(io.BytesIO(export(campaign, "bundle.zip"))).extractall(tmp_path)
    result = campaign_findings(campaign).result
    assert result.headline.startswith("On coverage, wordy is best")
    assert result.questions["false_claims"].systems[0].name == "exact"
    assert score_file(tmp_path / "ratings.csv").to_dict() == result.to_dict()

    shown = {row["item"]: row["caption"] for row in rows(campaign, "items.csv")}
    marks = list(csv.DictReader((tmp_path / "marks.csv").open(encoding="utf-8")))
    assert WRONG in {row["text"] for row in marks}
    assert all(shown[m["item"]][int(m["start"]) : int(m["end"])] == m["text"] for m in marks)
    assert "Question false_claims: It says false things" in (tmp_path / "README.txt").read_text()


def test_the_tables_hold_each_question_the_errors_and_the_lengths(study):
    campaign = study()
    table = {row["system"]: row for row in rows(campaign, "table.csv")}
    exact, wordy = table["exact"], table["wordy"]
    assert (exact["false_claims:cluster"], exact["coverage:cluster"]) == ("1", "2")
    assert (float(exact["major_share"]), float(wordy["major_share"])) == (0, 1)
    assert float(wordy["errors_per_100_words"]) == pytest.approx(100 / float(wordy["words"]))
    assert rows(campaign, "table.csv", question="coverage")[0]["z"] == wordy["coverage:z"]
    pairs = {row["question"]: row for row in rows(campaign, "pairs.csv")}
    assert [pairs[name]["better"] for name in ("false_claims", "coverage")] == ["exact", "wordy"]
    # Length adds nothing to these simulated scores.
    coverage = pairs["coverage"]
    assert float(coverage["equal_length_gap"]) == pytest.approx(float(coverage["gap"]), abs=0.1)
    caption = rows(campaign, "captions.csv")[0]
    mean = (float(caption["false_claims:z"]) + float(caption["coverage:z"])) / 2
    assert float(caption["z"]) == pytest.approx(mean)

    document = json.loads(export(campaign, "results.json", question="coverage"))
    assert document == json.loads(export(campaign, "results.json"))
    truth, cover = (
        own["trust"]["captions"]["metrics"][0] for own in document["questions"].values()
    )
    assert truth["pearson"] != cover["pearson"]
    for name in ("table.md", "report.html"):
        assert b"Errors per 100 words" in export(campaign, name)
    methods = export(campaign, "methods.txt").decode()
    for said in ("“It leaves nothing out” (coverage)", "planted false", "false_claims were turned"):
        assert said in methods
    assert "degraded" not in methods
    with pytest.raises(UserError, match="Choose from overall, false_claims, coverage"):
        export(campaign, "table.tex", question="style")


def test_every_file_is_written_and_the_latex_compiles(study, dacap, tmp_path):
    campaign = study()
    dacap("export", "study", "--out", tmp_path / "out", "--metrics", "bleu")
    assert {file.name for file in (tmp_path / "out").iterdir()} == set(exports_of(campaign))
    assert b"false_claims (z)" in (tmp_path / "out/questions.svg").read_bytes()
    assert "On coverage:" in dacap("results", "study", "--trust", "--metrics", "bleu")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{out/table}\end{document}"
    )
    command = [needs.program("pdflatex"), "-halt-on-error", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)


def test_the_page_shows_one_question_at_a_time_and_its_links_keep_to_it(study, admin_client):
    campaign = study(headline="coverage")
    address = reverse("results", args=[campaign.pk])
    for query, view, best in (
        ("", "coverage", "wordy"),
        ("?question=false_claims", "false_claims", "exact"),
        ("?question=nonsense", "coverage", "wordy"),
    ):
        page = admin_client.get(address + query)
        line, link, _ = page.context["rows"][0]
        assert (line.name, f"question={view}" in link) == (best, True)
        assert "On coverage, wordy is best" in page.text
        assert admin_client.get(link).context["page"][0].raw > 85
    for title in ("Marked errors", "Gaps at equal length", "Metrics against each question"):
        assert title in page.text


def test_the_page_and_the_exports_say_how_each_metric_orders_captions(study, admin_client):
    campaign = study(headline="coverage")
    trust = campaign_findings(campaign).on("coverage").trust
    cider = next(one for one in trust.captions.metrics if one.metric == "CIDEr")
    page = admin_client.get(reverse("results", args=[campaign.pk])).text
    for text in page, export(campaign, "report.html").decode():
        assert f"{cider.order.accuracy:.0%} of 24" in text and "too few videos" in text
    by_key = {(row["question"], row["metric"]): row for row in rows(campaign, "trust.csv")}
    row = by_key["coverage", "CIDEr"]
    assert float(row["within_r"]) == cider.within.pearson
    assert (row["caption_sure_gap"], row["caption_why_no_gap"]) == ("", "too few videos")
    assert row["r"] != by_key["false_claims", "CIDEr"]["r"]


def test_the_marked_texts_are_those_that_the_rates_count(study, admin_client):
    campaign = study()
    readings = marked_readings(campaign)
    assert [one.systems for one in readings] == [["wordy"]] * 4 * 24
    with mock.patch("assessment.results.marks.campaign_record", side_effect=AssertionError):
        assert marked_readings(campaign, "wordy") == readings
    dropped = campaign.assessors.first()
    overrule_verdict(dropped, False, "A trial.")
    present_system(campaign, "wordy", "Ours")
    assert dropped.pseudonym not in {one.assessor for one in marked_readings(campaign, "Ours")}

    address = reverse("marks", args=[campaign.pk])
    assert 'title="Major error">&lt;img&gt;&amp; 100%</mark>' in admin_client.get(address).text
    assert "No kept assessor has marked" in admin_client.get(f"{address}?system=0").text
    first = admin_client.get(f"/api/campaigns/{campaign.pk}/marks/").json()["results"][0]
    [(start, end, severity)] = first["marks"]
    assert (first["text"][start:end], severity, first["systems"]) == (WRONG, "major", ["Ours"])
    assert list(first["scores"]) == ["false_claims", "coverage"]


def test_the_method_quotes_the_questions_as_they_were_asked(study):
    campaign = study()
    reword_questions(campaign, [QUESTIONS[0], QUESTIONS[1] | {"statement": "It is whole"}])
    readme = zipfile.ZipFile(io.BytesIO(export(campaign, "bundle.zip"))).read("README.txt")
    for text in (export(campaign, "methods.txt"), readme):
        assert b"It leaves nothing out" in text
        assert b"It is whole" not in text
