"""A study's further tables: its questions, marked errors, lengths and metrics."""

from collections.abc import Callable
from dataclasses import dataclass

from assessment.method.result import Result, Row, SystemScore
from assessment.method.result.descriptions import Interval
from assessment.results.findings import Findings
from captioning.errors import count
from captioning.metrics.analysis.tables import ORDERING_KEY, ORDERING_TITLES, ordering_rows

BLANK = "–"


@dataclass(frozen=True)
class Sheet:
    """A table as people read it. The first cell of a row names it."""

    key: str
    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    caption: str


def signed(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")


def between(interval: Interval | None, write: Callable[[float], str] = signed) -> str:
    return "[{}, {}]".format(*map(write, interval)) if interval else BLANK


def sheets_of(findings: Findings) -> list[Sheet]:
    """Those that the study has figures for."""
    made = (make(findings) for make in (_questions, _correlations, _errors, _lengths, _gaps))
    return [sheet for sheet in made if sheet and sheet.rows]


def ordering_sheet(findings: Findings) -> Sheet:
    """Apart from the others, which also go into a paper's table."""
    return Sheet(
        "ordering",
        "Telling better captions from worse",
        ORDERING_TITLES,
        tuple(
            (name, *(BLANK if cell == "-" else cell.replace("-", "−") for cell in cells))
            for name, *cells in ordering_rows(findings.trust)
        ),
        ORDERING_KEY,
    )


def _rows(result: Result) -> dict[str, Row]:
    return {row.name: row for row in (*result.systems, *result.apart)}


def _questions(findings: Findings) -> Sheet | None:
    if not findings.views:
        return None
    results = {name: findings.on(name).result for name in findings.views}

    def cell(row: Row | None) -> str:
        if row is None:
            return BLANK
        return signed(row.z) + (f" ({row.cluster})" if isinstance(row, SystemScore) else "")

    by_view = [_rows(result) for result in results.values()]
    chosen = findings.study.headline_question or "the overall score"
    return Sheet(
        "questions",
        "Each question",
        ("System", *results),
        tuple(
            (name, *(cell(own.get(name)) for own in by_view))
            for name in _rows(findings.study.decisive)
        ),
        "z on each question, with the system's cluster in brackets. Overall is the mean over the "
        "questions. Each column's tests are corrected on their own, and the headline rests on "
        f"{chosen}.",
    )


def _correlations(findings: Findings) -> Sheet | None:
    by_view = [
        {one.metric: one for one in findings.on(name).trust.captions.metrics}
        for name in findings.views
    ]
    if not by_view:
        return None

    def cell(pearson: float | None) -> str:
        return BLANK if pearson is None else signed(pearson)

    return Sheet(
        "correlations",
        "Metrics against each question",
        ("Metric", *findings.views),
        tuple(
            (metric, *(cell(own[metric].pearson) if metric in own else BLANK for own in by_view))
            for metric in by_view[0]
        ),
        "Pearson's r between each automatic metric and people's z, over captions.",
    )


def _errors(findings: Findings) -> Sheet:
    rate, share = "{:.2f}".format, "{:.1%}".format
    return Sheet(
        "errors",
        "Marked errors",
        ("System", "Errors per 100 words", "95% interval", "With a major error", "95% interval"),
        tuple(
            (
                one.name,
                BLANK if one.per_100_words is None else rate(one.per_100_words),
                between(one.per_100_words_interval, rate),
                share(one.major_share),
                between(one.major_share_interval, share),
            )
            for one in findings.study.marks
        ),
        "The minor and major errors that a kept assessor marked, and the share of descriptions in "
        "which they marked a major one. Errors that people overlooked are not counted.",
    )


def _lengths(findings: Findings) -> Sheet | None:
    result = findings.result
    if not (lengths := result.lengths):
        return None
    caption = "Lengths vary too little to tell how scores go with them."
    if lengths.per_doubling is not None:
        interval = lengths.per_doubling_interval
        caption = (
            f"For one system and video, twice the words goes with a change of "
            f"{signed(lengths.per_doubling)} in z{_of(findings)}"
            f"{f' (95% interval {between(interval)})' if interval else ''}. That is no proof of a "
            "bias, since a longer text may really say more."
        )
    rows = [row for row in _rows(result).values() if row is not result.human]
    return Sheet(
        "lengths",
        "Length",
        ("System", "Mean words", "z DA"),
        tuple(
            (row.name, f"{lengths.words[row.name]:.1f}", signed(row.z))
            for row in rows
            if row.name in lengths.words
        ),
        caption,
    )


def _gaps(findings: Findings) -> Sheet | None:
    lengths = findings.result.lengths
    if not lengths or lengths.per_doubling is None:
        return None
    rated = {(pair.better, pair.worse): pair.gap for pair in findings.result.pairs}
    caption = f"The lead in z{_of(findings)}, and what is left of it between equally long texts."
    if unknown := sum(pair.gap is None for pair in lengths.pairs):
        caption += f" For {count(unknown, 'pair')}, the lengths overlap too little to tell."
    return Sheet(
        "gaps",
        "Gaps at equal length",
        ("Pair", "As rated", "At equal length", "95% interval"),
        tuple(
            (
                f"{pair.better} over {pair.worse}",
                signed(rated[pair.better, pair.worse]),
                BLANK if pair.gap is None else signed(pair.gap),
                between(pair.interval),
            )
            for pair in lengths.pairs
        ),
        caption,
    )


def _of(findings: Findings) -> str:
    return f" on {findings.result.question}" if findings.result.question else ""
