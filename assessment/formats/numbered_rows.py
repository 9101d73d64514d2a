"""Tables to data frames whose index is the row number, so that a later fault can name its row."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from pyarrow.compute import match_substring_regex

from assessment.method import columns
from captioning.errors import UserError
from captioning.formats.files.delimited import HIDDEN_CR
from captioning.formats.files.tables import Table, clean_cell
from captioning.formats.ids import plain_name, video_id

CATEGORIES = pa.dictionary(pa.int32(), pa.string())
# Each block has categories of its own, which must then be merged.
BLOCK_BYTES = 4 << 20
# Quotation marks only around whole cells of one line, which every reader takes alike.
CELL = r'(?:"(?:[^"\r\n]|"")*"|[^",\n]*)'
WELL_QUOTED = rf"\A(?:{CELL}(?:,|\r?\n))*{CELL}\z"
# Anything but printable ASCII, or a space, a quotation mark or an apostrophe.
MAY_BE_UNCLEAN = r"[^!#-&(-~]"
# Most ids, which no cleaning would change or refuse.
PLAIN_ID = r"[A-Za-z0-9_-]{1,40}"


def to_frame(table: Table, path: Path | None = None) -> pd.DataFrame:
    """The columns of `table.positions`, as text. `path` is only for callers of 0.1.0."""
    return compact_frame(table).astype(object)


def compact_frame(table: Table) -> pd.DataFrame:
    """As `to_frame`, but text may be in categories: quick to score, and awkward to edit."""
    frame = read_regular(table)
    if frame is None:
        numbers, cells = table.columns()
        frame = pd.DataFrame(cells, index=np.array(numbers, np.int64), dtype=object)
    for column in {"assessor", "system"} & table.positions.keys():
        tidy(frame, column, table, lambda cell, where: plain_name(cell, "name", where))
    tidy(frame, "video", table, video_id)
    return frame.rename_axis("row")


def read_regular(table: Table, text: str | None = None) -> pd.DataFrame | None:
    """Read a file as programs write it, at speed. Anything less regular gives None."""
    data = table.data if text is None else text.encode()
    first_line = data[: data.find(b"\n")].removesuffix(b"\r")
    if not data or first_line.decode().replace('"', "").split(",") != next(table.source()):
        return None
    if HIDDEN_CR.encode() in data:
        return None
    if b'"' in data and not match_substring_regex(pa.scalar(data), WELL_QUOTED).as_py():
        return None
    places = {name: str(place) for name, place in table.positions.items()}
    # A column of ids has too many values for categories to pay.
    kinds = {place: pa.string() if name == "item" else CATEGORIES for name, place in places.items()}
    try:
        cells = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(
                column_names=[*map(str, range(table.width))],
                skip_rows=table.skipped,
                block_size=BLOCK_BYTES,
            ),
            csv.ParseOptions(ignore_empty_lines=False),
            csv.ConvertOptions(include_columns=list(kinds), column_types=kinds),
        )
    except pa.ArrowInvalid:
        return None
    frame = cells.rename_columns(list(places)).to_pandas()
    frame.index += table.skipped + 1
    for name, column in list(frame.items()):
        texts = column if name == "item" else column.cat.categories
        if texts[~texts.str.isalnum()].str.contains(MAY_BE_UNCLEAN).any():
            frame[name] = column.map(clean_cell, None)
    # A row with no video is blank or at fault, and one with its heading may be a repeated header:
    # the careful reader knows which.
    heading = table.header[table.positions["video"]] if table.header else ""
    return None if frame["video"].isin(["", heading]).any() else frame


def tidy(frame: pd.DataFrame, column: str, table: Table, clean: Callable[[str, str], str]) -> None:
    if columns.distinct(frame[column])[1].astype(str).str.fullmatch(PLAIN_ID).all():
        return
    distinct = frame[column].drop_duplicates()
    cleaned = {
        cell: cell and clean(cell, table.where(number))
        for number, cell in zip(distinct.index.tolist(), distinct.tolist(), strict=True)
    }
    if any(cell != text for cell, text in cleaned.items()):
        frame[column] = frame[column].map(cleaned)


@contextmanager
def naming(file_name: str) -> Iterator[None]:
    """Put the file's name before a message that starts with a row."""
    try:
        yield
    except UserError as error:
        if not str(error).startswith("row "):
            raise
        raise UserError(f"{file_name}, {error}") from None
