"""CSV in which a spreadsheet finds no formula."""

import csv
import re
from collections.abc import Iterable, Sequence

# Text that already starts with apostrophes gets one more, so that the guard can be undone.
FORMULA = re.compile(r"""'*\s*[=+\-@]""")
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]\d+)?")


def write_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """The table as CSV, with an apostrophe before formula-like text. None and NaN are empty."""
    lines = _Lines()
    writer = csv.writer(lines)
    writer.writerow(map(guard, header))
    writer.writerows(map(guard, row) for row in rows)
    return "".join(lines)


def guard(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _looks_like_formula(value) else value
    return None if value != value else value


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _looks_like_formula(cell[1:]) else cell


def _looks_like_formula(text: str) -> bool:
    return bool(FORMULA.match(text)) and not NEGATIVE_NUMBER.fullmatch(text)


class _Lines(list[str]):
    """Ends rows with LF. Asked for that itself, the csv module would leave a CR unquoted."""

    def write(self, line: str) -> None:
        self.append(line.removesuffix("\r\n") + "\n")
