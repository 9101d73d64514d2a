"""Laying out text for the terminal."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

from captioning.support.significance import LEVEL

WIDTH = 100


def table(rows: Sequence[Sequence[str]]) -> str:
    """The second column holds names and is set to the left; the rest are figures."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place == 1 else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def p_matrix(names: Sequence[str], p: Mapping[tuple[str, str], float]) -> str:
    """Each row's lead over the names below it, which the columns give by place."""
    rows = [
        [str(place), name, *(p_cell(p.get((name, other))) for other in names[1:])]
        for place, name in enumerate(names[:-1], 1)
    ]
    header = ["", f"* p < {LEVEL}", *(f"{place} " for place in range(2, len(names) + 1))]
    return table([header, *rows])


def p_cell(p: float | None) -> str:
    if p is None:
        return ""
    return ("<.001" if p < 0.001 else f"{p:.3f}".removeprefix("0")) + ("*" if p < LEVEL else " ")


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(wrap(f"- {line}", "  ") for line in lines)


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
