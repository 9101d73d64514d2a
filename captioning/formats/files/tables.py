"""Tables as people save them: any common delimiter or a workbook, with or without a header."""

import math
import re
from array import array
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from captioning import limits
from captioning.errors import UserError, count, name_some
from captioning.formats.files.delimited import HIDDEN_CR, DelimitedText
from captioning.formats.files.spreadsheet import unguard
from captioning.formats.files.text import read_text, too_wide
from captioning.formats.files.workbooks import cell_name, is_workbook, read_sheets

# For each column, the other names that it goes by, best first.
Aliases = Mapping[str, Sequence[str]]
RowSource = Callable[[], Iterator[list[str]]]

HEADER_SEARCH_ROWS = 50
CHUNK_ROWS = 1000
BLANK_RUN = 256  # a formatted sheet pads each row with thousands of cells
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
LONE_ID = re.compile(r"\S*\w")
TEXT_FORMULA = re.compile(r'="([^"]*)"')


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]  # as written; empty if the table has none
    positions: dict[str, int]  # of the columns that were asked for and found
    width: int
    skipped: int  # rows above the data
    source: RowSource
    is_sheet: bool = False
    data: bytes = field(default=b"", repr=False)  # a text file's, as UTF-8

    def where(self, number: int) -> str:
        return f"{self.name}, row {number}"

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each data row's number, as a spreadsheet shows it, and its `width` trimmed cells."""
        for number, row in self._data_rows():
            yield number, [clean_cell(cell) for cell in row]

    def columns(self) -> tuple[Sequence[int], dict[str, list[str]]]:
        """The row numbers and the columns in `positions`. Equal cells share one string."""
        numbers = array("L")
        columns: dict[str, list[str]] = {name: [] for name in self.positions}
        cleaned = _CleanCells().__getitem__
        rows = self._data_rows()
        while True:
            # One flat list for many rows: keeping a list for each would busy the garbage collector.
            cells: list[str] = []
            for number, row in islice(rows, CHUNK_ROWS):
                numbers.append(number)
                cells += row
            if not cells:
                return numbers, columns
            for name, position in self.positions.items():
                columns[name].extend(map(cleaned, cells[position :: self.width]))

    def stray_cell(self, number: int, row: list[str]) -> str:
        """Name a row's last cell. Only one that follows the others can be half of a text."""
        used = _used_width(row)
        cell = f"Cell {cell_name(used, number)} holds {row[used - 1][:40]!r}."
        if self.is_sheet or not row[used - 2].strip():
            return f"{cell} Clear it, or name its column."
        return (
            f"{cell} Name every column, and put quotation marks around text that holds the "
            "separator."
        )

    def _data_rows(self) -> Iterator[tuple[int, list[str]]]:
        if not (width := self.width):
            raise _empty(self.name)
        last_heading = self.header[-1] if self.header else None
        for number, row in islice(enumerate(self.source(), 1), self.skipped, None):
            if len(row) != width:
                row = self._fit(number, row)
            last = row[-1].strip()
            if not last and not "".join(row).strip():
                continue
            if last == last_heading and list(map(clean_cell, row)) == self.header:
                continue  # files joined end to end repeat their header
            yield number, row

    def _fit(self, number: int, row: list[str]) -> list[str]:
        if (used := _used_width(row)) > limits.TABLE_COLUMNS:
            raise too_wide(self.name, f" See row {number}.")
        if used > self.width:
            raise UserError(
                f"{self.where(number)} has {used} cells, but the table has "
                f"{count(self.width, 'column')}. {self.stray_cell(number, row)}"
            )
        if len(row) == used == 1 and not LONE_ID.fullmatch(row[0].strip()):
            raise UserError(
                f"{self.where(number)} is not a row of the table: {row[0][:40]!r}. Remove it or, "
                "if it belongs there, put quotation marks around each text that holds a line "
                "break or the separator."
            )
        return row[: self.width] + [""] * (self.width - len(row))


def read_table(path: Path | str, aliases: Aliases, required: Collection[str] = ()) -> Table:
    """Open a table and find the columns of `aliases`, whatever their case and punctuation.

    With no `required` column, a table without a header is accepted, and its `header` is empty.
    """
    path = Path(path)
    if is_workbook(path):
        table = _best_sheet(path, aliases, required)
    else:
        table = parse_table(path.name, read_text(path), aliases)
    if not table.width:
        raise _empty(path.name)
    if missing := [name for name in required if name not in table.positions]:
        found = name_some((cell[:40] for cell in table.header or next(table.rows())[1]), 12)
        raise UserError(
            f"{path.name} has no column named {' or '.join(missing)}. Its header should name "
            f"{', '.join(required)}, but it has: {found}."
        )
    return table


def parse_table(name: str, text: str, aliases: Aliases) -> Table:
    delimited = DelimitedText(name, text)
    readings = [
        _lay_out(name, partial(delimited.rows, mark), delimited.rows(mark, strict=False), aliases)
        for mark in delimited.delimiters
    ]
    # One known word is too little to overrule the likeliest delimiter: a caption may hold it.
    best = max(readings, key=lambda table: len(table.positions))
    return replace(best if len(best.positions) > 1 else readings[0], data=delimited.data)


@lru_cache(maxsize=1024)
def column_key(heading: str) -> str:
    """`Video ID`, `video_id` and `videoID` are one name."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def find_columns(headings: Sequence[str], aliases: Aliases) -> dict[str, int]:
    keys = [column_key(heading) for heading in headings]
    positions: dict[str, int] = {}
    for name, others in aliases.items():
        for key in map(column_key, (name, *others)):
            if key in keys and keys.index(key) not in positions.values():
                positions[name] = keys.index(key)
                break
    return positions


def clean_cell(cell: str) -> str:
    cell = cell.replace(HIDDEN_CR, "\r").strip().lstrip("\ufeff")
    return kept[1] if (kept := TEXT_FORMULA.fullmatch(cell)) else unguard(cell)


def parse_number(cell: str, what: str, where: str) -> float:
    """A finite number, written with a decimal point or a decimal comma."""
    text = cell.replace("−", "-")
    if NUMBER.fullmatch(text) and math.isfinite(number := float(text.replace(",", "."))):
        return number
    raise UserError(f"{where}: the {what} should be a number, but is {cell[:40]!r}.")


class _CleanCells(dict[str, str]):
    def __missing__(self, cell: str) -> str:
        self[cell] = cleaned = clean_cell(cell)
        return cleaned


def _best_sheet(path: Path, aliases: Aliases, required: Collection[str]) -> Table:
    tables = {
        title: _lay_out(path.name, rows.__iter__, iter(rows), aliases)
        for title, rows in read_sheets(path).items()
    }
    if not tables:
        raise _empty(path.name)
    fit = {
        title: (all(name in table.positions for name in required), min(len(table.positions), 2))
        for title, table in tables.items()
    }
    best = [title for title in tables if fit[title] == max(fit.values())]
    if len(best) > 1:
        raise UserError(
            f"{path.name} has several sheets that could be meant: {name_some(best)}. "
            "Save each in a file of its own."
        )
    return replace(tables[best[0]], is_sheet=True)


def _lay_out(name: str, source: RowSource, preview: Iterator[list[str]], aliases: Aliases) -> Table:
    top = []
    for row in islice(preview, HEADER_SEARCH_ROWS):
        if (used := _used_width(row)) > limits.TABLE_COLUMNS:
            raise too_wide(name)
        top.append([clean_cell(cell) for cell in row[: max(used, 2)]])
    index = _header_index(top, aliases)
    if index is None:
        start = next((at for at in range(len(top)) if not _is_title(top, at)), 0)
        width = max(map(_used_width, top[start:]), default=0)
        if width == 1 and len(top[start]) > 1:
            width = 2  # the second column is there, though empty
        return Table(name, [], {}, width, start, source)
    header = top[index][: _used_width(top[index])]
    return Table(name, header, find_columns(header, aliases), len(header), index + 1, source)


def _header_index(top: list[list[str]], aliases: Aliases) -> int | None:
    known = [len(find_columns(row, aliases)) for row in top]
    if max(known, default=0) > 1:
        return known.index(max(known))
    # One known word may be a caption, so it makes a header only where the table begins.
    filled = [sum(map(bool, row)) for row in top]
    for index, found in enumerate(known):
        if found and filled[index] > max(filled[:index], default=0) and not _is_title(top, index):
            return index
    return None


def _is_title(top: list[list[str]], index: int) -> bool:
    """Blank, or a lone cell of words or with a gap below it, above a table of several columns."""
    filled = [cell for cell in top[index] if cell]
    if len(filled) != 1:
        return not filled
    below = top[index + 1 :]
    return any(_used_width(row) > 1 for row in below) and (" " in filled[0] or not any(below[0]))


def _empty(name: str) -> UserError:
    return UserError(f"{name} is empty, or starts with {HEADER_SEARCH_ROWS} blank rows.")


def _used_width(row: list[str]) -> int:
    end = len(row)
    while end > BLANK_RUN and not "".join(row[end - BLANK_RUN : end]).strip():
        end -= BLANK_RUN
    return next((at for at in range(end, 0, -1) if row[at - 1].strip()), 0)
