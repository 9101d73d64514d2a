"""What leaves the organisers' hands, from a campaign that holds much that must not."""

import csv
import io
import json
import re
import zipfile

import pytest

from assessment.campaigns.administration import overrule_verdict
from assessment.campaigns.creating import create_campaign
from assessment.campaigns.joining import add_systems
from assessment.campaigns.presentation import present_system
from assessment.collection.admission import admit
from assessment.results.findings import campaign_findings, campaign_result
from assessment.results.reports.exports import export
from assessment.results.reports.leaderboard import Board
from assessment.results.reports.standings import standings_of
from captioning.datasets.importing import store_captions
from captioning.models import Reference
from tests.fixtures import do_hit
from tests.rounds import rate, scorer

MERITS = {"alpha": 85, "bravo": 84, "charlie": 30, "delta": 55, "echo": 65}
FIRST = ["alpha", "bravo", "charlie", "delta"]


@pytest.fixture
def dataset(make_dataset):
    dataset = make_dataset(videos=24, systems=())
    for system in MERITS:
        said = {f"v{n}": f"<i>{system[::-1]}</i> sees thing {n} there" for n in range(24)}
        store_captions(dataset, system, said)
    return dataset


@pytest.fixture
def campaign(dataset):
    campaign = create_campaign("task", dataset, systems=FIRST, ratings=2, hit_size=40)
    known = do_hit(campaign, scorer(MERITS), admit(campaign, "panel", "panel-id-77")).assessor
    rate(campaign, scorer(MERITS))
    overrule_verdict(known, True, "a friend of ours")
    return campaign


def files(campaign, name):
    with zipfile.ZipFile(io.BytesIO(export(campaign, name))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def board(campaign, pseudonyms=False):
    return Board(campaign, standings_of(campaign, campaign_findings(campaign)), pseudonyms)


def test_the_leaderboard_has_the_results_own_figures(campaign):
    site, result = files(campaign, "leaderboard.zip"), campaign_result(campaign)
    rows = json.loads(site["leaderboard.json"])["rankings"][0]["systems"]
    assert [(r["name"], r["cluster"], r["z"], (r["low"], r["high"])) for r in rows] == [
        (one.name, one.cluster, one.z, one.interval) for one in result.systems
    ]
    assert [row["cluster"] for row in rows] == [1, 1, 2, 3]
    table = list(csv.DictReader(io.StringIO(site["leaderboard.csv"])))
    assert [float(row["z"]) for row in table] == [one.z for one in (*result.systems, result.human)]
    assert "charlie" in site["index.html"]


def test_a_report_has_its_place_its_tests_and_its_own_captions(campaign):
    report, result = board(campaign).report("delta"), campaign_result(campaign)
    ranking = report["rankings"][0]
    assert (ranking["own"]["place"], ranking["competing"]) == (3, 4)
    tests = {test["against"]: test for test in ranking["tests"]}
    assert {name: test["finding"] for name, test in tests.items()} == {
        "alpha": "worse",
        "bravo": "worse",
        "charlie": "better",
    }
    pair = next(pair for pair in result.pairs if (pair.better, pair.worse) == ("alpha", "delta"))
    assert [tests["alpha"][key] for key in ("gap", "low", "high", "p")] == [
        *(-pair.gap, -pair.interval[1], -pair.interval[0], pair.p)
    ]
    own = result.captions[result.captions["system"] == "delta"]["z"]
    assert (report["best"][0]["z"], report["worst"][0]["z"]) == (own.max(), own.min())
    best = report["best"][0]
    assert best["caption"] == f"<i>atled</i> sees thing {best['video'][1:]} there"
    page = files(campaign, "team-reports.zip")["04-delta.html"]
    assert "delta is in place 3 of 4, in cluster 2" in page
    assert "&lt;i&gt;atled" in page
    assert "<i>" not in page


@pytest.mark.parametrize("suffix", ["", "-pseudonyms"])
def test_nothing_else_gets_out(campaign, suffix):
    present_system(campaign, "bravo", "bravo-label", "withdrawn")
    present_system(campaign, "charlie", role="out-of-competition")
    secrets = ["bravo", "panel-id-77", "a friend", "assessor", campaign.token]
    secrets += campaign.assessors.values_list("pseudonym", flat=True)
    secrets += Reference.objects.values_list("text", flat=True)
    everything = files(campaign, f"team-reports{suffix}.zip")
    assert list(everything) == ["01-alpha.html", "03-charlie.html", "04-delta.html"]
    assert "charlie is out of competition" in everything["03-charlie.html"]
    for name, text in (everything | files(campaign, f"leaderboard{suffix}.zip")).items():
        others = [system for system in MERITS if system not in name]
        hidden = [*secrets, *(system[::-1] for system in others), *others * bool(suffix)]
        assert [secret for secret in hidden if secret in text] == [], name


def test_a_late_system_is_marked_and_moves_no_pseudonym(campaign):
    before = board(campaign, pseudonyms=True).names
    assert all(re.fullmatch("Run [0-9A-F]{4}", name) for name in before.values())
    add_systems(campaign, ["echo"])
    rate(campaign, scorer(MERITS))
    after = board(campaign, pseudonyms=True)
    assert before.items() < after.names.items()
    rows = after.leaderboard()["rankings"][0]["systems"]
    assert [row["name"] for row in rows if row["late"]] == [after.names["echo"]]
    assert len(after.report("echo")["rankings"][0]["tests"]) == 4


def test_each_question_is_ranked_with_the_headlines_first(dataset):
    from numpy.random import default_rng

    from assessment.collection.simulation import simulate_assessor
    from assessment.method.quality.personas import CAREFUL

    dataset.simulated = True
    options = {"questions": "detailed", "headline": "coverage", "until": "best", "rounds": 2}
    campaign = create_campaign("task", dataset, systems=FIRST[::2], per_screen=2, **options)
    for seed in range(4):
        simulate_assessor(campaign, CAREFUL, lambda _, text: "ahpla" in text, default_rng(seed))
    report = board(campaign).report("alpha")
    asked = [ranking["question"] for ranking in report["rankings"]]
    assert (asked[0], sorted(asked)) == ("coverage", ["accuracy", "coverage", "overall"])
    coverage = campaign_result(campaign).questions["coverage"]
    assert report["rankings"][0]["own"]["z"] == coverage.systems[0].z
    assert any("allow for the looks" in note for note in report["notes"])
    assert all("simulated" in text.lower() for text in files(campaign, "leaderboard.zip").values())


def test_an_unrated_campaign_says_that_it_has_no_ranking(make_campaign):
    assert files(make_campaign(), "leaderboard.zip") == {"README.txt": "There is no ranking yet.\n"}


def test_equal_runs_share_a_place_in_an_order_that_gives_no_name_away(dataset):
    twins = ["delta", *(f"delta{n}" for n in range(7))]
    for twin in twins:
        store_captions(dataset, twin, {f"v{n}": f"a twin of {n}" for n in range(24)}, replace=True)
    campaign = create_campaign("task", dataset, systems=["alpha", *twins, "charlie"], hit_size=40)
    rate(campaign, scorer(MERITS))
    hidden = board(campaign, pseudonyms=True)
    ranking = hidden.report("alpha")["rankings"][0]
    assert [row["place"] for row in ranking["systems"]] == [1, *[2] * 8, 10]
    in_order = sorted(hidden.names[twin] for twin in twins)
    assert [row["name"] for row in ranking["systems"][1:-1]] == in_order
    assert [test["against"] for test in ranking["tests"][:-1]] == in_order
    assert "delta6 shares place 2 of 10" in hidden.report_page("delta6")


def test_raw_scores_are_rounded_as_in_the_organisers_table(campaign):
    shown = board(campaign)
    shown.standings["rankings"][0]["scores"][0]["raw"] = 170.25
    assert f"<td>{170.25:.1f}</td>" in shown.files()["index.html"]
