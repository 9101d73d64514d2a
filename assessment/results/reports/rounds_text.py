"""A campaign's rounds, for the terminal."""

import textwrap
from typing import Any

from assessment.results.history import History, decisive_part
from captioning.support.terminal import bullets, table


def render_history(history: History) -> str:
    rows = [["", "Round", "Systems", "Videos", "HITs paid", "Pay"]]
    news = []
    for one in history.rounds:
        figures = f"{len(one.systems):,}", f"{one.videos:,}", f"{one.paid_hits:,}"
        name = f"{one.number}{'' if one.ended_at else ', open'}"
        rows.append(["", name, *figures, "–" if one.pay is None else f"{one.pay:,.2f}"])
        for what, names in (("joined", one.late), ("settled", one.settled), ("left", one.left)):
            news += [f"Round {one.number}, {what}: {', '.join(names)}."] * bool(names)
    parts = [history.summary, textwrap.dedent(table(rows)), bullets(news), history.spending]
    return "\n\n".join(filter(None, parts))


def render_stored(result: dict[str, Any]) -> str:
    """The ranking and tests of `result_after`."""
    result = decisive_part(result)
    rows = [["", "System", "Cluster", "Raw", "z", "95% interval"]]
    for place, row in enumerate(result["systems"], 1):
        interval = " to ".join(f"{end:+.3f}" for end in row["interval"] or ()) or "–"
        figures = str(row["cluster"]), f"{row['raw']:.1f}", f"{row['z']:+.3f}", interval
        rows.append([str(place), row["name"], *figures])
    pairs = [["", "Pair", "Gap", "p"]]
    for pair in result["pairs"]:
        figures_of_pair = f"{pair['gap']:.3f}", f"{pair['p']:.3f}{' *'[pair['significant']]}"
        pairs.append(["", f"{pair['better']} against {pair['worse']}", *figures_of_pair])
    parts = [result["headline"], table(rows), textwrap.dedent(table(pairs))]
    return "\n\n".join([*parts, f"Signature: {result['signature']}"])
