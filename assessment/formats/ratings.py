"""Ratings files, in and out."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from assessment.formats.appraise import is_appraise, read_appraise
from assessment.formats.numbered_rows import compact_frame, naming
from assessment.formats.wide import KEYS, read_wide, turn_round
from assessment.method import columns
from assessment.method.questions import OVERALL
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


def read_ratings(
    path: Path | str,
    languages: str | None = None,
    questions: Sequence[str] = (),
    reverse: Sequence[str] = (),
) -> pd.DataFrame:
    """Read dacap's ratings file or Appraise's export, for `score`. The index is the row number.

    A file of per-caption scores, such as TRECVID's, gives a frame for `score_captions`, with
    the columns system, video, raw, z and ratings. `languages`, such as "eng-deu", chooses among
    the language pairs of an Appraise export.

    A wide file has a column for each question in place of `score`, and `questions` names those
    columns. On the questions in `reverse`, a lower score in the file is better.
    """
    frame = _read(Path(path), languages, questions, reverse)
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), object))


def _read(
    path: Path, languages: str | None, questions: Sequence[str], reverse: Sequence[str]
) -> pd.DataFrame:
    table = open_table(path)
    with naming(table.name):
        if questions or reverse:
            require(table, KEYS)
        if "hit" not in table.positions and is_appraise(table):
            return read_appraise(table, path, languages)
        if languages:
            raise UserError(f"{table.name} is not an Appraise export: it has no language pairs.")
        if {"raw", "z"} & table.positions.keys() and "assessor" not in table.positions:
            frame = with_columns(table, path, CAPTION_COLUMNS)
            return check_captions(frame).to_frame()[list(CAPTION_COLUMNS)].set_axis(frame.index)
        long = {"score", "question"} & table.positions.keys() and not questions
        may_be_wide = not long and set(KEYS) <= table.positions.keys()
        wide = read_wide(table, questions) if may_be_wide else None
        frame = with_columns(table, path, COLUMNS) if wide is None else wide
        frame["kind"] = pd.Categorical.from_codes(check_kinds(frame), pd.Index(KINDS))
        frame["score"] = columns.within(frame, "score", 0, 100)
        frame = turn_round(frame, reverse) if reverse else frame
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
    require(table, required)
    return compact_frame(table)


def require(table: Table, required: tuple[str, ...]) -> None:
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


def score_file(
    path: Path | str,
    method: str = "guarded",
    keep_all: bool = False,
    overrules: Mapping[str, Overrule] | None = None,
    languages: str | None = None,
    panel_only: bool = False,
    roles: Mapping[str, str] | None = None,
    questions: Sequence[str] = (),
    reverse: Sequence[str] = (),
    headline: str | None = None,
    margin: float | None = None,
) -> Result:
    """Score a file in any layout that `read_ratings` knows."""
    frame, name = _read(Path(path), languages, questions, reverse), Path(path).name
    assessors = columns.encode(frame, "assessor")[1] if overrules else []
    if unknown := [assessor for assessor in overrules or () if assessor not in assessors]:
        raise UserError(f"{name} has no assessor named {name_some(unknown)} to overrule.")
    with naming(name):
        if "assessor" in frame.columns:
            settings = {"reversed": ", ".join(reverse)} if reverse else {}
            options = method, keep_all, overrules, settings, True, panel_only, roles
            return score(frame, *options, headline, margin)
        if headline not in (None, OVERALL):
            raise UserError(f"{name} has no questions, so the headline cannot rest on {headline}.")
        return score_captions(frame, method, roles, margin)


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
