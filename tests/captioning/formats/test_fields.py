import json

import pytest

from captioning.errors import UserError
from captioning.formats.captions import (
    read_addresses,
    read_captions,
    read_references,
    read_video_urls,
)
from captioning.formats.records.fields import FieldsError

MAN, DOG, CAT, PROMPT = "a man runs", "two dogs bark", "a cat sleeps", "Describe the video."


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def captions(path, **options):
    return read_captions(path, "run", **options).systems["run"]


@pytest.mark.parametrize(
    ("record", "rivals"),
    [
        ({"video": "v1", "caption": MAN, "response": DOG}, ("caption", "response")),
        ({"video_id": "v1", "text": PROMPT, "answer": DOG}, ("text", "answer")),
        ({"video": "v1", "caption": MAN, "model_output": DOG}, ("caption", "model_output")),
        ({"video": "v1", "answer": MAN, "llava": DOG}, ("answer", "llava")),
        ({"video": "v1", "reference": MAN, "llava": DOG}, ("reference", "llava")),
    ],
    ids=lambda value: "-".join(value),
)
def test_two_plausible_fields_are_named_and_either_can_be_chosen(resaved, record, rivals):
    path = resaved([record])
    with pytest.raises(FieldsError, match="could be {} .* or {} ".format(*rivals)) as refusal:
        read_captions(path)
    assert refusal.value.fields == record
    for field in rivals:
        assert captions(path, text_field=field) == {"v1": record[field]}


def test_a_prompt_under_a_known_name_has_rivals(resaved):
    path = resaved([{"video": n, "text": PROMPT, "llava": f"{MAN} {n}"} for n in range(3)])
    with pytest.raises(FieldsError, match=r"text .* or llava"):
        read_captions(path)


def test_fields_that_agree_are_no_rivals(resaved):
    assert captions(resaved([{"video": "v1", "caption": MAN, "response": MAN}])) == {"v1": MAN}


def test_a_table_of_questions_gives_each_reader_its_own_field(resaved):
    path = resaved([{"video": "v1", "question": PROMPT, "answer": MAN, "prediction": DOG}])
    references, read = read_references(path), read_captions(path)
    assert (references.texts, read.systems) == ({"v1": [MAN]}, {"run": {"v1": DOG}})
    assert (read.fields.ids, read.fields.texts) == (("video",), ("prediction",))
    assert read.fields.found["question"] == PROMPT
    assert references.fields.note == (
        f"{path.name}: Ids were read from video and references from answer."
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ({"v1": MAN}, "the keys and captions from the text beside them."),
        ({"results": [{"id": 1, "text": MAN}]}, "id and captions from text, under results."),
        (f"{MAN}\n", "the line numbers and captions from the text beside them."),
        (f"{MAN}\tv1\n", "column 2 and captions from column 1."),
    ],
)
def test_every_layout_says_what_was_read(saved, content, said):
    assert read_captions(saved("a.txt", content)).fields.note == f"a.txt: Ids were read from {said}"


def test_a_prompt_and_the_truth_are_no_systems(resaved):
    read = read_captions(resaved([{"video": 1, "prompt": PROMPT, "gt": CAT, "A": MAN, "B": DOG}]))
    assert read.systems == {"A": {"1": MAN}, "B": {"1": DOG}}
    assert "read from each of A, B" in read.notes[0]


def test_the_truth_never_stands_in_for_a_missing_prediction(saved):
    records = {"video": 1, "caption": MAN, "prediction": DOG}, {"video": 2, "caption": CAT}
    path = saved("run.jsonl", lines(*records))
    with pytest.raises(FieldsError, match="line 2 has no caption"):
        read_captions(path)
    read = read_captions(path, text_field="prediction")
    assert read.systems == {"run": {"1": DOG}}
    assert "Left out 1 record with no prediction, the first at run.jsonl, line 2" in read.notes[0]


@pytest.mark.parametrize("videos", [1, 3])
def test_fields_are_never_taken_for_videos(saved, videos):
    path = saved(
        "a.jsonl", lines(*({"youtube_id": f"v{n}", "caption": MAN} for n in range(videos)))
    )
    for read in (read_captions, read_references):
        with pytest.raises(FieldsError, match="no video id among its fields: youtube_id, caption"):
            read(path)
    assert captions(path, id_field="youtube_id") == {f"v{n}": MAN for n in range(videos)}


def test_videos_are_never_taken_for_fields(saved):
    texts = {"dog": "barking", "cap": MAN, "text": CAT}
    assert captions(saved("a.json", texts)) == texts


def test_dotted_paths(resaved):
    record = {"n": 0, "m": {"yt": "v1"}, "Best Beams": [MAN, DOG], "a.b": CAT}
    path = resaved([record])
    for field, text in {"Best Beams.0": MAN, "best_beams.-1": DOG, "a.b": CAT}.items():
        assert captions(path, id_field="m.yt", text_field=field) == {"v1": text}
    with pytest.raises(FieldsError, match="two different captions") as refusal:
        read_captions(path, id_field="m.yt", text_field="Best Beams")
    assert refusal.value.fields["Best Beams.1"] == DOG
    with pytest.raises(FieldsError, match=r"no (field|column named) Best Beams\.2.*m\.yt"):
        read_captions(path, id_field="m.yt", text_field="Best Beams.2")


def test_columns_without_a_header_go_by_number(saved):
    path = saved("a.tsv", f"A\t1\t{MAN}\n")
    with pytest.raises(FieldsError) as refusal:
        read_captions(path)
    assert refusal.value.fields == {"column 1": "A", "column 2": "1", "column 3": MAN}
    assert captions(path, id_field="column 2", text_field="column 3") == {"1": MAN}


def test_two_ids_deep_in_a_record_are_named(saved):
    record = {"doc": {"video_id": "001", "video_name": "v1"}, "prediction": MAN}
    with pytest.raises(FieldsError, match=r"video id could be doc\.video_id .* doc\.video_name"):
        read_captions(saved("a.json", [record]))


@pytest.mark.parametrize(
    "cell", [[MAN, "it's a dog"], "['a man runs'\n \"it's a dog\"]", f'["{MAN}", "it\'s a dog"]']
)
def test_a_list_in_a_cell_is_read(resaved, cell):
    path = resaved([{"video": "v1", "references": cell}])
    assert read_references(path).texts == {"v1": [MAN, "it's a dog"]}


def test_a_record_in_a_cell_is_read_or_refused(resaved):
    def read(cell, **options):
        rows = [{"video": 1, "output": MAN}, {"video": 2, "output": cell}]
        return captions(resaved(rows), **options)["2"]

    assert read(json.dumps({"caption": DOG})) == DOG
    with pytest.raises(UserError, match="starts like JSON, but is damaged"):
        read('[{"caption": "two do')
    with pytest.raises(FieldsError, match=r"output\.box"):
        read('{"box": 3}')
    assert read('{"box": 3}', text_field="output") == '{"box": 3}'
    for text in ("[music] a band plays", '["stop"] says a sign', "{curly}"):
        assert read(text) == text


def test_records_under_splits_and_systems(saved):
    first, second = {"video": "v1", "caption": MAN}, {"video": "v2", "caption": DOG}
    path = saved("run.json", {"train": [first], "test": [second]})
    references = read_references(path)
    assert references.texts == {"v1": [MAN], "v2": [DOG]}
    assert references.splits == {"v1": "train", "v2": "test"}
    assert read_captions(path).systems == {"run": {"v1": MAN, "v2": DOG}}
    path = saved("run.json", {"A": [first, second], "B": [first]})
    assert read_captions(path).systems == {"A": {"v1": MAN, "v2": DOG}, "B": {"v1": MAN}}


def test_addresses_may_have_lengths(resaved):
    url = "https://example.org/a.mp4"
    lengths = {"a": "12,5", "b": "7", "c": "", "d": "0:12"}
    path = resaved([{"video": v, "url": url, "Duration (s)": s} for v, s in lengths.items()])
    read = read_addresses(path)
    assert read.seconds == {"a": 12.5, "b": 7}
    assert read.notes == [f"{path.name}: Lengths that are not in seconds were left out: d (0:12)."]
    assert read.urls == read_video_urls(path) == dict.fromkeys(lengths, url)
    path = resaved([{"name": "a", "mirror": url, "url": "https://example.org/old.mp4"}])
    assert read_video_urls(path, id_field="name", text_field="mirror") == {"a": url}


def test_parquet_leaves_stored_videos_unread(tmp_path):
    import pyarrow.parquet

    path = tmp_path / "test-00000.parquet"
    record = {"video": {"bytes": b"\xff\0", "path": "v1.mp4"}, "caption": [MAN, DOG]}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([record]), path)
    read = read_references(path)
    assert read.texts == {"v1": [MAN, DOG]}
    assert "video.bytes" not in read.fields.found
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(UserError, match="cannot be read as Parquet"):
        read_references(path)


@pytest.mark.parametrize("answer", [{}, {"answer": ""}])
def test_predictions_never_stand_in_for_missing_answers(resaved, answer):
    path = resaved([{"video": "v1", "question": PROMPT, **answer, "prediction": DOG}])
    with pytest.raises(FieldsError, match="reference"):
        read_references(path)


@pytest.mark.parametrize(
    "rows",
    [
        [{"video": 1, "caption": MAN, "prediction": '{"box": 3}'}],
        [{"video": 1, "A": MAN, "B": DOG}, {"video": 2, "A": '{"box": 3}', "B": DOG}],
    ],
    ids=["for the truth", "for nothing"],
)
def test_a_record_without_text_is_never_passed_over(resaved, rows):
    with pytest.raises(FieldsError, match=r"\.box"):
        read_captions(resaved(rows))


def test_plain_cells_may_stand_among_records(saved):
    path = saved("a.tsv", f'1\t[{{"caption": "{MAN}"}}]\n2\t{DOG}\n3\t\n')
    assert captions(path) == {"1": MAN, "2": DOG, "3": ""}


def with_column(name, values):
    return [{"video": f"v{n}", "caption": f"{MAN} {n}", name: v} for n, v in enumerate(values)]


@pytest.mark.parametrize("name", ["llava", "llava_update", "text"])
@pytest.mark.parametrize("texts", [[DOG], [DOG, CAT, ""]], ids=len)
def test_any_other_field_of_sentences_rivals_a_plain_caption(resaved, name, texts):
    path = resaved(with_column(name, texts))
    with pytest.raises(FieldsError, match=f"could be caption .* or {name} "):
        read_captions(path)
    assert read_references(path).texts["v0"] == [f"{MAN} 0"]


def test_chinese_is_a_rival_unless_it_is_vatexs_translation(saved):
    texts = ["两只狗在叫", "一只猫在睡觉"]
    with pytest.raises(FieldsError, match="or qwen "):
        read_captions(saved("a.json", with_column("qwen", texts)))
    assert captions(saved("a.json", with_column("chCap", texts)))["v0"] == f"{MAN} 0"


def test_sentences_inside_another_field_are_a_rival(resaved):
    with pytest.raises(FieldsError, match=r"or models\.llava "):
        read_captions(resaved(with_column("models", [{"llava": DOG}])))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("where", ["https://example.org/my first clip", "clips/my second clip.mp4"]),
        ("category", ["People and blogs", "Film and animation"]),
        ("shelf", ["People and blogs", "Film and animation"] * 2),
        ("shelf", ["home cooking", "pet animals"]),
        ("made", ["Jan 5, 2020", "Feb 6, 2021"]),
        ("score", [0.5, 0.7]),
        ("asked", ["Say what happens in this video."] * 2),
    ],
)
def test_what_is_plainly_no_caption_is_no_rival(resaved, name, values):
    rows = with_column(name, values)
    assert captions(resaved(rows)) == {row["video"]: row["caption"] for row in rows}


@pytest.mark.parametrize(
    ("read", "name", "warns"),
    [
        *((read_captions, name, True) for name in ("ground_truth", "gt_text", "Refs")),
        *((read_references, name, True) for name in ("prediction", "model_output", "response")),
        *((read_captions, name, False) for name in ("prediction", "refined", "llava")),
        *((read_references, name, False) for name in ("ground_truth", "Ann")),
    ],
)
def test_text_under_the_wrong_name_is_read_with_a_warning(saved, read, name, warns):
    found = read(saved("a.csv", f"video,{name}\nv1,{MAN}\n"))
    assert found.fields.texts == (name,)
    assert any(f"from {name}, which by its name does not" in n for n in found.notes) == warns


@pytest.mark.parametrize("second", ["v1", "v2"])
def test_a_records_own_id_wins_over_its_key(saved, second):
    content = {"A": [{"video": "v1", "caption": MAN}], "B": [{"video": second, "caption": DOG}]}
    assert read_captions(saved("a.json", content)).systems == {"A": {"v1": MAN}, "B": {second: DOG}}


@pytest.mark.parametrize(
    "under", [{"video": "v1"}, [{"video_path": "v1.mp4"}], [{"id": "v1"}]], ids=str
)
def test_a_key_and_an_id_that_differ_are_named(saved, under):
    record = under[0] if isinstance(under, list) else under
    (name,) = record
    value = [record | {"caption": MAN}] if isinstance(under, list) else record | {"caption": MAN}
    path = saved("a.json", {"modelA": value})
    with pytest.raises(FieldsError, match=rf"could be \(key\) .* or {name} "):
        read_captions(path)
    assert captions(path, id_field=name) == {"v1": MAN}
    assert captions(path, id_field="(key)") == {"modelA": MAN}


@pytest.mark.parametrize(
    "own", [{"video": "a/v1.mp4"}, {"id": 3}, {"id": "v1#0"}, {"video": "https://example.org/x"}]
)
def test_a_key_stays_the_video_where_no_id_contradicts_it(saved, own):
    assert captions(saved("a.json", {"v1": [own | {"caption": MAN}]})) == {"v1": MAN}


@pytest.mark.parametrize(
    "names",
    [("response", "caption"), ("caption", "pred"), ("response", "answer"), ("text", "caption")],
)
def test_one_system_is_read_from_one_field(saved, names):
    records = [{"video": n, name: f"{MAN} {n}"} for n, name in enumerate(names)]
    path = saved("a.jsonl", lines(*records))
    with pytest.raises(FieldsError, match="line 1 and .*line 2: .* {} .* or {} ".format(*names)):
        read_captions(path)
    assert captions(path, text_field=names[0]) == {"0": f"{MAN} 0"}
    path = saved("a.jsonl", lines(*(r | {"system": f"s{r['video']}"} for r in records)))
    assert list(read_captions(path).systems) == ["s0", "s1"]


def test_unknown_fields_of_records_are_not_all_references(saved):
    records = {"video": 1, "people": MAN}, {"video": 2, "people": CAT, "P5B": DOG}
    with pytest.raises(FieldsError, match=r"could be people .* or P5B "):
        read_references(saved("a.jsonl", lines(*records)))


def test_the_id_field_that_names_known_videos_is_read(resaved):
    path = resaved([{"image": f"{n}.jpg", "seg_id": n, "hyp": MAN} for n in (7, 90)])
    read = read_captions(path, known=["7", "90"])
    assert list(read.systems["run"]) == ["7", "90"]
    assert "from seg_id, which matches" in read.notes[0]
    for options in ({"known": ["7", "90", "7.jpg"]}, {"known": ["7", "90"], "id_field": "image"}):
        assert list(captions(path, **options)) == ["7.jpg", "90.jpg"]


def test_row_numbers_never_match_videos_by_chance(resaved):
    path = resaved([{"id": n, "video": f"new{n}", "caption": MAN} for n in (1, 2)])
    assert list(captions(path, known=["1", "2"])) == ["new1", "new2"]
