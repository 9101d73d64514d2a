"""The results table, as Smeaton et al. (2019) print it, for a page, a spreadsheet or a paper."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from assessment.method.ranking.significance import TIE
from assessment.method.result import Row, SystemScore
from assessment.method.result.descriptions import Interval
from assessment.results.findings import Findings
from assessment.results.reports.sheets import BLANK as BLANK
from assessment.results.reports.sheets import Sheet, between, sheets_of
from assessment.results.reports.sheets import signed as signed
from captioning.errors import count, name_some
from captioning.formats.files.spreadsheet import write_csv
from captioning.metrics.analysis.tables import shown
from captioning.metrics.evaluator import TOO_LONG
from captioning.metrics.scores import BUILT_IN, in_order

PEOPLE_COLUMNS = ("Raw DA", "z DA", "95% interval", "Cluster")
LATEX_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*"}  # after \\ they would be read as its options
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "×": r"$\times$",
        "≤": r"$\le$",
        "−": "$-$",
        "–": "--",
    }
)


@dataclass(frozen=True)
class Line:
    """A row as people read it. One out of competition has no cluster, nor has the Human row."""

    name: str
    cluster: int | None
    metrics: tuple[str, ...]
    raw: str
    z: str
    interval: str
    human: bool = False

    @property
    def cells(self) -> tuple[str, ...]:
        return (*self.metrics, self.raw, self.z, self.interval, str(self.cluster or BLANK))


@dataclass(frozen=True)
class ResultsTable:
    metrics: tuple[str, ...]
    lines: tuple[Line, ...]  # best first, then those in no cluster
    caption: str
    # The videos that each group of columns covers.
    scored_videos: int = 0
    rated_videos: int = 0

    @property
    def header(self) -> tuple[str, ...]:
        metrics = ("Length" if name == "length" else name for name in self.metrics)
        return ("System", *metrics, *PEOPLE_COLUMNS)


def results_table(findings: Findings) -> ResultsTable:
    """A metric that no system has a score for gets no column."""
    values = findings.metrics
    scored = {name for row in values.values() for name, value in row.items() if value is not None}
    if findings.columns is not None:
        scored &= set(findings.columns)
    metrics = tuple(in_order(scored - {"vocabulary", "distinct"}))

    def line(row: Row) -> Line:
        cluster = row.cluster if isinstance(row, SystemScore) else None
        human = row is findings.result.human
        own = {} if human else values.get(row.name, {})
        return Line(
            row.name,
            cluster,
            tuple(shown(name, own.get(name), BLANK) for name in metrics),
            f"{row.raw:.1f}",
            signed(row.z),
            between(row.interval),
            human,
        )

    lines, videos = tuple(map(line, _rows(findings))), _videos(findings)
    return ResultsTable(metrics, lines, _caption(findings, metrics, *videos), *videos)


def _rows(findings: Findings) -> list[Row]:
    return [*findings.result.systems, *findings.result.apart]


def _videos(findings: Findings) -> tuple[int, int]:
    """How many the metrics cover, and how many people rated."""
    scored = max((len(own.videos) for own in findings.scores.values()), default=0)
    return scored, len(findings.rated_videos)


def _caption(findings: Findings, metrics: Sequence[str], scored: int, rated: int) -> str:
    result = findings.result
    first = f"Direct Assessment (DA) of {count(rated, 'video')} by the {result.method} method"
    if metrics:
        over = (
            "the same videos"
            if scored == rated and not _differ(findings)
            else count(scored, "video")
        )
        first += f", beside automatic metrics over {over} (the built-in ones × 100)"
    scope = ", for this panel of assessors only" if result.panel_only else ""
    sentences = [
        *["Simulated ratings."] * findings.simulated,
        f"{first}.",
        f"Each system is significantly better than all in later clusters{scope}.",
        "z cannot be compared between studies.",
    ]
    if findings.views:
        mean = f"the mean over the questions ({', '.join(findings.study.questions)})"
        sentences.insert(
            -2, f"People's scores are {f'for {result.question}' if result.question else mean}."
        )
    if any(above.z < below.z - TIE for above, below in pairwise(result.systems)):
        sentences.append("The order is that of comparisons within screens, and not that of z.")
    if result.rounds:
        sentences.append(
            f"Tests and intervals allow for {count(len(result.rounds.looks), 'look')}, and systems "
            "whose place was settled early were rated on fewer videos."
        )
    if result.late:
        sentences.append(f"Joined late: {name_some(result.late, 20)}.")
    if apart := [row.name for row in result.out_of_competition]:
        sentences.append(f"Out of competition: {name_some(apart, 20)}.")
    if result.human and result.human.captions != rated:
        sentences.append(f"{result.human.name} covers {count(result.human.captions, 'video')}.")
    return " ".join(sentences + _warnings(findings, metrics))


def _differ(findings: Findings) -> bool:
    """Whether people rated a video that the metrics do not cover, as one with no references."""
    scored = next(iter(findings.scores.values())).videos
    return not findings.rated_videos.issubset(scored)


def _warnings(findings: Findings, metrics: Sequence[str]) -> list[str]:
    """All but those that name only metrics which are not shown, unless for the texts' length."""
    left_out = {
        name
        for own in findings.scores.values()
        for name, why in own.unavailable.items()
        if why == TOO_LONG and (findings.columns is None or name in findings.columns)
    }
    known = {*BUILT_IN, *(name for row in findings.metrics.values() for name in row)} - {"length"}
    named = {note: {name for name in known if name in note} for note in findings.warnings}
    return [note for note, names in named.items() if not names or names & {*metrics, *left_out}]


def to_csv(findings: Findings) -> str:
    """Full precision, with metrics on pycocoevalcap's scale."""
    values = findings.metrics
    metrics = in_order(name for row in values.values() for name in row)
    header = ["system", "raw", "z", "z_low", "z_high", "cluster", "captions", "ratings", *metrics]
    common = findings.result.signature, _videos(findings)[0], " ".join(_warnings(findings, metrics))
    rows, further = [], _further_columns(findings)
    for row in _rows(findings):
        cluster = row.cluster if isinstance(row, SystemScore) else None
        own = {} if row is findings.result.human else values[row.name]
        people = (row.raw, row.z, *(row.interval or (None, None)), cluster)
        counts = (row.captions, row.ratings)
        rows.append([row.name, *people, *counts, *map(own.get, metrics), *common])
        rows[-1] += [column.get(row.name) for column in further.values()]
    return write_csv([*header, "signature", "scored_videos", "warnings", *further], rows)


def _further_columns(findings: Findings) -> dict[str, dict[str, float | None]]:
    """Each by system: the questions' scores, the marked errors and the lengths."""
    columns: dict[str, dict[str, float | None]] = defaultdict(dict)

    def put(name: str, system: str, value: float | None, interval: Interval | None) -> None:
        for end, figure in zip(
            ("", "_low", "_high"), (value, *(interval or (None, None))), strict=True
        ):
            columns[name + end][system] = figure

    for question in findings.views[1:]:
        for row in _rows(findings.on(question)):
            columns[f"{question}:raw"][row.name] = row.raw
            put(f"{question}:z", row.name, row.z, row.interval)
            columns[f"{question}:cluster"][row.name] = getattr(row, "cluster", None)
    for one in findings.study.marks:
        put("errors_per_100_words", one.name, one.per_100_words, one.per_100_words_interval)
        put("major_share", one.name, one.major_share, one.major_share_interval)
    if lengths := findings.result.lengths:
        columns["words"] = {**lengths.words}
    return columns


def pairs_csv(findings: Findings) -> str:
    header = ["better", "worse", "gap", "wilcoxon_p", "p", "significant", "wins", "ties", "losses"]
    several, lengths = bool(findings.views), findings.result.lengths
    views = [findings] if findings.whole or not several else map(findings.on, findings.views)
    bounded = bool(findings.result.margin or findings.result.rounds or findings.result.late)
    rows = []
    for view in views:
        equal = view.result.lengths.pairs if view.result.lengths else ()
        at_equal = {(p.better, p.worse): [p.gap, *(p.interval or (None, None))] for p in equal}
        for pair in view.result.pairs:
            rows.append([getattr(pair, name) for name in header] + [view.view] * several)
            rows[-1] += at_equal.get((pair.better, pair.worse), [None] * 3) if lengths else []
            rows[-1] += [*(pair.interval or (None, None)), pair.within_margin] * bounded
    ends = ("gap", "low", "high") if lengths else ()
    more = [*(f"equal_length_{end}" for end in ends), *["low", "high", "within_margin"] * bounded]
    return write_csv([*header, *["question"] * several, *more], rows)


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", text)


def to_markdown(findings: Findings) -> str:
    table = results_table(findings)
    parts = [
        _markdown(table.header, [(line.name, *line.cells) for line in table.lines]),
        table.caption,
    ]
    for sheet in sheets_of(findings):
        parts += [_markdown(sheet.header, sheet.rows), markdown_text(_told(sheet, findings))]
    return "\n\n".join([*parts, f"Signature: {markdown_text(findings.result.signature)}\n"])


def _markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    cells = [
        map(markdown_text, header),
        [":--", *["--:"] * (len(header) - 1)],
        *([markdown_text(name), *figures] for name, *figures in rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _told(sheet: Sheet, findings: Findings) -> str:
    return "Simulated ratings. " * findings.simulated + sheet.caption


def latex_text(text: str) -> str:
    # TeX would join two hyphens into a dash.
    return re.sub(r"-(?=-)", "-\0", text).translate(LATEX_ESCAPES).replace("\0", "{}")


def to_latex(findings: Findings) -> str:
    """A booktabs table with a rule between clusters, and then any further tables."""
    table = results_table(findings)
    body: list[str] = []
    for above, line in zip((None, *table.lines), table.lines, strict=False):
        if above is None or above.cluster != line.cluster:
            body.append(r"\midrule")
        body.append(_latex_row((line.name, *line.cells)))
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        f"% {findings.result.signature}",
        f"% {findings.metrics_signature}",
        *_latex_table(table.header, body, table.caption, "direct-assessment"),
    ]
    for sheet in sheets_of(findings):
        body = [r"\midrule", *map(_latex_row, sheet.rows)]
        lines += ["", *_latex_table(sheet.header, body, _told(sheet, findings), sheet.key)]
    return "\n".join(lines) + "\n"


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(map(latex_text, cells)) + r" \\"


def _latex_table(header: Sequence[str], body: Sequence[str], caption: str, key: str) -> list[str]:
    return [
        r"\begin{table*}[t]",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        r"\toprule",
        _latex_row(header),
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{latex_text(caption)}}}",
        rf"\label{{tab:{key}}}",
        r"\end{table*}",
    ]
