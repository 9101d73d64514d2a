"""Adding references and captions to a dataset. Each import is stored whole or not at all."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePath
from typing import Unpack

from django.db import transaction
from django.db.models import QuerySet

from captioning.datasets.leakage import moved_videos_notes
from captioning.datasets.queries import HAS_REFERENCES, PLAYABLE, checked_name, references_of
from captioning.errors import UserError, count, name_some
from captioning.formats import suspects
from captioning.formats.captions import FieldChoice, read_references
from captioning.formats.records.fields import Fields
from captioning.formats.records.names import KEY, LINE
from captioning.formats.systems import Systems, read_systems, shift_warnings
from captioning.models import Caption, Dataset, Reference, System, TrainingRecord, Video

EXAMPLES = 5


@dataclass
class Report:
    """What an import understood, and what in it deserves a look."""

    summary: str
    notes: list[str] = field(default_factory=list)
    examples: list[tuple[str, str]] = field(default_factory=list)
    # Those of the notes that tell what it overwrites.
    overwrites: list[str] = field(default_factory=list)
    # A sentence for each file, and a sample of each field that could be chosen instead.
    fields_read: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    has_reasoning: bool = False

    def will_overwrite(self, *notes: str) -> None:
        self.notes += notes
        self.overwrites += notes


def get_dataset(name: str) -> Dataset:
    """The dataset of that name, made if it is new."""
    return Dataset.objects.get_or_create(name=checked_name(name, "dataset"))[0]


@contextmanager
def importing_into(name: str) -> Iterator[Dataset]:
    """As `get_dataset`, but a new dataset goes again if the import leaves it empty."""
    dataset, new = Dataset.objects.get_or_create(name=checked_name(name, "dataset"))
    try:
        yield dataset
    finally:
        if new and not dataset.videos.exists():
            dataset.delete()


def videos_by_name(dataset: Dataset, names: Iterable[str]) -> dict[str, Video]:
    """A row for each of these ids, made where it is new."""
    wanted = list(dict.fromkeys(names))
    known = set(dataset.videos.values_list("name", flat=True))
    new = [Video(dataset=dataset, name=name) for name in wanted if name not in known]
    Video.objects.bulk_create(new, batch_size=1000, ignore_conflicts=True)
    videos = {video.name: video for video in dataset.videos.all()}
    return {name: videos[name] for name in wanted}


def unknown_videos_note(dataset: Dataset, names: Iterable[str], owner: str) -> list[str]:
    """Name the ids that match none of the videos and references that the dataset holds."""
    known = set(_expected(dataset))
    unknown = [name for name in names if name not in known]
    if not known or not unknown:
        return []
    return [f"{owner} has {count(len(unknown), 'id')} new to the dataset: {name_some(unknown)}."]


def add_references(
    dataset: Dataset,
    path: Path,
    *,
    append: bool = False,
    preview: bool = False,
    **choice: Unpack[FieldChoice],
) -> Report:
    """Give the file's videos its references, in place of their own unless `append` is set."""
    captioned = _captioned(dataset.systems.all())
    read = read_references(path, known=captioned or _expected(dataset), **choice)
    shifts = shift_warnings(path.name, read.texts, read.fields, _expected(dataset))
    before = references_of(dataset)
    texts = {
        video: before.get(video, []) + list(new) if append else list(new)
        for video, new in read.texts.items()
    }
    total = sum(map(len, read.texts.values()))
    report = Report(
        f"{count(total, 'reference')} for {count(len(texts), 'video')}"
        + (f", and the split of {count(len(read.splits), 'video')}" if read.splits else ""),
        [*shifts, *read.notes, *unknown_videos_note(dataset, texts, path.name)],
        [(video, new[0]) for video, new in islice(read.texts.items(), EXAMPLES) if new],
        fields_read=[read.fields.note],
        fields=read.fields.found,
    )
    report.notes += _unmatched_notes(captioned, [*texts, *before], [read.fields], "captions")
    changed = {video: new for video, new in texts.items() if new and new != before.get(video)}
    if not append and (replaced := [video for video in changed if video in before]):
        lost = count(sum(len(before[video]) for video in replaced), "reference")
        report.will_overwrite(
            f"These replace the {lost} of {count(len(replaced), 'video')}: {name_some(replaced)}."
        )
    report.will_overwrite(*moved_videos_notes(dataset, read.splits))
    if not preview:
        store_references(dataset, changed, read.splits)
    return report


@transaction.atomic
def store_references(
    dataset: Dataset, texts: Mapping[str, Sequence[str]], splits: Mapping[str, str]
) -> None:
    videos = videos_by_name(dataset, [*texts, *splits])
    for batch in batches([videos[name].pk for name in texts]):
        Reference.objects.filter(video__in=batch).delete()
    Reference.objects.bulk_create(
        (Reference(video=videos[name], text=text) for name in texts for text in texts[name]),
        batch_size=2000,
    )
    for split in set(splits.values()):
        for batch in batches([videos[name].pk for name in splits if splits[name] == split]):
            Video.objects.filter(pk__in=batch).update(split=split)


def batches(ids: list[int], size: int = 900) -> list[list[int]]:
    return [ids[start : start + size] for start in range(0, len(ids), size)]


def add_captions(
    dataset: Dataset,
    paths: Sequence[Path],
    *,
    name: str | None = None,
    replace: bool = False,
    preview: bool = False,
    strip_reasoning: bool = False,
    labels: Mapping[Path, PurePath] | None = None,
    **choice: Unpack[FieldChoice],
) -> Report:
    """Add a system for each file, or for each value of a `system` column. See `read_systems`."""
    known = _expected(dataset) or _captioned(dataset.systems.all())
    read = read_systems(paths, name, labels=labels, known=known, **choice)
    systems = {checked_name(system, "system"): own for system, own in read.captions.items()}
    if not replace:
        refuse_taken(dataset, systems)
    report = Report(
        "; ".join(f"{system}: {count(len(own), 'caption')}" for system, own in systems.items()),
        fields_read=read.field_notes,
        fields={path: text for own in read.fields.values() for path, text in own.found.items()},
    )
    if strip_reasoning:
        report.notes += _strip_reasoning(systems)
    _check_captions(dataset, read, report)
    report.notes += read.notes + _coverage_notes(dataset, systems)
    captioned = [video for own in systems.values() for video in own]
    captioned += _captioned(dataset.systems.exclude(name__in=systems))
    described = list(dataset.videos.filter(HAS_REFERENCES).values_list("name", flat=True))
    report.notes += _unmatched_notes(captioned, described, read.fields.values(), "references")
    if not known and (others := _other_ids(read.fields.values())):
        report.notes.append(
            f"The ids could also be read from {others}. If the references or the videos go by "
            "that, choose it with --id-field."
        )
    report.examples = _examples(systems)
    for taken in dataset.systems.filter(name__in=systems):
        report.will_overwrite(_replacement_note(taken, systems[taken.name]))
    if not preview:
        with transaction.atomic():
            for (system, captions), file in zip(
                systems.items(), read.origins.values(), strict=True
            ):
                store_captions(dataset, system, captions, file.name, replace)
    return report


def _expected(dataset: Dataset) -> list[str]:
    return list(dataset.videos.filter(PLAYABLE | HAS_REFERENCES).values_list("name", flat=True))


def _captioned(systems: QuerySet[System]) -> list[str]:
    videos = Video.objects.filter(pk__in=Caption.objects.filter(system__in=systems).values("video"))
    return list(videos.values_list("name", flat=True))


def _other_ids(fields: Iterable[Fields]) -> str:
    return name_some(dict.fromkeys(name for own in fields for name in own.other_ids))


def _unmatched_notes(
    captioned: Collection[str], described: Collection[str], fields: Collection[Fields], earlier: str
) -> list[str]:
    """Warn if captions and references share no video. `earlier` says which were there first."""
    if not captioned or not described or not set(captioned).isdisjoint(described):
        return []
    note = (
        "No video has both references and captions. The captions are for "
        f"{name_some(dict.fromkeys(captioned), 3)}; the references are for "
        f"{name_some(dict.fromkeys(described), 3)}."
    )
    if others := _other_ids(fields):
        note += f" These ids could also be read from {others}: choose with --id-field."
    # The earlier file is gone, so its fields are not known.
    if read := [name for own in fields for name in own.ids if name not in (KEY, LINE)]:
        note += (
            f" If the file of {earlier} has a field {read[0]} too, "
            f"add it again with --id-field {read[0]}."
        )
    return [note]


def _strip_reasoning(systems: Mapping[str, dict[str, str]]) -> list[str]:
    """Change the captions in place, and say how many."""
    notes = []
    for system, captions in systems.items():
        answers = {video: suspects.strip_reasoning(text) for video, text in captions.items()}
        if changed := sum(answers[video] != captions[video] for video in captions):
            notes.append(f"Reasoning was stripped from {count(changed, 'caption')} of {system}.")
        captions |= answers
    return notes


def _check_captions(dataset: Dataset, read: Systems, report: Report) -> None:
    """Warn of what people should perhaps not be paid to rate."""
    references = references_of(dataset)
    # Until there are videos or references, only the other systems show how many lines are due.
    videos = _expected(dataset) or list(
        set(dataset.videos.values_list("name", flat=True)).union(*read.captions.values())
    )
    for system, found in suspects.suspects_by_system(read.captions, references).items():
        report.notes += shift_warnings(system, read.captions[system], read.fields[system], videos)
        report.notes += found.warnings
        report.has_reasoning |= suspects.Fault.REASONING in found.videos
    if report.has_reasoning:
        report.notes.append("Reasoning can be stripped, to keep the answer (--strip-reasoning).")


def _examples(systems: Mapping[str, Mapping[str, str]]) -> list[tuple[str, str]]:
    """Some of each system's, since their files may have been read differently."""
    return [
        (f"{system}: {video}" if len(systems) > 1 else video, text)
        for system, captions in systems.items()
        for video, text in islice(captions.items(), math.ceil(EXAMPLES / len(systems)))
    ]


def _holdings(system: System) -> str:
    captions = count(system.captions.count(), "caption")
    return f"{captions} from {system.origin}" if system.origin else captions


def _replacement_note(system: System, captions: Mapping[str, str]) -> str:
    note = f"These replace {system.name}'s {_holdings(system)}."
    had = system.captions.order_by("video").values_list("video__name", flat=True)
    if lost := [video for video in had if video not in captions]:
        note += f" It will no longer have one for {count(len(lost), 'video')}: {name_some(lost)}."
    return note


def refuse_taken(dataset: Dataset, names: Collection[str]) -> None:
    if taken := [system for system in dataset.systems.all() if system.name in names]:
        described = name_some(f"{system.name}, with {_holdings(system)}" for system in taken)
        raise UserError(
            f"{dataset.name} already has a system named {described}. "
            "Choose another name (--name), or replace its captions (--replace)."
        )


def _coverage_notes(dataset: Dataset, systems: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Count and name what each system lacks, within the splits that it touches."""
    splits = dict(dataset.videos.filter(PLAYABLE | HAS_REFERENCES).values_list("name", "split"))
    notes = []
    for system, captions in systems.items():
        notes += unknown_videos_note(dataset, captions, system)
        touched = {splits[video] for video in captions if video in splits}
        lacking = [
            video for video, split in splits.items() if split in touched and video not in captions
        ]
        if lacking:
            notes.append(f"{system} lacks {count(len(lacking), 'video')}: {name_some(lacking)}.")
    return notes


@transaction.atomic
def store_captions(
    dataset: Dataset,
    name: str,
    captions: Mapping[str, str],
    origin: str = "",
    replace: bool = False,
    *,
    training_record: TrainingRecord | None = None,
) -> System:
    """Make these a system's captions, and its only ones."""
    name = checked_name(name, "system")
    if not replace:
        refuse_taken(dataset, [name])
    source: dict[str, object] = {
        "origin": origin,
        "training_record": training_record,
        "settings": {},
    }
    system, _ = dataset.systems.update_or_create(name=name, defaults=source)
    system.captions.all().delete()
    videos = videos_by_name(dataset, captions)
    Caption.objects.bulk_create(
        (Caption(system=system, video=videos[video], text=captions[video]) for video in captions),
        batch_size=2000,
    )
    return system
