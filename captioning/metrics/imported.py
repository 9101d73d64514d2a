"""Scores that another metric, such as an LLM judge, gave to each caption."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from captioning.errors import UserError, count, name_some
from captioning.metrics.ngrams.index import Floats
from captioning.metrics.scores import BUILT_IN, CLASSIC, DESCRIPTIVE, Scores, in_order
from captioning.metrics.systems import CaptionsBySystem

# By metric, then system, then video.
Imported = Mapping[str, Mapping[str, Mapping[str, float]]]

RESERVED = frozenset(name.lower() for name in (*CLASSIC, *BUILT_IN, *DESCRIPTIVE, "DA"))


def check_names(metrics: Iterable[str]) -> None:
    if taken := [name for name in metrics if name.lower() in RESERVED]:
        raise UserError(
            f"dacap has its own column named {name_some(taken)}. "
            f"Give the imported scores another name, such as 'my {taken[0]}'."
        )


def match_captions(
    imported: Imported, captions_by_system: CaptionsBySystem
) -> tuple[Imported, list[str]]:
    """The scores that belong to one of these captions, and notes on those that do not."""
    check_names(imported)
    matched: dict[str, dict[str, dict[str, float]]] = {}
    notes = []
    for metric, systems in imported.items():
        strays = []
        for system, values in systems.items():
            captions = captions_by_system.get(system, {})
            strays += [f"{system} on {video}" for video in values if video not in captions]
            if own := {video: value for video, value in values.items() if video in captions}:
                matched.setdefault(metric, {})[system] = own
        if metric not in matched:
            raise UserError(
                f"None of the {metric} scores is for a caption here. They are for "
                f"{name_some(strays, 3)}; the systems are {name_some(captions_by_system)}."
            )
        if strays:
            notes.append(
                f"{count(len(strays), f'{metric} score')} for no known caption, "
                f"left out: {name_some(strays)}."
            )
    return matched, notes


def with_imported(systems: Mapping[str, Scores], imported: Imported) -> dict[str, Scores]:
    """Add imported metrics to each system's scores, beside the built-in ones."""
    check_names(imported)
    merged = {}
    for name, scores in systems.items():
        values = {
            metric: np.array([given.get(name, {}).get(video, np.nan) for video in scores.videos])
            for metric, given in imported.items()
        }
        merged[name] = with_values(scores, values)
    return merged


def with_values(scores: Scores, values: Mapping[str, Floats]) -> Scores:
    """Add metrics given as a value for each of `scores.videos`, NaN where there is none."""
    if not values:
        return scores
    values = {f"{m} (imported)" if m in scores.corpus else m: row for m, row in values.items()}
    corpus, statistics = dict(scores.corpus), dict(scores.statistics)
    notes, unavailable = list(scores.notes), dict(scores.unavailable)
    for metric, row in values.items():
        given = int(np.isfinite(row).sum())
        if given:
            corpus[metric], statistics[metric] = float(np.nanmean(row)), row
        else:
            corpus[metric], unavailable[metric] = None, "not imported"
        if 0 < given < len(row):
            notes.append(
                f"{metric} is the mean over the {given:,} of {count(len(row), 'video')} "
                "whose caption has an imported score."
            )
    return replace(
        scores,
        corpus={name: corpus[name] for name in in_order(corpus)},
        statistics=statistics,
        signature=f"imported:{','.join(sorted(values))}|{scores.signature}",
        notes=tuple(notes),
        unavailable=unavailable,
        imported=(*scores.imported, *values),
    )
