"""Captioning a dataset or loose video files, with a stored captioner or a portable folder."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Q, QuerySet

from captioning.captioners.feature_sets import extract_features, load_features
from captioning.captioners.training import find_captioner, trained_folder
from captioning.datasets.importing import refuse_taken, store_captions
from captioning.datasets.leakage import leakage_notes, warnings_for
from captioning.datasets.queries import checked_name, videos_in
from captioning.datasets.queries import usual_split as usual_split
from captioning.errors import UserError, count, name_some
from captioning.formats.ids import video_id
from captioning.models import (
    Captioner,
    Dataset,
    FeatureSet,
    System,
    TrainingRecord,
    Video,
    VideoFeatures,
)
from captioning.support.progress import Progress, silent
from captioning.support.storage import local_folder
from captioning.video.footage import file_digest
from captioning.video.settings import BackboneError, FeatureSettings

if TYPE_CHECKING:
    from captioning.networks.models.captioner import Model

MOST_TOLD = 10


class PartlyCaptioned(UserError):
    """Some files could not be read. `captions` holds those of all the others."""

    def __init__(self, failures: list[str], captions: dict[str, str]) -> None:
        told = " ".join([*failures[:MOST_TOLD], *["…"] * (len(failures) > MOST_TOLD)])
        super().__init__(f"{count(len(failures), 'video')} got no caption. {told}")
        self.captions = captions


def captioner_or_folder(given: str) -> Captioner | Path:
    if Path(given).is_dir() and not Captioner.objects.filter(name=given).exists():
        return Path(given)
    return find_captioner(given)


def caption_dataset(
    captioner: Captioner | Path,
    dataset: Dataset,
    split: str = "test",
    beam: int = 1,
    progress: Progress = silent,
    *,
    name: str | None = None,
    replace: bool = False,
) -> System:
    """Store a caption for each of a split's videos, extracting the features that they lack.

    The system has the captioner's name unless `name` is given. Its captions of other splits stay
    if the same network and beam made them. Any other system of that name needs `replace`.
    Videos with neither a file nor features are left out, which `caption_notes` tells.
    """
    if not videos_in(dataset, split).exists():
        raise UserError(
            f"The {split} split of {dataset.name} is empty. Choose another (--split all), "
            "or split the dataset."
        )
    model = _load(captioner)
    name = checked_name(name or model.record["name"], "system")
    decoding = "greedy" if beam == 1 else f"beam of {beam}"
    making = f"({model.settings.model.upper()} {model.record['fingerprint'][:8]}, {decoding})"
    # Asked before the work so as not to waste it, and again after it since it takes a while.
    kept_captions(dataset, name, making, replace)
    videos = captionable(dataset, split, _feature_settings(model))
    names = list(videos.values_list("name", flat=True))
    features = load_features(_features_for(model, dataset, split, videos, progress), names)
    captions = model.caption(features, beam, progress)
    with transaction.atomic():
        captions = kept_captions(dataset, name, making, replace) | captions
        record = _record_of(captioner, model)
        if record.pk is None:
            record.save()
        origin = f"captioner {model.record['name']} {making}"
        return store_captions(dataset, name, captions, origin, True, training_record=record)


def kept_captions(dataset: Dataset, name: str, making: str, replace: bool) -> dict[str, str]:
    """What stays of the system of that name. One system never mixes networks or decodings."""
    known = dataset.systems.filter(name=name).first()
    if known and known.origin.endswith(making):
        return dict(known.captions.values_list("video__name", "text"))
    if not replace:
        refuse_taken(dataset, [name])
    return {}


def captionable(dataset: Dataset, split: str, settings: FeatureSettings) -> QuerySet[Video]:
    """A split's videos that have a file, or features from this backbone."""
    videos = videos_in(dataset, split)
    described = VideoFeatures.objects.filter(feature_set__in=_alike(dataset, settings))
    usable = videos.filter(~Q(file="") | Q(pk__in=described.values("video")))
    if not usable.exists():
        raise UserError(
            f"{dataset.name} has neither a file nor {settings.streams} features for "
            f"{count(len(videos), 'video')} to be captioned: {name_some(videos)}."
        )
    return usable


def caption_notes(system: System, split: str) -> list[str]:
    """What to know of a system that has just captioned this split."""
    videos = videos_in(system.dataset, split)
    captioned = videos.filter(captions__system=system).values_list("name", flat=True)
    notes = leakage_notes(system.dataset, [system.name], captioned)
    if lacking := videos.exclude(captions__system=system):
        notes.append(
            f"No caption for {count(len(lacking), 'video')} with neither a file nor features: "
            f"{name_some(lacking)}."
        )
    return notes


def caption_files(
    captioner: Captioner | Path,
    paths: Iterable[Path],
    beam: int = 1,
    progress: Progress = silent,
    *,
    warn: Callable[[str], None] | None = None,
) -> dict[str, str]:
    """Caption video files from their pixels, by id. Nothing is stored.

    `warn` is told of files that the captioner learned from.
    """
    files = files_by_id(paths)

    from captioning.video.extraction import Extractor

    model = _load(captioner)
    if warn:
        marks = {video: file_digest(path) for video, path in files.items()}
        for warning in warnings_for(_record_of(captioner, model), marks, None):
            warn(f"{model.record['name']}: {warning}")
    extract = Extractor(_feature_settings(model))
    captions: dict[str, str] = {}
    failures = []
    for done, (video, path) in enumerate(files.items(), 1):
        try:
            features = extract(path)
        except BackboneError:
            raise
        except UserError as error:
            failures.append(str(error))
        else:
            captions |= model.caption({video: features}, beam)
        progress("Captioning", done, len(files))
    if failures:
        raise PartlyCaptioned(failures, captions)
    return captions


def files_by_id(paths: Iterable[Path]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in map(Path, paths):
        if (first := files.setdefault(video_id(path.stem), path)) != path:
            raise UserError(f"{first} and {path} have the same id. Caption them one at a time.")
    if absent := [path for path in files.values() if not path.is_file()]:
        raise UserError(f"There is no such file: {name_some(absent)}.")
    return files


def _load(captioner: Captioner | Path) -> "Model":
    from captioning.networks.models.captioner import Model

    if isinstance(captioner, Captioner):
        with local_folder(trained_folder(captioner)) as folder:
            model = Model.load(folder)
        model.record["name"] = captioner.name
        return model
    model = Model.load(captioner)
    if lacking := sorted({"name", "features", "fingerprint"} - model.record.keys()):
        raise UserError(f"The captioner in {captioner} does not record its {name_some(lacking)}.")
    return model


def _record_of(captioner: Captioner | Path, model: "Model") -> TrainingRecord:
    """The stored record, or for a folder from elsewhere an unsaved one of what the folder says."""
    if isinstance(captioner, Captioner) and captioner.training_record:
        return captioner.training_record
    fingerprint, told = model.record["fingerprint"], model.record.get("videos") or {}
    stored = TrainingRecord.objects.filter(fingerprint=fingerprint).order_by("pk")
    return stored.filter(trained__isnull=False).last() or TrainingRecord(
        fingerprint=fingerprint, trained=told.get("trained"), selected=told.get("selected")
    )


def _feature_settings(model: "Model") -> FeatureSettings:
    settings = FeatureSettings.from_dict(model.record["features"])
    then, now = model.record.get("backbone_digest"), settings.weights_digest()
    if then and now and then != now:
        raise UserError(f"{settings.streams} has changed since {model.record['name']} was trained.")
    return settings


def _alike(dataset: Dataset, settings: FeatureSettings) -> list[FeatureSet]:
    return [own for own in dataset.feature_sets.all() if own.settings.streams == settings.streams]


def _features_for(
    model: "Model", dataset: Dataset, split: str, videos: QuerySet[Video], progress: Progress
) -> FeatureSet:
    """Features like those of training. Imported ones will do with any number of frames."""
    settings = _feature_settings(model)
    for own in sorted(_alike(dataset, settings), key=lambda own: own.settings != settings):
        rows = own.arrays.filter(video__in=videos)
        if rows.count() == videos.count():
            if not rows.exclude(video_digest="").exists():
                return own
            if own.settings == settings:
                break
    return extract_features(dataset, settings, split, progress)
