"""Find the words of a caption. In scripts written without spaces, each character is a word."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

# Thai, Lao, Tibetan, Myanmar and Khmer
SOUTHEAST_ASIAN = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
# Kana and Chinese characters
EAST_ASIAN = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_UNSPACED = SOUTHEAST_ASIAN + EAST_ASIAN
# `re` does not count vowel signs and accents as letters, but they are part of the word.
_MARK = rf"(?:(?!\w)[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff{_UNSPACED}])"
_LETTER = rf"[^\W_{_UNSPACED}]"
_JOINER = rf"[^\s{_UNSPACED}\u3000-\u303f\uff00-\uff65]"

_PLAIN = r"[A-Za-z0-9]++(?![^ ])"  # most words, and far quicker to match

WORD = re.compile(rf"(?! )({_PLAIN}|{_LETTER}(?:{_JOINER}*{_LETTER})?{_MARK}*|[^\W_]{_MARK}*)")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_UPPER_CASE = bytes(range(256)).upper()
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_POSSESSIVE = re.compile(r"['’]s$")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|s)$")
_DOUBLED = re.compile(r"(?<=\w{2})(\w)(?:\1|e)$")

_FUNCTION_WORDS = frozenset(
    """a about above across after against along also am among an and another are around as at
    be been before behind being below beside between both but by can did do does down during each
    for from has have he her here him his how i in inside into is it its it's near next no not of
    off on one onto or other our out over she so some than that the their them then there these
    they this those through to toward towards under up very was we were what when where which while
    who will with you your 的 了 着 在 一 个 是 有 和 の は が を に で と て い る""".split()  # noqa: SIM905
)


def words(caption: str) -> list[str]:
    """The words as written, less the punctuation around them."""
    return WORD.findall(caption)


def word_count(caption: str) -> int:
    return len(caption.split() if caption.isascii() else words(caption))


def wording(caption: str) -> bytes:
    """A key that is equal for captions that differ only in case, spacing or punctuation."""
    if not caption.isascii():
        caption = "".join(words(unicodedata.normalize("NFC", caption)))
    return caption.upper().encode().translate(None, _ASCII_SIGNS)


def wordings(captions: Sequence[str]) -> list[bytes]:
    """Each one's `wording`, several times faster."""
    return _joined_wordings(captions).split(b"\0") if captions else []


class Wordings:
    """The `wording` of each of a few captions. It is quicker to make than a set, and smaller."""

    def __init__(self, captions: Sequence[str]) -> None:
        self._joined = b"\0%b\0" % _joined_wordings(captions) if captions else b""

    def __contains__(self, key: bytes) -> bool:
        return b"\0%b\0" % key in self._joined


def _joined_wordings(captions: Sequence[str]) -> bytes:
    joined = "\0".join(captions)
    if not joined.isascii() or joined.count("\0") != len(captions) - 1:
        return b"\0".join(map(wording, captions))
    return joined.encode().translate(_UPPER_CASE, _ASCII_SIGNS[1:])


def is_unspaced(caption: str) -> bool:
    unspaced = 0 if caption.isascii() else len(_UNSPACED_CHARACTER.findall(caption))
    return unspaced > 0 and 2 * unspaced > len(words(caption))


def content_words(caption: str) -> frozenset[str]:
    """The words that carry meaning, with English endings cut so that 'dogs' meets 'dog'."""
    return frozenset(chain.from_iterable(map(content_of, caption.lower().split())))


@lru_cache(maxsize=65536)
def content_of(token: str) -> tuple[str, ...]:
    """The content words in a small piece of a caption, which is in lower case."""
    return tuple(_stem(word) for word in words(token) if word not in _FUNCTION_WORDS)


def _stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _POSSESSIVE.sub("", word)))
