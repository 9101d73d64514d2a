"""Automatic metrics for datasets and campaigns. Each is computed once, and then looked up."""

import hashlib
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import captions_of, references_of, scored_split
from captioning.metrics.cautions import coverage
from captioning.metrics.evaluator import NEEDS_JAVA, Evaluator
from captioning.metrics.ngrams.index import Floats
from captioning.metrics.ngrams.java import java_available
from captioning.metrics.scores import COLUMNS, FROM_TOTALS, Scores, in_order
from captioning.metrics.settings import QUICK, References, Settings, chosen_metrics, digest
from captioning.metrics.systems import CaptionsBySystem, evaluated_references
from captioning.models import Dataset, StoredScore
from captioning.scores.imported_scores import add_scores, remove_scores, with_stored_imports
from captioning.support.progress import Progress, silent

__all__ = ["add_scores", "remove_scores", "score_dataset", "scores_stamp", "stored_scores"]

Group = tuple[str, ...]

# What is computed and stored together.
GROUPS: tuple[Group, ...] = (QUICK, ("meteor",), ("sts",))
NOT_COMPUTED = "not computed yet"
# The version that last changed a metric's value. Scores that were stored since then still serve.
LAST_CHANGED = "0.1.0"


def score_dataset(
    dataset: Dataset,
    split: str | None = None,
    metrics: Iterable[str] = (*QUICK, "meteor"),
    progress: Progress = silent,
    *,
    compute: bool = True,
) -> dict[str, Scores]:
    """Score the systems that caption a split: by default the test split, or all if none."""
    split = scored_split(dataset) if split is None else split
    captions = {system: own for system, own in captions_of(dataset, split).items() if own}
    references = references_of(dataset, split)
    systems = stored_scores(references, captions, metrics, compute, progress, dataset=dataset)
    for name, scores in systems.items():
        judged = (video for video in scores.videos if video in captions[name])
        leakage = tuple(leakage_notes(dataset, [name], judged))
        systems[name] = replace(scores, notes=(*leakage, *scores.notes), leakage=leakage)
    return systems


def stored_scores(
    references: References,
    captions_by_system: CaptionsBySystem,
    metrics: Iterable[str] = QUICK,
    compute: bool = True,
    progress: Progress = silent,
    *,
    dataset: Dataset | None = None,
) -> dict[str, Scores]:
    """Everything that is stored for these captions, after computing any of `metrics` that is not.

    The default metrics need neither Java nor torch, so a page may ask for them. Given the
    `dataset` that the captions came from, its imported metrics are there too.
    """
    asked = set(chosen_metrics(metrics))
    evaluated, notes = evaluated_references(references, captions_by_system)
    evaluated = {video: evaluated[video] for video in sorted(evaluated)}
    # With no references at all, imported metrics still have something to say.
    videos = tuple(evaluated or sorted(set[str]().union(*captions_by_system.values())))
    settings = Settings.of(evaluated)
    keys = _keys(evaluated, captions_by_system, settings)

    rows = StoredScore.objects.in_bulk([key for group in GROUPS for key in keys[group].values()])
    for group in GROUPS:
        wanted = {key: captions_by_system[s] for s, key in keys[group].items() if key not in rows}
        if wanted and compute and asked.intersection(group):
            rows |= _compute(evaluated, wanted, group, progress)

    shown = {*QUICK, "meteor", *asked}
    shown.update(*(group for group in GROUPS if rows.keys() & keys[group].values()))
    signature = settings.signature(chosen_metrics(shown))
    systems = {}
    for system, captions in captions_by_system.items():
        if system in keys[QUICK]:
            own = [rows[key] for group in GROUPS if (key := keys[group][system]) in rows]
            scores = _merge(own, videos, signature, _reasons(shown))
        else:
            reason = "no captions" if evaluated else "no references"
            scores = _merge([], videos, signature, dict.fromkeys(_reasons(shown), reason))
        missing, gaps = coverage(videos, captions)
        own_notes = tuple(dict.fromkeys([*notes, *gaps, *scores.notes]))
        systems[system] = replace(scores, notes=own_notes, missing=missing)
    return with_stored_imports(dataset, systems, captions_by_system) if dataset else systems


def scores_stamp(dataset: Dataset) -> str:
    """Changes whenever a metric is computed or imported, so that it can key a cache."""
    stamp = hashlib.sha256(f"{StoredScore.objects.count()}/{java_available()}".encode())
    for row in dataset.imported_scores.order_by("pk"):
        stamp.update(f"{row.pk}/".encode() + bytes(row.digests) + bytes(row.scores))
    return stamp.hexdigest()


def _keys(
    references: References, captions_by_system: CaptionsBySystem, settings: Settings
) -> dict[Group, dict[str, str]]:
    """Where each group's scores are stored, for each system that has a caption to score."""
    contents = {
        system: digest([settings.references, *map(captions.get, references, repeat(""))])
        for system, captions in captions_by_system.items()
        if not references.keys().isdisjoint(captions)
    }
    return {
        group: {
            name: digest([contents[name], settings.signature(group, LAST_CHANGED)])
            for name in contents
        }
        for group in GROUPS
    }


def _compute(
    references: References,
    captions_by_key: CaptionsBySystem,
    group: Group,
    progress: Progress,
) -> dict[str, StoredScore]:
    rows = {}
    with Evaluator(references, group, progress=progress) as evaluator:
        for done, (key, captions) in enumerate(captions_by_key.items(), 1):
            scores = evaluator.score({video: captions.get(video, "") for video in references})
            rows[key] = StoredScore(
                key, scores.corpus, scores.unavailable, scores.notes, _pack(scores.statistics)
            )
            # Java may work next time. A slow metric is saved at once, in case the job is stopped.
            if group != QUICK and "METEOR" not in scores.unavailable:
                StoredScore.objects.bulk_create([rows[key]], ignore_conflicts=True)
            progress("Systems scored", done, len(captions_by_key))
    if group == QUICK:
        StoredScore.objects.bulk_create(rows.values(), ignore_conflicts=True)
    return rows


def _reasons(metrics: Iterable[str]) -> dict[str, str]:
    """What each column's cell says while it has no score."""
    reasons = {name: NOT_COMPUTED for metric in metrics for name in COLUMNS[metric]}
    return reasons if java_available() else reasons | {"METEOR": NEEDS_JAVA}


def _merge(
    rows: Sequence[StoredScore], videos: tuple[str, ...], signature: str, reasons: Mapping[str, str]
) -> Scores:
    corpus: dict[str, float | None] = dict.fromkeys(reasons)
    unavailable = dict(reasons)
    statistics: dict[str, Floats] = {}
    for row in rows:
        corpus |= row.corpus
        unavailable |= row.unavailable
        with np.load(io.BytesIO(row.statistics)) as arrays:
            statistics |= {name: arrays[name].astype(np.float64) for name in arrays}
    return Scores(
        videos,
        {name: corpus[name] for name in in_order(corpus)},
        statistics,
        signature,
        tuple(note for row in rows for note in row.notes),
        {name: reason for name, reason in unavailable.items() if corpus[name] is None},
    )


def _pack(statistics: Mapping[str, Floats]) -> bytes:
    """Counts are small whole numbers, so most take a byte each."""
    arrays = {
        name: rows.astype(np.min_scalar_type(int(rows.max())))
        if name in (*FROM_TOTALS, "length")
        else rows
        for name, rows in statistics.items()
    }
    file = io.BytesIO()
    np.savez(file, **arrays)  # type: ignore[arg-type]
    return file.getvalue()
