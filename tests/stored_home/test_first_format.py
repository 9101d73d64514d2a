"""A home and a backup that version 0.1.0 wrote. Never make them again: add a newer pair instead.

They hold 12 drawn clips, their features, a training set, two tiny captioners, an imported metric,
and a campaign with simulated ratings, an overrule and an unfinished HIT.
"""

import json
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


def test_the_first_backup_restores(run, tmp_path):
    run("restore", HERE / "backup.zip")
    check_results(run)
    assert len(list((tmp_path / "home/files/videos").rglob("*.mp4"))) == 12
