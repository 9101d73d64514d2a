import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from captioning.metrics.ngrams.stanford import tokenize_all
from captioning.metrics.ngrams.tokenizer import tokenize
from tests import needs

# What Stanford's tokenizer gives, after pycocoevalcap has dropped the punctuation.
CASES = {
    "A man's dog doesn't run.": "a man 's dog does n't run",
    "He cannot go; they’re gonna stay!": "he can not go they 're gon na stay",
    'The "big" T-shirt -- or not...': "the big t-shirt or not",
    "two (2) kids' toys": "two -lrb- 2 -rrb- kids toys",
    "AT&T, at&t and R&amp;B": "at&t at & t and r&b",
    "1,000 people pay $3.50 at 10:30 a.m. in the U.S.": (
        "1,000 people pay $ 3.50 at 10:30 a.m. in the u.s."
    ),
    "Dr. O'Neil and/or Mrs. Roe at five o'clock": "dr. o'neil and/or mrs. roe at five o'clock",
    "a <unk> is on a <unk>": "a <unk> is on a <unk>",
    "a ||| b 😀 50% _a_ =1+1": "a | | | b 50 % _ a _ = 1 +1",
    "Un café très chaud": "un café très chaud",
    "": "",
    "...": "",
}
BREAKS = ["\r", "\r\n", "\n", "\v", "\f", "\x85", "\u2028", "\u2029"]


@pytest.mark.parametrize("text", CASES)
def test_tokens_follow_the_treebank(text):
    assert tokenize(text) == CASES[text].split()


@pytest.mark.parametrize("gap", BREAKS)
def test_a_line_break_is_white_space(gap):
    assert tokenize(f"a dog{gap}runs{gap}") == ["a", "dog", "runs"]


def test_stanford_agrees_and_no_line_break_shifts_a_later_text():
    needs.program("java")
    texts = [*(f"a dog{gap}runs" for gap in BREAKS), *CASES]
    assert tokenize_all(texts) == [tokenize(text) for text in texts]


def test_real_hard_cases():
    cases = json.loads(needs.data("ptb-hard-cases.json").read_bytes())
    assert {text: " ".join(tokenize(text)) for text in cases} == cases


def test_a_last_single_letter_loses_its_full_stop_in_sentence_case():
    assert tokenize("A man is talking about a.")[-1] == "a"


def test_a_long_run_of_an_unspaced_script_stays_whole():
    run = "แมวเดินเล่นในสวน" * 100
    assert tokenize(f"{run}!") == [run]


@given(st.text(max_size=40))
def test_any_text_gives_tokens_without_spaces(text):
    tokens = tokenize(text)
    assert " ".join(tokens).split() == tokens
