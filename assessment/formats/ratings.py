"""Ratings files, in and out."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from assessment.formats.appraise import is_appraise, read_appraise
from assessment.formats.numbered_rows import naming, to_frame
from assessment.method import columns
from assessment.method.ranking.caption_scores import CAPTION_COLUMNS, check_captions
from assessment.method.rating_arrays import COLUMNS, KINDS, check_kinds
from assessment.method.rating_arrays.optional_columns import FIGURES
from assessment.method.result import Result
from assessment.method.scoring import score, score_captions
from assessment.method.signature import JOINED, LOOKS, Overrule, record
from captioning.errors import UserError, name_some
from captioning.formats.files.spreadsheet import write_csv
from captioning.formats.files.tables import Aliases, Table, parse_table, read_table
from captioning.formats.files.text import read_text
from captioning.formats.files.workbooks import is_workbook
from captioning.formats.records.parquet import is_parquet, parquet_table

TIMES = ("position", "seconds", "video_seconds")
OPTIONAL = (
    "item",
    "round",
    "screen",
    "slot",
    "question",
    "measures",
    *TIMES,
    *FIGURES,
    "anchor",
    "settings",
    "overrule",
    "overrule_reason",
    "role",
    LOOKS,
    JOINED,
)
NAMES: Aliases = {
    "assessor": ("assessor id", "annotator", "annotator id", "rater", "worker", "worker id"),
    "hit": ("hit id",),
    "system": ("system id", "system name", "sys"),
    "video": ("video id", "image id", "sid"),
    "kind": ("type",),
    "score": ("rating",),
    "raw": ("raw.scr",),
    "z": ("z.scr",),
    "ratings": ("n",),
    **dict.fromkeys(OPTIONAL, ()),
}


def read_ratings(path: Path | str, languages: str | None = None) -> pd.DataFrame:
    """Read dacap's ratings file or Appraise's export, for `score`. The index is the row number.

    A file of per-caption scores, such as TRECVID's, gives a frame for `score_captions`, with
    the columns system, video, raw, z and ratings. `languages`, such as "eng-deu", chooses among
    the language pairs of an Appraise export.
    """
    path = Path(path)
    table = open_table(path)
    with naming(table.name):
        if "hit" not in table.positions and is_appraise(table):
            return read_appraise(table, path, languages)
        if languages:
            raise UserError(f"{table.name} is not an Appraise export: it has no language pairs.")
        if {"raw", "z"} & table.positions.keys() and "assessor" not in table.positions:
            frame = with_columns(table, path, CAPTION_COLUMNS)
            return check_captions(frame).to_frame()[list(CAPTION_COLUMNS)].set_axis(frame.index)
        frame = with_columns(table, path, COLUMNS)
        frame["kind"] = np.array(KINDS, object)[check_kinds(frame)]
        frame["score"] = columns.within(frame, "score", 0, 100)
        return frame.assign(**{n: columns.numbers(frame, n) for n in TIMES if n in frame.columns})


def open_table(path: Path) -> Table:
    if is_parquet(path):
        return parquet_table(path, NAMES)
    table = read_table(path, NAMES)
    if table.width == 1 and not is_workbook(path):
        # Graham's scripts, which WMT and TRECVID run, put spaces between the columns.
        return parse_table(table.name, read_text(path).replace(" ", "\t"), NAMES)
    # One familiar word, such as a system named "sys", is no header.
    return table if len(table.positions) > 1 else read_table(path, {})


def with_columns(table: Table, path: Path, required: tuple[str, ...]) -> pd.DataFrame:
    if not table.header:
        raise UserError(
            f"row {table.skipped + 1}: expected a header with the columns {', '.join(required)}, "
            "or a row of Appraise's export (user, system, item, type, two languages, score)."
        )
    if missing := [name for name in required if name not in table.positions]:
        raise UserError(
            f"row {table.skipped}: the header has no column named {' or '.join(missing)}. "
            f"It needs {', '.join(required)}, and has {name_some(table.header, 12)}."
        )
    return to_frame(table, path)


def score_file(
    path: Path | str,
    method: str = "guarded",
    keep_all: bool = False,
    overrules: Mapping[str, Overrule] | None = None,
    languages: str | None = None,
    panel_only: bool = False,
    roles: Mapping[str, str] | None = None,
) -> Result:
    """Score a file in any layout that `read_ratings` knows."""
    frame, name = read_ratings(path, languages), Path(path).name
    assessors = columns.encode(frame, "assessor")[1] if overrules else []
    if unknown := [assessor for assessor in overrules or () if assessor not in assessors]:
        raise UserError(f"{name} has no assessor named {name_some(unknown)} to overrule.")
    with naming(name):
        if "assessor" in frame.columns:
            return score(frame, method, keep_all, overrules, panel_only=panel_only, roles=roles)
        return score_captions(frame, method, roles)


def write_ratings(
    ratings: pd.DataFrame,
    overrules: Mapping[str, Overrule] | None = None,
    settings: Mapping[str, str] | None = None,
) -> str:
    """CSV from which `dacap score` gets the result that `score` gets from these arguments."""
    frame = record(ratings, overrules or {}, settings or {})
    cells = [[plain_cell(value) for value in frame[name].tolist()] for name in frame.columns]
    return write_csv([str(name) for name in frame.columns], zip(*cells, strict=True))


def plain_cell(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return None if value is pd.NA else value
