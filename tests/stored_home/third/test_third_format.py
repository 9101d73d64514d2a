"""A home and a backup that version 0.3.0 wrote. Never make them again: add a newer pair instead.

They hold 24 drawn clips and a shared task of three teams, with a viewer and a released leaderboard.
Its campaign has simulated ratings of descriptions: two questions, marks, rounds and a late system.
"""

import json
from pathlib import Path

import pytest

from tests.stored_home.opening import opened
from tests.stored_home.third.reading import read_back

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected.json").read_text())


@pytest.mark.parametrize("stored", ["home.zip", "backup.zip"])
def test_it_opens_whole(stored, tmp_path):
    found = read_back(opened(HERE / stored, tmp_path))
    assert found["figures"] == pytest.approx(EXPECTED["figures"])
    assert found["facts"] == EXPECTED["facts"]
