"""A caption as the assessor sees it."""

import re
import unicodedata
from functools import lru_cache

from assessment.method.text.words import EAST_ASIAN, SOUTHEAST_ASIAN
from captioning.formats.markup import may_have_markup, without_markup

SENTENCE_ENDS = ".?!…。？！।۔؟"  # noqa: RUF001
DEEPEST_MARKUP = 20

_OPENERS = "\"'“‘„«([¿¡• "  # noqa: RUF001
_CLOSERS = "\"'”’»)]」』 "
_LOOSE_ENDING = " \n.。．।,，;"  # noqa: RUF001
_BLANK_LINES = re.compile("\n\n\n+")
_FULL_STOPS = (
    (re.compile(f"[{EAST_ASIAN}]"), "。"),
    (re.compile(f"[{SOUTHEAST_ASIAN}]"), ""),
    (re.compile("[\u0900-\u09ff]"), "।"),  # Devanagari and Bengali
)


def shown(caption: str, uniform: bool = True) -> str:
    """Tidy white space, keeping line breaks. If `uniform`, also take out what would tell one
    author from another: markup, and a missing first capital or final full stop."""
    text = _tidy(caption)
    if not uniform:
        return text
    return _plain(text) if may_have_markup(text) else _as_sentence(text)


def _tidy(text: str) -> str:
    lines = unicodedata.normalize("NFC", text).split("\n")
    return _BLANK_LINES.sub("\n\n", "\n".join([" ".join(line.split()) for line in lines]).strip())


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    """Markup can hold more, as where a whole answer is in a block of code."""
    for _ in range(DEEPEST_MARKUP):
        plainer = _tidy(without_markup(text))
        if plainer == text and (plainer := _as_sentence(text)) == text:
            break
        text = plainer
    return text


def _as_sentence(text: str) -> str:
    return _with_full_stop(_with_capital(text)) if any(map(str.isalnum, text)) else text


def _with_capital(text: str) -> str:
    start = len(text) - len(text.lstrip(_OPENERS))
    if text[start + 1 : start + 2].isupper():  # as in "iPhone"
        return text
    return text[:start] + text[start].title() + text[start + 1 :]


def _with_full_stop(text: str) -> str:
    body = text.rstrip(_LOOSE_ENDING)
    if text.endswith("..."):
        return body + "..."
    if body[-1] in SENTENCE_ENDS:
        words = body.rstrip(SENTENCE_ENDS)
        return words.rstrip() + body[len(words) :]
    if body.rstrip(_CLOSERS)[-1] in SENTENCE_ENDS:
        return body
    return body + _full_stop_for(body)


def _full_stop_for(text: str) -> str:
    if text.isascii():
        return "."
    last = next((character for character in reversed(text) if character.isalpha()), "")
    return next((stop for script, stop in _FULL_STOPS if script.match(last)), ".")
