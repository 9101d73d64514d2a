import json
from dataclasses import replace

import numpy as np
import pytest

from assessment.formats.ratings import score_file
from assessment.method import score
from assessment.results.reports.text import render_result
from benchmarks.questions import Texts, false_overall, rated, with_questions
from captioning.errors import UserError
from tests import needs
from tests.rated import as_json


@pytest.fixture(scope="module")
def plain():
    return rated((0.5, 0, -0.5), 90, np.random.default_rng(0), 3, None)


@pytest.fixture(scope="module")
def asked(plain):
    ratings = with_questions(plain, np.random.default_rng(1)).reset_index(drop=True)
    turned = (ratings["question"] == "fluency") & (ratings["kind"] == "system")
    return ratings.assign(score=ratings["score"].mask(turned, 100 - ratings["score"]))


def test_the_dialogue_authors_z_for_every_question():
    result = score_file(needs.data("dialogue/run1.csv"), keep_all=True)
    official = json.loads(needs.data("dialogue/run1.official.json").read_text())
    found = {"overall": result, **result.questions}
    assert found.keys() == official.keys()
    for name, own in found.items():
        assert {s.name: s.z for s in own.systems} == pytest.approx(official[name], abs=1e-9)


def test_an_answer_given_three_times_is_no_more_evidence(plain):
    thrice = with_questions(plain, np.random.default_rng(0))
    thrice = score(thrice.assign(score=np.tile(plain["score"], 3)), keep_all=True)
    once = score(plain, keep_all=True)
    assert [s.ratings for s in thrice.systems] == [s.ratings for s in once.systems]
    assert [np.log(p.p) for p in thrice.pairs] == pytest.approx(
        [np.log(p.p) for p in once.pairs], rel=0.02
    )


@pytest.mark.parametrize(("per_screen", "people"), [(1, 3), (4, None)])
def test_correlated_questions_show_few_false_differences(per_screen, people):
    assert false_overall(per_screen, people, studies=14, videos=70) <= 0.15


def test_overall_is_the_mean_over_questions_when_answers_are_missing(asked):
    result = score(asked.sample(frac=0.8, random_state=0), keep_all=True)
    for system in result.systems:
        own = [s.z for q in result.questions.values() for s in q.systems if s.name == system.name]
        assert system.z == pytest.approx(np.mean(own), abs=1e-12)


def test_the_headline_rests_on_the_chosen_question(asked):
    overall = score(asked, keep_all=True)
    chosen = score(asked.assign(settings="headline:fluency"), keep_all=True)
    assert overall.headline.startswith("0 ")
    assert chosen.headline.startswith("On fluency, 2 ")
    assert chosen == score(asked, keep_all=True, headline="fluency")
    assert (chosen.systems, chosen.pairs) == (overall.systems, overall.pairs)
    assert "|headline:fluency|" in chosen.signature
    assert as_json(chosen)["questions"]["fluency"]["systems"][0]["name"] == "2"
    assert "Question: coverage" in render_result(chosen)
    with pytest.raises(UserError, match="Choose overall or accuracy or coverage or fluency"):
        score(asked, headline="truth")


def test_a_question_column_that_means_something_else_changes_only_the_notes(plain):
    result, usual = score(plain.assign(question=plain["video"])), score(plain)
    assert replace(result, notes=usual.notes) == usual
    assert any("`question` is passed over" in note for note in result.notes)


def test_rates_of_errors_count_each_video_and_item_once(asked):
    even = (asked["video"] % 2 == 0) & (asked["system"] == 0)
    result = score(asked.assign(words=50, minor=1, major=2 * even), keep_all=True)
    first, second, _ = sorted(result.marks, key=lambda rates: rates.name)
    assert (first.per_100_words, first.major_share, first.captions) == (4, 0.5, 90)
    assert (second.per_100_words, second.major_share) == (2, 0)
    assert second.major_share_interval[0] == 0 < 0.04 < second.major_share_interval[1] < 0.1
    assert "Errors per 100 words" in render_result(result)
    assert as_json(result)["marks"][0]["per_100_words"] == 4


def test_marks_without_lengths_give_the_share_alone(plain):
    [rates, *_] = score(plain.assign(minor=0, major=1)).marks
    assert (rates.per_100_words, rates.major_share, rates.major_share_interval[1]) == (None, 1, 1)


def test_intervals_of_marks_and_lengths_cover():
    assert min(Texts(per_screen=2, videos=100).coverage(20)) >= 0.85


def test_a_lead_that_is_all_length_goes_at_equal_length():
    result = score(Texts(per_doubling=1.5, per_screen=2).run(np.random.default_rng(0)))
    [pair], [equal] = result.pairs, result.lengths.pairs
    assert pair.significant
    assert equal.interval[0] < 0 < equal.interval[1] < pair.gap
    assert result.lengths.words["0"] / result.lengths.words["1"] == pytest.approx(1.4, abs=0.1)
    assert "At equal length" in render_result(result)


@pytest.mark.parametrize(("varies", "note"), [(8, "do not overlap enough"), (0, "vary too little")])
def test_lengths_that_cannot_tell(plain, varies, note):
    scatter = varies * (plain["video"] * (plain["system"] + 2) % 7)
    result = score(plain.assign(words=120 + 100 * plain["system"] + scatter))
    assert [pair["gap"] for pair in as_json(result)["lengths"]["pairs"]] == [None] * 3
    assert any(note in own for own in result.notes)
