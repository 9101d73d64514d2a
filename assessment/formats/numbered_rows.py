"""Tables to data frames whose index is the row number, so that a later fault can name its row."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from captioning.errors import UserError
from captioning.formats.files.tables import Table, clean_cell
from captioning.formats.files.text import read_text
from captioning.formats.files.workbooks import is_workbook
from captioning.formats.ids import plain_name, video_id
from captioning.formats.records.parquet import is_parquet


def to_frame(table: Table, path: Path) -> pd.DataFrame:
    """The columns of `table.positions`, as text."""
    frame = None if is_workbook(path) or is_parquet(path) else read_regular(table, read_text(path))
    if frame is None:
        numbers, cells = table.columns()
        frame = pd.DataFrame(cells, index=np.array(numbers, np.int64), dtype=object)
    for column in {"assessor", "system"} & table.positions.keys():
        tidy(frame, column, table, lambda cell, where: plain_name(cell, "name", where))
    tidy(frame, "video", table, video_id)
    return frame.rename_axis("row")


def read_regular(table: Table, text: str) -> pd.DataFrame | None:
    """Read a file as programs write it, at speed. Anything less regular gives None."""
    lines = text.count("\n") + (not text.endswith("\n"))
    first_line = text[: text.find("\n")].removesuffix("\r")
    if (
        first_line.split(",") != next(table.source())
        or '"' in text
        or text.count("\r") != text.count("\r\n")
        or text.count(",") != lines * (table.width - 1)
        or text.count(first_line) > 1
    ):
        return None
    try:
        cells = pd.read_csv(io.BytesIO(text.encode()), header=None, dtype=object, na_filter=False)
    except pd.errors.ParserError:
        return None
    if cells.shape != (lines, table.width):
        return None
    cells = cells.set_axis(range(1, lines + 1)).iloc[table.skipped :]
    frame = pd.DataFrame({name: cells[place] for name, place in table.positions.items()})
    for name in table.positions:
        joined = "".join(frame[name].tolist())
        if " " in joined or "'" in joined or not joined.isprintable():
            frame[name] = frame[name].map({c: clean_cell(c) for c in frame[name].unique()})
    # A row with no video is blank, or at fault: the careful reader knows which.
    return None if (frame["video"].to_numpy() == "").any() else frame


def tidy(frame: pd.DataFrame, column: str, table: Table, clean: Callable[[str, str], str]) -> None:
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
