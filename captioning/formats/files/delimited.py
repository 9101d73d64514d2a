"""Delimited text to rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from captioning.errors import UserError
from captioning.formats.files.text import DELIMITERS, ends_lines_with_cr, too_wide

SAMPLE_LENGTH = 100_000
# A spreadsheet may pad its rows to 16,384 cells, and text holds a few delimiters more.
MOST_DELIMITERS = 20_000
# The csv module ends a row at a lone CR, so NUL, which no text holds, stands in for it.
HIDDEN_CR = "\0"
LONE_CR = re.compile(r"\r(?!\r?\n|\Z)")
SEP_LINE = re.compile(r'"?sep=(.)"?[\t;,]*\r*\n', re.IGNORECASE)
FIRST_DELIMITER = re.compile(r'^(?:"[^"\n]*")?[^;,|\n]*([;,|])', re.MULTILINE)
QUOTED_TAB_CELL = re.compile(r'(?<![^\t\n]) *"((?:[^"]++|"")*+)" *(?![^\t\r\n])')


class DelimitedText:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        text = text.replace("\r", "\n") if ends_lines_with_cr(text) else text
        _check_width(name, text)
        text = LONE_CR.sub(HIDDEN_CR, text) if "\r" in text else text
        if declared := SEP_LINE.match(text):
            text = "\n" + text[declared.end() :]
        self.delimiters = declared[1] if declared else _by_likelihood(text[:SAMPLE_LENGTH])
        self._tabs_are_quoted = "\t" in text and _quotes_enclose_cells(text)
        # StringIO would hold four bytes for each character.
        self.data = text.encode()

    def rows(self, delimiter: str, strict: bool = True) -> Iterator[list[str]]:
        """Every row, blank ones too, so that a row's place gives its number."""
        lines = io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8", newline="\n")
        bare = delimiter == "\t" and not self._tabs_are_quoted
        reader = csv.reader(
            lines,
            delimiter=delimiter,
            quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            strict=strict and delimiter != "\t",
        )
        number = 0
        try:
            for row in reader:
                number += 1
                yield row
        except csv.Error as error:
            if strict:
                raise UserError(f"{self.name}, row {number + 1}: {_explain(error)}") from error


def _check_width(name: str, text: str) -> None:
    """Before the csv module makes a list of every cell in a row."""
    start = 0
    while start < len(text):
        if (end := text.rfind("\n", start, start + MOST_DELIMITERS)) < 0:
            end = text.find("\n", start) % (len(text) + 1)
            if any(text.count(mark, start, end) > MOST_DELIMITERS for mark in DELIMITERS):
                raise too_wide(name)
        start = end + 1


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return "a cell is far too long, or a quotation mark is never closed."
    return (
        "a quotation mark is not closed at the end of its cell. Enclose the whole cell in "
        'quotation marks, and double those inside it ("").'
    )


def _by_likelihood(sample: str) -> str:
    """Captions hold commas but ids do not, so the first delimiter on a line is the likeliest."""
    votes = Counter(FIRST_DELIMITER.findall(sample))
    votes["\t"] = 2 * sum("\t" in line for line in sample.split("\n"))
    return "".join(sorted(DELIMITERS, key=lambda delimiter: -votes[delimiter]))


def _quotes_enclose_cells(text: str) -> bool:
    """Spreadsheets quote the cells of a TSV; scripts leave quotation marks bare, as text."""
    enclosed = 0
    for cell in QUOTED_TAB_CELL.finditer(text):
        if "\t" in cell[1].partition("\n")[2]:
            return False  # two stray marks with whole rows between them
        enclosed += cell[0].count('"')
    return enclosed == text.count('"')
