"""Records, and the dotted paths that lead to their values."""

import ast
import json
import re
import warnings
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from captioning.errors import UserError
from captioning.formats.files.json_files import check_depth, pairs_of
from captioning.formats.files.tables import column_key

FieldPath = tuple[str, ...]
Flat = dict[FieldPath, list[Any]]

RECORD_OPENING = re.compile(r"""[\[\s]*\{\s*(["'])[^"']*\1\s*:""")
LIST_OF_TEXTS = re.compile(r"""\[[\[\s]*["'].*["'][,\]\s]*\]""", re.DOTALL)
PYTHON_TEXT = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=["']))?""")


class Record(NamedTuple):
    where: str
    values: dict[str, Any]


@dataclass
class Records:
    rows: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Videos that the file lists apart from their texts: the place, the id and the split.
    videos: list[tuple[str, object, object]] = field(default_factory=list)
    section: str = ""  # the key under which a JSON document lists the records
    is_table: bool = False
    id_column: str | None = None  # of a table that has no header


def flatten(value: Any, path: FieldPath = (), flat: Flat | None = None) -> Flat:
    """The values at each path. A list adds nothing to the path, but a chat's turn adds its role."""
    flat = {} if flat is None else flat
    if isinstance(value := decoded(value), dict):
        for key, inner in pairs_of(value):
            if type(inner) is int or (type(inner) is str and inner[:1] not in "[{"):
                flat.setdefault((*path, str(key)), []).append(inner)  # nearly all, so no call
            else:
                flatten(inner, (*path, str(key)), flat)
    elif isinstance(value, list) and value:
        for inner in value:
            if isinstance(inner, dict) and "role" in inner and "content" in inner:
                flatten(inner["content"], (*path, str(inner["role"])), flat)
            else:
                flatten(inner, path, flat)
    elif isinstance(value, list):
        flat.setdefault(path, [])
    else:
        flat.setdefault(path, []).append(value)
    return flat


def follow(value: Any, path: str) -> list[Any]:
    """What a dotted path leads to, if anything. A number picks from a list, counting from 0."""
    if not path:
        return [value]
    if isinstance(value := decoded(value), list):
        first, _, rest = path.partition(".")
        if not re.fullmatch(r"-?[0-9]{1,9}", first):
            return [found for inner in value for found in follow(inner, path)]
        return follow(value[int(first)], rest) if -len(value) <= int(first) < len(value) else []
    if not isinstance(value, dict):
        return [value] if path == "0" else []  # tools write a list of one text as the text
    # A key may itself hold dots. One that is spelt exactly comes before one that is only alike.
    cuts = [dot.start() for dot in re.finditer(r"\.|$", path)][::-1]
    for spell in (str, column_key):
        keys = {spell(str(key)): key for key in reversed(value)}
        for cut in cuts:
            if (head := spell(path[:cut])) in keys:
                return follow(value[keys[head]], path[cut + 1 :])
    return []


def decoded(value: Any) -> Any:
    """The list or record that a text spells, as JSON or as Python prints it. Else the value."""
    if not isinstance(value, str) or not value.startswith(("[", "{")):
        return value
    is_record = RECORD_OPENING.match(value)
    if not is_record and not LIST_OF_TEXTS.fullmatch(value):
        return value
    for parse in (json.loads, _python_literal):
        try:
            structure = parse(value)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        check_depth("a list or record", [structure])
        return structure if isinstance(structure, dict | list) else value
    if is_record:
        raise UserError(f"{value[:60]!r} starts like JSON, but is damaged or cut short.")
    return value


def _python_literal(text: str) -> Any:
    # NumPy prints no commas between texts, so Python would run them together.
    text = PYTHON_TEXT.sub(lambda found: found[1] + ("," if found[2] else ""), text)
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text)
