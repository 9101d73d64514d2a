"""What every format of captions comes down to: texts for a video, and where they stood."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from captioning.errors import UserError, count, name_some
from captioning.formats.ids import video_id
from captioning.formats.records.fields import (
    Fields,
    FieldsError,
    Group,
    Layout,
    Request,
    dotted,
    find_layout,
    id_fields,
    is_sure,
    meaning,
)
from captioning.formats.records.names import (
    KEY,
    LINE,
    REFERENCES,
    ROW_NAMES,
    SPLIT,
    SYSTEM,
    VALUE,
    best_named,
    holds_sentences,
    is_named,
)
from captioning.formats.records.paths import (
    FieldPath,
    Flat,
    Record,
    Records,
    decoded,
    flatten,
    follow,
)

SAMPLE_SIZE = 200
PLACES = {KEY: "the keys", LINE: "the line numbers", VALUE: "the text beside them"}


class Entry(NamedTuple):
    where: str
    video: object
    texts: Sequence[object]
    system: object = None
    split: object = None
    seconds: object = None
    times: dict[str, list[Any]] | None = None  # by the name of their field


class Contents(NamedTuple):
    entries: list[Entry]
    notes: list[str]
    fields: Fields


def read_entries(name: str, records: Records, request: Request) -> Contents:
    reader = _Reader(name, records, request)
    entries = list(reader.entries())
    if entries and not request.text_field:
        reader.check_texts(blank=not any(any(entry.texts) for entry in entries))
    entries += [Entry(where, video, [], split=split) for where, video, split in records.videos]
    return Contents(entries, records.notes, reader.fields())


class _Reader:
    def __init__(self, name: str, records: Records, request: Request) -> None:
        self.name, self.records, self.request = name, records, request
        self.noun = request.wanted.noun
        self.samples: Flat = {}
        shapes: dict[tuple[FieldPath, ...], int] = {}
        # Flattening each record twice is quicker than keeping them all for the garbage collector.
        for flat in map(_flat, records.rows):
            shape = tuple(flat)
            shapes[shape] = seen = shapes.get(shape, 0) + 1
            if seen <= SAMPLE_SIZE:
                for path, values in flat.items():
                    self.samples.setdefault(path, []).extend(values[:SAMPLE_SIZE])
        self.layouts = {s: find_layout(s, self.samples, records, request) for s in shapes}
        self.unnamed = {path: None for layout in self.layouts.values() for path in layout.unnamed}
        self.wide = len(_outermost(self.unnamed)) > 1 and not records.id_column
        # A record that lacks its prediction must not give the ground truth in its place.
        read = {path for layout in self.layouts.values() for g in layout.rivals for path in g}
        self.named = {path[0] for path in read}
        self.passed_over = {
            path
            for shape, layout in self.layouts.items()
            for path in read.intersection(shape).difference(*layout.rivals)
        }
        self.ids: dict[FieldPath, None] = {}
        self.texts: dict[FieldPath, None] = {}
        self.sources: dict[str, tuple[FieldPath, str]] = {}  # each system's field, and from where
        self.id_samples = {
            path: _sampled_ids(self.samples[path])
            for path in id_fields(self.samples, request.wanted)
            if all(path in shape for shape in shapes) and not _counts_rows(path, self.samples[path])
        }
        self.id_field = request.id_field or self.matching_id()

    def matching_id(self) -> str | None:
        """Another id field, if it names the known videos and the usual one names none of them."""
        known = set(self.request.known)
        usual = [path for layout in self.layouts.values() for path in layout.ids]
        idle = [path for path in usual if known.isdisjoint(_sampled_ids(self.samples[path]))]
        matching = {
            ids: ".".join(path)
            for path, ids in reversed(self.id_samples.items())
            if 2 * len(ids & known) > len(ids)
        }
        if not idle or len(matching) != 1 or (KEY,) in usual:
            return None
        (chosen,) = matching.values()
        self.records.notes.append(
            f"Ids were read from {chosen}, which matches the videos that are already known, and "
            f"not from {name_some(dotted(idle))}, which does not. To choose, give --id-field."
        )
        return chosen

    def entries(self) -> Iterator[Entry]:
        lacking = []
        for record in self.records.rows:
            flat = flatten(record.values)
            layout = self.layouts[tuple(flat)]
            if not (columns := self.columns(record, flat, layout)):
                lacking.append(record.where)
                continue
            labels = {name: _single(flat[path]) for name, path in layout.labels.items()}
            times = {path[-1]: flat[path] for path in layout.times} if layout.times else None
            video = self.video(record, flat, layout)
            if layout.rivals and len(self.layouts) > 1 and not self.request.text_field:
                self.check_source(str(labels.get("system")), layout.rivals[0][0], record.where)
            for column, texts in columns:
                system, split = column or labels.get("system"), labels.get("split")
                yield Entry(record.where, video, texts, system, split, labels.get("seconds"), times)
        if lacking and not self.texts:
            raise self.lacks(self.name, f"field {self.request.text_field}", self.samples)
        if lacking:
            self.records.notes.append(
                f"Left out {count(len(lacking), 'record')} with no {self.request.text_field}, "
                f"the first at {lacking[0]}."
            )

    def check_source(self, system: str, path: FieldPath, where: str) -> None:
        """Where one line lacks its `response`, the `caption` that it has may be the truth."""
        first, place = self.sources.setdefault(system, (path, where))
        ours, theirs = (meaning(each, self.request.wanted) for each in (path, first))
        if any(one != other for one, other in zip(ours, theirs, strict=False)):
            raise self.either(f"{place} and {where}", self.noun, [first, path], "--text-field")
        if len(ours) > len(theirs):
            self.sources[system] = path, where

    def video(self, record: Record, flat: Flat, layout: Layout) -> object:
        if given := self.id_field:
            if not (values := _values_at(given, record, flat)):
                raise self.lacks(record.where, f"field {given}", flat)
            self.ids[given,] = None
            return _single(values)
        if not layout.ids:
            raise self.lacks(record.where, "video id", flat, "--id-field")
        self.ids[layout.ids[0]] = None
        video = _single(flat[layout.ids[0]])
        for path in layout.ids[1:]:
            other = _single(flat[path])
            if layout.ids[0] == (KEY,) and not _could_overrule(str(video), path, other):
                continue
            if video_id(other, record.where) != video_id(video, record.where):
                raise self.either(record.where, "video id", layout.ids, "--id-field")
        return video

    def columns(self, record: Record, flat: Flat, layout: Layout) -> list[tuple[str, list[Any]]]:
        """The record's texts, each with its column's name where that names a system."""
        if given := self.request.text_field:
            if (texts := _values_at(given, record, flat, self.request.wanted.names)) is None:
                return []
            self.texts[given,] = None
            return [("", texts)]
        if layout.rivals and self.passed_over.isdisjoint(layout.rivals[0]):
            texts = []
            for path in layout.rivals[0]:
                self.texts[path] = None
                texts += flat[path]
            for group in layout.rivals[1:]:
                if _spelling(text for path in group for text in flat[path]) != _spelling(texts):
                    paths = [path for rival in layout.rivals for path in rival]
                    raise self.either(record.where, self.noun, paths, "--text-field")
            return [("", texts)]
        columns = [p for p in _outermost(layout.unnamed) if not self.named or p[0] in self.named]
        if not columns or any(len(path) > 1 and path[:1] in self.unnamed for path in flat):
            raise self.lacks(record.where, self.noun, flat)
        if len(columns) > 1 and "system" in layout.labels:
            raise self.either(record.where, self.noun, columns, "--text-field")
        # People give each writer a column of a table. Programs put a model's text beside the truth.
        if self.wide and self.request.wanted is REFERENCES and not self.records.is_table:
            raise self.either(self.name, self.noun, _outermost(self.unnamed), "--text-field")
        self.texts |= dict.fromkeys(columns)
        return [(path[0] if self.wide else "", flat[path]) for path in columns]

    def fields(self) -> Fields:
        ids, texts = dotted(self.ids), dotted(self.texts)
        id_words, text_words = (
            name_some(PLACES.get(path, path.removeprefix(f"{VALUE}.")) for path in paths)
            for paths in (ids, texts)
        )
        section = f", under {self.records.section}" if self.records.section else ""
        note = f"Ids were read from {id_words} and {self.noun}s from {text_words}{section}."
        read = [own for path, own in self.id_samples.items() if ".".join(path) in ids]
        others = dotted(path for path, own in self.id_samples.items() if own and own not in read)
        return Fields(ids, texts, self.found(), f"{self.name}: {note}", others)

    def check_texts(self, blank: bool) -> None:
        read = name_some(dotted(self.texts))
        worded = [path for path, values in self.samples.items() if holds_sentences(values)]
        if blank and worded and not any(is_sure(path, self.request.wanted) for path in self.texts):
            raise self.either(self.name, self.noun, [*self.texts, *worded], "--text-field")
        if misnamed := self.misnamed():
            meant = "people's" if self.request.wanted is REFERENCES else "a system's"
            self.records.notes.append(
                f"The {self.noun}s were read from {name_some(misnamed)}, which by its name does "
                f"not hold {meant} descriptions. Check that this is the right file."
            )
        if unread := dotted(path for path in _outermost(self.unnamed) if path not in self.texts):
            self.records.notes.append(
                f"The text was read from {read}, and not from {name_some(unread)}."
            )
        elif not self.named and len(self.texts) > 1:
            self.records.notes.append(
                f"The text was read from each of {read}. To read one, name it with --text-field."
            )

    def misnamed(self) -> tuple[str, ...]:
        """What was read although it goes by the name of the other kind of text."""
        wanted = self.request.wanted
        keys = [(key,) for key in dict.fromkeys(self.samples.get((SYSTEM,), []))]
        return dotted(
            path
            for path in (*self.texts, *keys)
            if not is_sure(path, wanted) and not (path in self.texts and path[0] in self.named)
            if re.search(wanted.opposite, path[-1].lower())
        )

    def found(self) -> dict[str, str]:
        found = {".".join(path): _sample(values) for path, values in self.samples.items()}
        # One text of several is picked by its place in the list.
        for record in self.records.rows[:1]:
            for name, value in record.values.items():
                if isinstance(listed := decoded(value), list):
                    for place, item in enumerate(listed[:3]):
                        for path, values in flatten(item, (name, str(place))).items():
                            found[".".join(path)] = _sample(values)
        return found

    def lacks(self, where: str, what: str, flat: Flat, option: str = "") -> FieldsError:
        names = name_some(
            dotted(path for path in flat if path[0] not in (KEY, LINE, SYSTEM, SPLIT)), 12
        )
        if self.records.is_table:
            cause = f"{self.name} has no column named {what.removeprefix('field ')}. It has"
        else:
            cause = f"{where} has no {what} among its fields"
        advice = "" if what.startswith("field ") else f" Name one with {option or '--text-field'}."
        if option and ("doc_id",) in flat:
            advice = (
                " A doc_id is a row's number in lmms-eval's task. Give a file that maps it to "
                "videos, or use the numbers as they are with --id-field doc_id."
            )
        return FieldsError(f"{cause}: {names}.{advice}", self.found())

    def either(self, where: str, what: str, paths: Group, option: str) -> FieldsError:
        found = self.found()
        choices = " or ".join(f"{path} ({found[path][:40]!r})" for path in dotted(paths)[:6])
        return FieldsError(f"{where}: the {what} could be {choices}. Choose with {option}.", found)


def _flat(record: Record) -> Flat:
    try:
        return flatten(record.values)
    except UserError as error:
        raise UserError(f"{record.where}: {error}") from error


def _values_at(
    given: str, record: Record, flat: Flat, names: tuple[str, ...] = ()
) -> list[Any] | None:
    """What a path that the user gave leads to. Where that is a record, its field of these names."""
    if (path := tuple(given.split("."))) in flat:
        return flat[path]
    if not (values := follow(record.values, given)):
        return None
    inside = flatten(values)
    named = best_named([inner[0] for inner in inside if inner], names)
    return inside.get(tuple(named[:1]), values)


def _sampled_ids(values: list[Any]) -> frozenset[str]:
    ids = set()
    for value in values[:SAMPLE_SIZE]:
        with suppress(UserError):  # a fault is reported only in the field that is read
            ids.add(video_id(value))
    return frozenset(ids)


def _counts_rows(path: FieldPath, values: list[Any]) -> bool:
    """An `id` that runs 1, 2, 3 would match any videos that are numbered, by chance."""
    numbers = [int(value) for value in map(str, values) if re.fullmatch(r"[0-9]{1,18}", value)]
    is_bare = is_named(path[-1], ("id", "key")) and len(path) == 1
    return is_bare and bool(numbers) and max(numbers) - min(numbers) < 2 * len(numbers)


def _could_overrule(key: str, path: FieldPath, own: object) -> bool:
    """Whether a record's own id names a video, and not a sentence of the one in the key."""
    if not isinstance(own, str | int | float) or own == "" or "://" in str(own):
        return False
    return not (is_named(path[0], ROW_NAMES) and (str(own).isdecimal() or key in str(own)))


def _outermost(paths: Iterable[FieldPath]) -> Group:
    return [path for path in paths if len(path) == 1]


def _single(values: list[Any]) -> object:
    return values[0] if len(values) == 1 else values or None


def _spelling(texts: Iterable[Any]) -> list[str]:
    return [str(text or "").strip() for text in texts]


def _sample(values: list[Any]) -> str:
    return next((str(value)[:200] for value in values if value not in (None, "")), "")
