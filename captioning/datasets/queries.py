"""Finding datasets, and reading what they hold as plain dictionaries."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import TypeVar

from django.db import models, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from captioning.datasets.leakage import moved_videos_notes
from captioning.errors import UserError, count, name_some
from captioning.models import Caption, Dataset, Reference, Split, Video
from captioning.models.data import NAME_LENGTH
from captioning.support.storage import local_file
from captioning.video.footage import Footage

Row = TypeVar("Row", bound=models.Model)

HAS_REFERENCES = Exists(Reference.objects.filter(video=OuterRef("pk")))
PLAYABLE = ~Q(file="") | ~Q(url="")


def checked_name(name: str, thing: str) -> str:
    name = name.strip()
    if not name or len(name) > NAME_LENGTH:
        raise UserError(f"A {thing}'s name must have 1 to {NAME_LENGTH} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise UserError(f"A {thing}'s name cannot hold a line break or control character: {name!r}")
    return name


def find_named(rows: QuerySet[Row], name: str, thing: str) -> Row:
    """The row of that name, or an error that lists the names that there are."""
    if found := rows.filter(name=checked_name(name, thing)).first():
        return found
    known = name_some(rows.values_list("name", flat=True), 10)
    others = f"There are: {known}." if known else "There is none yet."
    raise UserError(f"There is no {thing} named {name!r}. {others}")


def find_dataset(name: str) -> Dataset:
    return find_named(Dataset.objects.all(), name, "dataset")


def videos_in(dataset: Dataset, split: str | None = None) -> QuerySet[Video]:
    """A split's videos; all of the dataset's for `None` or "all"."""
    if split in (None, "", "all"):
        return dataset.videos.all()
    if split not in Split.values:
        raise UserError(f"{split!r} is not a split. Choose train, validate, test or all.")
    return dataset.videos.filter(split=split)


def default_split(dataset: Dataset) -> str:
    """To rate: the test split, or all if it is empty."""
    return _test_if_any(videos_in(dataset, Split.TEST))


def scored_split(dataset: Dataset) -> str:
    """To score: the test split, or all if it has no references."""
    return _test_if_any(videos_in(dataset, Split.TEST).filter(HAS_REFERENCES))


def usual_split(dataset: Dataset) -> str:
    """To caption: the test split, even an empty one, or all in a dataset that has no splits."""
    return _test_if_any(dataset.videos.exclude(split=""))


def _test_if_any(videos: QuerySet[Video]) -> str:
    return Split.TEST.value if videos.exists() else "all"


def references_of(dataset: Dataset, split: str | None = None) -> dict[str, list[str]]:
    references = defaultdict(list)
    rows = Reference.objects.filter(video__in=videos_in(dataset, split)).order_by("video", "id")
    for video, text in rows.values_list("video__name", "text"):
        references[video].append(text)
    return dict(references)


def footage_of(dataset: Dataset, split: str | None = None) -> dict[str, Footage]:
    """The videos that have a stored file."""
    rows = videos_in(dataset, split).exclude(file="").values_list("name", "digest", "file")
    return {name: Footage(digest or file, partial(local_file, file)) for name, digest, file in rows}


def captions_of(
    dataset: Dataset, split: str | None = None, systems: Iterable[str] | None = None
) -> dict[str, dict[str, str]]:
    """Captions by system, then by video. A system with none in the split has an empty entry."""
    chosen = dataset.systems.all()
    if systems is not None:
        names = [find_named(chosen, name, "system").name for name in systems]
        chosen = chosen.filter(name__in=names)
    captions: dict[str, dict[str, str]] = {name: {} for name in sorted(s.name for s in chosen)}
    rows = Caption.objects.filter(system__in=chosen, video__in=videos_in(dataset, split))
    for system, video, text in rows.order_by("video").values_list(
        "system__name", "video__name", "text"
    ):
        captions[system][video] = text
    return captions


@transaction.atomic
def split_dataset(
    dataset: Dataset, seed: int = 0, validate: float = 0.1, test: float = 0.2, *, redo: bool = False
) -> dict[str, int]:
    """Give a split to each video that has references and no split. Returns the new counts.

    With `redo`, those that have a split are placed again too.
    """
    videos = _drawn(dataset, seed, validate, test, redo)
    Video.objects.bulk_update(videos, ["split"], batch_size=500)
    return {split: sum(video.split == split for video in videos) for split in Split.values}


def redo_notes(dataset: Dataset, seed: int, validate: float, test: float) -> list[str]:
    """What redoing the split would change of the present one. It stores nothing."""
    videos = _drawn(dataset, seed, validate, test, redo=True)
    return moved_videos_notes(dataset, {video.name: video.split for video in videos})


def _drawn(dataset: Dataset, seed: int, validate: float, test: float, redo: bool) -> list[Video]:
    """The videos to be placed, each with its new split but not yet saved."""
    if not (validate >= 0 and test >= 0 and validate + test <= 1):
        raise UserError("The validate and test shares must be 0 or more, and sum to 1 at most.")
    described = dataset.videos.filter(HAS_REFERENCES)
    if not (videos := list(described if redo else described.filter(split=""))):
        raise UserError(
            f"All {count(described.count(), 'video')} with references already have a split. "
            "To place them again, redo the split (--redo)."
            if described.exists()
            else f"{dataset.name} has no references. Add them, then split it."
        )
    # Sorted here, so that neither the order of import nor a database's collation counts.
    videos.sort(key=lambda video: video.name)
    random.Random(seed).shuffle(videos)
    tested, validated = (max(round(share * len(videos)), share > 0) for share in (test, validate))
    splits = [Split.TEST] * tested + [Split.VALIDATE] * validated + [Split.TRAIN] * len(videos)
    for video, split in zip(videos, splits, strict=False):
        video.split = split
    return videos
