"""What other tools and datasets write, in their own layouts."""

import json

import pytest

from captioning.errors import UserError
from captioning.formats.captions import read_captions, read_references
from captioning.formats.records.fields import FieldsError
from tests import needs

PROMPT = "Describe the video."
SAID = {"v1": "a man runs", "v2": "two dogs bark"}
TRUTH = {"v1": ["a man's morning jog", "he is jogging"], "v2": ["dogs are barking"]}


def assert_read(path, **options):
    assert read_captions(path, "run", **options).systems == {"run": SAID}
    assert read_references(path, **options).texts == TRUTH


def lmms_samples(as_list=True):
    return [
        {
            "doc_id": number,
            "target": str(TRUTH[video]),
            "filtered_resps": [text] if as_list else text,
            "doc_hash": "5f3a",
            "input": PROMPT,
        }
        for number, (video, text) in enumerate(SAID.items())
    ]


def test_old_lmms_eval_logs(saved):
    logs = [
        {
            "doc_id": number,
            "target": TRUTH[video],
            "doc": {"videoID": video, "enCap": TRUTH[video], "question": PROMPT},
            "arguments": [[PROMPT, number, "vatex_test", "test"]],
            "resps": [[f" {text}"]],
            "filtered_resps": [text],
            "vatex_CIDEr": {"answer": TRUTH[video], "pred": text, "video_id": video},
        }
        for number, (video, text) in enumerate(SAID.items())
    ]
    path = saved("vatex.json", {"args": {"model": "llava"}, "model_configs": {}, "logs": logs})
    assert_read(path)
    assert read_captions(path).fields.ids == ("doc.videoID",)


@pytest.mark.parametrize("as_list", [True, False])
def test_lmms_eval_logs_that_name_the_video_beside_a_metric(resaved, as_list):
    samples = [
        sample | {"vatex_CIDEr": {"answer": TRUTH[video], "pred": SAID[video], "video_id": video}}
        for sample, video in zip(lmms_samples(as_list), SAID, strict=True)
    ]
    assert_read(path := resaved(samples))
    assert read_captions(path, text_field="filtered_resps.0").systems == {"run": SAID}


def test_lmms_eval_logs_with_only_a_doc_id(resaved, saved):
    path = resaved(lmms_samples())
    with pytest.raises(FieldsError, match="Give a file that maps it to videos") as refusal:
        read_captions(path)
    assert refusal.value.fields["filtered_resps.0"] == SAID["v1"]
    assert list(read_captions(path, id_field="doc_id").systems["run"]) == ["0", "1"]
    assert_read(path, doc_ids=saved("map.csv", "doc_id,video\n1,v2.mp4\n0,v1.mp4\n"))
    with pytest.raises(UserError, match=r"map\.csv gives no video for doc_id 0"):
        read_captions(path, doc_ids=saved("map.csv", "doc_id,video\n1,v1\n2,v2\n"))


@pytest.mark.parametrize(
    "content",
    [
        "1\tv2\n0\tv1\n",
        "video_id;doc_id\nv2;1\nv1;0\n",
        "v1.mp4\nv2.mp4\n",
        "video\nv1\nv2\n",
        {"1": "v2", "0": "v1"},
        ["v1", "v2"],
        [{"id": 5, "video_name": video, "question": PROMPT} for video in SAID],
    ],
    ids=range(7),
)
def test_each_way_to_map_doc_ids(saved, content):
    assert_read(saved("run.json", lmms_samples()), doc_ids=saved("map.txt", content))


def test_vlmevalkit(resaved):
    questions = str([{"question": "Who is there?", "answer": "a man in red"}])
    rows = [
        {"index": n, "video": f"{v}.mp4", "question": questions, "answer": TRUTH[v]}
        | {"caption_type": "short", "prediction": SAID[v]}
        for n, v in enumerate(SAID)
    ]
    assert_read(resaved(rows))


def test_tarsier(resaved):
    def record(video, **answer):
        text = {"prompt": f"<video> {PROMPT}", "response": TRUTH[video], **answer}
        return {"idx": 0, "dataset": "MSVD", "text": text, "video_file": "a.avi", "vid": video}

    assert_read(resaved([record(video, prediction=text) for video, text in SAID.items()]))
    with pytest.raises(FieldsError, match=r"text\.response"):
        read_captions(resaved([record(video) for video in SAID]))


def test_tarsier_2(saved):
    def record(video):
        asked = [{"type": "video", "video": {"video_file": "a.mp4"}}, {"text": PROMPT}]
        answered = [{"type": "text", "text": SAID[video], "reference": TRUTH[video]}]
        turns = [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
        return {"messages": turns, "dataset": "DREAM/youtube", "idx": 1, "vid": video}

    path = saved("run.jsonl", "\n".join(json.dumps(record(video)) for video in SAID))
    assert_read(path)
    assert read_captions(path, text_field="messages.1.content.0.text").systems == {"run": SAID}


@pytest.mark.parametrize("form", ["{}\t{}\n", '{}\t"{}"\r\n', '{},"{}"\n', '{};"{}"\r\n'])
def test_swinbert(saved, form):
    cells = {video: json.dumps([{"caption": text, "conf": 0.8}]) for video, text in SAID.items()}
    quote = '""' if '"' in form else '"'
    rows = [form.format(f"videos/{v}.mp4", cell.replace('"', quote)) for v, cell in cells.items()]
    assert read_captions(saved("run.tsv", "".join(rows))).systems == {"run": SAID}


EVENTS = [("fry it", [5, 9.5]), ("chop it", [0, 5])]
RESULTS = [{"sentence": text, "timestamp": span} for text, span in EVENTS]
STEPS = [{"id": n, "segment": span, "sentence": text} for n, (text, span) in enumerate(EVENTS)]


def assert_one_paragraph(path):
    assert read_captions(path).systems == {"run": {"v1": "chop it fry it"}}
    references = read_references(path)
    assert references.texts == {"v1": ["chop it fry it"]}
    assert "joined into one paragraph" in references.notes[0]


@pytest.mark.parametrize(
    "content",
    [
        {"version": "VERSION 1.0", "results": {"v1": RESULTS}, "external_data": {"used": False}},
        {"database": {"v1": {"duration": 9.5, "subset": "validation", "annotations": STEPS}}},
        {"v1": {"timestamps": [[0, 5], [5, 9]], "sentences": ["chop it", " fry it"]}},
    ],
    ids=["results", "YouCook2", "ActivityNet"],
)
def test_dense_captions_are_one_paragraph(saved, content):
    assert_one_paragraph(saved("run.json", content))


def test_dense_captions_with_a_row_for_each_event(resaved):
    assert_one_paragraph(resaved([{"video": "v1", **event} for event in RESULTS]))
    rows = [{"video": "v1", "end": b, "start": a, "sentence": text} for text, (a, b) in EVENTS]
    assert_one_paragraph(resaved(rows))


@pytest.mark.parametrize(
    "times",
    [[{"start": 0, "end": 5}] * 2, [{"timestamp": 1700000000}, {"timestamp": 1700000009}]],
    ids=["the same span", "times of writing"],
)
def test_alternatives_stay_apart(resaved, times):
    rows = [{"video": "v1", "caption": t, **at} for t, at in zip(TRUTH["v1"], times, strict=True)]
    assert read_references(resaved(rows)).texts == {"v1": TRUTH["v1"]}


def test_an_event_without_its_time_is_named(saved):
    path = saved("a.csv", "video,start,end,sentence\nv1,0,5,chop it\nv1,,9,fry it\n")
    assert "kept apart, at a.csv, row 3" in read_references(path).notes[0]


def test_thumb():
    references = read_references(needs.data("thumb/references.json")).texts
    systems = read_captions(needs.data("thumb/ratings.jsonl"), id_field="seg_id").systems
    assert [len(texts) for texts in references.values()] == [4] * 500
    assert [captions.keys() for captions in systems.values()] == [references.keys()] * 5


def test_long_descriptions():
    dream, images = map(needs.data, ("long/dream-1k-first-half.jsonl", "long/iiw-400.jsonl"))
    read = read_references(dream)
    assert (len(read.texts), read.fields.texts) == (500, ("messages.assistant.reference",))
    with pytest.raises(FieldsError, match=r"messages\.assistant\.text \(''\)"):
        read_captions(dream)
    systems = read_captions(images).systems
    assert {name: len(own) for name, own in systems.items()} == {"IIW": 400, "IIW-P5B": 100}
    assert sum(map(len, read_references(images, text_field="IIW").texts.values())) == 400
    read = read_references(images)
    assert (sum(map(len, read.texts.values())), read.fields.texts) == (400, ("IIW",))
