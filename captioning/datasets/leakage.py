"""Telling when a captioner's captions are judged on videos that it learned from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from captioning.errors import count, name_some
from captioning.models import Dataset, Split, TrainingRecord

# Each video's id, and what tells it in any dataset: its file's digest, its address, or nothing.
Marks = Mapping[str, str]

INFLATED = "so its scores are too high to compare or publish"
FLATTERED = "so its scores are somewhat too high"


def marks_of(dataset: Dataset, videos: Iterable[str]) -> dict[str, str]:
    rows = dataset.videos.values_list("name", "digest", "url")
    known = {name: digest or url for name, digest, url in rows}
    return {video: known.get(video, "") for video in videos}


def leakage_notes(dataset: Dataset, systems: Iterable[str], videos: Iterable[str]) -> list[str]:
    """Warnings for judging these systems on these videos. Unknown names give none."""
    made = dataset.systems.filter(name__in=list(systems), training_record__isnull=False)
    records = {own.name: own.training_record for own in made.select_related("training_record")}
    marks = marks_of(dataset, videos) if records else {}
    return [
        f"{name}: {warning}"
        for name, record in records.items()
        if record
        for warning in warnings_for(record, marks, dataset)
    ]


def warnings_for(record: TrainingRecord, marks: Marks, dataset: Dataset | None) -> Iterator[str]:
    """What is wrong with judging a captioner on these videos of a dataset, or of none."""
    if marks and record.trained is None:
        yield (
            "the videos that its captioner was trained on are not on record. If these are among "
            "them, its scores are too high. Train and caption again to be sure."
        )
    elif marks and record.selected is None:
        yield (
            "the videos that chose its captioner's epoch are not on record. If these are among "
            "them, its scores are somewhat too high."
        )
    at_home = dataset is not None and record.dataset_id == dataset.pk
    for seen, how, effect in (
        (record.trained, "was trained on", INFLATED),
        (record.selected, "had its epoch chosen on", FLATTERED),
    ):
        same, namesakes = _among(seen or {}, marks, at_home)
        total = count(len(marks), "video")
        if same:
            yield f"its captioner {how} {len(same):,} of the {total}, {effect}: {name_some(same)}."
        if namesakes:
            yield (
                f"its captioner {how} videos from elsewhere that have the ids of "
                f"{len(namesakes):,} of the {total}. If they are the same videos, its scores are "
                f"too high: {name_some(namesakes)}."
            )


def _among(seen: Marks, marks: Marks, at_home: bool) -> tuple[list[str], list[str]]:
    """The videos that were seen, and those that only share an id with one that was."""
    contents = set(seen.values()) - {""}
    same, namesakes = [], []
    for video, mark in sorted(marks.items()):
        if mark in contents or (at_home and video in seen):
            same.append(video)
        elif video in seen:
            namesakes.append(video)
    return same, namesakes


def moved_videos_notes(dataset: Dataset, splits: Mapping[str, str]) -> list[str]:
    """Which videos these splits would move, and who has learned from those that join the test."""
    moves = defaultdict(list)
    for video, split in dataset.videos.exclude(split="").values_list("name", "split"):
        if splits.get(video, split) != split:
            moves[split, splits[video]].append(video)
    notes = [
        f"This moves {count(len(videos), 'video')} from {old} to {new}: {name_some(videos)}."
        for (old, new), videos in sorted(moves.items())
    ]
    tested = [video for (_, new), videos in moves.items() if new == Split.TEST for video in videos]
    marks = marks_of(dataset, tested) if tested else {}
    for record in dataset.training_records.all() if marks else ():
        users = {own.name for own in record.captioners.all()}
        users |= {own.name for own in record.systems.filter(dataset=dataset)}
        seen, _ = _among((record.trained or {}) | (record.selected or {}), marks, at_home=True)
        if users and seen:
            notes.append(
                f"{name_some(sorted(users))} learned from "
                f"{count(len(seen), 'video')} that this moves to test, and would score too high "
                "there. Train again afterwards."
            )
    return notes
