import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from captioning.errors import UserError
from captioning.formats.captions import read_captions, read_references, read_video_urls
from captioning.formats.files.spreadsheet import write_csv
from captioning.formats.metric_scores import read_metric_scores
from tests import needs

MAN, DOG, CAT = "a man, running", "a dog barks", "a cat sleeps"
RECORDS = [{"image_id": 1, "id": 8, "caption": MAN}, {"image_id": "2", "id": 9, "caption": DOG}]
ONE_SYSTEM = [
    ("run.json", RECORDS),
    ("run.json", {"id": "x", "description": "a run", "annotations": RECORDS}),
    ("run.json", {"1.mp4": MAN, "2": [DOG]}),
    ("run.json", {"results": {"1": [{"sentence": MAN}], "2": {"caption": DOG}}}),
    ("run.json", {"references": {"1": CAT}, "predictions": {"1": MAN, "2": DOG}}),
    ("run.json", {"video": {"0": 1, "1": 2}, "caption": {"0": MAN, "1": DOG}}),
    ("run.json", [MAN, DOG]),
    ("run.jsonl", "".join(json.dumps(record) + "\r\n\n" for record in RECORDS)),
    ("run.jsonl", f'{{"1": "{MAN}"}}\n{{"2": "{DOG}"}}'),
    ("run.txt", json.dumps(RECORDS)),
    ("run.txt", f"{MAN}\r\n{DOG}\r\n\r\n"),
    ("run.txt", f"Caption\n{MAN}\n{DOG}\n"),
    ("run.txt", f"1\t{MAN}\n2\t{DOG}\n"),
    ("run.txt", f'1,"{MAN}"\n2,{DOG}\n'),
    ("run.txt", f"# A run\n#\n1.avi {MAN}\n2.avi {DOG}\n"),
    ("run.txt", f"Video ID;sentence\n1;{MAN}\n2;{DOG}\n"),
    ("run.tsv", f"{MAN}\t1\n{DOG}\t2\n"),
    ("run.tsv", f"1\t{MAN}\t0.9\n2\t{DOG}\t0.8\n"),
    ("run.csv", f'caption\n"{MAN}"\n{DOG}\n'),
    ("run.csv", f"name;caption\n1;{MAN}\n2;{DOG}\n1;{MAN}\n"),
    ("run.csv", f"foo;bar\n1;{MAN}\n2;{DOG}\n"),
    ("run.csv", f";image_id;caption;prediction\n0;1;{CAT};{MAN}\n1;2;{CAT};{DOG}\n"),
]


@pytest.mark.parametrize(("name", "content"), ONE_SYSTEM, ids=range(len(ONE_SYSTEM)))
def test_each_format_of_captions(saved, name, content):
    assert read_captions(saved(name, content)).systems == {"run": {"1": MAN, "2": DOG}}


def test_captions_in_a_workbook(workbook):
    path = workbook(run=[["video_id", "caption"], [7.0, MAN], ["007", None]])
    assert read_captions(path, "mine").systems == {"mine": {"7": MAN, "007": ""}}


@pytest.mark.parametrize(
    "content",
    [
        f"system\tvideo\tcaption\nA\t1\t{MAN}\nB\t1\t{DOG}\n",
        f"video\tA\tB\n1\t{MAN}\t{DOG}\n",
        {"A": {"1": MAN}, "B": {"1": DOG}},
    ],
)
def test_several_systems_in_a_file(saved, content):
    assert read_captions(saved("a.txt", content)).systems == {"A": {"1": MAN}, "B": {"1": DOG}}
    with pytest.raises(UserError, match="names its own systems"):
        read_captions(saved("a.txt", content), "mine")


def test_many_outer_keys_are_videos(saved):
    path = saved("a.json", {n: {"A": MAN} for n in range(30)})
    assert read_captions(path).systems == {"A": {str(n): MAN for n in range(30)}}


PAIRS = [("v1", MAN), ("v1", DOG), ("v2", CAT)]
REFERENCES = [
    {"v1": [MAN, DOG, ""], "v2": CAT},
    f'{{"v1": "{MAN}", "v2": "{CAT}", "v1": "{DOG}"}}',
    {"v1.avi": [MAN], "v2": [CAT], "v1": [DOG]},
    [{"videoID": "v1", "enCap": [MAN, DOG], "chCap": ["人"]}, {"videoID": "v2", "enCap": [CAT]}],
    {"images": [{"filename": f"{v}.avi", "sentences": [{"raw": t}]} for v, t in PAIRS]},
    {"predictions": {"v1": CAT}, "references": {"v1": [MAN, DOG], "v2": [CAT]}},
    f"video;ref 1;ref 2;prediction\nv1;{MAN};{DOG};{CAT}\nv2;{CAT};;{DOG}\n",
    f"video;caption;caption\nv1;{MAN};{DOG}\nv2;{CAT}\n",
    f"video;Ann;Bo\nv1;{MAN};{DOG}\nv2;{CAT};\n",
]


@pytest.mark.parametrize("content", REFERENCES, ids=range(len(REFERENCES)))
def test_each_format_of_references(saved, content):
    assert read_references(saved("a.txt", content)).texts == {"v1": [MAN, DOG], "v2": [CAT]}


def test_coco_goes_by_id_and_says_so(saved):
    images = [{"id": 1, "file_name": "run.mp4", "split": "val"}, {"id": 2}, {"id": 3}]
    references = read_references(saved("a.json", {"images": images, "annotations": RECORDS}))
    assert references.texts == {"1": [MAN], "2": [DOG]}
    assert references.splits == {"1": "validate"}
    assert "not by file_name" in references.notes[0]
    assert references.notes[1] == "a.json: No reference for 1 video: 3."


def test_splits(saved):
    references = read_references(saved("a.csv", "id,text,split\n1,a,Train\n2,b,dev\n3,c,x\n4,d,\n"))
    assert references.splits == {"1": "train", "2": "validate"}
    assert references.notes == [
        "a.csv: Splits other than train, validate and test were left out: 'x'."
    ]
    with pytest.raises(UserError, match="row 3: video 1 is in both train and test"):
        read_references(saved("a.csv", "id,text,split\n1,a,train\n1,b,test\n"))


def test_msvd_corpus_and_activitynet(saved):
    corpus = "VideoID,Start,End,Language,Description\n-7K,2,5,English,a\n-7K,2,5,German,ein\n"
    assert read_references(saved("a.csv", corpus)).texts == {"-7K_2_5": ["a"]}
    timed = {"v_1": {"timestamps": [[0, 1], [1, 2]], "sentences": ["He runs.", " He stops."]}}
    assert read_references(saved("a.json", timed)).texts == {"v_1": ["He runs. He stops."]}


@pytest.mark.parametrize("space", ["\r", "\v", "\f", "\x85", "\u2028", "\u2029"], ids=ascii)
@pytest.mark.parametrize("form", ["a{}b\nc\n", "1\ta{}b\n2\tc\n", "id,text\r\n1,a{}b\r\n2,c\r\n"])
def test_odd_line_breaks_shift_no_caption(saved, form, space):
    path = saved("run.txt", form.format(space))
    assert read_captions(path).systems == {"run": {"1": f"a{space}b", "2": "c"}}


def test_blank_lines_keep_the_alignment(saved):
    path = saved("run.txt", "\n2 men, singing\n\n3 dogs, barking\n")
    captions = read_captions(path)
    assert captions.systems["run"] == {
        "1": "",
        "2": "2 men, singing",
        "3": "",
        "4": "3 dogs, barking",
    }
    assert captions.notes == ["run.txt: run has an empty caption for 2 videos: 1, 3."]
    assert list(read_references(path).texts) == ["2", "4"]


@pytest.mark.parametrize("first", [("clip", MAN), ("v1", "text")])
def test_a_known_word_in_the_first_row_makes_no_header(saved, first):
    path = saved("run.tsv", "\t".join(first) + f"\nv2\t{DOG}\nv3\tvideo\n")
    assert read_captions(path).systems["run"] == dict([first, ("v2", DOG), ("v3", "video")])


def test_text_stays_text(saved):
    texts = ["", "😀", "|||", '"', "AT&T", "${x}", "</script>", "=1+1", "50% _a_", "NA", "一个人"]
    texts += ["'=x", "One.\r\n\r\nTwo.", "word " * 150 + "end"]
    captions = {f"-{number}_x": text for number, text in enumerate(texts)}
    for content in (captions, write_csv(["video", "caption"], captions.items())):
        assert read_captions(saved("run.txt", content)).systems == {"run": captions}


def test_paragraphs_in_a_tab_table_named_txt(saved):
    path = saved("run.txt", 'v1\t"One.\nTwo.\nThree."\r\n')
    assert read_captions(path).systems == {"run": {"v1": "One.\nTwo.\nThree."}}


def test_what_no_database_stores_is_replaced(saved):
    captions = read_captions(saved("run.json", {"1": "a\0b\ud83dc"}))
    assert captions.systems == {"run": {"1": "a b c"}}
    assert "replaced with spaces" in captions.notes[0]


REFUSED = [
    ("a.csv", "video,caption\n1,a\n#NAME?,b\n", "row 3: the video id is #NAME.*formula"),
    ("a.json", '{"7": "a", "7": "b"}', "two different captions for video 7"),
    ("a.json", {"clip": "a", "clip.avi": "b"}, "two different captions for video clip"),
    ("a.json", {"7": ["a", "b"]}, "two different captions for video 7"),
    ("a.json", {"cat/1.mp4": "a", "dog/1.mp4": "a"}, "would share the id 1"),
    ("a.json", '[{"id": 1, "caption": "a", "caption": "b"}]', "entry 1 gives a field twice"),
    ("a.json", '{"data": {"1": "a"}, "data": {"2": "b"}}', '"data" 2 times'),
    ("a.json", {"7": 0.5}, "key '7': expected text"),
    ("a.json", [{"caption": "a"}], "entry 1 has no video id"),
    ("a.json", '{"7": "a",\n', "line 2.*cut short"),
    ("a.json", "[" * 33 + "]" * 33, "nested more than 32"),
    ("a.json", "[" * 100_000, "nested more than 32"),
    ("a.json", {"7": "a" * 10_001}, "limit is 10,000"),
    ("a.json", [], "holds no captions"),
    ("a.jsonl", '{"video": "1"}\n{"video": "2", "caption": "b"}', "line 1 has no caption"),
    ("a.csv", "video\n1\n", "no column named caption"),
    ("a.csv", "a man, in a hat\na dog barks\n", "row 2 is not a row"),
    ("a.tsv", f"A\t1\t{MAN}\n", "no header"),
    ("a.tsv", '1\ta man\n2\ta dog\n{"a": 1}\ta cat\n', "no column named video id"),
    ("a.txt", " \n", "is empty"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[r[2] for r in REFUSED])
def test_refusals_name_the_file_and_the_cause(saved, name, content, message):
    with pytest.raises(UserError, match=f"^{name}.*{message}"):
        read_captions(saved(name, content))


def test_video_urls(saved):
    url = "https://example.org/a.mp4?t=1"
    for content in (f"Video ID,Link\n7.mp4,{url}\n", f"7\t{url}\n", {"7": url}):
        assert read_video_urls(saved("a.txt", content)) == {"7": url}
    for other in ("clips/a.mp4", "ftp://example.org/a.mp4", "https://", ""):
        with pytest.raises(UserError, match="row 2: the address of video 7"):
            read_video_urls(saved("a.csv", f"video,url\n7,{other}\n"))


WORDS = st.sampled_from(
    ["video", "caption", "score", "system", "split", "id", "images", "data", "url", "7", "a b", ""]
)
ANY_JSON = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(0, 9) | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=10,
).map(json.dumps)
ANY_TABLE = st.lists(WORDS | st.sampled_from(list(',,;\t"\r\n\n')), max_size=20).map("".join)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ANY_JSON | ANY_TABLE, st.sampled_from(["a.csv", "a.txt"]))
def test_any_file_is_read_or_refused_by_name(saved, text, name):
    for read in (read_captions, read_references, read_video_urls, read_metric_scores):
        try:
            read(saved(name, text))
        except UserError as error:
            assert name in str(error)


@pytest.mark.parametrize(
    ("name", "videos", "references", "splits"),
    [
        ("msrvtt/full-train-val.zip", 7010, 140_200, 7010),
        ("msvd/references.tsv", 670, 27_763, 0),
        ("trecvid2017/references.txt", 1880, 1880, 0),
        ("trecvid2020/references.json", 1700, 8500, 0),
    ],
)
def test_real_references(name, videos, references, splits):
    read = read_references(needs.data(name))
    assert (len(read.texts), len(read.splits)) == (videos, splits)
    assert sum(map(len, read.texts.values())) == references


def test_real_lines_with_commas_are_no_table():
    path = needs.data("trecvid2017/captions/HUMAN-b.txt")
    lines = path.read_text(encoding="utf-8").rstrip("\n").split("\n")
    expected = {str(number): line.strip() for number, line in enumerate(lines, 1)}
    assert read_captions(path).systems == {"HUMAN-b": expected}
