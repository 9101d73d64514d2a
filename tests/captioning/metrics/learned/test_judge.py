import re
from math import isnan, nan

import numpy as np
import pytest

from captioning.errors import UserError
from captioning.metrics.learned.judge import read_score
from captioning.metrics.learned.options import Means, MetricOptions, Question
from captioning.metrics.systems import score_systems
from captioning.prompted.asking import Asker
from captioning.prompted.settings import Reply
from captioning.video.footage import footage_in
from tests.captioning.prompted.stand_in import error
from tests.captioning.tiny_models import COLOURS, colour_of

REFERENCES = {video: [f"it is {video}"] for video in COLOURS}


@pytest.mark.parametrize(
    ("text", "score"),
    [
        *((text, 85) for text in ("85", " **85**.\n", "85/100", "85%", "85 out of 100")),
        *((text, 85) for text in ("Score: 85", '{"score": 85}', "My rating is 85.", "[[85]]")),
        ("85\nIt names 2 of the 3 events.", 85),
        ("<think>Perhaps 40. Score: 30?</think>\n85", 85),
        ("On a scale of 0 to 100, I give a score of 72.5.", 72.5),
        *((text, 85) for text in ("```\n85\n```", "Score: 85 - it names 4 out of 5 events")),
        *((text, 85) for text in ("I cannot see a dog.\n**Score:** 85", "Score: 85 (accurate)")),
        ("Score: 5. It is about another video.", 5),
        ("0", 0),
        ("1", 1),
    ],
)
def test_a_clear_score_is_read(text, score):
    assert read_score(Reply(text)) == score


@pytest.mark.parametrize(
    "text",
    [
        *("", "Good.", "I cannot see the 2 videos.", "101", "-5", "Score: -5", "1,000", "8/10"),
        *("Score: 85/10", "Score: 4 out of 5", "Score: 60-70", "Score: 1000", "40\nor\n60"),
        *("Score: 40. Final score: 60", "<think>Score: 40", "Score: 7.5/10"),
        *("Score: 8 (out of 10)", "8\n(out of 10)", "Score: 8 of 10", "Rating: 4 stars", "0.85"),
        *("On a scale of 1 to 10, my score is 8.", "Score: 70% to 80%", "Score: 70~80"),
        *("Answer:\n1. It names a dog.\n2. It is fine.", "score: 1. The caption names a dog"),
        "A score of 100 would need every event. I would give it 60.",
        "Sorry, I cannot rate this. The default score is 0.",
        *("The answer is 2 men, not 3.", "Accuracy score: 90\nOverall: 60"),
    ],
)
def test_a_doubtful_reply_is_no_score(text):
    assert isnan(read_score(Reply(text)))
    assert isnan(read_score(Reply("8", cut_off=True)))


@pytest.fixture
def judge(chat):
    chat.answer = lambda request: re.search("<caption>\n(.*)\n", request.text)[1]

    def score(systems, references=REFERENCES, footage=None, **options):
        chosen = MetricOptions(endpoint=chat.url, judge_model="m", **options)
        means = Means(chosen, footage or {}, Asker(confirm=lambda due: None))
        return score_systems(references, systems, ["judge"], means=means)

    return score


def test_an_unread_reply_is_left_out_of_the_mean_and_named(judge, chat):
    scores = judge(
        {"a": {"red": "80", "green": "no idea", "blue": "40"}, "b": dict.fromkeys(COLOURS, "?")}
    )
    np.testing.assert_equal(scores["a"].per_video["Judge"], [80, nan, 40])
    assert scores["a"].corpus["Judge"] == 60
    assert scores["a"].notes == (
        "Judge is model-labelled: it is the opinion of m, and no person's rating.",
        "Judge leaves out 1 of 3 videos, for want of a reply that can be read: green.",
    )
    assert (scores["b"].corpus["Judge"], scores["b"].unavailable) == (None, {"Judge": "no score"})
    assert sum("- it is red" in request.text for request in chat.requests) == 2


def test_each_question_has_a_column_and_a_reversed_one_is_turned(judge, chat):
    questions = Question("true", "It is true"), Question("padded", "It is padded", True)
    plain, asked = (judge({"a": {"red": "80"}}, **o)["a"] for o in ({}, {"questions": questions}))
    assert list(asked.corpus.items())[:3] == [
        ("Judge", 50),
        ("Judge-padded", 20),
        ("Judge-true", 80),
    ]
    assert sum("It is padded" in request.text for request in chat.requests) == 1
    assert plain.signature != asked.signature


def test_it_can_watch_instead_of_reading_references(judge, chat, coloured):
    chat.answer = lambda one: str(100 * (f"\n{colour_of(one.pictures[1])}\n" in one.text))
    captions = {"a": dict.fromkeys(COLOURS, "red")}
    scores = judge(captions, {}, footage_in(coloured, COLOURS), judge_frames=2)
    assert scores["a"].per_video["Judge"].tolist() == [0, 0, 100]


def test_a_judge_that_refuses_everything_is_an_error(judge, chat):
    chat.answer = lambda request: error(400, "Unsupported temperature")
    with pytest.raises(UserError, match=r"gave no reply.*Unsupported temperature"):
        judge({"a": {"red": "80"}})
    with pytest.raises(UserError, match="needs an endpoint and a model"):
        score_systems(REFERENCES, {"a": {"red": "80"}}, ["judge"])
