"""Automatic metrics for datasets and campaigns. Each is computed once, and then looked up."""

import hashlib
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np

from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import captions_of, footage_of, references_of, scored_split
from captioning.errors import UserError, name_some
from captioning.metrics.cautions import coverage, too_long
from captioning.metrics.evaluator import NEEDS_JAVA, NO_SCORE, TOO_LONG, Evaluator
from captioning.metrics.learned.options import Means, MetricOptions
from captioning.metrics.ngrams.index import Floats
from captioning.metrics.ngrams.java import java_available
from captioning.metrics.scores import CLASSIC, COLUMNS, FROM_TOTALS, Scores, in_order
from captioning.metrics.settings import (
    QUICK,
    References,
    Settings,
    chosen_metrics,
    digest,
    reading_references,
)
from captioning.metrics.systems import CaptionsBySystem, evaluated_references, without_references
from captioning.models import Dataset, StoredMemo, StoredScore
from captioning.prompted.asking import Asker
from captioning.scores.imported_scores import add_scores, remove_scores, with_stored_imports
from captioning.support.progress import Progress, silent

__all__ = ["add_scores", "remove_scores", "score_dataset", "scores_stamp", "stored_scores"]

Group = tuple[str, ...]

# What is computed and stored together. The judge is first, to be agreed to before any wait.
GROUPS: tuple[Group, ...] = (
    ("judge",),
    QUICK,
    ("meteor",),
    ("sts",),
    ("wmd",),
    ("match",),
    ("facts",),
)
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
    options: MetricOptions | None = None,
    asker: Asker | None = None,
) -> dict[str, Scores]:
    """Score the systems that caption a split: by default the test split, or all if none.

    `options` become the dataset's, so that its tables show the scores that they give.
    """
    split = scored_split(dataset) if split is None else split
    captions = {system: own for system, own in captions_of(dataset, split).items() if own}
    references = references_of(dataset, split)
    systems = stored_scores(
        references,
        captions,
        metrics,
        compute,
        progress,
        dataset=dataset,
        options=options,
        asker=asker,
    )
    if options:
        keep_options(dataset, options)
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
    options: MetricOptions | None = None,
    asker: Asker | None = None,
) -> dict[str, Scores]:
    """Everything that is stored for these captions, after computing any of `metrics` that is not.

    The default metrics need neither Java nor torch, so a page may ask for them. Given the
    `dataset` that the captions came from, its imported metrics are there too, its videos are
    looked at, and its last `options` serve by default. The judge sends nothing without an `asker`
    that agrees.
    """
    asked = set(chosen_metrics(metrics))
    evaluated, notes = evaluated_references(references, captions_by_system)
    evaluated = {video: evaluated[video] for video in sorted(evaluated)}
    # With no references at all, imported metrics still have something to say.
    scored = evaluated or without_references(captions_by_system)
    videos, options = tuple(scored), options or metric_options(dataset)
    means = Means(options, footage_of(dataset) if dataset else {}, asker or Asker(StoredMemo()))
    settings = Settings.of(evaluated, options=options)
    groups = [g for g in GROUPS if evaluated or not reading_references(g, options)]
    keys = _keys(groups, videos, captions_by_system, settings, means)
    if compute and not evaluated and (blind := reading_references(asked - {*CLASSIC}, options)):
        raise UserError(f"There are no references, which {name_some(sorted(blind))} would read.")

    rows = StoredScore.objects.recall([key for group in groups for key in keys[group].values()])
    for group in groups:
        if compute and asked.intersection(group):
            if group == ("meteor",):
                rows |= _too_long_for_meteor(keys, rows)
            gaps = [
                key for key in keys[group].values() if key in rows and _has_gaps(group, rows[key])
            ]
            lacking = {*keys[group].values()} - rows.keys() | {*gaps}
            if wanted := {k: captions_by_system[s] for s, k in keys[group].items() if k in lacking}:
                new = _compute(scored, wanted, group, progress, means)
                _mend(
                    new[key] for key in gaps if new[key].statistics != bytes(rows[key].statistics)
                )
                rows |= new

    shown = {*QUICK, "meteor", *asked}
    shown.update(*(group for group in groups if rows.keys() & keys[group].values()))
    signature = settings.signature(chosen_metrics(shown))
    systems = {}
    for system, captions in captions_by_system.items():
        own = [rows[key] for group in groups if (key := keys[group].get(system, "")) in rows]
        reasons = _reasons(shown)
        if not evaluated:
            reasons |= dict.fromkeys(_reasons(reading_references(shown, options)), "no references")
        elif system not in keys[QUICK]:
            reasons = dict.fromkeys(reasons, "no captions")
        scores = _merge(own, videos, signature, reasons)
        missing, on_gaps = coverage(videos, captions)
        own_notes = tuple(dict.fromkeys([*notes, *on_gaps, *scores.notes]))
        systems[system] = replace(scores, notes=own_notes, missing=missing)
    return with_stored_imports(dataset, systems, captions_by_system) if dataset else systems


def metric_options(
    dataset: Dataset | None, changes: Mapping[str, Any] | None = None
) -> MetricOptions:
    """Those that the dataset was last scored with."""
    return MetricOptions(**{**(dataset.metric_options if dataset else {}), **(changes or {})})


def keep_options(dataset: Dataset, options: MetricOptions) -> None:
    dataset.metric_options = options.to_dict()
    Dataset.objects.filter(pk=dataset.pk).update(metric_options=dataset.metric_options)


def scores_stamp(dataset: Dataset) -> str:
    """Changes whenever a metric is computed, imported or pruned, so that it can key a cache."""
    options = Dataset.objects.filter(pk=dataset.pk).values_list("metric_options").first()
    keys = "".join(StoredScore.objects.order_by("key").values_list("key", flat=True))
    stamp = hashlib.sha256(f"{keys}/{java_available()}/{options}".encode())
    for row in dataset.imported_scores.order_by("pk"):
        stamp.update(f"{row.pk}/".encode() + bytes(row.digests) + bytes(row.scores))
    return stamp.hexdigest()


def _keys(
    groups: Sequence[Group],
    videos: Sequence[str],
    captions_by_system: CaptionsBySystem,
    settings: Settings,
    means: Means,
) -> dict[Group, dict[str, str]]:
    """Where each group's scores are stored, for each system that has a caption to score."""
    contents = {
        system: digest([settings.references, *map(captions.get, videos, repeat(""))])
        for system, captions in captions_by_system.items()
        if not captions.keys().isdisjoint(videos)
    }
    files = digest([f"{v}/{means.footage[v].digest}" if v in means.footage else v for v in videos])
    keys = {}
    for group in groups:
        how = [settings.signature(group, LAST_CHANGED)]
        how += [] if reading_references(group, means.options) else [files]
        keys[group] = {name: digest([contents[name], *how]) for name in contents}
    return keys


def _compute(
    references: References,
    captions_by_key: CaptionsBySystem,
    group: Group,
    progress: Progress,
    means: Means,
) -> dict[str, StoredScore]:
    systems = {
        key: {video: captions.get(video, "") for video in references}
        for key, captions in captions_by_key.items()
    }
    # METEOR and STS are saved for each system, in case the job is stopped. The learned metrics
    # keep each caption's score as they go.
    apart = group in (("meteor",), ("sts",))
    rows: dict[str, StoredScore] = {}
    with Evaluator(references, group, progress=progress, means=means) as evaluator:
        for some in [{key: own} for key, own in systems.items()] if apart else [systems]:
            new = {
                key: StoredScore(key, s.corpus, s.unavailable, s.notes, _pack(s.statistics))
                for key, s in evaluator.score_all(some).items()
            }
            # Java may work next time.
            worked = [
                row for row in new.values() if row.unavailable.get("METEOR") in (None, TOO_LONG)
            ]
            StoredScore.objects.bulk_create(worked, ignore_conflicts=True)
            rows |= new
            progress("Systems scored", len(rows), len(systems))
    return rows


def _too_long_for_meteor(
    keys: Mapping[Group, Mapping[str, str]], rows: Mapping[str, StoredScore]
) -> dict[str, StoredScore]:
    """Rows for the systems that the quick metrics have found so, which saves tokenizing again."""
    new, no_pairs = {}, np.empty((0, 2), np.int64)
    for system, key in keys[("meteor",)].items():
        if key not in rows and (quick := rows.get(keys[QUICK][system])):
            for name, note in too_long(["meteor"], quick.corpus["length"], no_pairs).items():
                new[key] = StoredScore(key, {name: None}, {name: TOO_LONG}, [note], _pack({}))
    StoredScore.objects.bulk_create(new.values(), ignore_conflicts=True)
    return new


def _has_gaps(group: Group, row: StoredScore) -> bool:
    """A file that was lost, or a request that was refused, may do better another time."""
    if group not in (("match",), ("judge",)):
        return False
    with np.load(io.BytesIO(row.statistics)) as arrays:
        partial = any(np.isnan(arrays[name]).any() for name in arrays)
    return partial or NO_SCORE in row.unavailable.values()


def _mend(rows: Iterable[StoredScore]) -> None:
    for row in rows:
        row.save()
        # `scores_stamp` reads only keys, so a change must leave one more.
        mark = hashlib.sha256(row.key.encode() + row.statistics).hexdigest()
        StoredScore.objects.bulk_create([StoredScore(mark, {}, {}, [], b"")], ignore_conflicts=True)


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
