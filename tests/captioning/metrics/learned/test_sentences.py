from hypothesis import given
from hypothesis import strategies as st

from captioning.metrics.learned.sentences import passages, pieces, sentences


def test_sentences_end_where_a_reader_would_end_them():
    text = 'Mr. Li pours 1.5 l. he says "stop." It spills!\n1. A dog\n- A cat ... \n他笑。她哭。'
    assert sentences(text) == [
        *("Mr. Li pours 1.5 l.", 'he says "stop."', "It spills!", "A dog", "A cat ..."),
        *("他笑。", "她哭。"),
    ]
    assert sentences(" ... ") == []


@given(st.lists(st.text("ab", min_size=1, max_size=30), min_size=1), st.integers(1, 20))
def test_pieces_and_passages_fit_and_lose_nothing(words, limit):
    def fits(text):
        return len(text) <= limit

    parts = pieces(" ".join(words), fits)
    assert "".join(parts).replace(" ", "") == "".join(words)
    runs = passages(parts, fits)
    assert all(map(fits, parts + runs))


def test_markup_and_reasoning_are_no_statements():
    text = (
        "<think>Maybe a cat. Or not.</think>\n**A dog runs.** It *barks*.\n\n+ It [sits](a.html)."
    )
    assert sentences(text) == ["A dog runs.", "It barks.", "It sits."]


def test_removing_the_start_or_end_of_a_text_makes_no_new_passage():
    def of(letters):
        return passages(list(letters), lambda text: len(text) <= 5)

    assert of("abcde") == ["a b", "b c", "c d", "d e"]
    assert {*of("bcde"), *of("ab")} <= {*of("abcde")}
