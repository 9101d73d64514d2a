import pytest

from captioning.formats.captions import read_captions, read_references
from captioning.formats.suspects import Fault, find_suspects, strip_reasoning
from tests import needs

FINE = {f"v{n}": f"A man walks past {n} dogs." for n in range(12)}
LONG = (
    "A man in a red coat walks along the beach with his dog. The camera follows them as waves "
    "roll in, and then it turns towards some distant white"
)
FAULTY = {
    Fault.FAILURE: [
        "<error>",
        "Failed to obtain answer via API.",
        "Error: timed out",
        "Error code: 429 - {'error': 'slow down'}",
        "[ERROR] no frames",
        "torch.OutOfMemoryError: CUDA out of memory.",
        "503 Service Unavailable",
        "nan",
    ],
    Fault.REFUSAL: [
        "I'm sorry, but I can't help with that.",
        "I’m unable to view videos.",
        "As an AI language model, I have no eyes.",
        "抱歉，我无法查看视频。",
    ],
    Fault.EMPTY: ["", " ", "..."],
    Fault.CUT_OFF: [LONG, "a man is holding a"],
    Fault.LOOPING: [
        "a man is talking " + "and a man is talking " * 4,
        LONG + " cliffs." + " The dog barks." * 12,
        "一个男人" + "在跑步" * 9,
    ],
    Fault.REASONING: ["<think>Hm.</think> A dog barks.", "Hm.</think>A dog barks.", "<think>Hm"],
    Fault.DATA: ['```json\n{"caption": "a dog"}\n```'],
}


@pytest.mark.parametrize(
    ("fault", "text"), [(f, text) for f, texts in FAULTY.items() for text in texts], ids=repr
)
def test_each_fault_is_named(fault, text):
    assert find_suspects("A", FINE | {"x": text}).videos == {fault: ["x"]}


@pytest.mark.parametrize(
    "text",
    [
        "Error messages fill a computer screen.",
        "A screen shows Error: file not found.",
        "Failed attempts at a backflip are shown.",
        "None of the players scores.",
        "A woman says I'm sorry, but I can't help you.",
        "I can't believe this goal, a commentator shouts.",
        "a dog barks",
        "a man is playing a guitar and a man is singing",
        LONG + " cliffs.",
        "一个男人在公园里跑步，然后坐在长椅上休息了一会儿。",
    ],
)
def test_descriptions_raise_no_alarm(text):
    assert find_suspects("A", FINE | {"x": text}).warnings == []


def test_one_text_for_many_videos():
    prompts = {f"p{n}": "Describe the video." for n in range(6)}
    assert find_suspects("A", FINE | prompts).warnings == [
        "A has one and the same text for 6 of 18 videos: p0, p1, p2, p3, p4 and 1 more. "
        "The first is 'Describe the video.'."
    ]
    assert find_suspects("A", FINE | dict.fromkeys("abc", "A man talks.")).videos == {}


def test_references_that_are_copied_and_not_met_by_chance():
    references = {video: ["Something else.", text.lower()] for video, text in FINE.items()}
    assert find_suspects("A", FINE, references).videos == {Fault.REFERENCE: list(FINE)}
    references = {video: ["Something else."] for video in FINE}
    references |= {"v0": [FINE["v0"]], "long": [LONG]}
    found = find_suspects("A", FINE | {"long": LONG + "."}, references)
    assert found.videos == {Fault.REFERENCE: ["long"]}


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think>\nHm.\n</think>\n\nA dog.", "A dog."),
        ("Hm.</think>A dog.", "A dog."),
        ("<THINK>Hm.</THINK><answer> A dog. </answer>", "A dog."),
        ("A dog. <reasoning>It barks.</reasoning>", "A dog."),
        ("<think>Hm, the limit comes before the", ""),
        (" A <b>dog</b> thinks. ", " A <b>dog</b> thinks. "),
    ],
)
def test_stripping_leaves_the_answer(text, answer):
    assert strip_reasoning(text) == answer


@pytest.mark.parametrize(
    "name", ["thumb/ratings.jsonl", "long/iiw-400.jsonl", "trecvid2017/captions/HUMAN-b.txt"]
)
def test_real_captions_raise_few_alarms(name):
    for system, captions in read_captions(needs.data(name)).systems.items():
        found = find_suspects(system, captions).videos
        assert sum(map(len, found.values())) <= 0.01 * len(captions), found


def test_real_short_captions_meet_references_by_chance():
    captions = read_captions(needs.data("msvd/scn-gan2017.tsv"), "SCN").systems["SCN"]
    references = read_references(needs.data("msvd/references.tsv")).texts
    assert Fault.REFERENCE not in find_suspects("SCN", captions, references).videos
