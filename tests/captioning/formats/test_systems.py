import json
from pathlib import Path, PurePath

import pytest

from captioning.errors import UserError
from captioning.formats.captions import read_captions
from captioning.formats.records.fields import FieldsError
from captioning.formats.systems import read_systems, shift_warnings, system_names

RUN = "20250102_030405_samples_vatex.jsonl"


@pytest.fixture
def folder(tmp_path):
    def fill(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(json.dumps(content))
        return tmp_path

    return fill


@pytest.mark.parametrize(
    "names",
    [
        {"x/m1/predictions.jsonl": "m1", "x/m2/predictions.jsonl": "m2", "x/m2/b.csv": "b"},
        {"m1/test/out.json": "m1", "m2/test/out.json": "m2"},
        {"m1/monday/out.json": "m1", "m2/friday/out.json": "m2"},
        {"out.json": "out.json", "m2/out.json": str(PurePath("m2/out.json"))},
        {f"logs/org__a/{RUN}": "org__a", f"logs/org__b/{RUN.replace('05', '59')}": "org__b"},
        {f"a/{RUN}": "a 20250102_030405", f"a/{RUN.replace('05', '59')}": "a 20250102_030459"},
        {f"a/{RUN}": "a vatex", f"a/{RUN.replace('vatex', 'msvd')}": "a msvd"},
    ],
    ids=range(7),
)
def test_files_of_one_name_are_named_by_what_tells_them_apart(names):
    found = system_names([PurePath(path) for path in names])
    assert found == {PurePath(path): name for path, name in names.items()}


def test_files_of_one_name_that_were_read_differently_say_whose_they_are(folder):
    fields = {"a": "pred", "b": "caption"}
    root = folder({f"{m}/run.json": {"video": "v1", name: "a man"} for m, name in fields.items()})
    assert read_systems([root]).field_notes == [
        "a: run.json: Ids were read from video and captions from pred.",
        "b: run.json: Ids were read from video and captions from caption.",
    ]


def test_a_folder_of_lmms_eval_logs(folder):
    scores = {"results": {"vatex": {"alias": "vatex"}}, "configs": {}, "versions": {}}
    files = {"logs/submissions/vatex.json": [], "logs/.DS_Store": "", "logs/map.json": ["v1"]}
    for model in "abc":
        files[f"logs/{model}/{RUN}"] = {"doc_id": 0, "filtered_resps": [f"{model} man runs"]}
        files[f"logs/{model}/20250102_030405_results.json"] = scores
    root = folder(files)
    read = read_systems([root / "logs"], doc_ids=root / "logs/map.json")
    assert read.captions == {model: {"v1": f"{model} man runs"} for model in "abc"}
    assert read.notes[0].startswith("Left out 4 files without captions")
    assert read.field_notes == [
        f"{RUN}: Ids were read from doc_id and captions from filtered_resps."
    ]
    with pytest.raises(FieldsError, match=f"^a: {RUN} has no video id"):
        read_systems([root / "logs"])
    with pytest.raises(UserError, match="--log_samples"):
        read_systems([root / "logs/a/20250102_030405_results.json"])


def test_uploads_go_by_the_paths_that_the_user_knows(folder):
    root = folder({"0/results.json": {"v1": "a man"}, "1/results.json": {"v1": "a dog"}})
    labels = {root / f"{n}/results.json": PurePath(f"m{n}/results.json") for n in range(2)}
    read = read_systems(labels, labels=labels)
    assert read.captions == {"m0": {"v1": "a man"}, "m1": {"v1": "a dog"}}
    assert read.origins["m1"] == PurePath("m1/results.json")
    with pytest.raises(UserError, match="one file's system only"):
        read_systems(labels, "mine")


def test_systems_that_two_files_both_name_stay_apart(folder):
    both = {"A": {"v1": "a man"}, "B": {"v1": "a dog"}}
    root = folder({"x.json": both, "y.json": {"A": {"v1": "a cat"}}})
    assert list(read_systems([root]).captions) == ["x: A", "B", "y: A"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_line_too_few_or_too_many_may_shift_the_rest(saved, end):
    def warnings(text, videos):
        read = read_captions(saved("run.txt", text.replace("\n", end)))
        return shift_warnings("run", read.systems["run"], read.fields, videos)

    assert warnings("a man\na dog\n", ["1", "2", "3"]) == [
        "run has 2 lines for 3 videos, and no ids. If a line is missing anywhere but at the end, "
        "every line after it is shifted to the wrong video."
    ]
    assert "is extra" in warnings("a man\n\na dog\n", ["1", "2"])[0]
    assert warnings("a man\na cat\na dog\n\n", ["1", "3"]) == []
    assert warnings("1\ta man\n2\ta dog\n", ["1", "2", "3"]) == []


def test_scoring_files_warns_of_shifted_lines(saved):
    from captioning.metrics.files import score_files

    references = saved("truth.txt", "a man runs\na dog barks\na cat sleeps\n")
    notes = score_files([Path(saved("run.txt", "a man\na cat\n"))], references, ["bleu"]).notes
    assert "run has 2 lines for 3 videos" in notes[0]
    assert notes[-1].startswith("run.txt: Ids were read from the line numbers")
