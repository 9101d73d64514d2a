import pytest
from hypothesis import given
from hypothesis import strategies as st

from assessment.method.text.display import shown


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("a dog runs", "A dog runs."),
        ("A dog runs.", "A dog runs."),
        (" a  dog\u2028runs . ", "A dog runs."),
        ("a dog runs..", "A dog runs."),
        ("a dog runs,", "A dog runs."),
        ("a dog runs...", "A dog runs..."),
        ("is it a dog ?", "Is it a dog?"),
        ("a dog!", "A dog!"),
        ('"stop" says a sign', '"Stop" says a sign.'),
        ('a man says "hello."', 'A man says "hello."'),
        ('a man says "hello"', 'A man says "hello".'),
        ("3 men meet NASA", "3 men meet NASA."),
        ("iPhone on a desk", "iPhone on a desk."),
        ("a dog runs.\r\n\r\n\r\nit sits\nthen eats", "A dog runs.\n\nit sits\nthen eats."),
        ("e\u0301le\u0300ve", "Élève."),
        ("¿qué es?", "¿Qué es?"),
        ("собака бежит", "Собака бежит."),
        ("一只狗在跑", "一只狗在跑。"),
        ("一只狗在跑.", "一只狗在跑。"),
        ("कुत्ता दौड़ता है", "कुत्ता दौड़ता है।"),
        ("หมาวิ่ง", "หมาวิ่ง"),
        ("", ""),
        (" \n", ""),
        ("🐕", "🐕"),
    ],
)
def test_the_first_letter_and_last_stop_are_uniform(caption, expected):
    assert shown(caption) == expected


def test_only_white_space_changes_when_the_setting_is_off():
    assert shown(" a  dog .\n\nit runs", uniform=False) == "a dog .\n\nit runs"


@given(st.text() | st.text('aB .,?!"\n。狗'))
def test_showing_twice_changes_nothing(caption):
    assert shown(shown(caption)) == shown(caption)


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("**A dog** runs *fast* past a `STOP` sign", "A dog runs fast past a STOP sign."),
        ("## Scene\nA dog.\n\n---\n\n> It runs", "Scene\n\nA dog.\n\nIt runs."),
        (
            "We see:\n* a dog\n    + brown\n\n* a cat\n\nEnd",
            "We see:\n\n• a dog\n• brown\n• a cat\n\nEnd.",
        ),
        ("1. **Dog**: runs\n2. __Cat__: sits", "• Dog: runs\n• Cat: sits."),
        ("● a dog\n● a cat", "• A dog\n• a cat."),
        ("```markdown\n# Dog\n**It** runs.\n```", "Dog\n\nIt runs."),
        ("a [dog](https://example.org) and ![a cat](cat.png)", "A dog and a cat."),
        ("| Time | Event |\n|---|---|\n| 0:01 | a dog |", "• Time; Event\n• 0:01; a dog."),
        (
            "<p>A <b>dog</b> &amp; cat</p><ul><li>run</li><li>sit</li></ul>",
            "A dog & cat\n\n• run\n• sit.",
        ),
        ("<think>Is it a *cat*?</think>\n<answer>a dog</answer>", "A dog."),
        ("**场景。**一只狗在跑", "场景。一只狗在跑。"),
        ("A dog runs. **Then it", "A dog runs. Then it."),
        ("**Date**\n\n1984. A man walks", "Date\n\n1984. A man walks."),
    ],
)
def test_markup_becomes_plain_paragraphs_and_lists(caption, expected):
    assert shown(caption) == expected == shown(expected)
    assert shown(caption, uniform=False) != expected


@pytest.mark.parametrize(
    "caption",
    [
        "It says 5 * 3 and 2*3*4.",
        "A snake_case_name.",
        "1984. A man walks.",
        "1. A man walks.",
        "A <unk> runs & jumps &amp; <script>x</script>.",
        "A screen shows </script><b>AT&T</b>.",
        "He says f**k and s**t.",
        "A [man](laughing) is #1.",
        "If a<b and c>d.",
        "One.\n2001. Two.\n2002. Three.",
    ],
)
def test_what_only_looks_like_markup_stays(caption):
    assert shown(caption) == caption


PIECES = ["dog", "Cat", " ", "\n", "\n\n", "*", "**", "_", "`", "```", "# ", "- ", "1. ", "> ", "|"]


@given(st.lists(st.sampled_from([*PIECES, "<b>", "<li>", "---", "• ", "\\", "."])).map("".join))
def test_showing_markup_twice_changes_nothing(caption):
    assert shown(shown(caption)) == shown(caption)


def test_a_chat_models_end_token_is_not_shown():
    assert shown("A dog runs.<|im_end|>") == "A dog runs."
