"""The records in tables and in plain text."""

import re
from dataclasses import replace
from pathlib import Path

from captioning.errors import count, name_some
from captioning.formats.files.tables import Aliases, Table, column_key, parse_table
from captioning.formats.files.text import split_lines
from captioning.formats.records.fields import FieldsError, Request
from captioning.formats.records.names import (
    KEY,
    LABELS,
    LINE,
    PLAIN_WORDS,
    VALUE,
    holds_sentences,
)
from captioning.formats.records.paths import Record, Records

Rows = list[tuple[int, list[str]]]

ID_THEN_DELIMITER = re.compile(r'"?[-\w./]+"?[,;](?! )|[-\w./]*\d[-\w./]*[,;]', re.ASCII)
ID_THEN_SPACE = re.compile(r"(?=\S*\d)([!-~]+?)[.:]? +(.*)", re.DOTALL)
MSVD_COLUMNS = ("videoid", "start", "end", "language", "description")
ENOUGH_LINES = 10


def table_aliases(request: Request) -> Aliases:
    """The names by which a header is known."""
    wanted, endings = request.wanted, ("", "s", "0", "1", "a")
    ids, texts = (
        [path, path.partition(".")[0]] if path else []
        for path in (request.id_field, request.text_field)
    )
    texts += [name + ending for name in wanted.names for ending in endings]
    return {wanted.noun: texts, **LABELS, "doc id": ids}


def text_records(path: Path, text: str, request: Request) -> Records:
    """Text is a table if it is named or laid out as one; otherwise each line is a caption."""
    table = parse_table(path.name, text, table_aliases(request))
    if len(table.positions) > 1 or {".csv", ".tsv"} & set(map(str.lower, path.suffixes)):
        return table_records(table, request)
    lines = split_lines(text)
    filled = [line for line in lines if line.strip()]
    tabbed = 2 * sum("\t" in line.strip() for line in filled) >= len(filled)
    # Captions of several paragraphs leave most lines of a TSV without a tab.
    tabbed = tabbed or bool(re.match(r"\S+\t\S", filled[0]))
    if tabbed or (len(filled) > 1 and all(map(ID_THEN_DELIMITER.match, filled))):
        return table_records(table, request)
    if rows := _lines_with_ids(path.name, lines):
        return Records(rows, ["Each line was read as a video id and then its text."])
    while lines and not lines[-1].strip():
        lines.pop()
    first = int(table.skipped == table.width == 1 and request.wanted.noun in table.positions)
    rows = [
        Record(f"{path.name}, line {number + first}", {LINE: number, VALUE: line})
        for number, line in enumerate(lines[first:], 1)
    ]
    return Records(rows, [f"Line 1 ({lines[0].strip()}) was taken for a header."] if first else [])


def table_records(table: Table, request: Request) -> Records:
    if _header_is_data(table):
        table = replace(table, header=[], positions={}, skipped=table.skipped - 1)
    rows = list(table.rows())
    if table.width == 1:
        first, name = (table.skipped, table.header[0]) if table.header else (0, VALUE)
        lines = [Record(table.where(at), {LINE: at - first, name: cell}) for at, (cell,) in rows]
        return Records(lines, is_table=True)
    if not table.header:
        return _without_header(table, rows, request)
    keys = [column_key(heading) for heading in table.header]
    if all(key in keys for key in MSVD_COLUMNS) and not (request.id_field or request.text_field):
        return _msvd_corpus(table, rows, [keys.index(key) for key in MSVD_COLUMNS])
    return Records(_records(table, rows), is_table=True)


def _header_is_data(table: Table) -> bool:
    """A first row such as `clip,a man runs` or `v1,text` only happens to hold a known word."""
    if table.width != 2 or len(table.positions) != 1:
        return False
    first, second = table.header
    if 0 in table.positions.values():
        return first in PLAIN_WORDS and first in LABELS["video id"] and " " in second
    return bool(re.search(r"\d", first)) and not first.startswith("Unnamed")


def _without_header(table: Table, rows: Rows, request: Request) -> Records:
    columns = zip(*(cells for _, cells in rows[:200]), strict=True)
    worded = [position for position, cells in enumerate(columns) if holds_sentences(cells)]
    # Where commas in the text have made the columns, the rows are of uneven length.
    even = all(all(cells) for _, cells in rows)
    if table.width == 2 and (even or 0 not in worded):
        video = int(worded == [0])
    elif request.text_field or (even and worded in ([1], list(range(1, table.width)))):
        video = 0
    else:
        number, cells = next((row for row in rows if row[1][-1]), rows[0])
        raise FieldsError(
            f"{table.where(number)} has {count(table.width, 'cell')}, and the table has no header "
            f"that says what they are. {table.stray_cell(number, cells)} Add a header, such as "
            "video,caption, or name the columns with --id-field and --text-field.",
            {name: cell for name, cell in _records(table, rows[:1])[0].values.items() if cell},
        )
    notes = []
    with_digits = [bool(re.search(r"\d", cells[video])) for _, cells in rows]
    if len(rows) > 2 and not with_digits[0] and all(with_digits[1:]):
        number, cells = rows[0]
        if all(len(cell.split()) < 3 for cell in cells):
            notes.append(f"Row {number} ({name_some(cells)}) was taken for the header.")
            rows = rows[1:]
    return Records(_records(table, rows), notes, is_table=True, id_column=f"column {video + 1}")


def _msvd_corpus(table: Table, rows: Rows, positions: list[int]) -> Records:
    """MSVD's own file cuts several clips from one video, and describes them in many languages."""
    records = []
    for number, cells in rows:
        video, start, end, language, text = (cells[position] for position in positions)
        if language == "English":
            clip = video if video.startswith("#") else f"{video}_{start}_{end}"
            records.append(Record(table.where(number), {"VideoID": clip, "Description": text}))
    left = count(len(rows) - len(records), "row")
    return Records(records, [f"Ids are VideoID_Start_End. Left out {left} in other languages."])


def _lines_with_ids(name: str, lines: list[str]) -> list[Record]:
    """Lines such as `vid12 a man runs`, if every line is one."""
    records = []
    for number, line in enumerate(lines, 1):
        if line.strip() and not re.match(r"#( |$)", line):
            if not (parts := ID_THEN_SPACE.fullmatch(line.strip())):
                return []
            records.append(Record(f"{name}, line {number}", {KEY: parts[1], VALUE: parts[2]}))
    # A few captions may well all begin like "2 men" or "3D".
    few = len(records) < ENOUGH_LINES
    return [] if few and any(re.fullmatch(r"\d+\w?", r.values[KEY]) for r in records) else records


def _records(table: Table, rows: Rows) -> list[Record]:
    names: dict[str, None] = {}
    for position, heading in enumerate(table.header or [""] * table.width, 1):
        name = heading or f"column {position}"
        while name in names:
            name += f" {position}"
        names[name] = None
    return [Record(table.where(at), dict(zip(names, cells, strict=True))) for at, cells in rows]
