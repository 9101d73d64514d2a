"""Looking through a dataset: what it holds, its videos, and how its systems score."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from django.db.models import Count, Exists, Func, IntegerField, Max, OuterRef, Q, QuerySet, Subquery

from captioning.datasets.queries import HAS_REFERENCES, PLAYABLE, videos_in
from captioning.metrics.analysis.bootstrap import Uncertainty, bootstrap
from captioning.metrics.scores import Scores
from captioning.metrics.settings import QUICK, digest
from captioning.metrics.systems import collected_notes, corpus_table
from captioning.models import Caption, Dataset, Reference, Split, Video
from captioning.scores.stored_scores import score_dataset, scores_stamp
from captioning.support.cache import recall, remembered


@dataclass(frozen=True)
class Contents:
    videos: int
    playable: int
    with_references: int
    # Those with references, which a split could still place.
    unsplit: int
    references: int
    splits: dict[str, int]


@dataclass(frozen=True)
class Standings:
    """A dataset's systems by automatic metrics alone."""

    corpus: dict[str, dict[str, float | None]]
    unavailable: dict[str, dict[str, str]]
    uncertainty: Uncertainty
    notes: tuple[str, ...]
    signature: str
    # Those of the notes that say that a captioner has learned from the videos scored.
    leakage: tuple[str, ...] = ()


def how_many(rows: QuerySet[Any]) -> Subquery:
    """An annotation that counts rows. Several joins in one query would multiply each other."""
    counted = Func("pk", function="COUNT", output_field=IntegerField())
    return Subquery(rows.order_by().annotate(counted=counted).values("counted"))


def contents_of(dataset: Dataset) -> Contents:
    tally = dataset.videos.aggregate(
        videos=Count("pk"),
        playable=Count("pk", filter=PLAYABLE),
        with_references=Count("pk", filter=Q(HAS_REFERENCES)),
        unsplit=Count("pk", filter=Q(HAS_REFERENCES, split="")),
        **{split: Count("pk", filter=Q(split=split)) for split in Split.values},
    )
    splits = {split: size for split in Split.values if (size := tally.pop(split))}
    references = Reference.objects.filter(video__dataset=dataset).count()
    return Contents(**tally, references=references, splits=splits)


def search_videos(dataset: Dataset, text: str = "", split: str | None = None) -> QuerySet[Video]:
    """The videos whose id, references or captions hold this text."""
    videos = videos_in(dataset, split)
    if not text:
        return videos
    holding = {"video": OuterRef("pk"), "text__icontains": text}
    return videos.filter(
        Q(name__icontains=text)
        | Exists(Reference.objects.filter(**holding))
        | Exists(Caption.objects.filter(**holding))
    )


def known_standings(dataset: Dataset, split: str | None = None) -> Standings | None:
    """What `standings` last gave, if it still holds. It reads no captions, so it is quick."""
    known: Standings | None = recall(_key(dataset, split))
    return known


def standings(dataset: Dataset, split: str | None = None) -> Standings:
    """Every stored metric, after computing the quick ones, with intervals."""
    key = _key(dataset, split)
    if known := recall(key):
        return cast(Standings, known)
    scores = score_dataset(dataset, split, QUICK)
    # Computing changes the key, which must be taken before the scores kept under it are read.
    if (later := _key(dataset, split)) != key:
        scores = score_dataset(dataset, split, QUICK)
    return remembered(later, lambda: _summarise(scores))


def _summarise(scores: Mapping[str, Scores]) -> Standings:
    return Standings(
        corpus_table(scores),
        {system: own.unavailable for system, own in scores.items()},
        bootstrap(scores),
        tuple(collected_notes(scores)),
        next((own.signature for own in scores.values()), ""),
        tuple(note for own in scores.values() for note in own.leakage),
    )


def _key(dataset: Dataset, split: str | None) -> str:
    """References are never edited, only added and removed, and a new row has a higher id."""
    references = Reference.objects.filter(video__dataset=dataset)
    state = [
        list(dataset.systems.values_list("pk", "updated_at", "training_record")),
        list(dataset.videos.values_list("pk", "split", "digest", "url")),
        references.aggregate(Count("pk"), Max("pk")),
        scores_stamp(dataset),
        split,
    ]
    return f"standings/{digest([repr(state)])}"
