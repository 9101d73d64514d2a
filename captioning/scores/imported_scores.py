"""Storing an outside metric's scores. Each is tied to the text that it judged, so a replaced
caption has none, and a campaign's copy of the old caption still finds its own."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b
from pathlib import Path

import numpy as np
from django.db import transaction

from captioning.datasets.importing import Report
from captioning.datasets.queries import captions_of, checked_name
from captioning.errors import UserError, count, name_some
from captioning.formats.metric_scores import read_metric_scores
from captioning.metrics.imported import match_captions, with_values
from captioning.metrics.ngrams.index import Floats, Integers, look_up
from captioning.metrics.scores import Scores
from captioning.metrics.systems import CaptionsBySystem
from captioning.models import Dataset, ImportedScore

DIGEST, SCORE = np.dtype("<i8"), np.dtype("<f8")


@transaction.atomic
def add_scores(
    dataset: Dataset,
    path: Path,
    metric: str | None = None,
    system: str | None = None,
    *,
    preview: bool = False,
) -> Report:
    """Give the file's scores to the dataset's present captions, in place of any that they have.

    `metric` and `system` name what the file leaves unnamed, or pick one of those that it names.
    """
    captions = captions_of(dataset)
    if not captions:
        raise UserError(f"{dataset.name} has no captions yet. Add them, then their scores.")
    imported, notes = match_captions(read_metric_scores(path, metric, system), captions)
    summaries, report = [], Report("", notes)
    for name, systems in imported.items():
        total = sum(map(len, systems.values()))
        summaries.append(f"{name}: {count(total, 'score')} for {count(len(systems), 'system')}")
        for owner, values in systems.items():
            row, _ = ImportedScore.objects.select_for_update().get_or_create(
                dataset=dataset, system=owner, metric=checked_name(name, "metric")
            )
            digests = _digests(values, captions[owner])
            if changed := _update(row, digests, np.array(list(values.values()), SCORE)):
                replaced = count(changed, f"{name} score")
                report.will_overwrite(f"These replace {replaced} of {owner}.")
            if lacking := [video for video in captions[owner] if video not in values]:
                report.notes.append(
                    f"The file has no {name} score for {count(len(lacking), 'caption')} "
                    f"of {owner}: {name_some(lacking)}."
                )
    if preview:
        transaction.set_rollback(True)
    report.summary = "; ".join(summaries)
    return report


def remove_scores(dataset: Dataset, metric: str) -> None:
    if not dataset.imported_scores.filter(metric=metric).delete()[0]:
        known = sorted(set(dataset.imported_scores.values_list("metric", flat=True)))
        raise UserError(
            f"{dataset.name} has no imported metric {metric!r}. "
            f"It has {name_some(known) or 'none'}."
        )


def copy_scores(dataset: Dataset, system: str, to: str) -> int:
    """Give a system's scores to another name too. Returns how many of that name's they change."""
    changed = 0
    for row in dataset.imported_scores.filter(system=system):
        copy, _ = dataset.imported_scores.get_or_create(system=to, metric=row.metric)
        changed += _update(
            copy, np.frombuffer(row.digests, DIGEST), np.frombuffer(row.scores, SCORE)
        )
    return changed


def with_stored_imports(
    dataset: Dataset, systems: Mapping[str, Scores], captions_by_system: CaptionsBySystem
) -> dict[str, Scores]:
    """Add the dataset's imported metrics to these systems' scores."""
    rows = {
        (row.system, row.metric): row for row in dataset.imported_scores.filter(system__in=systems)
    }
    metrics = sorted({metric for _, metric in rows})
    if not metrics:
        return dict(systems)
    merged = {}
    for system, scores in systems.items():
        digests = _digests(scores.videos, captions_by_system[system])
        values = {
            metric: _scores_for(rows.get((system, metric), ImportedScore()), digests)
            for metric in metrics
        }
        merged[system] = with_values(scores, values)
    return merged


def _digests(videos: Iterable[str], captions: Mapping[str, str]) -> Integers:
    texts = (f"{video}\0{captions[video]}" if video in captions else "" for video in videos)
    packed = b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts])
    return np.frombuffer(packed, DIGEST)


def _scores_for(row: ImportedScore, digests: Integers) -> Floats:
    places, found = look_up(np.frombuffer(row.digests, DIGEST), digests)
    scores = np.full(len(digests), np.nan)
    scores[found] = np.frombuffer(row.scores, SCORE)[places[found]]
    return scores


def _update(row: ImportedScore, digests: Integers, scores: Floats) -> int:
    """Save new scores beside the row's others. Returns how many old ones they change."""
    before = _scores_for(row, digests)
    # Of equal digests the first is kept, and the new ones come first.
    kept, first = np.unique(
        np.concatenate([digests, np.frombuffer(row.digests, DIGEST)]), return_index=True
    )
    row.digests = kept.astype(DIGEST).tobytes()
    row.scores = (
        np.concatenate([scores, np.frombuffer(row.scores, SCORE)])[first].astype(SCORE).tobytes()
    )
    row.save()
    return int((np.isfinite(before) & (before != scores)).sum())
