"""The figures of a result. One drawing serves the page and the paper."""

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from assessment.method.result import Row
from assessment.results.findings import Findings
from assessment.results.reports.drawing import (
    ACCENT,
    CONTRAST,
    LINE,
    MUTED,
    WIDTH,
    label,
    render,
    say,
)
from captioning.metrics.ngrams.index import Floats
from captioning.metrics.scores import BUILT_IN
from captioning.support.significance import LEVEL
from captioning.support.terminal import p_cell

MOST_POINTS = 1500
LETTER_INCHES = 0.075
# Tints of CONTRAST and ACCENT, light enough to carry dark text.
SHADES = LinearSegmentedColormap.from_list(
    "shades", ["#f0bf99", "#f4f5f7", "#a6c6e8"]
).with_extremes(bad="white")
# Okabe and Ito's. Their counts share no factor, so 42 systems each have a look of their own.
COLOURS = (ACCENT, CONTRAST, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = "os^DvPX"
NO_RANKING = "There is no ranking yet."


def draw_figure(findings: Findings, name: str, kind: str = "svg") -> bytes:
    """One of `FIGURES`, as "svg" or "pdf"."""

    def draw(figure: Figure) -> None:
        if findings.result.systems:
            FIGURES[name](figure, findings)
        else:
            say(figure, NO_RANKING)

    subject = findings.view if findings.views and name not in ("questions", "rounds") else ""
    return render(draw, kind, findings.simulated, subject)


def ranking(figure: Figure, findings: Findings) -> None:
    systems, apart = findings.result.systems, findings.result.apart
    rows: list[Row] = [*reversed(apart), *systems]
    axes = _by_system(figure, rows)
    for place, row in enumerate(rows):
        colour = MUTED if row in apart else ACCENT
        if row.interval:
            axes.plot(row.interval, [place, place], color=colour, linewidth=1.4)
        axes.plot(row.z, place, "D" if row in apart else "o", color=colour, markersize=5)
    # The Human row is in no cluster, so no line may suggest a test between it and the best.
    first = len(rows) - len(systems)
    for end in np.flatnonzero(np.diff([system.cluster for system in systems])):
        axes.axhline(first + end + 0.5, color=MUTED, linewidth=0.6, linestyle=(0, (3, 3)))
    axes.set_xlabel("z DA with its 95% interval. Dashed lines part the clusters.")


def rounds(figure: Figure, findings: Findings) -> None:
    course = findings.study.rounds
    if not course or not course.looks:
        say(figure, "No round has ended yet.")
        return
    axes, last = figure.add_subplot(), course.looks[-1]
    names = [row.name for row in last.standing]
    for place, (name, colour, marker) in enumerate(zip(names, cycle(COLOURS), cycle(MARKERS))):
        offset = 0.6 * (place + 0.5) / len(names) - 0.3
        for number, look in enumerate(course.looks, 1):
            for row in (row for row in look.standing if row.name == name and name in look.systems):
                if row.low is not None and row.high is not None:
                    axes.plot(
                        [number + offset] * 2, [row.low, row.high], color=colour, linewidth=1.2
                    )
                face = colour if name in look.remaining or not look.remaining else "white"
                axes.plot(
                    number + offset, row.z, marker, color=colour, markerfacecolor=face, markersize=4
                )
        axes.plot([], [], marker, color=colour, markersize=4, label=label(name))
    numbers = range(1, len(course.looks) + 1)
    axes.set_xticks(numbers, [f"{n}\n{look.videos:,}" for n, look in enumerate(course.looks, 1)])
    axes.set_xlim(0.5, max(course.rounds, len(numbers)) + 0.5)
    axes.set_xlabel("Look, and videos so far. At a hollow mark, a system's place was settled.")
    axes.set_ylabel(f"z DA{f' on {course.headline}' if course.headline else ''}, with its interval")
    axes.grid(axis="y")
    figure.legend(loc="outside right center")


def distributions(figure: Figure, findings: Findings) -> None:
    result = findings.result
    rows: list[Row] = [*reversed(result.apart), *result.systems]
    axes = _by_system(figure, rows)
    raw = dict(iter(result.captions.groupby(["human", "system"], observed=True)["raw"]))
    edges = np.linspace(0, 100, 21)
    counts = [np.histogram(raw[row is result.human, row.name], edges)[0] for row in rows]
    shares = [count / count.sum() for count in counts]
    tallest = max(share.max() for share in shares)
    for place, (row, share) in enumerate(zip(rows, shares, strict=True)):
        floor = place + 0.4
        colour = MUTED if row in result.apart else ACCENT
        axes.stairs(floor - 0.8 * share / tallest, edges, baseline=floor, fill=True, color=colour)
        axes.axhline(floor, color=LINE, linewidth=0.6, zorder=0)
    axes.set(xlim=(0, 100), xlabel="Share of captions at each raw score")


def _by_system(figure: Figure, rows: Sequence[Row]) -> Axes:
    figure.set_figheight(0.9 + 0.32 * len(rows))
    axes = figure.add_subplot()
    axes.set_yticks(range(len(rows)), [label(row.name) for row in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return axes


def significance(figure: Figure, findings: Findings) -> None:
    _p_matrix(figure, findings, "p", f"{findings.result.method.capitalize()} p")


def wilcoxon(figure: Figure, findings: Findings) -> None:
    _p_matrix(figure, findings, "wilcoxon_p", "One-sided, uncorrected Wilcoxon p")


def _p_matrix(figure: Figure, findings: Findings, field: str, title: str) -> None:
    names = [system.name for system in findings.result.systems]
    if len(names) < 2:
        say(figure, "With one system there is nothing to test.")
        return
    p = {(pair.better, pair.worse): getattr(pair, field) for pair in findings.result.pairs}
    cells = [[p.get((row, column)) for column in names[1:]] for row in names[:-1]]
    values = np.array(cells, float)
    shades = np.where(np.isnan(values), np.nan, values < LEVEL)
    texts = [[p_cell(cell).strip() for cell in row] for row in cells]
    axes = _matrix(figure, names[:-1], names[1:], shades, texts)
    axes.set_xlabel(f"{title} for the row's lead. * marks p < {LEVEL}.")


def correlations(figure: Figure, findings: Findings) -> None:
    level = findings.trust.systems
    if level.n < 3:
        say(figure, "A rank correlation needs at least 3 systems.")
        return
    texts = [["–" if r is None else f"{r:z.2f}" for r in row] for row in level.spearman]
    axes = _matrix(figure, level.names, level.names, np.array(level.spearman, float), texts)
    axes.set_xlabel(f"Spearman's correlation between rankings of n = {level.n} systems")


def _matrix(
    figure: Figure,
    rows: Sequence[str],
    columns: Sequence[str],
    shades: Floats,
    texts: Sequence[Sequence[str]],
) -> Axes:
    longest = LETTER_INCHES * max(len(label(name)) for name in (*rows, *columns))
    width = max(WIDTH, 0.4 + longest + 0.5 * len(columns))
    upright = longest * (len(columns) + 1) < width - 0.4
    figure.set_size_inches(width, 0.9 + 0.32 * len(rows) + (0 if upright else 0.6 * longest))
    axes = figure.add_subplot()
    axes.pcolormesh(shades, cmap=SHADES, vmin=-1, vmax=1, edgecolors="white", linewidth=1.5)
    for row, column in np.ndindex(shades.shape):
        if text := texts[row][column]:
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", in_layout=False)
    axes.set_yticks(np.arange(len(rows)) + 0.5, map(label, rows))
    axes.set_xticks(np.arange(len(columns)) + 0.5, map(label, columns))
    axes.xaxis.tick_top()
    if not upright:
        for name in axes.get_xticklabels():
            name.set(rotation=35, ha="left", rotation_mode="anchor")
    axes.tick_params(length=0)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    return axes


def scatter(figure: Figure, findings: Findings) -> None:
    """Each metric against z. BLEU-1 to 3 are left out, as papers report BLEU-4."""
    agreements = [
        one
        for one in findings.trust.captions.metrics
        if one.pearson is not None and one.metric not in ("BLEU-1", "BLEU-2", "BLEU-3")
    ]
    if not agreements:
        say(figure, "No metric has scored enough rated captions.")
        return
    captions = findings.rated_captions()
    if sampled := len(captions) > MOST_POINTS:
        captions = captions.sample(MOST_POINTS, random_state=0)
    across = min(len(agreements), 2)
    down = -(-len(agreements) // across)
    figure.set_figheight(0.3 + 1.7 * down)
    for place, one in enumerate(agreements):
        axes = figure.add_subplot(down, across, place + 1)
        values = captions[f"metric:{one.metric}"] * (100 if one.metric in BUILT_IN else 1)
        axes.plot(values, captions["z"], "o", color=ACCENT, alpha=0.35, markersize=3, mew=0)
        axes.set_title(f"r = {one.pearson:z.2f}, n = {one.n:,}", size=8, color=MUTED, loc="left")
        axes.set(xlabel=label(one.metric), ylabel="" if place % across else "z DA")
    if sampled:
        figure.supxlabel(f"{MOST_POINTS:,} captions are drawn, at random.", size=8, color=MUTED)


def questions(figure: Figure, findings: Findings) -> None:
    """The question in view, or else the first, against each of the others."""
    results = findings.study.questions
    if len(results) < 2:
        say(figure, "This campaign asks one question.")
        return
    first = findings.result.question or next(iter(results))
    others = [name for name in results if name != first]
    scores = {
        name: {row.name: row for row in (*own.systems, *own.out_of_competition)}
        for name, own in results.items()
    }
    across = min(len(others), 2)
    down = -(-len(others) // across)
    figure.set_figheight((2.9 if across == 1 else 2.2 * down) + 0.1 * len(scores[first]) + 0.3)
    looks = dict(zip(sorted(scores[first]), zip(cycle(COLOURS), cycle(MARKERS)), strict=False))
    for place, other in enumerate(others, 1):
        axes = figure.add_subplot(down, across, place)
        for name, x in scores[first].items():
            if y := scores[other].get(name):
                colour, marker = looks[name]
                axes.plot(x.interval or [x.z] * 2, [y.z] * 2, color=colour, linewidth=0.8)
                axes.plot([x.z] * 2, y.interval or [y.z] * 2, color=colour, linewidth=0.8)
                axes.plot(x.z, y.z, marker, color=colour, markersize=5)
        axes.set(xlabel=f"{label(first)} (z)", ylabel=f"{label(other)} (z)")
        axes.grid()
    keys = [Line2D([], [], color=colour, marker=marker, ls="") for colour, marker in looks.values()]
    title = "Bars are 95% intervals."
    figure.legend(keys, list(map(label, looks)), loc="outside lower center", ncols=2, title=title)


FIGURES: dict[str, Callable[[Figure, Findings], None]] = {
    "ranking": ranking,
    "rounds": rounds,
    "significance": significance,
    "wilcoxon": wilcoxon,
    "distributions": distributions,
    "correlations": correlations,
    "scatter": scatter,
    "questions": questions,
}
