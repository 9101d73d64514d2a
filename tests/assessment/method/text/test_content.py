import pytest

from assessment.method.text import content
from assessment.method.text.content import Vocabulary
from assessment.method.text.words import content_words

CAPTIONS = [
    "Dogs chase a dog's ball.",
    "",
    "a  ball\tand\nthe\N{NO-BREAK SPACE}dog ",
    "it is there",
    "一个人在跑。",
    "人 runs",
    "half\ud83dpair, ball",
    "Running, running",
]


@pytest.mark.parametrize("at_once", [1, 3, 4, 100])
def test_rows_share_what_the_captions_content_words_do(monkeypatch, at_once):
    monkeypatch.setattr(content, "AT_ONCE", at_once)
    table = Vocabulary().table(CAPTIONS).toarray().astype(int)
    words = [content_words(caption) for caption in CAPTIONS]
    assert (table @ table.T).tolist() == [[len(one & other) for other in words] for one in words]


def test_a_word_keeps_its_number_in_later_tables():
    vocabulary = Vocabulary()
    vocabulary.table(["dog", "cat"])
    assert vocabulary.mask(vocabulary.table(["rain on cats"]).indices).tolist() == [0, 1, 1]
    assert vocabulary.table([]).shape == (0, 3)
