"""Results and plans for the terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from assessment.method.planning.sample_size import Plan
from assessment.method.result import Pair, Result, Row, Verdict
from captioning.errors import count, name_some
from captioning.support.terminal import bullets, p_matrix, table, wrap

MOST_ASSESSORS = 10
# Systems. With more, their pairs' win rates are left to the JSON.
MOST_RATES = 8

Metrics = Mapping[str, Mapping[str, str]]


def render_result(result: Result, metrics: Metrics | None = None, everyone: bool = False) -> str:
    """`metrics` are cells, by system and then by metric, for more columns of the ranking.

    With `everyone`, each assessor's verdict is listed, and not only the first few of note.
    """
    several = len(result.questions) > 1
    sections = [
        wrap(result.headline),
        "Overall: the mean over the questions" * several,
        ranking(result, metrics or {}),
        *tests(result),
        gaps(result),
        strength(result),
        *lengths(result),
        *(section for own in result.questions.values() if several for section in question(own)),
        marks(result),
        looks(result),
        verdicts(result.assessors, everyone),
        bullets(result.notes),
        f"Signature: {result.signature}",
    ]
    return "\n\n".join(section for section in sections if section)


def question(result: Result) -> Iterable[str]:
    yield wrap(f"Question: {result.question}") + "\n" + wrap(result.headline)
    yield ranking(result, {})
    yield from islice(tests(result), 1)
    yield gaps(result)
    yield from lengths(result, mean_words=False)


def span(interval: tuple[float, float] | None, form: str = "+.3f") -> str:
    return f"{interval[0]:{form}} to {interval[1]:{form}}" if interval else "-"


def plain_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Names first, with no column of places."""
    return textwrap.dedent(table([["", *row] for row in (header, *rows)]))


def gaps(result: Result) -> str:
    """Where they say more than the ranking does."""
    pairs = result.pairs
    if not result.margin:
        pairs = tuple(p for p in pairs if p.better in result.late or p.worse in result.late)
    header = ["Pair", "Gap", "95% interval", *[f"Within {result.margin}"] * bool(result.margin)]
    rows = [
        [f"{p.better} against {p.worse}", f"{p.gap:+.3f}", span(p.interval), p.within_margin or "-"]
        for p in pairs
    ]
    return plain_table(header, (row[: len(header)] for row in rows)) if rows else ""


def marks(result: Result) -> str:
    header = ["System", "Errors per 100 words", "95% interval", "Major error", "95% interval"]
    rows = [
        [
            rates.name,
            "-" if rates.per_100_words is None else f"{rates.per_100_words:.2f}",
            span(rates.per_100_words_interval, ".2f"),
            f"{rates.major_share:.1%}",
            span(rates.major_share_interval, ".1%"),
        ]
        for rates in result.marks
    ]
    title = "Marked errors, and the share of descriptions with a major one"
    return f"{title}\n{plain_table(header, rows)}" if rows else ""


def lengths(result: Result, mean_words: bool = True) -> Iterable[str]:
    if not (found := result.lengths):
        return
    if mean_words:
        rows = (*result.systems, *result.out_of_competition)
        means = [f"{r.name} {found.words[r.name]:,.1f}" for r in rows if r.name in found.words]
        yield wrap(f"Mean length in words: {', '.join(means)}.")
    if found.per_doubling is None:
        return
    yield wrap(
        f"For one video and system, twice the words go with {found.per_doubling:+.3f} in z "
        f"(95% interval {span(found.per_doubling_interval)})."
    )
    if found.pairs and len(result.systems) <= MOST_RATES:
        cells = [
            [
                f"{pair.better} against {pair.worse}",
                f"{pair.gap:+.3f}",
                "cannot tell" if equal.gap is None else f"{equal.gap:+.3f}",
                span(equal.interval),
            ]
            for pair, equal in zip(result.pairs, found.pairs, strict=True)
        ]
        yield plain_table(["Pair", "Gap", "At equal length", "95% interval"], cells)


def looks(result: Result) -> str:
    if not result.rounds or not result.rounds.looks:
        return ""
    rows = [
        [
            str(number),
            name_some(look.systems, MOST_RATES),
            f"{look.videos:,}",
            f"{len(look.settled):,}",
        ]
        for number, look in enumerate(result.rounds.looks, 1)
    ]
    return table([["Look", "Rated", "Videos so far", "Pairs settled"], *rows])


def ranking(result: Result, metrics: Metrics) -> str:
    names = list(dict.fromkeys(name for scores in metrics.values() for name in scores))

    def cells(row: Row, place: object, cluster: object) -> list[str]:
        interval = span(row.interval)
        return [
            *(str(place), row.name, str(cluster), f"{row.raw:.1f}", f"{row.z:+.3f}", interval),
            *(f"{row.captions:,}", f"{row.ratings:,}"),
            *(metrics.get(row.name, {}).get(name, "-") for name in names),
        ]

    rows = [cells(row, place, row.cluster) for place, row in enumerate(result.systems, 1)]
    rows[:0] = [cells(row, "", "-") for row in reversed(result.apart)]
    header = ["", "System", "Cluster", "Raw", "z", "95% interval", "Captions", "Ratings", *names]
    return table([header, *rows]) if rows else ""


def render_metrics(metrics: Metrics) -> str:
    """On their own, for when the ranking has gone ahead."""
    names = list(dict.fromkeys(name for scores in metrics.values() for name in scores))
    rows = ([system, *(own.get(name, "-") for name in names)] for system, own in metrics.items())
    return plain_table(["System", *names], rows)


def tests(result: Result) -> Iterable[str]:
    guarded = result.method == "guarded" or result.rounds is not None
    if result.pairs and guarded:
        allowing = ", allowing for the looks" * bool(result.rounds)
        title = f"Guarded p, which decides: two-sided, with Holm's correction{allowing}"
        yield f"{title}\n{matrix(result, 'p')}"
    if result.pairs:
        role = "for comparison" if guarded else "which decides"
        yield f"Wilcoxon p, {role}: one-sided, uncorrected\n" + matrix(result, "wilcoxon_p")
    if any(pair.wins is not None for pair in result.pairs) and len(result.systems) <= MOST_RATES:
        yield win_rates(result.pairs)
    for row in result.apart if result.systems else ():
        yield wrap(human_tests(row.name, row.pairs))


def win_rates(pairs: Sequence[Pair]) -> str:
    rows = [
        [f"{p.better} against {p.worse}", *(f"{rate:.0%}" for rate in (p.wins, p.ties, p.losses))]
        for p in pairs
        if p.wins is not None
    ]
    return plain_table(["Pair", "Wins", "Ties", "Losses"], rows)


def matrix(result: Result, field: str) -> str:
    p = {(pair.better, pair.worse): getattr(pair, field) for pair in result.pairs}
    return p_matrix([system.name for system in result.systems], p)


def human_tests(human: str, pairs: Sequence[Pair]) -> str:
    groups = {
        "significantly above": [p.worse for p in pairs if p.significant and p.better == human],
        "significantly below": [p.better for p in pairs if p.significant and p.worse == human],
        "not significantly different from": [
            p.worse if p.better == human else p.better for p in pairs if not p.significant
        ],
    }
    said = [
        f"{words} {'every system' if len(names) == len(pairs) > 1 else ', '.join(names)}"
        for words, names in groups.items()
        if names
    ]
    return f"{human} is {'; '.join(said)}."


def strength(result: Result) -> str:
    lines = []
    if result.detectable_gap is not None:
        lines.append(f"Smallest detectable gap: {result.detectable_gap:.3f} in z, at 80% power.")
    if agreed := result.agreement:
        lines.append(
            f"Krippendorff's α: {agreed.alpha:.2f} on raw scores and {agreed.alpha_z:.2f} on z, "
            f"over {count(agreed.captions, 'caption')} and {count(agreed.assessors, 'assessor')}."
        )
    if halves := result.split_half:
        figures = {"systems": halves.systems, "captions": halves.captions}
        if known := [f"{r:.2f} for {name}" for name, r in figures.items() if r is not None]:
            lines.append(f"Split-half reliability across assessors: {', '.join(known)}.")
        if halves.same_order is not None:
            lines.append(
                f"Two halves of the assessors order a pair of systems alike "
                f"{halves.same_order:.0%} of the time."
            )
    return "\n".join(lines)


def verdicts(assessors: Sequence[Verdict], everyone: bool) -> str:
    if not assessors:
        return ""
    tally = Counter(verdict.status for verdict in assessors)
    flagged = sum(bool(verdict.signs) for verdict in assessors)
    summary = (
        f"{count(len(assessors), 'assessor')}: {tally['kept']:,} kept, {tally['dropped']:,} "
        f"dropped, {tally['undecided']:,} undecided. {flagged:,} with advisory signs."
    )
    listed = [v for v in assessors if everyone or v.overruled or v.signs or not v.kept]
    listed.sort(key=lambda verdict: (not verdict.overruled, verdict.kept))
    shown = listed if everyone else listed[:MOST_ASSESSORS]
    lines = [" ".join([f"{v.id}, {v.status}: {v.reason}", *v.signs]) for v in shown]
    if len(shown) < len(listed):
        lines.append(f"And {len(listed) - len(shown):,} more; --json lists everyone.")
    return f"{summary}\n{bullets(lines)}".rstrip()


def render_plan(plan: Plan, beside: Plan | None = None) -> str:
    if beside is None:
        return render_figures(_figures(plan), plan.notes)
    own, other = (
        {
            "Captions a screen": str(p.per_screen),
            **_figures(p),
            "Create with --hit-size": str(p.hit_size),
        }
        for p in (plan, beside)
    )
    rows = [["", name, own[name], other[name]] for name in own]
    return f"{textwrap.dedent(table(rows))}\n\n{bullets(plan.notes)}"


def _figures(plan: Plan) -> dict[str, str]:
    expected = {}
    if plan.rounds:
        expected["Hours expected, stopping early"] = f"{plan.expected_hours:,.1f}"
        expected["Cost expected, stopping early"] = f"{plan.expected_cost:,.2f}"
    return {
        "Videos": f"{plan.videos:,}",
        "Ratings a caption": f"{plan.ratings:,}",
        "HITs": f"{plan.hits:,}",
        "Items a HIT": f"{plan.hit_items:,}",
        "Minutes a HIT": f"{plan.hit_minutes:.1f}",
        "Reward a HIT": f"{plan.hit_reward:,.2f}",
        "Kept assessors": f"{plan.assessors:,}",
        "HITs an assessor": f"{plan.hits_each:,}",
        "HITs to pay for": f"{plan.paid_hits:,}",
        "Hours to pay for": f"{plan.hours:,.1f}",
        "Cost": f"{plan.cost:,.2f}",
        **expected,
        "Detectable gap in z": f"{plan.detectable_gap:.3f}",
    }


def render_figures(figures: Mapping[str, str], notes: Sequence[str]) -> str:
    rows = [["", name, figure] for name, figure in figures.items()]
    return f"{textwrap.dedent(table(rows))}\n\n{bullets(notes)}".rstrip()
