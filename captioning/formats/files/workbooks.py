"""Excel workbooks to rows of cells."""

import re
import warnings
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from captioning import limits
from captioning.errors import UserError
from captioning.formats.files.archives import open_zip
from captioning.formats.files.text import is_zip, signature_of, too_wide

OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"
ESCAPED_WHITE_SPACE = re.compile(r"_x(000[9A-D])_")
RUN = 128  # cells compared at once
CELL_BYTES = 32  # a written cell takes about this; a blank between two costs as much time


def cell_name(column: int, row: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column)}{row}"


def is_workbook(path: Path) -> bool:
    if signature_of(path) == OLD_EXCEL_SIGNATURE:
        raise UserError(
            f"{path.name} is an old Excel file or has a password. Save it as plain .xlsx or CSV."
        )
    if not is_zip(path):
        return False
    with open_zip(path) as archive:
        names = archive.namelist()
        if "content.xml" in names:
            raise UserError(f"{path.name} is an OpenDocument file. Save it as .xlsx or CSV.")
        size = sum(entry.file_size for entry in archive.infolist())
    limits.check_size(path.name, size, limits.TEXT_BYTES)
    return "xl/workbook.xml" in names


def read_sheets(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet that has any, as text."""
    try:
        sheets = dict(_sheets(path, computed=False))
        if any(cell.startswith("=") for rows in sheets.values() for row in rows for cell in row):
            # A formula gives its stored result. One that was never computed stays as written.
            for title, computed in _sheets(path, computed=True):
                for row, results in zip(sheets[title], computed, strict=True):
                    row[:] = [new or old for old, new in zip_longest(row, results, fillvalue="")]
    except UserError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise UserError(f"{path.name} cannot be read as an Excel workbook: {error}") from error
    return {title: rows for title, rows in sheets.items() if any(map(any, rows))}


def _sheets(path: Path, computed: bool) -> Iterator[tuple[str, list[list[str]]]]:
    from openpyxl import load_workbook

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        book: Any = load_workbook(file, read_only=True, data_only=computed)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs record a wrong size
                rows, cells = [], 0
                for number, row in enumerate(sheet.rows, 1):
                    rows.append(texts := _texts(row))
                    if len(texts) > limits.TABLE_COLUMNS:
                        raise too_wide(path.name, f" See cell {cell_name(len(texts), number)}.")
                    cells += len(texts)
                    limits.check_size(path.name, cells * CELL_BYTES, limits.TEXT_BYTES)
                yield sheet.title, rows


def _texts(row: tuple[Any, ...]) -> list[str]:
    """Up to the last cell that holds anything. Formatting alone can stretch a row to column XFD."""
    from openpyxl.cell.read_only import EmptyCell

    end = len(row)
    while end and row[end - 1].value is None:
        end -= RUN if end >= RUN and set(map(type, row[end - RUN : end])) == {EmptyCell} else 1
    # A second column that is there but empty tells a table from a list.
    return [_text(cell) for cell in row[: max(end, 2)]]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # 7 shown as 007
    text = "" if value is None else str(value)
    return ESCAPED_WHITE_SPACE.sub(lambda code: chr(int(code[1], 16)), text)
