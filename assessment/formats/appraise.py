"""Appraise's export: user, system, item, type, source and target language, score, and more."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from assessment.formats.numbered_rows import to_frame
from assessment.method import columns
from captioning.errors import UserError, name_some
from captioning.formats.tables import NUMBER, Table

FIELDS = ("assessor", "system", "video", "kind", "source", "target", "score")
KINDS = {"TGT": "system", "CHK": "repeat", "REF": "reference", "BAD": "degraded"}


def is_appraise(table: Table) -> bool:
    return table.width >= len(FIELDS) and any(
        row[FIELDS.index("kind")].upper() in KINDS for _, row in islice(table.rows(), 20)
    )


def read_appraise(table: Table, path: Path, languages: str | None) -> pd.DataFrame:
    """The export names no HITs, so all of a user's ratings count as one."""
    fields = (*FIELDS, *document_fields(next(table.rows())[1][len(FIELDS) :]), "start", "end")
    positions = {name: place for place, name in enumerate(fields[: table.width])}
    frame = to_frame(replace(table, positions=positions), path)

    kind = frame["kind"].str.upper().map(KINDS)
    columns.refuse(
        frame,
        kind.isna().to_numpy(),
        lambda row: f"the type {frame['kind'].iloc[row]!r} is not one of {', '.join(KINDS)}",
    )
    frame = frame.assign(kind=kind, hit="", score=columns.within(frame, "score", 0, 100))
    frame = choose_languages(frame, table.name, languages)
    if "document" in positions:
        # A tutorial's items are exported as if a system, named after their document, wrote them.
        tutorial = (frame["system"] == frame["document"]) & frame["system"].str.contains("tutorial")
        frame = frame[(frame["whole"].str.lower() != "true") & ~tutorial]
        document = frame["document"].str.replace(r"#(bad|dup|incomplete).*", "", regex=True)
        frame = frame.assign(video=document + "/" + frame["video"])
    # Systems with the same output are rated once, under their names joined by plus signs.
    frame = frame.assign(item=find_items(frame), system=frame["system"].str.split("+"))
    return frame.explode("system")[["assessor", "hit", "system", "video", "kind", "score", "item"]]


def document_fields(cells: list[str]) -> tuple[str, ...]:
    """What a document campaign puts between the score and the times, told from one row's cells."""
    if len(cells) < 2 or cells[1].lower() not in ("true", "false"):
        return ()
    has_error_spans = len(cells) > 2 and not NUMBER.fullmatch(cells[2])
    return ("document", "whole", "error spans") if has_error_spans else ("document", "whole")


def choose_languages(frame: pd.DataFrame, file_name: str, languages: str | None) -> pd.DataFrame:
    pair = frame["source"] + "-" + frame["target"]
    found = sorted(pair.unique())
    if languages in found:
        return frame[pair == languages]
    if languages is None and len(found) == 1:
        return frame
    raise UserError(
        f"{file_name} holds ratings for {name_some(found, 20)}. Systems are ranked within one "
        f"language pair: choose it, as in --languages {found[0]}."
    )


def find_items(frame: pd.DataFrame) -> pd.Index:
    """Number the ratings. Some exports give a shared one a row for each system, times and all."""
    if "end" not in frame.columns:
        return frame.index
    moment = columns.combine(
        *(columns.encode(frame, name)[0] for name in ("assessor", "start", "end"))
    )
    rating = columns.combine(
        moment, *(columns.encode(frame, name)[0] for name in ("video", "kind", "score"))
    )
    first = columns.first_rows(rating)
    # Blank or rounded times do not tell ratings apart. Even exact ones coincide now and then.
    exact = 2 * len(columns.first_rows(moment)) > len(first)
    return frame.index[first[rating]] if exact else frame.index
