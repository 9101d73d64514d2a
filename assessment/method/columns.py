"""Checked columns of a data frame. A fault names its row, by the frame's index."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from captioning.errors import UserError, count, name_some

Codes = NDArray[np.intp]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]

DENSE = 4


def require(frame: pd.DataFrame, columns: Sequence[str]) -> None:
    if missing := [repr(name) for name in columns if name not in frame.columns]:
        raise UserError(
            f"the header has no column {name_some(missing, most=6)}. "
            f"It needs {', '.join(columns)}; it has {name_some(frame.columns, most=12) or 'none'}."
        )
    if twice := sorted(set(frame.columns[frame.columns.duplicated()]) & set(columns)):
        raise UserError(f"the header has more than one column named {name_some(twice)}.")


def refuse(frame: pd.DataFrame, faulty: Flags, explain: Callable[[int], str]) -> None:
    """Stop at the first faulty row. `explain` is given that row's position."""
    if faulty.any():
        position, others = int(faulty.argmax()), int(faulty.sum()) - 1
        more = f" The same goes for {count(others, 'more row')}." if others else ""
        raise UserError(f"row {frame.index[position]}: {explain(position)}.{more}")


def distinct(cells: "pd.Series[Any]") -> tuple[Codes, "pd.Index[Any]"]:
    """Each cell's place among the values that occur, or -1 if it has none."""
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return pd.factorize(cells)
    codes, values = np.asarray(cells.cat.codes, np.intp), cells.cat.categories
    used = np.zeros(len(values) + 1, bool)
    used[codes] = True
    if used[:-1].all():
        return codes, values
    return np.append(np.cumsum(used[:-1]) - 1, -1)[codes], values.take(np.flatnonzero(used[:-1]))


def encode(
    frame: pd.DataFrame, column: str, clean: Callable[[str], str] = str.strip
) -> tuple[Codes, list[str]]:
    """Number a column's values as text, in sorted order. What is absent is the empty text."""
    if column not in frame.columns:
        return np.zeros(len(frame), np.intp), [""] * bool(len(frame))
    codes, values = distinct(frame[column])
    texts = [clean(str(value)) for value in values.tolist()] + [""] * bool((codes < 0).any())
    names = sorted(set(texts))
    places = {name: place for place, name in enumerate(names)}
    return np.array([places[text] for text in texts], np.intp)[codes], names


def all_differ(cells: "pd.Series[Any]") -> bool:
    """Whether they are whole numbers that never repeat, which is quick to see."""
    if cells.empty or not str(cells.iloc[0]).isdecimal():
        return False
    try:
        ordered = np.sort(cells.astype("int64[pyarrow]").to_numpy(np.int64))
    except (ValueError, TypeError, OverflowError, NotImplementedError):
        return False
    return bool((ordered[1:] != ordered[:-1]).all())


def is_blank(codes: Codes, names: list[str]) -> Flags:
    return np.equal(codes, 0 if names[:1] == [""] else -1)


def named(frame: pd.DataFrame, column: str, needed: Flags | bool = True) -> tuple[Codes, list[str]]:
    codes, names = encode(frame, column)
    refuse(frame, is_blank(codes, names) & needed, lambda _: f"the {column} is empty")
    return codes, names


def numbers(frame: pd.DataFrame, column: str) -> Numbers:
    """A column as finite numbers, with NaN for anything else."""
    if column not in frame.columns:
        return np.full(len(frame), np.nan)
    if frame[column].dtype.kind in "iuf":
        return _finite(frame[column].to_numpy(np.float64, na_value=np.nan))
    codes, values = distinct(frame[column])
    return _finite(np.array([*map(to_number, values.tolist()), np.nan]))[codes]


def _finite(values: Numbers) -> Numbers:
    return np.where(np.isfinite(values), values, np.nan)


def to_number(value: object) -> float:
    # Scores stay far below a thousand, so a comma is a decimal one.
    try:
        return float(str(value).replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.nan


def within(frame: pd.DataFrame, column: str, low: float, high: float) -> Numbers:
    values = numbers(frame, column)

    def explain(position: int) -> str:
        given = frame[column].iloc[position]
        if pd.isna(given) or given == "":
            return f"the {column} is missing"
        return f"the {column} {str(given)!r} is not a number from {low:,} to {high:,}"

    refuse(frame, ~((values >= low) & (values <= high)), explain)
    return values


def pack(first: Codes, *others: Codes) -> Codes:
    """A number for each combination of some codes. These have gaps, and sort as the codes do."""
    for other in others:
        if not (most := int(other.max(initial=0))):
            continue
        if int(first.max(initial=0)) * (most + 1) > 2**62:
            first = renumber(first)[1]
        first = np.multiply(first, most + 1, dtype=np.intp)
        first += other
    return first


def combine(first: Codes, *others: Codes) -> Codes:
    """Number the distinct combinations of some codes, in order of first appearance."""
    keys, rows = pack(first, *others), np.arange(len(first))
    # Both a table and a sort are several times quicker than hashing.
    if keys.min(initial=0) >= 0 and keys.max(initial=0) < DENSE * len(keys):
        earliest = first_rows(keys)[keys]
    else:
        order, ordered = _sorted(keys)
        again = np.flatnonzero(ordered[1:] == ordered[:-1])
        if not len(again):
            return rows
        opening = np.maximum.accumulate(np.where(np.diff(again, prepend=-2) > 1, again, 0))
        earliest = rows.copy()
        earliest[order[again + 1]] = order[opening]
    numbers = np.empty_like(rows)
    firsts = np.flatnonzero(earliest == rows)
    numbers[firsts] = rows[: len(firsts)]
    return numbers[earliest]


def renumber(codes: Codes) -> tuple[Codes, Codes]:
    """The codes that occur, in order, and each one's place among those."""
    if codes.max(initial=0) > DENSE * len(codes):
        return np.unique(codes, return_inverse=True)
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[codes]


def in_order(codes: Codes) -> Codes:
    """The rows by their code, and otherwise as they were."""
    return _sorted(codes)[0]


def _sorted(codes: Codes) -> tuple[Codes, Codes]:
    """The rows in order, and numbers that are equal where their codes are. To sort values that end
    in their row is ten times quicker than a stable argsort."""
    bits = len(codes).bit_length()
    if int(codes.max(initial=0)).bit_length() + bits > 63:
        codes = renumber(codes)[1]
    packed = np.left_shift(codes, bits, dtype=np.intp)
    packed |= np.arange(len(codes))
    packed.sort()
    rows = packed & ((1 << bits) - 1)
    packed >>= bits
    return rows, packed


def first_rows(groups: Codes) -> Codes:
    """The first row of each group. A number that no row has gets the count of rows."""
    rows = np.full(groups.max(initial=-1) + 1, len(groups), np.intp)
    np.minimum.at(rows, groups, np.arange(len(groups)))
    return rows


def sums(groups: Codes, values: Numbers | Flags, size: int = 0) -> Numbers:
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def ratio(above: Numbers, below: Numbers | Codes) -> Numbers:
    """Divide, with NaN where there is nothing to divide by."""
    result = np.full(np.shape(above), np.nan)
    np.divide(above, below, out=result, where=below > 0)
    return result


def means(groups: Codes, values: Numbers, size: int = 0) -> Numbers:
    return ratio(sums(groups, values, size), np.bincount(groups, minlength=size))


def medians(groups: Codes, values: Numbers, size: int) -> Numbers:
    """Of each group's values that are not NaN."""
    known = pd.Series(pd.Categorical.from_codes(groups, pd.RangeIndex(size), validate=False))
    return np.asarray(pd.Series(values).groupby(known, observed=False).median(), np.float64)


def optional(value: float) -> float | None:
    """A figure for a result, which never holds NaN."""
    return float(value) if math.isfinite(value) else None
