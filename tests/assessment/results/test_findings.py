import io
import json
from statistics import fmean, stdev
from unittest.mock import Mock

import pytest
from django.core.management import call_command

from assessment.campaigns.creating import create_campaign
from assessment.campaigns.estimate import estimate_campaign
from assessment.collection.admission import OPEN_LINK, admit
from assessment.collection.offering import claim_hit
from assessment.collection.saving import Answer, save_rating
from assessment.results.findings import campaign_findings, campaign_result, campaign_scores
from captioning.datasets.importing import store_captions, store_references
from captioning.metrics.evaluator import Evaluator
from captioning.metrics.learned import facts
from captioning.models import TrainingRecord
from captioning.scores.stored_scores import score_dataset
from tests.fixtures import careful_score, careless_score, do_hit


def results(dacap, *options):
    return json.loads(dacap("results", "study", "--json", "--metrics", "bleu", *options))


def test_scores_equal_those_worked_out_from_the_ratings(dacap, make_campaign):
    items = list(do_hit(make_campaign()).hit.items.all())
    every = [careful_score(item) for item in items]
    result = results(dacap)
    assert [system["name"] for system in result["systems"]] == ["good", "fair", "poor"]
    for system in result["systems"]:
        raw = fmean(careful_score(item) for item in items if system["name"] in item.systems)
        assert system["raw"] == pytest.approx(raw)
        assert system["z"] == pytest.approx((raw - fmean(every)) / stdev(every))
    references = [careful_score(item) for item in items if item.kind == "reference"]
    assert result["human"]["raw"] == pytest.approx(fmean(references))
    assert "design:guarded-36+6+6+6|sound:off" in result["signature"]


def test_everyone_who_rates_a_caption_counts(make_campaign):
    campaign = make_campaign(ratings=3)
    do_hit(campaign)
    alone = campaign_result(campaign).systems[0].raw
    do_hit(campaign, lambda item: careful_score(item) - 3)
    do_hit(campaign, lambda item: careful_score(item) - 6)
    best = campaign_result(campaign).systems[0]
    assert (best.raw, best.captions, best.ratings) == (pytest.approx(alone - 3), 12, 36)


def test_unfinished_and_dropped_work_does_not_count(make_campaign):
    campaign = make_campaign(ratings=2)
    do_hit(campaign)
    before = campaign_result(campaign).systems
    do_hit(campaign, careless_score)
    save_rating(claim_hit(admit(campaign, OPEN_LINK)).token, 1, Answer(0))
    after = campaign_result(campaign)
    assert after.systems == before
    assert sorted(verdict.status for verdict in after.assessors) == ["dropped", "kept"]


@pytest.mark.parametrize("method", ["guarded", "classic"])
def test_the_ratings_file_gives_the_same_result_with_its_overrules(
    dacap, make_campaign, tmp_path, method
):
    campaign = make_campaign(systems=("good", "=1+1", "Human", "007"), ratings=2)
    careless = do_hit(campaign, careless_score).assessor
    do_hit(campaign)
    do_hit(campaign)
    results(dacap, "--method", method)
    dacap("campaign", "overrule", "study", careless, "keep", "--reason", "Asked | answered")
    (tmp_path / "ratings.csv").write_text(dacap("campaign", "ratings", "study"))
    from_file = json.loads(dacap("score", tmp_path / "ratings.csv", "--method", method, "--json"))
    stored = results(dacap, "--method", method)
    for system in stored["systems"]:
        del system["metrics"]
    for key in ("signature", "systems", "human", "pairs", "assessors"):
        assert from_file[key] == stored[key]
    assert f"{careless}=keep" in stored["signature"]


def test_importing_again_changes_no_result(dacap, make_campaign):
    campaign = make_campaign()
    do_hit(campaign)
    before = results(dacap)
    store_captions(campaign.dataset, "good", {"v0": "something else"}, replace=True)
    store_references(campaign.dataset, {"v1": ["another sentence"]}, {})
    campaign.dataset.systems.filter(name="poor").delete()
    campaign.revision = "uncached"
    campaign.save()
    assert results(dacap) == before


def test_metrics_cover_the_split_and_not_the_sample(make_dataset):
    dataset = make_dataset(videos=40)
    findings = campaign_findings(create_campaign("study", dataset, videos=12))
    whole = score_dataset(dataset, metrics=["cider"])
    assert findings.metrics["good"]["CIDEr"] == whole["good"].corpus["CIDEr"] > 0
    assert len(findings.scores["good"].videos) == 40


def test_with_no_ratings_the_result_says_so(dacap, make_campaign):
    make_campaign()
    result = results(dacap)
    assert (result["headline"], result["systems"]) == ("There are no ratings yet.", [])
    assert "There are no ratings yet." in dacap("results", "study", "--metrics", "bleu")
    assert dacap("campaign", "ratings", "study").startswith("assessor,hit,system,video,kind,score")


def test_a_system_named_human_is_never_a_degraded_caption_s_original(make_campaign):
    campaign = make_campaign(systems=("good", "Human"))
    do_hit(campaign, lambda item: {"reference": 90, "degraded": 50}.get(item.kind, 10))
    assert campaign_result(campaign).assessors[0].degraded_drop == 40


def test_an_imported_metric_is_printed_on_its_own_scale(dacap, make_campaign, tmp_path):
    do_hit(make_campaign())
    rows = [f"{s},v{n},{x}" for s, x in (("good", 4), ("fair", 3), ("poor", 1)) for n in range(12)]
    (tmp_path / "judge.csv").write_text("\n".join(["system,video,judge", *rows]))
    dacap("add", "scores", "study-clips", tmp_path / "judge.csv")
    printed = dacap("results", "study", "--metrics", "bleu", "--intervals", "--trust")
    best = next(line for line in printed.splitlines() if line.split()[:2] == ["1", "good"])
    assert best.split()[-1] == "4.000"
    assert "Paired test on CIDEr" in printed
    assert ["judge", "36"] in [line.split()[:2] for line in printed.splitlines()]


def test_rating_a_captioner_on_its_training_videos_is_warned_of_at_every_step(make_dataset):
    dataset = make_dataset()
    record = TrainingRecord.objects.create(
        dataset=dataset, trained={"v1": "", "v2": ""}, selected={}
    )
    dataset.systems.filter(name="good").update(training_record=record)
    dataset.videos.update(digest="")
    campaign = create_campaign("study", dataset)

    def warnings(notes):
        return [note for note in notes if "good: its captioner was trained on 2 of the 12" in note]

    assert warnings(estimate_campaign(dataset).notes) == warnings(campaign.notes) != []
    assert len(warnings(campaign_findings(campaign).notes)) == 1
    # As one that an earlier version made.
    campaign.notes = []
    do_hit(campaign)
    assert len(warnings(campaign_findings(campaign).notes)) == 1


def test_the_ranking_and_the_files_do_not_wait_for_a_metric(
    make_campaign, fake_java, monkeypatch, tmp_path
):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    do_hit(make_campaign())
    fake_java("exit 1")
    monkeypatch.setattr(Evaluator, "_meteor_statistics", interrupt)
    printed = io.StringIO()
    for command in (["results", "study"], ["export", "study", "table.tex", "--out", tmp_path]):
        with pytest.raises(KeyboardInterrupt):
            call_command(*command, stdout=printed, stderr=io.StringIO())
    assert "95% interval" in printed.getvalue() and "good" in (tmp_path / "table.tex").read_text()


def test_export_says_once_which_metrics_long_captions_go_without(
    make_campaign, fake_java, tmp_path
):
    do_hit(campaign := make_campaign())
    fake_java("exit 1")
    for clip in campaign.clips.all():
        clip.captions = {name: "the dog " * (500 + n) for n, name in enumerate(clip.captions)}
        clip.save()
    said = io.StringIO()
    call_command("export", "study", "table.md", out=tmp_path, stdout=io.StringIO(), stderr=said)
    left_out = [line.split()[0] for line in said.getvalue().splitlines() if "is left out" in line]
    assert left_out == ["CIDEr", "METEOR"]
    assert "CIDEr is left out" in (tmp_path / "table.md").read_text()


def test_a_large_campaigns_ranking_comes_before_even_the_quick_metrics(
    make_campaign, monkeypatch, tmp_path
):
    do_hit(campaign := make_campaign())
    monkeypatch.setattr("assessment.results.findings.FEW_CAPTIONS", 1)
    monkeypatch.setattr(Evaluator, "score_all", Mock(side_effect=KeyboardInterrupt))
    for command in (["results", "study"], ["export", "study", "--out", tmp_path]):
        printed = io.StringIO()
        with pytest.raises(KeyboardInterrupt):
            call_command(*command, stdout=printed, stderr=printed)
        assert campaign_result(campaign).headline in " ".join(printed.getvalue().split())


def test_the_ranking_comes_before_a_stored_metric_is_computed_with_another_model(
    make_campaign, monkeypatch
):
    do_hit(campaign := make_campaign())
    monkeypatch.setattr(facts, "Facts", Mock())
    facts.Facts.return_value.score = lambda cases: [[0.5] * 3] * len(cases)
    campaign_scores(campaign, ["facts"])
    facts.Facts.side_effect = KeyboardInterrupt
    printed = io.StringIO()
    with pytest.raises(KeyboardInterrupt):
        other = ("--metrics", "facts", "--facts-model", "other")
        call_command("results", "study", *other, stdout=printed, stderr=io.StringIO())
    assert "95% interval" in printed.getvalue()
