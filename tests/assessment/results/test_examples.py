import pytest

from assessment.campaigns.progress import scores_by_kind
from assessment.models import Rating
from assessment.results.examples import captions_behind
from assessment.results.findings import campaign_findings
from assessment.results.metric_jobs import start_scoring
from captioning.datasets.importing import store_captions
from captioning.errors import UserError
from captioning.models import StoredScore
from captioning.scores.imported_scores import add_scores
from tests.fixtures import careful_score, do_hit
from tests.jobs import run_waiting_jobs


def by_video(item):
    """Rates good's caption of v0 at 40, of v1 at 45, and so on."""
    return 40 + 5 * int(item.clip.name[1:]) if item.systems == ["good"] else careful_score(item)


@pytest.fixture
def campaign(make_campaign):
    campaign = make_campaign()
    do_hit(campaign, by_video)
    return campaign


def test_best_and_worst_show_the_campaigns_own_copy(campaign):
    store_captions(campaign.dataset, "good", {"v0": "changed"}, replace=True)
    best, worst = (captions_behind(campaign, "good", order) for order in ("best", "worst"))
    assert [(one.video, one.raw) for one in best[:2]] == [("v11", 95), ("v10", 90)]
    assert (worst[0].captions, worst[0].ratings) == (("a chef carries a basket",), 1)
    assert worst[0].video_url == f"/{campaign.clips.first().file}"
    assert (len(best), len(captions_behind(campaign))) == (12, 36)


@pytest.mark.parametrize("sign", [1, -1])
def test_disputed_captions_come_first_whichever_way_a_metric_runs(campaign, tmp_path, sign):
    agreeing = {f"v{n}": n for n in range(12)} | {"v8": 0.5}
    rows = [f"good,{video},{sign * value}" for video, value in agreeing.items()]
    (tmp_path / "scores.csv").write_text("\n".join(["system,video,score", *rows]))
    add_scores(campaign.dataset, tmp_path / "scores.csv", "mine")
    first = captions_behind(campaign, "good", "disputed", "mine")[0]
    assert (first.video, first.raw, first.metric) == ("v8", 80, sign * 0.5)


def test_a_metric_reaches_captions_that_nobody_rated(make_campaign):
    campaign = make_campaign()
    examples = captions_behind(campaign, "fair", metric="CIDEr")[:]
    values = [one.metric for one in examples]
    assert values == sorted(values, reverse=True)
    assert sum(values) / 12 == pytest.approx(campaign_findings(campaign).metrics["fair"]["CIDEr"])
    assert {(one.z, one.ratings) for one in examples} == {(None, 0)}


def test_the_human_row_shows_the_references_that_were_rated(campaign):
    rated = Rating.objects.filter(item__kind="reference")
    assert {(one.video, *one.captions, one.raw) for one in captions_behind(campaign, "Human")} == {
        *rated.values_list("item__clip__name", "item__caption", "score")
    }


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"system": "nobody"}, "no system 'nobody'"),
        ({"metric": "SPICE"}, "no metric 'SPICE'"),
        ({"order": "disputed"}, "Name the metric"),
        ({"order": "latest"}, "no order"),
        ({"system": "Human", "metric": "CIDEr"}, "References have no metric"),
    ],
)
def test_a_question_without_an_answer_is_refused(campaign, question, cause):
    with pytest.raises(UserError, match=cause):
        captions_behind(campaign, **question)


def test_an_assessors_scores_come_by_kind(campaign):
    scores = scores_by_kind(campaign.assessors.get())
    sizes = {kind: len(own) for kind, own in scores.items()}
    assert sizes == {"system": 36, "reference": 6, "degraded": 6, "mismatch": 6}
    assert set(scores["mismatch"]) <= set(range(8, 15))


def test_one_job_stores_a_campaigns_metrics(make_campaign):
    campaign = make_campaign()
    assert start_scoring(campaign, ["cider"]) == start_scoring(campaign, ["bleu"])
    assert [job.summary for job in run_waiting_jobs()] == ["Scored 3 systems of study"]
    assert StoredScore.objects.count() == 3
