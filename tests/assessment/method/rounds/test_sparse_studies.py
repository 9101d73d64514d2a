import numpy as np
import pandas as pd
import pytest

from assessment.method import Rounds, score
from assessment.results.reports.text import render_result
from tests.rated import as_json


def scraps(rng, systems, number):
    """A round of a few screens, with answers missing at random."""
    rows = [
        (f"a{person}", f"v{video}", video, system, f"{number}/{video}/{system}", question)
        for video in range(rng.integers(1, 14))
        for person in [rng.integers(3)]
        for system in [*systems, "Human"]
        for question in "pq"
    ]
    frame = pd.DataFrame(
        rows, columns=["assessor", "video", "screen", "system", "item", "question"]
    )
    item = pd.factorize(frame["item"])[0]
    frame = frame.assign(
        hit=1,
        round=number,
        kind=np.where(frame["system"] == "Human", "reference", "system"),
        score=rng.integers(0, rng.choice([1, 3, 50]), len(frame)) + 50 * (frame["system"] < "C"),
        **{name: rng.integers(0, 4, len(frame))[item] for name in ("words", "minor", "major")},
    )
    return frame[rng.random(len(frame)) < rng.choice([0.3, 0.8, 1])]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", [*range(8), 55])
def test_any_scraps_give_a_result_that_the_record_repeats(seed):
    rng = np.random.default_rng(seed)
    rounds = Rounds(rng.choice(["best", "ranking"]), "ABC", 30, 3, rng.choice([None, 0.5]))
    options = {"keep_all": True, "method": rng.choice(["guarded", "classic"])}
    hidden = [[], ["screen"], ["screen", "item", "words", "minor", "major"]][seed % 3]
    parts = []
    for number, systems in enumerate(["ABC", rng.choice(["AB", "ABC", "C"]), "ABD"], 1):
        parts.append(scraps(rng, systems, number).drop(columns=hidden))
        ratings = pd.concat(parts, ignore_index=True)
        result = rounds.next(ratings, **options).result
        if len(ratings):
            assert as_json(score(rounds.record(ratings), **options)) == as_json(result)
        assert result.signature in render_result(result)
    assert all(0 <= pair["p"] <= 1 for pair in as_json(score(ratings, **options))["pairs"])
