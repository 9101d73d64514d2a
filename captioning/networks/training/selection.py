"""Choosing the epoch, and the decoding, by Overall on validation (Chen et al. 2020, eq. 16)."""

from collections.abc import Iterable, Sequence
from typing import Any

from captioning.metrics.scores import OVERALL_OF, overall

# For each epoch from 1: its losses, and its validation metrics or None where they are unknown.
Curves = Sequence[dict[str, Any]]

TRIED_BEAM = 3


def shared_metrics(curves: Curves) -> list[str]:
    """Those of Overall's metrics that every epoch has. METEOR may fail halfway through a run."""
    return [name for name in OVERALL_OF if all(row.get(name) is not None for row in curves)]


def with_overall(curves: Curves) -> list[dict[str, Any]]:
    """Overall is relative to the best epochs so far, so each new epoch can change all of it."""
    names = shared_metrics(curves)
    scores = overall({str(row["epoch"]): row for row in curves}, names) if names else {}
    return [row | {"Overall": scores.get(str(row["epoch"]))} for row in curves]


def best_epoch(curves: Curves) -> int:
    """The epoch with the best Overall. In a tie, or without validation, it is the last."""
    return int(max(reversed(with_overall(curves)), key=lambda row: row["Overall"] or 0)["epoch"])


def contenders(curves: Curves, epochs: Iterable[int]) -> list[int]:
    """Those of these epochs that could still turn out best. The others' weights can go."""
    names = shared_metrics(curves)

    def outdoes(one: dict[str, Any], other: dict[str, Any]) -> bool:
        if one["epoch"] > other["epoch"]:
            return all(one[name] >= other[name] for name in names)
        return bool(names) and all(one[name] > other[name] for name in names)

    return [e for e in epochs if not any(outdoes(row, curves[e - 1]) for row in curves)]


def advice_on_beam(greedy: dict[str, Any], beam: dict[str, Any]) -> str:
    """From the kept epoch's validation metrics, decoded in each way."""
    scores = overall({"greedy": greedy, "beam": beam}, shared_metrics([greedy, beam]))
    better = (scores["beam"] or 0) > (scores["greedy"] or 0)
    figures = ", ".join(
        f"{name} {100 * beam[name]:.1f} against {100 * greedy[name]:.1f}"
        for name in shared_metrics([greedy, beam])
    )
    return (
        f"On validation, a beam of {TRIED_BEAM} {'beats' if better else 'does not beat'} greedy "
        f"decoding by Overall: {figures}. "
        + (f"Caption with a beam of {TRIED_BEAM} (--beam)." if better else "Keep to greedy.")
    )
