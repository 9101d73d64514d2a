import json

import numpy as np
import pandas as pd
import pytest

from assessment.formats.ratings import score_file, write_ratings
from assessment.method import Overrule, Rounds, score
from assessment.method.ranking.families import Families
from assessment.method.result.looks import Course, Look, Trial
from assessment.method.rounds.size import expected_share, greatest_videos
from assessment.method.signature import only_differences
from assessment.results.reports.text import render_result
from benchmarks import rounds as simulated
from benchmarks.paid_studies import Study
from benchmarks.questions import with_questions
from captioning.errors import UserError
from tests.rated import as_json


def start(qualities, until="best", videos=240, per_screen=4, people=None, **options):
    study = Study(qualities, videos, np.random.default_rng(0), per_screen, people, hit_size=48)
    return study, Rounds(until, study.names, videos, rounds=3, **options)


@pytest.fixture(scope="module")
def finished():
    study, rounds = start((0, 0, -1.5, -3))
    return study.run(rounds), study.ratings, rounds


def test_the_first_step_rates_every_system():
    step = Rounds(until="best", systems=["A", "B", "C"], videos=900, rounds=6).next(None)
    assert (step.done, step.systems, step.videos, step.result) == (False, list("ABC"), 150, None)


def test_beaten_systems_leave_and_equal_ones_spend_the_videos(finished):
    result, _, rounds = finished
    assert [look.systems for look in rounds.course.looks] == [tuple("0123"), *[tuple("01")] * 2]
    assert [system.cluster for system in result.systems] == [1, 1, 2, 3]
    assert "|until:best|looks:3/3|spending:t^1.5|ended:videos|" in result.signature
    assert "because the videos were spent" in " ".join(result.notes)
    assert {pair.within_margin for pair in result.pairs} == {None}
    assert any("tends to be too large" in note for note in result.notes)
    assert "allowing for the looks" in render_result(result)


def test_under_ranking_the_best_leaves_and_the_close_ones_stay():
    study, rounds = start((2, 0, 0), "ranking")
    study.run(rounds)
    assert rounds.course.looks[0].remaining == ("1", "2")


def test_a_look_is_stricter_than_a_single_test():
    study, rounds = start((0, -0.3))
    study.rate(study.names, range(80))
    looked, plain = rounds.next(study.ratings).result, score(study.ratings)
    assert looked.pairs[0].p == pytest.approx(plain.pairs[0].p / (1 / 3) ** 1.5, rel=1e-3)
    assert np.ptp(looked.systems[0].interval) > 1.3 * np.ptp(plain.systems[0].interval)


def test_the_export_alone_gives_the_same_result(finished, tmp_path):
    result, ratings, rounds = finished
    ratings = rounds.record(ratings.assign(anchor="0")).sample(frac=1, random_state=0)
    (path := tmp_path / "r.csv").write_text(write_ratings(ratings, settings=rounds.settings))
    again = score_file(path)
    assert again.rounds == result.rounds
    assert [(p.p, p.significant) for p in again.pairs] == [
        (p.p, p.significant) for p in result.pairs
    ]
    assert [s.z for s in again.systems] == pytest.approx([s.z for s in result.systems], abs=1e-12)
    assert as_json(again)["rounds"]["ended"] == "videos"


def test_an_export_that_lost_its_looks_is_refused(finished):
    _, ratings, rounds = finished
    with pytest.raises(UserError, match="not the whole record"):
        score(rounds.record(ratings).drop(index=2))
    with pytest.raises(UserError, match="lack the column `looks`"):
        score(ratings, settings=rounds.settings)
    with pytest.raises(UserError, match="cannot change after a look"):
        score(rounds.record(ratings), margin=0.5)


def test_a_restart_or_a_repeated_call_changes_nothing(finished):
    result, ratings, _ = finished
    stored = start((0,) * 4)[1].to_dict()
    for number in (1, 1, 2, 3, 3):
        rounds = Rounds.from_dict(json.loads(json.dumps(stored)))
        step = rounds.next(ratings[ratings["round"] <= number], human=False)
        stored = rounds.to_dict()
        assert rounds.next(None).videos == step.videos
    assert step.result == result


def test_looks_are_final_when_verdicts_change(finished):
    result, ratings, rounds = finished
    later = score(rounds.record(ratings), overrules={"0": Overrule(False, "a bot")})
    assert sorted(p.p for p in later.pairs) == sorted(p.p for p in result.pairs)
    assert any("have changed since the last look" in note for note in later.notes)


def test_a_finding_that_the_ratings_no_longer_bear_out_is_not_claimed(finished):
    _, ratings, rounds = finished
    swapped = score(rounds.record(ratings.replace({"system": {2: 3, 3: 2}})))
    assert not swapped.pairs[-1].significant
    assert any("do not bear that out" in note for note in swapped.notes)


def test_nothing_is_significant_before_a_look(finished):
    ratings = finished[1].query("round == 1")
    assert {pair.p for pair in score(start((0,) * 4)[1].record(ratings)).pairs} == {1}


def test_a_cut_spends_only_its_share_and_can_be_reopened():
    study, rounds = start((0, 0))
    study.rate(study.names, range(40))
    step = rounds.next(study.ratings, laid_out=40, cut="budget")
    assert (step.done, step.ended, rounds.course.looks[0].share) == (True, "budget", 40 / 240)
    rounds.reopen()
    assert rounds.next(None).videos == 40


@pytest.mark.parametrize("kept", [0, 1])
def test_a_round_with_hardly_any_assessors_settles_nothing(kept):
    study, rounds = start((0, -3))
    study.rate(study.names, range(80))
    dropped = {str(one): Overrule(False, "a bot") for one in range(kept, study.hits)}
    step = rounds.next(study.ratings, overrules=dropped)
    assert (step.systems, rounds.course.looks[0].share < 0.1) == (["0", "1"], True)
    study.rate(study.names, range(80, 160))
    assert rounds.next(study.ratings, overrules=dropped).ended == "answered"


def test_the_chosen_question_decides():
    study, rounds = start((0, 0), headline="fluency")
    study.rate(study.names, range(80))
    ratings = with_questions(study.ratings, study.rng)
    worse = ratings["system"].eq(0) & ratings["question"].eq("fluency")
    ratings["score"] = (ratings["score"] - 30 * worse).clip(0)
    step = rounds.next(ratings, keep_all=True)
    assert step.result.headline.startswith("On fluency, 1 is best")
    assert not step.result.questions["accuracy"].pairs[0].significant
    assert score(rounds.record(ratings), keep_all=True) == step.result


def test_withdrawn_and_renamed_systems(finished):
    result, ratings, stored = finished
    step = start((0,) * 4)[1].next(ratings.query("round == 1"), roles={"1": "withdrawn"})
    assert step.ended == "answered"
    rounds = Rounds.from_dict(stored.to_dict())
    rounds.rename({"3": "9"})
    renamed = score(rounds.record(ratings.replace({"system": {3: 9}})))
    assert (renamed.pairs[-1].worse, renamed.pairs[-1].p) == ("9", result.pairs[-1].p)


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize(("per_screen", "people"), [(4, None), (1, None), (4, 5), (1, 5)])
def test_leaving_does_not_move_the_rest(per_screen, people, numbered):
    study = Study((0, 0, -2, -2.5), 600, np.random.default_rng(0), per_screen, people)
    rounds = Rounds("best", study.names, 1200, 4)

    def look():
        ratings = study.ratings.query("kind == 'system'")
        return rounds.next(ratings if numbered else ratings.drop(columns="round"), keep_all=True)

    study.rate(study.names, range(300))
    before = look().result
    study.rate(["0", "1"], range(300, 600), harsher=10)
    after = look().result
    assert len(rounds.course.looks) == 2
    assert [s.z for s in after.systems] == pytest.approx([s.z for s in before.systems], abs=0.07)


def test_equal_systems_are_seldom_told_apart_and_clear_ones_cheaply():
    _, results = simulated.in_rounds((0, 0), "ranking", 12)
    assert simulated.share(results, simulated.any_difference) <= 2 / 12
    cost, results = simulated.in_rounds((0, -0.4), "best", 12)
    assert cost < 0.33
    assert simulated.share(results, simulated.first_is_best) == 1


def test_a_margin_ends_a_study_of_equal_systems():
    study, rounds = start((0, 0), videos=600, margin=0.4)
    result = study.run(rounds)
    assert (rounds.course.ended, rounds.course.videos_used < 600) == ("answered", True)
    assert " is the same as " in result.headline
    assert "|margin:0.4|" in result.signature


def test_the_leader_is_no_worse_than_a_system_that_its_equal_beat():
    trials = (
        Trial("A", "B", 0, 1, 1e-6, 1e-6),
        Trial("A", "C", 0.3, 0.5),
        Trial("B", "C", 0.3, 1e-6),
    )
    look = Look(10, 1, 10, 30, 30, tuple("ABC"), {"": trials})
    above, no_worse = Families(
        0.1, course=Course("best", tuple("ABC"), 10, 1, 0.1, looks=(look,))
    ).by_looks
    assert above[0, 2] > 0.05 > no_worse[0, 2]
    assert no_worse[2, 0] == 1


def test_the_margins_findings_are_those_of_the_interval(finished):
    ratings = finished[1].query("round == 2")
    low, high = score(ratings).pairs[0].interval
    margins = -low * 0.99, -low * 1.01, high * 1.01
    results = [score(ratings, margin=margin) for margin in margins]
    assert [r.pairs[0].within_margin for r in results] == [None, "no worse", "same"]
    assert " is no worse than " in results[1].headline


def test_differences_alone_are_scaled_to_all_videos():
    study, _ = start((0, -1))
    study.rate(study.names, range(100))
    agreed = study.ratings.head(2).assign(
        kind="system", system=[0, 1], video=999, item=-1, screen=99
    )
    ratings = pd.concat([study.ratings, agreed.assign(score=50)])
    scaled, plain = score(ratings, settings=only_differences(100, 400)), score(study.ratings)
    assert scaled.pairs[0].gap == pytest.approx(plain.pairs[0].gap / 4, rel=0.003)
    assert scaled.systems[0].z - scaled.systems[1].z == pytest.approx(scaled.pairs[0].gap, rel=0.05)
    assert scaled.pairs[0].significant
    assert scaled.pairs[0].ties == pytest.approx(0.75 + plain.pairs[0].ties / 4, abs=0.01)


def test_the_planner_expects_to_pay_less_for_a_clearer_answer():
    assert (greatest_videos(1000), greatest_videos(1000, 1)) == (1150, 1000)
    shares = [expected_share("best", 4, apart=apart) for apart in (0, 1, 50)]
    assert shares[0] > 0.97 > 0.7 > shares[1] > 0.4 > shares[2] == pytest.approx(1 / 6)
    assert expected_share("ranking", 4) > shares[1]


@pytest.mark.parametrize(
    "wrong",
    [{"until": "sure"}, {"systems": "AA"}, {"rounds": 0}, {"videos": 5}, {"margin": float("nan")}],
)
def test_a_plan_that_makes_no_sense_is_refused(wrong):
    with pytest.raises(UserError):
        Rounds(**{"until": "best", "systems": "AB", "videos": 60} | wrong)
