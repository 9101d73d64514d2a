"""Appraise's export: user, system, item, type, source and target language, score, and more."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from assessment.formats.numbered_rows import to_frame
from assessment.method import columns
from captioning.errors import UserError, name_some
from captioning.formats.files.tables import NUMBER, Table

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
    frame = latest_scores(frame)
    if "document" in positions:
        original = frame["document"].str.replace(r"#(bad|dup|incomplete).*", "", regex=True)
        frame = frame.assign(video=original + "/" + original_items(frame, original))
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


def latest_scores(frame: pd.DataFrame) -> pd.DataFrame:
    """A user who goes back to an item adds a row. As in WMT, the later score stands."""
    names = [n for n in ("assessor", "system", "document", "video", "kind") if n in frame.columns]
    item = columns.combine(*(columns.encode(frame, name)[0] for name in names))
    # Exports list the newest first as often as last, so the rows' order counts only without times.
    time = frame.index.to_series()
    if "end" in frame.columns:
        # A spreadsheet may group the digits, so only the last mark is the decimal one.
        ungrouped = frame["end"].str.replace(r"\s|[.,](?=.*[.,])", "", regex=True)
        time = pd.to_numeric(ungrouped.str.replace(",", "."), errors="coerce")
    return frame[~(time < time.groupby(item).transform("max"))]


def original_items(frame: pd.DataFrame, original: "pd.Series[str]") -> "pd.Series[str]":
    """Some campaigns number a HIT's items from 1 to 100, so a degraded copy has its own numbers.

    Where it is as long as the document that it copies, their items pair off in order.
    """
    items: dict[tuple[str, ...], set[str]] = {}
    owners = list(zip(frame["assessor"], frame["system"], frame["document"], strict=True))
    for owner, item in zip(owners, frame["video"], strict=True):
        items.setdefault(owner, set()).add(item)
    numbers: dict[tuple[str, ...], dict[str, str]] = {}
    degraded = frame.assign(original=original)[frame["kind"] == "degraded"]
    names = ["assessor", "system", "document", "original"]
    for assessor, system, document, source in degraded[names].drop_duplicates().to_numpy():
        own, theirs = items[assessor, system, document], items.get((assessor, system, source), ())
        if len(own) == len(theirs) and own.isdisjoint(theirs):
            in_order = (sorted(part, key=lambda item: (len(item), item)) for part in (own, theirs))
            numbers[assessor, system, document] = dict(zip(*in_order, strict=True))
    paired = [
        numbers[owner][item] if owner in numbers else item
        for owner, item in zip(owners, frame["video"], strict=True)
    ]
    return pd.Series(paired, index=frame.index, dtype=object)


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
