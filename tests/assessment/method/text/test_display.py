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
