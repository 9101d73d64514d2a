"""Pretrained word vectors in the text formats of GloVe, word2vec and fastText."""

import gzip
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from captioning.errors import UserError
from captioning.formats.files.archives import DAMAGE
from captioning.formats.files.text import is_zip, signature_of

_FORMAT = "Word vectors are UTF-8 text, a word and its numbers on each line, not word2vec's .bin."


def read_word_vectors(path: Path, words: Collection[str]) -> dict[str, NDArray[np.float32]]:
    """The vectors of these lower-case words. "Paris" stands in where there is no "paris".

    Such files run to gigabytes, so lines are streamed, and only the wanted ones are parsed.
    """
    vectors: dict[str, NDArray[np.float32]] = {}
    wanted, exact = set(words), set()
    size = promised = rows = 0
    for number, line in _lines(path):
        if not size:
            first = line.split()
            if len(first) == 2 and all(part.isdecimal() for part in first):
                promised, size = map(int, first)
                continue
            size = len(_numbers(first[1:], len(first) - 1, path, number))
        rows += 1
        word = line.split(maxsplit=1)[0]
        key = word.lower()
        if key not in wanted or key in exact or (key in vectors and word != key):
            continue
        values = line.split()[1:]
        # GloVe's largest file has entries with spaces in them, such as "at name@domain.com".
        if len(values) > size and not _is_number(values[0]):
            continue
        vectors[key] = _numbers(values, size, path, number)
        if word == key:
            exact.add(key)
    if rows < promised:
        raise UserError(f"{path.name} is cut short: it has {rows:,} of {promised:,} words.")
    if not vectors:
        raise UserError(f"{path.name} has a vector for none of the references' words. {_FORMAT}")
    return vectors


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    if is_zip(path):
        raise UserError(f"{path.name} is a zip. Unpack it, and give one of its text files.")
    opener = gzip.open if signature_of(path).startswith(b"\x1f\x8b") else open
    try:
        # word2vec cuts long words in the middle of a character. No caption has those words.
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                if "\0" in line:
                    raise UserError(f"{path.name} holds NUL characters. {_FORMAT}")
                if not line.isspace():
                    yield number, line
    except (gzip.BadGzipFile, *DAMAGE) as error:
        raise UserError(f"{path.name} is damaged or cut short: {error}.") from error


def _is_number(text: str) -> bool:
    try:
        return abs(float(text)) < 1e30
    except ValueError:
        return False


def _numbers(values: list[str], size: int, path: Path, line: int) -> NDArray[np.float32]:
    where = f"{path.name}, line {line:,}"
    if wrong := [value for value in values if not _is_number(value)]:
        raise UserError(f"{where}: {wrong[0][:20]!r} is not a finite number. {_FORMAT}")
    if not values:
        raise UserError(f"{where} has no numbers. {_FORMAT}")
    if len(values) != size:
        raise UserError(f"{where} has {len(values)} numbers, where vectors have {size}.")
    return np.array(values, np.float32)
