"""References, systems' captions and video addresses, from any format that dacap reads."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict, Unpack

from captioning import limits
from captioning.errors import UserError, count, name_some
from captioning.formats.files.json_files import is_json
from captioning.formats.files.tables import NUMBER, column_key, read_table
from captioning.formats.files.text import name_of, read_text
from captioning.formats.files.workbooks import is_workbook
from captioning.formats.ids import plain_name, video_id
from captioning.formats.records.documents import json_records
from captioning.formats.records.entries import Contents, Entry, read_entries
from captioning.formats.records.events import join_events
from captioning.formats.records.fields import Fields, FieldsError, Request
from captioning.formats.records.names import (
    CAPTIONS,
    DOCUMENTS,
    KEY,
    LINE,
    REFERENCES,
    SPLITS,
    URLS,
    Wanted,
)
from captioning.formats.records.parquet import is_parquet, parquet_records
from captioning.formats.records.paths import Records
from captioning.formats.records.rows import table_aliases, table_records, text_records

UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
WEB_ADDRESS = re.compile(r"https?://[^\s/?#\\]+([/?#][^\x00-\x1f\x7f]*)?", re.IGNORECASE)


class FieldChoice(TypedDict, total=False):
    """What the user says of a file's fields. The paths are dotted, such as `filtered_resps.0`."""

    id_field: str | None
    text_field: str | None
    doc_ids: Path | str | None  # a file that maps lmms-eval's `doc_id` to videos


@dataclass
class References:
    texts: dict[str, list[str]]
    splits: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    fields: Fields = field(default_factory=Fields, compare=False)


@dataclass
class Captions:
    systems: dict[str, dict[str, str]]
    notes: list[str] = field(default_factory=list)
    fields: Fields = field(default_factory=Fields, compare=False)


@dataclass
class Addresses:
    urls: dict[str, str]
    seconds: dict[str, float]  # of the videos whose length the file gives
    notes: list[str]
    fields: Fields


def read_references(
    path: Path | str, *, known: Collection[str] = (), **choice: Unpack[FieldChoice]
) -> References:
    """Each video's references, and its split where the file gives one. See `read_captions`."""
    path = Path(path)
    contents = _read_contents(path, REFERENCES, choice, known)
    references: dict[str, list[str]] = {}
    for video, texts, _ in _cleaned(contents):
        references.setdefault(video, []).extend(filter(None, texts))
    splits = _splits(contents)
    if lacking := [video for video, texts in references.items() if not texts]:
        contents.notes.append(
            f"No reference for {count(len(lacking), 'video')}: {name_some(lacking)}."
        )
    if len(lacking) == len(references):
        raise UserError(f"{path.name} holds no references.")
    found = {video: texts for video, texts in references.items() if texts}
    return References(found, splits, _notes(path, contents), contents.fields)


def read_captions(
    path: Path | str,
    name: str | None = None,
    *,
    known: Collection[str] = (),
    **choice: Unpack[FieldChoice],
) -> Captions:
    """One system, called `name` or after the file, or one for each value of a `system` column.

    Where the fields must be chosen, a `FieldsError` offers those that the file has.
    Of several id fields, the one that names the `known` videos is read.
    """
    path = Path(path)
    contents = _read_contents(path, CAPTIONS, choice, known)
    named = any(entry.system not in (None, "") for entry in contents.entries)
    only = "" if named else plain_name(name or name_of(path), "system's name", path.name)
    systems: dict[str, dict[str, str]] = {}
    for video, texts, entry in _cleaned(contents):
        for text in texts:
            system = only or plain_name(entry.system, "system's name", entry.where)
            if (first := systems.setdefault(system, {}).setdefault(video, text)) != text:
                raise FieldsError(
                    f"{entry.where}: {system} has two different captions for video {video}: "
                    f"{first[:60]!r} and {text[:60]!r}. Keep one, choose one with --text-field, "
                    "or tell systems apart in a column named system.",
                    contents.fields.found,
                )
    if not systems:
        raise UserError(f"{path.name} holds no captions.")
    if name and named:
        if len(systems) > 1:
            raise UserError(
                f"{path.name} names its own systems ({name_some(systems)}), "
                "so they cannot share one name."
            )
        systems = {plain_name(name, "system's name"): systems.popitem()[1]}
    contents.notes.extend(empty_notes(systems))
    return Captions(systems, _notes(path, contents), contents.fields)


def empty_notes(systems: Mapping[str, Mapping[str, str]]) -> list[str]:
    return [
        f"{system} has an empty caption for {count(len(empty), 'video')}: {name_some(empty)}."
        for system, captions in systems.items()
        if (empty := [video for video, text in captions.items() if not text])
    ]


def read_video_urls(path: Path | str, **choice: Unpack[FieldChoice]) -> dict[str, str]:
    """Each video's http or https address. Nothing is fetched."""
    return read_addresses(path, **choice).urls


def read_addresses(path: Path | str, **choice: Unpack[FieldChoice]) -> Addresses:
    """Each video's address, and its length where the file gives one in seconds."""
    path = Path(path)
    contents = _read_contents(path, URLS, choice)
    if contents.fields.numbered or not contents.entries:
        raise UserError(f"{path.name} should be a table with the columns video and url.")
    urls: dict[str, str] = {}
    lengths: dict[str, str] = {}
    for video, texts, entry in _cleaned(contents):
        if entry.seconds not in (None, ""):
            lengths[video] = str(entry.seconds)
        for url in texts:
            if not WEB_ADDRESS.fullmatch(url):
                raise UserError(
                    f"{entry.where}: the address of video {video} should start with "
                    f"http:// or https://, but is {url[:60]!r}."
                )
            if len(url) > limits.URL_LENGTH:
                raise UserError(
                    f"{entry.where}: the address is longer than {limits.URL_LENGTH:,} characters."
                )
            if urls.setdefault(video, url) != url:
                raise UserError(f"{entry.where}: video {video} has two different addresses.")
    seconds = {video: number for video, text in lengths.items() if (number := _seconds(text))}
    if odd := [f"{video} ({text[:20]})" for video, text in lengths.items() if video not in seconds]:
        contents.notes.append(f"Lengths that are not in seconds were left out: {name_some(odd)}.")
    return Addresses(urls, seconds, _notes(path, contents), contents.fields)


def _seconds(text: str) -> float | None:
    number = float(text.replace(",", ".")) if NUMBER.fullmatch(text) else 0
    return number if 0 < number < math.inf else None


def _read_contents(
    path: Path, wanted: Wanted, choice: FieldChoice, known: Collection[str] = ()
) -> Contents:
    doc_ids = choice.get("doc_ids")
    id_field = choice.get("id_field") or ("doc_id" if doc_ids else None)
    request = Request(wanted, id_field, choice.get("text_field"), known)
    entries, notes, fields = read_entries(path.name, _find_records(path, request), request)
    if doc_ids:
        entries = list(_with_videos(entries, Path(doc_ids)))
        notes.append(f"Each {id_field} was given its video by {Path(doc_ids).name}.")
    return Contents(join_events(entries, notes), notes, fields)


def _find_records(path: Path, request: Request) -> Records:
    if is_parquet(path):
        return parquet_records(path)
    if is_workbook(path):
        return table_records(read_table(path, table_aliases(request)), request)
    text = read_text(path)
    if not text or text.isspace():
        raise UserError(f"{path.name} is empty.")
    if is_json(path, text):
        return json_records(path.name, text, request)
    return text_records(path, text, request)


def _with_videos(entries: list[Entry], doc_ids: Path) -> Iterator[Entry]:
    """The file pairs each doc_id with a video, or else lists the task's rows in their order."""
    request = Request(DOCUMENTS)
    records = _find_records(doc_ids, request)
    for number, (_, values) in enumerate(records.rows):
        if isinstance(values.get(LINE), int):
            values[LINE] -= 1
        elif not records.id_column and not {KEY, "docid"} & {*values, *map(column_key, values)}:
            values[LINE] = number
    videos: dict[str, object] = {}
    for row in read_entries(doc_ids.name, records, request).entries:
        document = video_id(row.video, row.where)
        for video in (video_id(text, row.where) for text in row.texts):
            if videos.setdefault(document, video) != video:
                raise UserError(f"{row.where}: doc_id {document} has two different videos.")
    for entry in entries:
        if (document := video_id(entry.video, entry.where)) not in videos:
            raise UserError(f"{entry.where}: {doc_ids.name} gives no video for doc_id {document}.")
        yield entry._replace(video=videos[document])


def _cleaned(contents: Contents) -> Iterator[tuple[str, list[str], Entry]]:
    videos: dict[str, str] = {}
    folders: dict[str, str] = {}
    for entry in contents.entries:
        if (spelling := repr(entry.video)) not in videos:
            videos[spelling] = video = video_id(entry.video, entry.where)
            folder = str(entry.video).replace("\\", "/").rpartition("/")[0]
            if folder and folders.setdefault(video, folder) != folder:
                raise UserError(
                    f"{entry.where}: files in {folders[video]} and in {folder} would share the "
                    f"id {video}, since an id is a file's name less its extension."
                )
        yield videos[spelling], [_text(raw, entry.where, contents) for raw in entry.texts], entry


def _text(raw: object, where: str, contents: Contents) -> str:
    if not isinstance(raw, str):
        if raw is not None and raw == raw:  # data frames write a missing text as null or NaN
            raise UserError(f"{where}: expected text, but found {raw!r:.40}.")
        return ""
    if len(raw) > limits.CAPTION_LENGTH:
        raise UserError(
            f"{where}: the text has {len(raw):,} characters; "
            f"the limit is {limits.CAPTION_LENGTH:,}."
        )
    if not raw.isprintable() and UNSTORABLE.search(raw):
        contents.notes.append("NUL characters and halves of emoji were replaced with spaces.")
        raw = UNSTORABLE.sub(" ", raw)
    return raw.strip()


def _splits(contents: Contents) -> dict[str, str]:
    splits: dict[str, str] = {}
    unknown: dict[str, None] = {}
    for entry in contents.entries:
        if entry.split is None or entry.split == "":
            continue
        video = video_id(entry.video, entry.where)
        if (split := SPLITS.get(str(entry.split).strip().lower())) is None:
            unknown[f"{entry.split!r:.40}"] = None
        elif splits.setdefault(video, split) != split:
            raise UserError(f"{entry.where}: video {video} is in both {splits[video]} and {split}.")
    if unknown:
        contents.notes.append(
            f"Splits other than train, validate and test were left out: {name_some(unknown)}."
        )
    return splits


def _notes(path: Path, contents: Contents) -> list[str]:
    return [f"{path.name}: {note}" for note in dict.fromkeys(contents.notes)]
