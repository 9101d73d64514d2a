"""The records in JSON: COCO, MSR-VTT, VATEX, {video: caption}, lists and JSON Lines."""

import re
from collections.abc import Iterator
from typing import Any

from captioning.errors import UserError, name_some
from captioning.formats.files.json_files import RepeatedKeys, pairs_of, parse_json
from captioning.formats.files.tables import column_key
from captioning.formats.ids import video_id
from captioning.formats.records.fields import Request
from captioning.formats.records.names import (
    KEY,
    LINE,
    PLAIN_WORDS,
    PROMPTS,
    ROW_NAMES,
    SPLIT,
    SPLITS,
    SYSTEM,
    VALUE,
    holds_sentences,
    is_named,
)
from captioning.formats.records.paths import Record, Records, follow

# More keys than this at the top of nested JSON, and fewer below them, are videos and not systems.
MOST_SYSTEMS = 20


def json_records(name: str, text: str, request: Request) -> Records:
    finder = _Finder(request)
    values = parse_json(name, text)
    lines = [value for _, value in values if isinstance(value, dict)]
    if len(lines) == len(values) > 1 and (
        _repeat_fields(lines) or any(map(finder.is_record, lines))
    ):
        finder.found.rows += [_record(where, value) for where, value in values]
    else:
        for where, value in values:
            finder.found.rows += finder.document(where, value)
    return finder.found


def has_videos_outermost(mapping: dict[str, Any]) -> bool:
    """Tell {video: {system: ...}} from {system: {video: ...}}."""
    if len(mapping) <= MOST_SYSTEMS or not all(isinstance(v, dict) for v in mapping.values()):
        return False
    return len({key for inner in mapping.values() for key in inner}) < len(mapping)


class _Finder:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.wanted = request.wanted
        self.found = Records()
        self.id_keys = set(map(column_key, (*self.wanted.ids, *ROW_NAMES)))

    def document(self, where: str, value: Any) -> Iterator[Record]:
        if isinstance(value, list):
            yield from self.listed(where, value)
        elif not isinstance(value, dict):
            raise UserError(f"{where} should be a JSON object or list, not {value!r:.40}.")
        elif section := self.section_of(value):
            if len(repeats := [part for key, part in pairs_of(value) if key == section]) > 1:
                raise UserError(f'{where} has "{section}" {len(repeats)} times. Join them in one.')
            yield from self.document(f'{where}, "{section}"', value[section])
            self.found.section = section
            self.add_videos(where, value, section)
        elif groups := self.groups_of(value):
            for key, records in groups:
                named = {} if len(groups) == 1 or key.lower() in SPLITS else {SYSTEM: key}
                if named or key.lower() in SPLITS:
                    named[SPLIT] = key
                for place, record in self.listed(f'{where}, "{key[:60]}"', records):
                    yield Record(place, record | named)
            self.found.section = name_some(key for key, _ in groups)
        elif not self.is_record(value):
            yield from self.keyed(where, value)
        elif all(isinstance(column, dict | list) for column in value.values()):
            yield from self.listed(where, _records_of_columns(where, value))
        else:
            yield _record(where, value)

    def listed(self, where: str, values: list[Any]) -> Iterator[Record]:
        numbered = all(isinstance(value, str) for value in values)
        for number, value in enumerate(values, 1):
            place = f"{where}, entry {number}"
            if isinstance(value, dict):
                yield _record(place, value)
            elif numbered:
                yield Record(place, {LINE: number, VALUE: value})
            else:
                raise UserError(
                    f'{place} should be like {{"video": "7", "{self.wanted.noun}": "..."}}, '
                    f"not {value!r:.40}."
                )

    def keyed(self, where: str, mapping: dict[str, Any]) -> Iterator[Record]:
        videos_outermost = has_videos_outermost(mapping)
        for key, value in pairs_of(mapping):
            place = f"{where}, key {key[:60]!r}"
            if not isinstance(value, dict) or self.has_text(value) or self.has_other_fields(value):
                yield from _under_key(place, value, {KEY: key})
                continue
            for inner, text in pairs_of(value):
                video, group = (key, inner) if videos_outermost else (inner, key)
                # References are grouped by split, and captions by system.
                labels = {KEY: video, SYSTEM: group, SPLIT: group}
                yield from _under_key(f"{place}, {inner[:60]!r}", text, labels)

    def add_videos(self, where: str, document: dict[str, Any], read: str) -> None:
        """MSR-VTT's `videos` and COCO's `images` hold no captions, but may give the split."""
        for section in ("videos", "images"):
            if section == read or not isinstance(document.get(section), list):
                continue
            for number, record in enumerate(document[section], 1):
                if isinstance(record, dict):
                    self.add_video(f'{where}, "{section}", entry {number}', record)

    def add_video(self, where: str, record: dict[str, Any]) -> None:
        video = record.get("video_id", record.get("id"))
        if video is None:
            return
        self.found.videos.append((where, video, record.get("split")))
        file = record.get("file_name")
        if file and video_id(file, where) != video_id(video, where):
            self.found.notes.append(
                "Videos go by their COCO id, as in COCO results, and not by file_name. "
                "Name each video file after its id."
            )

    def section_of(self, document: dict[str, Any]) -> str | None:
        for key in self.wanted.sections:
            part = document.get(key)
            if isinstance(part, list) and all(isinstance(record, dict) for record in part[:1]):
                if all(map(self.has_id, part[:1])) or not self.has_id(document):
                    return key
            elif isinstance(part, dict) and not (self.has_id(document) and self.has_text(document)):
                return key
        return None

    def groups_of(self, mapping: dict[str, Any]) -> list[tuple[str, list[Any]]]:
        """Lists of records under the names of splits or systems, and not under videos."""
        lists = [(key, part) for key, part in pairs_of(mapping) if isinstance(part, list)]
        lists = [(key, part) for key, part in lists if part and isinstance(part[0], dict)]
        if not lists or self.has_id(mapping):
            return []
        if all(key.lower() in SPLITS for key, _ in lists):
            return lists
        given = [self.request.id_field] if self.request.id_field else []
        spans_videos = any(
            follow(part[0], name) != follow(part[-1], name)
            for _, part in lists[:MOST_SYSTEMS]
            for name in (*given, *self.wanted.ids)
        )
        # With one record under each key, only its own id shows that the key is no video.
        names = (*given, *self.wanted.ids[:2])
        names_another = len(lists) <= MOST_SYSTEMS and all(
            any(_is_unlike(key, own) for name in names for own in follow(part[0], name))
            for key, part in lists
        )
        return lists if spans_videos or names_another else []

    def is_record(self, mapping: dict[str, Any]) -> bool:
        """Whether the keys name fields, and not videos. One known word may be a video's name."""
        given = self.request.id_field
        if (self.has_id(mapping) and self.has_text(mapping)) or (given and follow(mapping, given)):
            return True
        if len(mapping) > MOST_SYSTEMS:
            return False
        ids = [key for key, value in mapping.items() if _could_be_id(value)]
        words = [key for key in mapping if key not in PLAIN_WORDS]
        return bool(ids) and (
            any(column_key(key) in self.id_keys for key in ids if key in words)
            or any(is_named(key, self.wanted.names) for key in words if key not in ids)
            or any(re.search(r"^[a-z]+(_id|Id|ID)$", key) for key in ids)
        )

    def has_id(self, mapping: dict[str, Any]) -> bool:
        given = self.request.id_field
        return bool(
            self.id_keys & set(map(column_key, mapping)) or (given and follow(mapping, given))
        )

    def has_text(self, mapping: dict[str, Any]) -> bool:
        given, names = self.request.text_field, self.wanted.names
        return bool(
            any(is_named(key, names) for key in mapping) or (given and follow(mapping, given))
        )

    def has_other_fields(self, mapping: dict[str, Any]) -> bool:
        names = (*self.wanted.foreign, *PROMPTS, "annotations")
        return len(mapping) <= MOST_SYSTEMS and any(is_named(key, names) for key in mapping)


def _could_be_id(value: object) -> bool:
    return isinstance(value, str | int | float) and value != "" and not holds_sentences([value])


def _is_unlike(key: str, own: object) -> bool:
    return _could_be_id(own) and not (key in str(own) or str(own) in key or "://" in str(own))


def _repeat_fields(lines: list[dict[str, Any]]) -> bool:
    shared = lines[0].keys() & lines[1].keys()
    return len(shared) > 1 and any(_could_be_id(lines[0][key]) for key in shared)


def _record(where: str, record: dict[str, Any]) -> Record:
    if isinstance(record, RepeatedKeys):
        raise UserError(f"{where} gives a field twice: {name_some(k for k, _ in record.pairs)}.")
    return Record(where, record)


def _under_key(where: str, value: Any, labels: dict[str, str]) -> Iterator[Record]:
    has_records = isinstance(value, list) and any(isinstance(part, dict) for part in value)
    for part in value if has_records else [value]:
        values = _record(where, part).values if isinstance(part, dict) else {VALUE: part}
        yield Record(where, labels | values)


def _records_of_columns(where: str, columns: dict[str, Any]) -> list[dict[str, Any]]:
    """A data frame written column by column, each a list or keyed by row."""
    keyed = {
        name: column if isinstance(column, dict) else dict(enumerate(column))
        for name, column in columns.items()
    }
    rows = next(iter(keyed.values())).keys()
    if any(column.keys() != rows for column in keyed.values()):
        raise UserError(f"{where}: {name_some(columns)} do not have the same rows.")
    return [{name: column[row] for name, column in keyed.items()} for row in rows]
