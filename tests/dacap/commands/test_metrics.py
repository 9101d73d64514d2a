import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from captioning.errors import UserError
from tests import needs

REFERENCES = {"1": ["A dog runs.", "the dog is running"], "2": ["a cat sleeps"], "3": ["he cooks"]}
GOOD = {"1": "a dog\u2028runs", "2": "A cat sleeps.", "3": "he cooks"}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {"refs": REFERENCES, "good": GOOD, "poor": {"1": "a man"}}.items():
        Path(f"{name}.json").write_text(json.dumps(content))


@pytest.fixture
def metrics(dacap):
    def run(*arguments, references="refs.json"):
        options = ("--references", references, "--metrics", "bleu,rouge,cider", "--json")
        return json.loads(dacap("metrics", *arguments, *options))

    return run


def test_a_whole_process_touches_no_home_and_imports_nothing_heavy(tmp_path):
    arguments = ["metrics", "good.json", "--references", "refs.json", "--json"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", needs.ROOT / "manage.py", *arguments],
        env=os.environ | {"DACAP_HOME": str(tmp_path / "home"), "PATH": "", "JAVA_HOME": ""},
        capture_output=True,
        text=True,
        check=True,
    )
    scores = json.loads(done.stdout)["systems"]["good"]
    assert (scores["ROUGE-L"], scores["METEOR"]) == (1, None)
    assert "METEOR needs Java" in done.stderr
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"numpy", "pandas", "scipy", "torch", "transformers"} == {"numpy"}
    assert not (tmp_path / "home").exists()


def test_the_table_is_times_100_and_says_that_meteor_needs_java(dacap, fake_java):
    fake_java()
    Path("judge.csv").write_text("video,good\n1,4\n2,5\n")
    options = ("--references", "refs.json", "--metrics", "ROUGE-L, meteor", "--scores", "judge.csv")
    assert dacap("metrics", "good.json", *options, "--scores-metric=judge").splitlines()[:2] == [
        "  System      METEOR  ROUGE-L  judge  length  vocabulary  distinct",
        "  good    needs Java    100.0  4.500     2.7           7      100%",
    ]


def test_all_systems_are_scored_on_the_same_videos(metrics, capsys):
    both = metrics("good.json", "poor.json")
    assert both["systems"]["good"] == metrics("good.json")["systems"]["good"]
    assert (both["videos"], both["missing"]) == (3, {"poor": ["2", "3"]})
    assert "poor: No caption for 2 of 3 videos" in capsys.readouterr().err
    alone = metrics("poor.json")
    assert alone["videos"] == 1
    assert "No system has a caption for the other 2: 2, 3." in alone["notes"][0]


def test_a_split_of_the_references(metrics):
    Path("refs.csv").write_text("video,caption,split\n1,a dog,train\n2,a cat,test\n3,a man,test\n")
    assert "mix the splits test, train" in metrics("good.json", references="refs.csv")["notes"][0]
    assert metrics("good.json", "--split", "test", references="refs.csv")["videos"] == 2
    with pytest.raises(UserError, match=r"no references in a test split\. It has no splits"):
        metrics("good.json", "--split", "test")


def test_files_of_one_name_are_told_apart(metrics):
    Path("run2").mkdir()
    Path("run2/good.json").write_text('{"1": "a man"}')
    assert list(metrics("good.json", "run2/good.json")["systems"]) == [
        "good.json",
        "run2/good.json",
    ]


def test_a_system_with_other_ids_is_refused(metrics):
    Path("other.json").write_text('{"video1": "a dog"}')
    with pytest.raises(UserError, match="Its videos are video1; the references' are 1, 2, 3"):
        metrics("good.json", "other.json")


def test_an_imported_metric_appears_everywhere(metrics, dacap):
    Path("judge.csv").write_text("system,video,judge\ngood,1,4\ngood,2,5\ngood,3,1\npoor,1,2\n")
    rows = [("good", 1, 80), ("good", 2, 100), ("good", 3, 20), ("poor", 1, 40)]
    Path("ratings.csv").write_text(
        "assessor,hit,system,video,kind,score\n"
        + "".join(f"w,1,{system},{video},system,{score}\n" for system, video, score in rows)
    )
    options = ("--scores", "judge.csv", "--human", "ratings.csv", "--keep-all", "--intervals")
    result = metrics("good.json", "poor.json", *options, "--per-video", "each.csv")
    assert result["systems"]["poor"]["judge"] == 2
    assert result["bootstrap"]["intervals"]["good"]["judge"] == [1, 5]
    best = result["trust"]["captions"]["metrics"][0]
    assert (best["metric"], best["n"], best["pearson"]) == ("judge", 4, pytest.approx(1))
    lines = Path("each.csv").read_text().splitlines()
    assert [line.split(",")[-1] for line in lines] == ["judge", "4.0", "5.0", "1.0", "2.0", "", ""]

    text = dacap(
        "metrics",
        "good.json",
        "poor.json",
        "--references",
        "refs.json",
        "--metrics=rouge",
        *options,
    )
    assert "good    100.0 to 100.0  1.000 to 5.000" in text
    assert "judge    4    1.000" in text
    assert "Paired test on ROUGE-L" in text
    assert "Williams's test" in text


def test_the_spearman_matrix_of_trecvid_2020(metrics):
    folder = needs.data("trecvid2020")
    result = metrics(
        *sorted((folder / "captions").iterdir()),
        *("--human", folder / "caption-scores.csv"),
        references=folder / "references.json",
    )
    level = result["trust"]["systems"]
    with_people = dict(zip(level["names"], level["spearman"][0], strict=True))
    # CIDEr swaps one pair of neighbours among the six.
    assert with_people["CIDEr"] == pytest.approx(1 - 6 * 2 / (6 * 35))
    assert result["systems"]["PicSOM"]["CIDEr"] == pytest.approx(0.19967580681195993, abs=1e-9)


def test_a_metric_that_knows_only_the_image_is_found_out_on_thumb(dacap):
    rows = list(map(json.loads, needs.data("thumb/ratings.jsonl").read_bytes().splitlines()))
    frame = pd.DataFrame(rows).rename(columns={"SYS": "system", "seg_id": "video"})
    frame = frame.assign(score=frame["human_score"], faults=5 - frame["P"])
    frame["image"] = frame.groupby("video")["score"].transform("mean")
    frame[["system", "video", "score"]].to_csv("people.csv", index=False)
    frame[["system", "video", "image", "faults"]].to_csv("scores.csv", index=False)
    arguments = "metrics", "--scores=scores.csv", "--human=people.csv"

    trust = json.loads(dacap(*arguments, "--json"))["trust"]
    faults, image = trust["captions"]["metrics"]
    assert image["pearson"] == pytest.approx(0.66, abs=0.005)
    assert (image["within"]["pearson"], image["order"]["accuracy"]) == (None, 0.5)
    assert faults["turned"] and faults["order"]["accuracy"] > 0.6
    assert trust["headline"].startswith("faults follows people most closely")
    assert "it ties every pair" in dacap(*arguments)
    alone = dacap(*arguments, "--scores-metric=image")
    assert "No metric is shown to order a video's captions as people do." in alone


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.csv", "system,video,score\ngood,1,-300\ngood,2,500\ngood,3,900\ngood,3,-700\n"),
        ("p.csv", "Rater;Model;Video ID;Stars\nx;good;1;1,5\ny;good;2;2,5\nx;good;3;2\n"),
        ("p.json", '{"good": {"1": 1, "2": 5, "3": 3}}'),
    ],
)
def test_people_may_be_any_table_on_any_scale_and_need_no_references(dacap, name, content):
    Path(name).write_text(content)
    Path("s.csv").write_text("system,video,mine\ngood,1,0\ngood,2,2\ngood,3,1\n")
    for captions in [], ["good.json"]:
        printed = dacap("metrics", *captions, "--scores=s.csv", f"--human={name}", "--json")
        [mine] = json.loads(printed)["trust"]["captions"]["metrics"]
        assert (mine["n"], mine["pearson"]) == (3, pytest.approx(1))


def test_what_is_missing_is_named(dacap):
    Path("p.csv").write_text("system,video,precision,recall\ngood,1,4,5\n")
    for arguments, message in (
        (["good.json"], "Give --references, or"),
        ([], "Give files of captions"),
        (["good.json", "--human=p.csv"], r"several scores a caption \(precision, recall\)"),
    ):
        with pytest.raises(UserError, match=message):
            dacap("metrics", *arguments)
