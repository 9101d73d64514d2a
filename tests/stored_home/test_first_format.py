"""A home and a backup that version 0.1.0 wrote. Never make them again: add a newer pair instead.

They hold 12 drawn clips, their features, a training set, two tiny captioners, an imported metric,
and a campaign with simulated ratings, an overrule and an unfinished HIT.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.services import environment_for, run_dacap

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected.json").read_text())


@pytest.fixture
def run(tmp_path):
    def run(*arguments):
        done = run_dacap(environment_for(tmp_path / "home"), *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def check_results(run):
    result = json.loads(run("results", "first", "--json", "--metrics", "bleu"))
    systems = {system["name"]: system | system["metrics"] for system in result["systems"]}
    assert list(systems) == list(EXPECTED["systems"])
    for name, figures in EXPECTED["systems"].items():
        assert {key: systems[name][key] for key in figures} == pytest.approx(figures)
    assert systems["lookalike"]["judge"] == pytest.approx(EXPECTED["judge"])
    assert [verdict["id"] for verdict in result["assessors"] if verdict["kept"]] == EXPECTED["kept"]


def test_the_first_home_opens_whole(run, tmp_path):
    ZipFile(HERE / "home.zip").extractall(tmp_path / "home")
    check_results(run)
    ratings = run("campaign", "ratings", "first", "--unfinished")
    assert len(ratings.splitlines()) - 1 == EXPECTED["ratings"]
    for model, captions in EXPECTED["captions"].items():
        run("caption", model, "--dataset", "shapes", "--split", "all", "--out", tmp_path / "c.json")
        assert json.loads((tmp_path / "c.json").read_text()) == captions


def test_a_campaign_from_before_exports_were_recorded_may_have_one_out(run, tmp_path):
    ZipFile(HERE / "home.zip").extractall(tmp_path / "home")
    code = "from assessment.models import Campaign; print(Campaign.objects.get().handed_out)"
    assert run("shell", "--verbosity", "0", "--command", code).strip() == "True"


def test_earlier_hits_keep_their_codes_and_claim_no_pay_that_was_not_recorded(run, tmp_path):
    ZipFile(HERE / "home.zip").extractall(tmp_path / "home")
    with closing(sqlite3.connect(next((tmp_path / "home").glob("d*.sqlite3")))) as old, old:
        old.execute("UPDATE assessment_campaign SET reward = 9")
        done = "SELECT id, code FROM assessment_assignment WHERE finished_at IS NOT NULL"
        codes = dict(old.execute(done))
        old.execute(
            "UPDATE assessment_rating SET score = NULL WHERE assignment_id = ?", [max(codes)]
        )
    listed = run("codes", "first")
    assert all(code in listed for code in codes.values())
    run("export", "first", "methods.txt", "--out", tmp_path, "--metrics", "bleu")
    assert "is taken to have earned 9.00" in (tmp_path / "methods.txt").read_text()


def test_the_first_backup_restores(run, tmp_path):
    run("restore", HERE / "backup.zip")
    check_results(run)
    assert len(list((tmp_path / "home/files/videos").rglob("*.mp4"))) == 12
