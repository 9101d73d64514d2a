import json

import pytest

from captioning.errors import UserError
from captioning.formats.metric_scores import read_metric_scores
from tests import needs

A, B = {"7": 0.5, "clip": -1.0}, {"7": 2.0}


@pytest.mark.parametrize(
    ("content", "metric"),
    [
        ("metric,system,video,score\njudge,A,7,0.5\njudge,A,clip,-1\njudge,B,7,2\n", None),
        ("system;video;caption;judge\nA;7.mp4;a man;0,5\nA;clip;a dog;-1\nB;7;a;2\n", None),
        ("system,video,judge,other\nA,7,0.5,1\nA,clip,-1,1\nB,7,2,1\n", "judge"),
        ("model,video,value\nA,7,0.5\nA,clip,-1\nB,7,2\nB,clip,NA\n", "judge"),
        ("video,A,B\n7,0.5,2\nclip,-1,\n", "judge"),
        ({"A": A, "B": B}, "judge"),
        ({"judge": {"A": A, "B": B}}, None),
    ],
    ids=range(7),
)
def test_each_layout(saved, content, metric):
    assert read_metric_scores(saved("a.txt", content), metric) == {"judge": {"A": A, "B": B}}


@pytest.mark.parametrize(
    "content",
    [
        A,
        "7\t0.5\nclip\t-1\n",
        "video,gpt\n7,0.5\nclip,-1\n",
        "video,A,B\n7,0.5,2\nclip,-1,3\n",
        {"7": {"score": 0.5, "reason": "fair"}, "clip": {"score": -1}},
        [{"image_id": 7, "score": 0.5}, {"image_id": "clip", "score": -1}],
    ],
    ids=range(6),
)
def test_names_given_for_one_system(saved, content):
    assert read_metric_scores(saved("a.txt", content), "judge", "A") == {"judge": {"A": A}}


def test_metrics_under_each_of_many_videos(saved):
    path = saved("A.json", {n: {"x": n, "y": 1} for n in range(30)})
    assert read_metric_scores(path, "x") == {"x": {"A": {str(n): n for n in range(30)}}}


def test_picking_a_system_takes_no_score_of_another(saved):
    path = saved("a.csv", "system,video,x,y\nA,7,1,\nB,7,2,3\n")
    assert read_metric_scores(path, system="A") == {"x": {"A": {"7": 1}}}


@pytest.mark.parametrize(
    ("text", "metric", "message"),
    [
        ("video,score\n7,1\n", None, "neither its metric nor its system"),
        ("video,score\n7,1\n8,good\n", "judge", "row 3: the score should be a number"),
        ("video,score\n7,1\n7.avi,2\n", "judge", "row 3: a has two different judge scores"),
        ("system,video,x,y\nA,7,1,2\n", "judge", "no metric judge. It has: x, y"),
        ("system,score\nA,1\n", "judge", "no column named video"),
    ],
)
def test_refusals(saved, text, metric, message):
    with pytest.raises(UserError, match=message):
        read_metric_scores(saved("a.csv", text), metric)


def test_real_scores():
    scores = read_metric_scores(needs.data("trecvid2020/caption-scores.csv"), "Z.SCR")["Z.SCR"]
    assert sum(map(len, scores.values())) == 1540
    assert scores["MMCUniAugsburg"]["1263"] == 0.085131869805098


@pytest.mark.parametrize("field", ["system", "video"])
def test_a_null_is_no_name(tmp_path, field):
    record = {"system": "ours", "video": "v1", "score": 2}
    (tmp_path / "judge.json").write_text(json.dumps([record, record | {field: None}]))
    with pytest.raises(UserError, match="entry 2"):
        read_metric_scores(tmp_path / "judge.json")
