"""A home and a backup that version 0.2.0 wrote. Never make them again: add a newer pair instead.

They hold 24 drawn clips, a tiny captioner with the record of its videos, and a campaign of three
captions a screen with simulated ratings: a small panel, an extension, a renamed system that is out
of competition, a reworded statement, an erased assessor and an unfinished HIT.
"""

import json
from pathlib import Path

import pytest

from tests.stored_home.opening import opened

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected.json").read_text())


@pytest.mark.parametrize("stored", ["home.zip", "backup.zip"])
def test_it_opens_whole(stored, tmp_path):
    run = opened(HERE / stored, tmp_path)
    result = json.loads(run("results", "second", "--json", "--metrics", "bleu"))
    rows = {row["name"]: row["z"] for row in (*result["systems"], *result["out_of_competition"])}
    assert rows == pytest.approx(EXPECTED["z"])
    assert [pair["p"] for pair in result["pairs"]] == pytest.approx(EXPECTED["p"])
    assert result["agreement"] == pytest.approx(EXPECTED["agreement"])
    assert any("its captioner was trained on" in note for note in result["notes"])
    assert run("campaign", "pay", "second").splitlines() == EXPECTED["pay"]
    ratings = run("campaign", "ratings", "second", "--unfinished")
    assert len(ratings.splitlines()) - 1 == EXPECTED["ratings"]
