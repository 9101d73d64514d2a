"""Metric scores as tables: for the terminal, and a row for each caption for a spreadsheet."""

from collections.abc import Mapping
from itertools import chain
from typing import TYPE_CHECKING

from captioning.errors import count
from captioning.formats.files.spreadsheet import write_csv
from captioning.metrics.scores import BUILT_IN, LEARNED_COLUMNS, Scores, in_order, metric_names
from captioning.metrics.systems import corpus_table
from captioning.support.terminal import p_matrix, table, wrap

if TYPE_CHECKING:  # These import scipy, which takes longer than scoring does.
    from captioning.metrics.analysis.bootstrap import Uncertainty
    from captioning.metrics.analysis.correlation import Trust
    from captioning.metrics.analysis.ordering import Order

CORRECTED = "two-sided, with Holm's correction"
ORDERING_TITLES = (
    *("Metric", "r within videos", "95% interval"),
    *("Caption pairs", "Sure gap", "System pairs", "Sure gap"),
)
ORDERING_KEY = (
    "Within videos, a metric gains nothing by knowing which videos are easy. Pairs: the share that "
    "it orders as people do, where a coin gets 50%. Sure gap: people agree on 95% of the pairs "
    "that it puts at least so far apart. Where the data cannot say, the cell says why."
)


def shown(metric: str, value: float | None, reason: str = "-") -> str:
    """A score for people: times 100 as in papers, but learned and imported ones as they are."""
    if value is None:
        return reason
    if metric in BUILT_IN:
        return f"{100 * value:.1f}"
    if metric.partition("-")[0] == "Judge" and abs(value) > 10:
        return f"{value:.1f}"
    if metric in LEARNED_COLUMNS:
        return f"{value:.3f}"
    formats = {"length": ".1f", "vocabulary": ",.0f", "distinct": ".0%"}
    return format(value, formats.get(metric, "#.4g" if abs(value) < 1000 else ",.0f"))


def render_scores(systems: Mapping[str, Scores]) -> str:
    corpus = corpus_table(systems)
    names = in_order(name for row in corpus.values() for name in row)
    rows = [
        [
            "",
            system,
            *(shown(n, row.get(n), systems[system].unavailable.get(n, "-")) for n in names),
        ]
        for system, row in corpus.items()
    ]
    return table([["", "System", *names], *rows])


def render_uncertainty(uncertainty: "Uncertainty") -> str:
    every = in_order(name for row in uncertainty.intervals.values() for name in row)
    # Papers report BLEU-4; the JSON has the lower orders too.
    names = [name for name in every if name not in ("BLEU-1", "BLEU-2", "BLEU-3")]

    def span(metric: str, interval: tuple[float, float] | None) -> str:
        return " to ".join(shown(metric, end) for end in interval) if interval else "-"

    intervals = [
        ["", system, *(span(name, row.get(name)) for name in names)]
        for system, row in uncertainty.intervals.items()
    ]
    sections = [
        f"95% intervals, from {uncertainty.resamples:,} resamples of "
        f"{count(uncertainty.videos, 'video')}\n{table([['', 'System', *names], *intervals])}"
    ]
    for name in names:
        if p := {(g.better, g.worse): g.holm_p for g in uncertainty.pairs if g.metric == name}:
            best_first = list(dict.fromkeys(chain.from_iterable(p)))
            sections.append(f"Paired test on {name}: {CORRECTED}\n{p_matrix(best_first, p)}")
    return "\n\n".join(sections)


def render_trust(trust: "Trust") -> str:
    systems, captions = trust.systems, trust.captions
    matrix = [
        ["", name, *map(_correlation, row)]
        for name, row in zip(systems.names, systems.spearman, strict=True)
    ]
    rows = [
        [
            *("", one.metric, f"{one.n:,}", _correlation(one.pearson)),
            " to ".join(map(_correlation, one.interval or (None,))),
            _correlation(one.kendall),
        ]
        for one in captions.metrics
    ]
    sections = [
        wrap(trust.headline),
        f"Spearman's correlation over {count(systems.n, 'system')}\n"
        + table([["", "", *systems.names], *matrix]),
        f"Correlation with people over {count(captions.n, 'caption')}\n"
        + table([["", "Metric", "n", "Pearson", "95% interval", "Kendall"], *rows]),
    ]
    if ordered := ordering_rows(trust):
        sections.append(
            "Within videos, and in pairs of captions or of systems\n"
            + table([["", *ORDERING_TITLES], *(["", *row] for row in ordered)])
            + f"\n{wrap(ORDERING_KEY)}"
        )
    if p := {(test.better, test.worse): test.holm_p for test in captions.williams}:
        names = [one.metric for one in captions.metrics]
        sections.append(f"Williams's test: {CORRECTED}\n{p_matrix(names, p)}")
    return "\n\n".join(sections)


def ordering_rows(trust: "Trust") -> list[list[str]]:
    """A row for each metric, under ORDERING_TITLES. Where the data cannot say, a cell says why."""

    def pairs(metric: str, order: "Order | None") -> list[str]:
        if order is None or order.accuracy is None:
            return ["no pairs", "-"]
        gap = shown(metric, order.gap, order.reason)
        return [f"{order.accuracy:.0%} of {order.pairs:,}", gap if gap.strip("0.") else "near 0"]

    return [
        [
            one.metric + " (less is better)" * one.turned,
            one.within.reason or _correlation(one.within.pearson),
            " to ".join(map(_correlation, one.within.interval or (None,))),
            *pairs(one.metric, one.order),
            *pairs(one.metric, trust.systems.order.get(one.metric)),
        ]
        for one in trust.captions.metrics
        if one.within
    ]


def per_video_csv(systems: Mapping[str, Scores]) -> str:
    """A row for each system and video, at full precision on pycocoevalcap's scale."""
    names = metric_names(systems)
    rows = []
    for system, scores in systems.items():
        blank = [None] * len(scores.videos)
        columns = [scores.per_video[n].tolist() if n in scores.per_video else blank for n in names]
        rows += [[system, *row] for row in zip(scores.videos, *columns, strict=True)]
    return write_csv(["system", "video", *names], rows)


def trust_csv(by_question: Mapping[str, "Trust"]) -> str:
    """A row for each question and metric, at full precision on pycocoevalcap's scale."""

    def pairs(order: "Order | None") -> list[object]:
        return [order.pairs, order.accuracy, order.gap, order.reason] if order else [None] * 4

    header = ["question", "metric", "less_is_better", "captions", "r", "r_low", "r_high", "kendall"]
    header += [f"within_{part}" for part in ("videos", "r", "r_low", "r_high", "why_none")]
    parts = "pairs", "pairs_agreed", "sure_gap", "why_no_gap"
    header += [f"{level}_{part}" for level in ("caption", "system") for part in parts]
    rows = (
        [
            *(question, one.metric, int(one.turned), one.n, one.pearson),
            *(*(one.interval or (None, None)), one.kendall, within.videos, within.pearson),
            *(*(within.interval or (None, None)), within.reason),
            *(*pairs(one.order), *pairs(trust.systems.order.get(one.metric))),
        ]
        for question, trust in by_question.items()
        for one in trust.captions.metrics
        if (within := one.within)
    )
    return write_csv(header, rows)


def _correlation(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
