import json

import numpy as np
import pandas as pd
import pytest

from assessment.formats.ratings import score_file, write_ratings
from assessment.method import score
from assessment.method.rounds.late import Joining, plan_joining
from benchmarks.paid_studies import Study
from benchmarks.rounds import late_system
from captioning.errors import UserError


def joined(per_screen=4, harsher=0, shared=0, videos=200):
    """System 3 joins, with the caption of system 1 on `shared` videos in 10."""
    study = Study((0, -0.5, -1, 0.5), videos, np.random.default_rng(0), per_screen)
    study.rate(list("012"), range(videos))
    before = score(study.ratings)
    captions = {
        str(video): {"0": "a", "1": "b", "2": "c", "3": "b" if video % 10 < shared else "d"}
        for video in range(videos)
    }
    joining = plan_joining(before, ["3"], captions, 2, per_screen)
    if joining.fresh:
        study.rate(["3", *joining.ties], [int(video) for video in joining.fresh], harsher)
    return before, joining, study.ratings


def lead(result, over="1"):
    [pair] = [pair for pair in result.pairs if {pair.better, pair.worse} == {"3", over}]
    return pair.gap if pair.better == "3" else -pair.gap


@pytest.mark.parametrize("per_screen", [1, 2, 4])
def test_the_first_systems_stay_as_they_stood(per_screen):
    before, joining, ratings = joined(per_screen, harsher=15, shared=3)
    after = score(joining.record(ratings))
    assert joining.ties == (("0",) if per_screen == 2 else ("0", "2"))
    for old, new in zip(before.systems, after.systems[1:], strict=True):
        figures = [(row.raw, row.z, *row.interval, row.ratings) for row in (old, new)]
        assert figures[0] == pytest.approx(figures[1], rel=1e-6)
    assert [p.p for p in after.pairs[3:]] == pytest.approx([p.p for p in before.pairs], rel=1e-5)
    assert after.late == ("3",)
    assert "|late:3=2|" in after.signature
    assert any("new family" in note for note in after.notes)


@pytest.mark.parametrize("per_screen", [1, 4])
def test_harsher_assessors_do_not_move_a_late_system(per_screen):
    usual, harsh = (
        score(joining.record(ratings), keep_all=True)
        for _, joining, ratings in (joined(per_screen, harsher) for harsher in (0, 20))
    )
    assert lead(harsh) == pytest.approx(lead(usual), abs=0.02)
    assert harsh.systems[0].z == pytest.approx(usual.systems[0].z, abs=0.02)


@pytest.mark.parametrize("finished", [1, 0.5])
def test_reused_and_fresh_videos_count_equally(finished):
    before, joining, ratings = joined(shared=8, videos=1000)
    assert (joining.ties, len(joining.reused), len(joining.fresh)) == (("1",), 600, 150)
    late_hits = ratings.query("round == 2")["hit"]
    after = score(joining.record(ratings[ratings["hit"] <= late_hits.quantile(finished)]))
    # It is as far above system 1, on a fifth of the videos, as system 0 is above system 2.
    assert lead(after) == pytest.approx(before.pairs[1].gap / 5, abs=0.045)


def test_a_copy_of_a_rated_system_costs_nothing():
    _, joining, ratings = joined(shared=10)
    assert joining.fresh == ()
    assert lead(score(joining.record(ratings))) == pytest.approx(0, abs=1e-6)


def test_a_late_system_is_not_shown_before_its_round_has_ratings():
    before, joining, ratings = joined(shared=5)
    assert score(joining.record(ratings.query("round == 1"))) == before


def test_the_record_and_the_export_give_the_same_result(tmp_path):
    _, joining, ratings = joined(shared=3)
    assert Joining.from_dict(json.loads(json.dumps(joining.to_dict()))) == joining
    assert joining.renamed({"1": "B"}).reused["0"] == {"3": "B"}
    (path := tmp_path / "r.csv").write_text(write_ratings(joining.record(ratings)))
    assert score_file(path) == score(joining.record(ratings))


def test_a_second_late_system_leaves_the_first_in_place():
    _, first, ratings = joined()
    before = score(first.record(ratings))
    again = ratings.query("round == 2").replace({"system": {3: 4}})
    again = again.assign(round=3, item=again["item"] + len(ratings), assessor=again["hit"] + 500)
    second = Joining(3, ("4",), first.ties, first.fresh, {})
    after = score(second.record(first.record(pd.concat([ratings, again]))))
    z = {system.name: system.z for system in after.systems}
    assert [z["3"], z["4"]] == pytest.approx([before.systems[0].z] * 2)


def test_a_late_system_is_cheap_and_its_intervals_cover():
    cost, _, coverage, _ = late_system(8, harsher=15)
    assert cost <= 0.6
    assert coverage >= 0.8


def test_what_cannot_join_is_refused():
    before, *_ = joined()
    with pytest.raises(UserError, match="1 has already been rated"):
        plan_joining(before, ["1"], {}, 2)
    with pytest.raises(UserError, match="There are 0"):
        plan_joining(before, ["3"], {}, 2)
