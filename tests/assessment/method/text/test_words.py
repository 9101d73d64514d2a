import pytest

from assessment.method.text.words import Wordings, content_words, wording, words


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ('A man\'s "t-shirt", AT&T .', ["A", "man's", "t-shirt", "AT&T"]),
        ("男人玩iPhone，很好。", ["男", "人", "玩", "iPhone", "很", "好"]),
        ("कुत्ता दौड़ता है।", ["कुत्ता", "दौड़ता", "है"]),
        ("วิ่ง", ["วิ่", "ง"]),
        ("개가 달린다", ["개가", "달린다"]),
        ("🐕 |||", []),
    ],
)
def test_words(caption, expected):
    assert words(caption) == expected


def test_wording_ignores_case_spacing_and_punctuation_only():
    assert wording("A dog  runs.") == wording("a dog runs") != wording("a dog ran")
    assert wording("狗在跑。") == wording("狗在跑") != wording("猫在跑")


def test_content_words_meet_across_endings():
    assert content_words("The dogs are running and dancing") == content_words("a dog's run, dance")
    assert content_words("There is a dog.") == {"dog"}


@pytest.mark.parametrize("others", [[], ["a cow"], ["", "café"], ["a\0cow"]])
def test_wordings_hold_whole_captions_only(others):
    held = Wordings([*others, "A big dog!", "the cat"])
    assert all(wording(text) in held for text in [*others, "a big-dog", "The cat."])
    assert not any(wording(text) in held for text in ["a big", "dog", "a big dog the cat"])
    assert wording("") not in Wordings([])
