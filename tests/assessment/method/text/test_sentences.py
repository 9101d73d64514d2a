import pytest
from hypothesis import given
from hypothesis import strategies as st

from assessment.method.text.display import shown
from assessment.method.text.marks import Marked, Tally, tally
from assessment.method.text.sentences import joined, spans, split


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("A man walks. He stops! Why?", ["A man walks.", "He stops!", "Why?"]),
        (
            "Dr. Who sees 3.5 m, e.g. a U.S. flag. Fine.",
            ["Dr. Who sees 3.5 m, e.g. a U.S. flag.", "Fine."],
        ),
        ('It says "Stop." He does.', ['It says "Stop."', "He does."]),
        (
            "Scene:\n\n• One cat\n• Two dogs. They run.",
            ["Scene:", "One cat", "Two dogs.", "They run."],
        ),
        ("一个男人在跑步。他停下了！", ["一个男人在跑步。", "他停下了！"]),
        ("رجل يركض. لماذا؟ لا نعرف.", ["رجل يركض.", "لماذا؟", "لا نعرف."]),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text, sentences):
    assert [text[start:end] for start, end in spans(split(text))] == sentences


@given(st.text('ab A.!。\n•-1)"', max_size=40))
def test_no_character_of_a_shown_text_is_lost(text):
    assert joined(split(shown(text, False))) == shown(text, False)


TEXT, PLANTED = "A man walks. A fish flies high. He stops there.", [(13, 31)]


def test_one_word_of_each_sentence_counts_as_marking_everything():
    marks = [Marked(2, 5, "minor"), Marked(15, 19, "major"), Marked(35, 40, "minor")]
    assert tally(TEXT, marks, PLANTED) == Tally(2, 1, marked_words=6, planted=1, found=1)


def test_a_mark_that_only_touches_a_planted_sentence_does_not_find_it():
    assert tally(TEXT, [Marked(30, 40, "minor")], PLANTED) == Tally(1, 0, 3, planted=1, found=0)
