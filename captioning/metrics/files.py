"""Scoring caption files against a references file, with no database."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from captioning.errors import UserError, name_some
from captioning.formats.captions import FieldChoice, empty_notes, read_references
from captioning.formats.captions import References as ReadReferences
from captioning.formats.metric_scores import read_metric_scores
from captioning.formats.records.fields import FieldsError
from captioning.formats.systems import read_systems, shift_warnings
from captioning.metrics import sts
from captioning.metrics.imported import Imported, match_captions, with_imported
from captioning.metrics.learned.options import Means, MetricOptions
from captioning.metrics.scores import Scores
from captioning.metrics.settings import QUICK, References, chosen_metrics, reading_references
from captioning.metrics.systems import (
    CaptionsBySystem,
    collected_notes,
    corpus_table,
    score_systems,
)
from captioning.prompted.asking import Asker
from captioning.support.progress import Progress, silent
from captioning.version import VERSION
from captioning.video.footage import footage_in


@dataclass(frozen=True)
class Scored:
    systems: dict[str, Scores]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        first = next(iter(self.systems.values()))
        return {
            "signature": first.signature,
            "systems": corpus_table(self.systems),
            "videos": len(first.videos),
            "missing": {name: s.missing for name, s in self.systems.items() if s.missing},
            "unavailable": {
                name: s.unavailable for name, s in self.systems.items() if s.unavailable
            },
            "notes": self.notes,
        }


def score_files(
    captions: Sequence[Path],
    references: Path | None,
    metrics: Iterable[str] = QUICK,
    *,
    split: str | None = None,
    imported: Imported | None = None,
    tokenizer: str = "dacap",
    sts_model: str = sts.DEFAULT,
    progress: Progress = silent,
    caption_fields: FieldChoice | None = None,
    reference_fields: FieldChoice | None = None,
    videos: Path | None = None,
    options: MetricOptions | None = None,
    asker: Asker | None = None,
) -> Scored:
    """Score each file's systems. `imported` holds other metrics' scores, from `read_imported`.

    `videos` is a folder of their files. `references` may be None if no metric reads them.
    """
    metrics, options = chosen_metrics(metrics), options or MetricOptions()
    if references is None and (reading := reading_references(metrics, options)):
        raise UserError(f"Give references (--references) for {name_some(reading, 10)}.")
    known = _references(references, reference_fields or {}) if references else None
    read = read_systems(captions, known=known.texts if known else (), **caption_fields or {})
    imported, strays = match_captions(imported or {}, read.captions)
    captioned = {video for own in read.captions.values() for video in own}
    texts: References = {}
    systems: CaptionsBySystem = read.captions
    if references and known:
        if known.fields.other_ids and captioned.isdisjoint(known.texts):
            known = _references(references, reference_fields or {}, captioned)
        texts, systems = _of_split(references, known, split, read.captions)
    elif split:
        raise UserError("The splits are read from the references (--references).")
    footage = footage_in(videos, captioned) if videos else {}
    expected = known.texts if known else footage or captioned
    shifts = [
        warning
        for name, own in read.captions.items()
        for warning in shift_warnings(name, own, read.fields[name], expected)
    ]
    means = Means(options, footage, asker or Asker())
    scored = score_systems(texts, systems, metrics, tokenizer, sts_model, progress, means)
    scored = with_imported(scored, imported)
    notes = (
        *map(_for_references, known.notes if known else ()),
        *read.notes,
        *empty_notes(read.captions),
        *shifts,
        *strays,
        *collected_notes(scored),
        *([known.fields.note] if known else []),
    )
    return Scored(scored, (*notes, *read.field_notes))


def only_imported(imported: Imported) -> Scored:
    """For scores whose captions are not at hand. They name the systems and the videos."""
    systems: dict[str, set[str]] = {}
    for by_system in imported.values():
        for system, values in by_system.items():
            systems.setdefault(system, set()).update(values)
    videos = tuple(sorted(set[str]().union(*systems.values())))
    bare = Scores(videos, {}, {}, f"videos:{len(videos)}|version:{VERSION}")
    scored = with_imported(dict.fromkeys(systems, bare), imported)
    return Scored(scored, tuple(collected_notes(scored)))


def _references(path: Path, choice: FieldChoice, known: Collection[str] = ()) -> ReadReferences:
    try:
        return read_references(path, known=known, **choice)
    except FieldsError as error:
        raise FieldsError(_for_references(str(error)), error.fields) from error


def _for_references(message: str) -> str:
    """Here the plain flags are the captions'."""
    return re.sub(r"--(?=(id|text)-field)", "--references-", message)


def read_imported(
    paths: Sequence[Path], metric: str | None = None, system: str | None = None
) -> Imported:
    """Join files of scores for each caption. `metric` and `system` name what they leave unnamed."""
    imported: dict[str, dict[str, dict[str, float]]] = {}
    for path in paths:
        for name, systems in read_metric_scores(path, metric, system).items():
            known = imported.setdefault(name, {})
            if again := [owner for owner in systems if owner in known]:
                raise UserError(f"{path.name} gives {name} for {name_some(again)} a second time.")
            known |= systems
    return imported


def _of_split(
    path: Path, read: ReadReferences, split: str | None, systems: CaptionsBySystem
) -> tuple[References, CaptionsBySystem]:
    """The references and captions of one split, or all of them for None."""
    if split is None:
        touched = sorted({read.splits.get(v, "") for own in systems.values() for v in own} - {""})
        if len(touched) > 1:
            read.notes.append(
                f"The scores mix the splits {name_some(touched)}. Choose one with --split."
            )
        return read.texts, systems
    texts = {video: own for video, own in read.texts.items() if read.splits.get(video) == split}
    if not texts:
        known = name_some(sorted(set(read.splits.values()))) or "no splits"
        raise UserError(f"{path.name} has no references in a {split} split. It has {known}.")
    elsewhere = read.texts.keys() - texts.keys()
    within = {
        system: {video: text for video, text in own.items() if video not in elsewhere}
        for system, own in systems.items()
    }
    return texts, within
