"""The results table, as Smeaton et al. (2019) print it, for a page, a spreadsheet or a paper."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from assessment.method.ranking.significance import TIE
from assessment.method.result import Row, SystemScore
from assessment.results.findings import Findings
from captioning.errors import count, name_some
from captioning.formats.files.spreadsheet import write_csv
from captioning.metrics.analysis.tables import shown
from captioning.metrics.scores import BUILT_IN, in_order

BLANK = "–"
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


def signed(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")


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
            "[{}, {}]".format(*map(signed, row.interval)) if row.interval else BLANK,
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
    if any(above.z < below.z - TIE for above, below in pairwise(result.systems)):
        sentences.append("The order is that of comparisons within screens, and not that of z.")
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
    """All but those that name only metrics which are not shown."""
    known = {*BUILT_IN, *(name for row in findings.metrics.values() for name in row)} - {"length"}
    named = {note: {name for name in known if name in note} for note in findings.warnings}
    return [note for note, names in named.items() if not names or names & set(metrics)]


def to_csv(findings: Findings) -> str:
    """Full precision, with metrics on pycocoevalcap's scale."""
    values = findings.metrics
    metrics = in_order(name for row in values.values() for name in row)
    header = ["system", "raw", "z", "z_low", "z_high", "cluster", "captions", "ratings", *metrics]
    common = findings.result.signature, _videos(findings)[0], " ".join(_warnings(findings, metrics))
    rows = []
    for row in _rows(findings):
        cluster = row.cluster if isinstance(row, SystemScore) else None
        own = {} if row is findings.result.human else values[row.name]
        people = (row.raw, row.z, *(row.interval or (None, None)), cluster)
        counts = (row.captions, row.ratings)
        rows.append([row.name, *people, *counts, *map(own.get, metrics), *common])
    return write_csv([*header, "signature", "scored_videos", "warnings"], rows)


def pairs_csv(findings: Findings) -> str:
    header = ["better", "worse", "gap", "wilcoxon_p", "p", "significant", "wins", "ties", "losses"]
    return write_csv(header, ([getattr(pair, n) for n in header] for pair in findings.result.pairs))


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", text)


def to_markdown(findings: Findings) -> str:
    table = results_table(findings)
    rows = [
        map(markdown_text, table.header),
        [":--", *["--:"] * (len(table.header) - 1)],
        *([markdown_text(line.name), *line.cells] for line in table.lines),
    ]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    signature = markdown_text(findings.result.signature)
    return "\n".join([*lines, "", table.caption, "", f"Signature: {signature}", ""])


def latex_text(text: str) -> str:
    # TeX would join two hyphens into a dash.
    return re.sub(r"-(?=-)", "-\0", text).translate(LATEX_ESCAPES).replace("\0", "{}")


def to_latex(findings: Findings) -> str:
    """A booktabs table with a rule between clusters."""
    table = results_table(findings)

    def row(cells: tuple[str, ...]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    body: list[str] = []
    for above, line in zip((None, *table.lines), table.lines, strict=False):
        if above is None or above.cluster != line.cluster:
            body.append(r"\midrule")
        body.append(row((line.name, *line.cells)))
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        f"% {findings.result.signature}",
        f"% {findings.metrics_signature}",
        r"\begin{table*}[t]",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
        r"\toprule",
        row(table.header),
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{latex_text(table.caption)}}}",
        r"\label{tab:direct-assessment}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
