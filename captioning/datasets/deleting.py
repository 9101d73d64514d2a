"""Deleting a dataset or a part of one, and saying beforehand what would go."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from captioning.captioners.feature_shards import delete_unused
from captioning.captioners.training import delete_captioner
from captioning.datasets.importing_videos import video_folder
from captioning.datasets.renaming import Named
from captioning.errors import UserError, count, name_some
from captioning.formats.ids import video_id
from captioning.models import (
    Caption,
    Captioner,
    Dataset,
    FeatureSet,
    Job,
    Reference,
    Split,
    System,
    TrainingSet,
    Video,
    VideoFeatures,
)
from captioning.models.jobs import UNFINISHED
from captioning.support.storage import delete_folder


@dataclass(frozen=True)
class _OfVideos:
    dataset: Dataset
    # Their ids, or None for all of the dataset's.
    ids: Sequence[str] | None = None

    def __str__(self) -> str:
        return self.dataset.name if self.ids is None else name_some(self.ids)

    @property
    def videos(self) -> QuerySet[Video]:
        if self.ids is None:
            return self.dataset.videos.all()
        ids = set(map(video_id, self.ids))
        videos = self.dataset.videos.filter(name__in=ids)
        if unknown := sorted(ids.difference(videos.values_list("name", flat=True))):
            raise UserError(f"{self.dataset.name} has no video with the id {name_some(unknown)}.")
        return videos


class Videos(_OfVideos):
    """Videos with their files, references, captions and features."""


class References(_OfVideos):
    """Only the references of these videos."""

    def __str__(self) -> str:
        return f"the references of {super().__str__()}"


Deletable = Named | Videos | References

_STAYS: dict[type[Deletable], str] = {
    Dataset: "Captioners that were trained on it stay.",
    System: "Campaigns keep their own copy, so no result changes.",
    FeatureSet: "Captioners that were trained on them stay.",
    TrainingSet: "The references themselves stay.",
    Captioner: "The captions that it has written stay.",
    Videos: "Campaigns keep their own copy, file included, so none of their results changes.",
    References: "The videos stay. Campaigns keep their own copy, so none of their results changes.",
}


def what_goes_with(thing: Deletable) -> list[str]:
    """What `delete` would remove. It raises the error that `delete` would."""
    _refuse_in_use(thing)
    match thing:
        case Dataset():
            return _contents(thing) or ["only its name, as it is empty"]
        case System():
            return [count(thing.captions.count(), "caption")]
        case FeatureSet():
            return [f"the features of {count(thing.arrays.count(), 'video')}"]
        case TrainingSet():
            return [f"the choice of {count(thing.pruned, 'reference')} to leave out"]
        case Captioner():
            weights = "its trained weights" if thing.finished else "its checkpoint"
            return [weights, f"the training curves of {count(len(thing.curves), 'epoch')}"]
        case Videos():
            videos = thing.videos
            return _counted(
                {
                    "video": videos.count(),
                    "stored video file": len(_own_files(thing)),
                    "reference": Reference.objects.filter(video__in=videos).count(),
                    "caption": Caption.objects.filter(video__in=videos).count(),
                    "feature array": VideoFeatures.objects.filter(video__in=videos).count(),
                }
            )
        case References():
            references = Reference.objects.filter(video__in=thing.videos)
            described = count(references.values("video").order_by().distinct().count(), "video")
            return [f"{count(references.count(), 'reference')} of {described}"]


def what_stays(thing: Deletable) -> str:
    stays = _STAYS[type(thing)]
    if isinstance(thing, _OfVideos) and thing.dataset.training_sets.exists():
        pruned = Reference.objects.filter(video__in=thing.videos.filter(split=Split.TRAIN))
        return stays + " The training sets will have to be pruned again." * pruned.exists()
    return stays


def delete(thing: Deletable) -> None:
    """Remove it with its stored files. Campaigns keep their own copy of what they rate."""
    match thing:
        case Dataset():
            _delete_dataset(thing)
        case FeatureSet():
            with transaction.atomic():
                _refuse_in_use(thing)
                shards = set(thing.arrays.values_list("shard", flat=True))
                thing.delete()
            delete_unused(shards)
        case Captioner():
            delete_captioner(thing)
        case Videos():
            _delete_videos(thing)
        case References():
            Reference.objects.filter(video__in=thing.videos).delete()
        case _:
            thing.delete()


def _delete_videos(chosen: Videos) -> None:
    with transaction.atomic():
        _refuse_in_use(chosen)
        videos, files = chosen.videos, _own_files(chosen)
        shards = set(VideoFeatures.objects.filter(video__in=videos).values_list("shard", flat=True))
        videos.delete()
    for file in files:
        default_storage.delete(file)
    delete_unused(shards)


def _own_files(chosen: Videos) -> set[str]:
    """Their stored files, less those that a campaign or another video shows."""
    dataset, videos = chosen.dataset, chosen.videos
    return set(videos.exclude(file="").values_list("file", flat=True)).difference(
        dataset.videos.exclude(pk__in=videos).values_list("file", flat=True),
        dataset.campaigns.values_list("clips__file", flat=True),
    )


def _delete_dataset(dataset: Dataset) -> None:
    folder = video_folder(dataset)
    with transaction.atomic():
        _refuse_in_use(dataset)
        arrays = VideoFeatures.objects.filter(feature_set__dataset=dataset)
        shards = set(arrays.values_list("shard", flat=True))
        dataset.delete()
    # Files go last, so that no row is ever left without its file.
    delete_folder(folder)
    delete_unused(shards)


def _refuse_in_use(thing: Deletable) -> None:
    match thing:
        case Dataset():
            if campaigns := list(thing.campaigns.values_list("name", flat=True)):
                raise UserError(
                    f"{thing.name} cannot be deleted, since its videos are shown in "
                    f"{count(len(campaigns), 'campaign')}: {name_some(campaigns, 10)}."
                )
            _wait_for(thing, thing.jobs.all())
        case FeatureSet():
            readers = thing.dataset.jobs.filter(kind__in=("extract", "train", "caption"))
            _wait_for(thing.dataset, readers)
        case Videos():
            _wait_for(thing.dataset, thing.dataset.jobs.all())


def _wait_for(dataset: Dataset, jobs: QuerySet[Job]) -> None:
    if unfinished := jobs.filter(state__in=UNFINISHED).count():
        raise UserError(
            f"{dataset.name} has {count(unfinished, 'unfinished job')}. Cancel or wait first."
        )


def _counted(amounts: dict[str, int]) -> list[str]:
    return [count(amount, noun) for noun, amount in amounts.items() if amount]


def _contents(dataset: Dataset) -> list[str]:
    systems = list(dataset.systems.values_list("name", flat=True))
    amounts = {
        "video": dataset.videos.count(),
        "stored video file": dataset.videos.exclude(file="").count(),
        "reference": Reference.objects.filter(video__dataset=dataset).count(),
        "feature set": dataset.feature_sets.count(),
        "training set": dataset.training_sets.count(),
        "imported metric": dataset.imported_scores.values("metric").distinct().count(),
        "finished job": dataset.jobs.count(),
    }
    contents = _counted(amounts)
    if systems:
        contents.append(f"the captions of {count(len(systems), 'system')}: {name_some(systems)}")
    return contents
