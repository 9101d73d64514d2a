"""The results table, as Smeaton et al. (2019) print it, for a page, a spreadsheet or a paper."""

import re
from dataclasses import dataclass

from assessment.method.result import Row, SystemScore
from assessment.results.findings import Findings
from captioning.formats.spreadsheet import write_csv
from captioning.metrics.analysis.tables import shown
from captioning.metrics.scores import in_order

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
    """A row as people read it. The Human row has no cluster and no metrics."""

    name: str
    cluster: int | None
    metrics: tuple[str, ...]
    raw: str
    z: str
    interval: str

    @property
    def cells(self) -> tuple[str, ...]:
        return (*self.metrics, self.raw, self.z, self.interval, str(self.cluster or BLANK))


@dataclass(frozen=True)
class ResultsTable:
    metrics: tuple[str, ...]
    lines: tuple[Line, ...]  # best first, then the Human row
    caption: str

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
    metrics = tuple(in_order(scored - {"vocabulary", "distinct"}))

    def line(row: Row) -> Line:
        cluster = row.cluster if isinstance(row, SystemScore) else None
        own = values.get(row.name, {}) if cluster else {}
        return Line(
            row.name,
            cluster,
            tuple(shown(name, own.get(name), BLANK) for name in metrics),
            f"{row.raw:.1f}",
            signed(row.z),
            "[{}, {}]".format(*map(signed, row.interval)) if row.interval else BLANK,
        )

    return ResultsTable(metrics, tuple(map(line, _rows(findings))), _caption(findings))


def _rows(findings: Findings) -> list[Row]:
    result = findings.result
    return [*result.systems, *([result.human] if result.human else [])]


def _caption(findings: Findings) -> str:
    scope = ", for this panel of assessors only" if findings.result.panel_only else ""
    return (
        f"{'Simulated ratings. ' if findings.simulated else ''}"
        f"Direct Assessment (DA) by the {findings.result.method} method, beside automatic metrics "
        "(the built-in ones × 100). Each system is significantly better than all in later "
        f"clusters{scope}. z cannot be compared between studies."
    )


def to_csv(findings: Findings) -> str:
    """Full precision, with metrics on pycocoevalcap's scale."""
    values = findings.metrics
    metrics = in_order(name for row in values.values() for name in row)
    header = ["system", "raw", "z", "z_low", "z_high", "cluster", "captions", "ratings", *metrics]
    rows = []
    for row in _rows(findings):
        cluster = row.cluster if isinstance(row, SystemScore) else None
        own = values[row.name] if cluster else {}
        people = (row.raw, row.z, *(row.interval or (None, None)), cluster)
        counts = (row.captions, row.ratings)
        rows.append([row.name, *people, *counts, *map(own.get, metrics), findings.result.signature])
    return write_csv([*header, "signature"], rows)


def pairs_csv(findings: Findings) -> str:
    header = ["better", "worse", "gap", "wilcoxon_p", "p", "significant"]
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
