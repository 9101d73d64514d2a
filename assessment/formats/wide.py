"""Ratings with a row for each item and a column for each question."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from assessment.formats.numbered_rows import to_frame
from assessment.method import columns
from assessment.method.columns import Flags
from assessment.method.rating_arrays.optional_columns import NOT_GIVEN
from captioning.errors import UserError, name_some
from captioning.formats.files.tables import Table, column_key

KEYS = ("assessor", "hit", "system", "video", "kind")
# On a scale that ends here or below, 100 less a score is not that score turned round.
SHORT_SCALE = 10
NAME_THEM = "Name the columns that are questions (--questions a,b)."


def read_wide(table: Table, questions: Sequence[str]) -> pd.DataFrame | None:
    """A row for each answer. With no `questions` named, they are the unknown columns of scores,
    and None is returned unless there are several."""
    if questions:
        places = list(dict.fromkeys(_place(table, name) for name in questions))
    else:
        places = [at for at in range(table.width) if at not in table.positions.values()]
    # The keys cannot clash with the known columns' names.
    asked = {f"#{at}": at for at in places}
    known = {name: at for name, at in table.positions.items() if at not in places}
    if taken := [table.header[table.positions[name]] for name in KEYS if name not in known]:
        raise UserError(f"{table.name}: {name_some(taken)} cannot be a question.")
    frame = to_frame(replace(table, positions=known | asked))
    names = {key: table.header[at] for key, at in asked.items()}
    if not questions:
        names = {key: name for key, name in names.items() if _is_numeric(frame, key)}
        if len(names) < 2:
            return None
        _refuse_doubtful(table, frame, names)
    keys = [column_key(name) for name in names.values()]
    if twice := [name for name in names.values() if keys.count(column_key(name)) > 1]:
        raise UserError(f"{table.name} has more than one column named {twice[0]}.")

    rest = frame[[name for name in known if name not in ("score", "question", "measures")]]
    if "item" not in known and not {"screen", "slot"} <= known.keys():
        rest = rest.assign(item=rest.index)
    parts = []
    for key, name in names.items():
        given, label = _is_given(frame, key), f"score for {name}"
        score = columns.within(frame.loc[given, [key]].set_axis([label], axis=1), label, 0, 100)
        parts.append(rest[given].assign(question=name, score=score))
    return pd.concat(parts).sort_index(kind="stable")


def _place(table: Table, name: str) -> int:
    places = [at for at, own in enumerate(table.header) if column_key(own) == column_key(name)]
    if len(places) != 1:
        raise UserError(
            f"{table.name} has {'more than one' if places else 'no'} column named {name}. It has "
            f"{name_some(table.header, 20)}."
        )
    return places[0]


def _is_given(frame: pd.DataFrame, key: str) -> Flags:
    codes, texts = columns.encode(frame, key, lambda text: text.strip().lower())
    return np.asarray(~np.isin(texts, NOT_GIVEN)[codes])


def _is_numeric(frame: pd.DataFrame, key: str) -> bool:
    return bool(2 * np.isfinite(columns.numbers(frame, key)).sum() > _is_given(frame, key).sum())


def _refuse_doubtful(table: Table, frame: pd.DataFrame, names: dict[str, str]) -> None:
    """Stop at a column of numbers that does not behave as scores do."""
    values = {key: pd.Series(columns.numbers(frame, key)) for key in names}
    widest = max(own.max() for own in values.values())
    for key, own in values.items():
        steps, doubt = own.diff().dropna(), ""
        if not names[key]:
            doubt = "has no name"
        elif len(outside := own[(own < 0) | (own > 100)]):
            doubt = f"has {outside.iloc[0]:g} in row {frame.index[outside.index[0]]}"
        elif (steps == 1).mean() > 0.5:
            doubt = "counts upwards"
        elif own.max() <= SHORT_SCALE < widest / 2:
            doubt = "is on a shorter scale than the others"
        for owner in ("assessor", "hit", "video", "system"):
            groups = own.groupby(frame[owner].to_numpy())
            if groups.ngroups * 2 <= len(own) and groups.nunique().max() == 1:
                doubt = doubt or f"never varies for one {owner}"
        if doubt:
            raise UserError(
                f"{table.name} has no column named score, and it is unclear which columns hold "
                f"scores from 0 to 100: {names[key] or 'one of numbers'} {doubt}. {NAME_THEM}"
            )


def turn_round(frame: pd.DataFrame, questions: Sequence[str]) -> pd.DataFrame:
    """Make higher better on these questions."""
    codes, names = columns.encode(frame, "question")
    keys = [column_key(name) for name in names]
    if unknown := [name for name in questions if column_key(name) not in keys]:
        raise UserError(
            f"there is no question named {name_some(unknown)} to reverse. "
            f"The ratings have {name_some(filter(None, names), 12) or 'no questions'}."
        )
    if (highest := frame["score"].max()) <= SHORT_SCALE:
        raise UserError(
            f"a reversed score is 100 less the score, but these reach only {highest:g}. Turn the "
            "question round in the file."
        )
    reverse = np.isin(keys, [column_key(name) for name in questions])[codes]
    return frame.assign(score=np.where(reverse, 100 - frame["score"], frame["score"]))
