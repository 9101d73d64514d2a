"""Which fields of the records hold the id and the text."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from captioning.errors import UserError
from captioning.formats.files.tables import column_key, find_columns
from captioning.formats.records.names import (
    ANSWERS,
    CAPTIONS,
    KEY,
    LABELS,
    LINE,
    PROMPTS,
    ROW_NAMES,
    SECONDS,
    SYNONYMS,
    TIMES,
    VALUE,
    Wanted,
    best_named,
    could_be_captions,
    holds_sentences,
    is_named,
)
from captioning.formats.records.paths import FieldPath, Flat, Records

Group = list[FieldPath]  # fields that are read together, such as `ref 1` and `ref 2`


class Request(NamedTuple):
    wanted: Wanted
    id_field: str | None = None
    text_field: str | None = None
    known: Collection[str] = ()  # the ids of the videos that the file is expected to be about


class FieldsError(UserError):
    """The user has to say which fields to read. `fields` has a sample for each dotted path."""

    def __init__(self, message: str, fields: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.fields = dict(fields or {})


@dataclass(frozen=True)
class Fields:
    """The fields that were read, and a sample of each that was found, by dotted path."""

    ids: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    found: dict[str, str] = field(default_factory=dict)
    note: str = ""  # says so in a sentence, to be shown with every import
    other_ids: tuple[str, ...] = ()  # unread fields that could be the id too

    @property
    def numbered(self) -> bool:
        """Whether the file has no ids, so that its lines were counted."""
        return LINE in self.ids


class Layout(NamedTuple):
    """Of the records that have the same fields. Rivals must agree in every record."""

    ids: Group
    rivals: list[Group]
    labels: dict[str, FieldPath]  # the system, the split and the seconds
    unnamed: Group  # text that goes by no known name
    times: Group  # a start and an end, in one field or two


def find_layout(
    paths: Collection[FieldPath], samples: Flat, records: Records, request: Request
) -> Layout:
    wanted = request.wanted
    top = [path[0] for path in paths if len(path) == 1]
    found = find_columns(top, {"system": LABELS["system"], "split": LABELS["split"]})
    found |= find_columns(top, {"seconds": SECONDS})
    labels: dict[str, FieldPath] = {label: (top[position],) for label, position in found.items()}
    ids: Group = [p for p in paths if p == (records.id_column,)] or _ids(paths, wanted)
    rest = [path for path in paths if path not in (*ids, *labels.values())]
    # An answer such as "yes" or 3 is no caption.
    texts = [path for path in rest if not is_named(path[-1], ANSWERS) or _worded([path], samples)]
    rivals = _named([path for path in texts if not _is_foreign(path, wanted)], wanted)
    read = {path[0] for group in rivals for path in group}
    others = [path for path in rest if path[0] not in read]
    if not ids and records.is_table and len(others) == 1 and not _worded(others, samples):
        ids, others = others, []
    others = [path for path in others if not any(is_named(name, PROMPTS) for name in path)]
    worded = [path for path in others if _worded([path], samples)]
    unnamed = [path for path in worded if not any(is_named(n, wanted.foreign) for n in path)]
    if not rivals:
        asks = any(is_named(path[0], (*PROMPTS, *ANSWERS)) for path in rest)
        if any(is_named(path[0], wanted.sure) for path in rest):
            unnamed = []  # the right field is there, but holds no text
        elif records.is_table and len(paths) == 2 and ids != [(LINE,)]:
            unnamed = others  # the one column beside the ids is meant, whatever it holds
        elif records.is_table and len(worded) == 1 and not asks:
            unnamed = worded
        elif len(unnamed) == 1 < len(worded):
            rivals = [[path] for path in worded]
    times = [path for path in paths if column_key(path[-1]) in TIMES]
    return Layout(ids, _contested(rivals, unnamed, samples, wanted), labels, unnamed, times)


def _is_foreign(path: FieldPath, wanted: Wanted) -> bool:
    return len(path) > 1 and is_named(".".join(path[-2:]), wanted.foreign)


def id_fields(paths: Collection[FieldPath], wanted: Wanted) -> Group:
    """Best first: by name at the top of the record, then deeper, then what may number the rows."""
    keys, numbers = (list(map(column_key, names)) for names in (wanted.ids, ROW_NAMES))
    named, numbered = (
        [path for key in names for path in paths if len(path) == 1 and column_key(path[0]) == key]
        for names in (keys, numbers)
    )
    deeper = [
        path
        for path in paths
        if len(path) > 1 and {column_key(path[-1]), column_key("".join(path[-2:]))} & set(keys)
    ]
    return named + deeper + numbered


def _ids(paths: Collection[FieldPath], wanted: Wanted) -> Group:
    """The fields that must agree on the id. A key above the record is one of them."""
    if (LINE,) in paths:
        return [(LINE,)]
    found = id_fields(paths, wanted)
    own = [path for path in found if len(path) > 1] if found and found[0][1:] else found[:1]
    return [(KEY,), *own] if (KEY,) in paths else own


def _named(paths: Group, wanted: Wanted, depth: int = 0) -> list[Group]:
    """Follow known names inwards. Failing any, look inside the fields that have none."""
    below: dict[str, Group] = {}
    for path in paths:
        if len(path) > depth:
            below.setdefault(path[depth], []).append(path)
    sure = [VALUE] if VALUE in below else best_named(below, wanted.sure)
    sure = sure or [n for n in below if depth and f"{paths[0][depth - 1]}.{n}" in wanted.sure]
    families = [sure] if sure else [best_named(below, family) for family in wanted.families]
    groups = []
    for names in filter(None, families):
        group = [path for name in names for path in below[name] if len(path) == depth + 1]
        inside = [found for name in names for found in _named(below[name], wanted, depth + 1)]
        whole = group + [path for found in inside for path in found]
        groups += [whole] if group or (inside and len(names) > 1) else inside
    if any(families):
        return groups
    open_names = [name for name in below if not is_named(name, (*PROMPTS, *wanted.foreign))]
    return [group for name in open_names for group in _named(below[name], wanted, depth + 1)]


def _contested(named: list[Group], unnamed: Group, samples: Flat, wanted: Wanted) -> list[Group]:
    """The named fields that could be the text, and any other that could be as well."""
    if not named or is_sure(named[0][0], wanted):
        return named
    first, values = named[0][0], samples[named[0][0]]
    could_be_prompt = len(values) > 2 and all(value == values[0] for value in values)
    # A plain `caption` is as a rule the truth: safe as a reference, but not as a system's.
    doubtful = wanted is CAPTIONS or is_named(first[0], ANSWERS)
    doubtful = doubtful or not is_named(first[0], wanted.names)

    def is_rival(path: FieldPath) -> bool:
        if any(re.search(wanted.hint, name.lower()) for name in path):
            return True
        if (path[1:] and first[1:]) or meaning(path, wanted) == meaning(first, wanted):
            return False
        return could_be_prompt or (doubtful and could_be_captions(path[-1], samples[path]))

    return named + [[path] for path in unnamed if is_rival(path)]


@lru_cache(maxsize=1024)
def meaning(path: FieldPath, wanted: Wanted) -> FieldPath:
    """The same for fields that differ only in spelling, such as `pred` and `prediction`."""
    spellings = (wanted.sure, SYNONYMS, *((name,) for name in wanted.names))
    return tuple(
        next((names[0] for names in spellings if is_named(name, names)), name)
        for name in path
        if name != VALUE
    )


def is_sure(path: FieldPath, wanted: Wanted) -> bool:
    return any(is_named(name, wanted.sure) for name in (*path, ".".join(path)))


def _worded(group: Group, samples: Flat) -> bool:
    return holds_sentences([value for path in group for value in samples[path]])


def dotted(paths: Iterable[FieldPath]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(".".join, paths)))
