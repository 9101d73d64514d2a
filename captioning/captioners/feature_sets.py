"""A dataset's features: importing, extracting, choosing and loading them."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median_low

import numpy as np
from django.db import transaction
from django.db.models import Count, QuerySet

from captioning.captioners.feature_shards import (
    ShardWriter,
    delete_unused,
    read_rows,
    save_rows,
    still_stored,
)
from captioning.datasets.importing import EXAMPLES, Report, unknown_videos_note, videos_by_name
from captioning.datasets.queries import videos_in
from captioning.errors import UserError, count, name_some
from captioning.formats.feature_files import read_features
from captioning.models import Dataset, FeatureSet, Video, VideoFeatures
from captioning.support.progress import Progress, silent
from captioning.support.storage import local_file
from captioning.video.settings import BackboneError, FeatureSettings

_MOST_UNSAVED_SECONDS = 30


def add_features(dataset: Dataset, path: Path, backbone: str, *, preview: bool = False) -> Report:
    """Import features made elsewhere, in place of those that the same videos had."""
    FeatureSettings(backbone)  # refuses a bad name before a long read
    writer = ShardWriter()
    rows: dict[str, VideoFeatures] = {}
    try:
        for video, array in read_features(path):
            rows[video] = VideoFeatures(frames=len(array), dim=array.shape[1])
            if not preview:
                writer.add(rows[video], array)
        writer.flush()
        settings = _imported_settings(dataset, backbone, [row.frames for row in rows.values()])
        report = _import_report(dataset, path, settings, rows)
        if not preview:
            with transaction.atomic():
                for name, stored in videos_by_name(dataset, rows).items():
                    rows[name].video = stored
                save_rows(_feature_set(dataset, settings), writer.rows)
    except BaseException:
        delete_unused(row.shard for row in writer.rows)
        raise
    return report


def _imported_settings(dataset: Dataset, backbone: str, frames: list[int]) -> FeatureSettings:
    """Files whose videos vary in length share a set, though their medians differ."""
    seen = FeatureSettings(backbone, frames=median_low(frames))
    for known in dataset.feature_sets.all():
        lengths = set(known.arrays.filter(video_digest="").values_list("frames", flat=True))
        varies = len(lengths) > 1 or len(set(frames)) > 1
        if lengths and varies and known.settings.streams == seen.streams:
            return known.settings
    return seen


def _import_report(
    dataset: Dataset, path: Path, settings: FeatureSettings, rows: dict[str, VideoFeatures]
) -> Report:
    dim = next(iter(rows.values())).dim
    stored = _rows_under(settings).filter(video__dataset=dataset)
    before = dict(stored.values_list("video__name", "dim"))
    if others := [size for video, size in before.items() if size != dim and video not in rows]:
        raise UserError(
            f"{path.name} has {dim} numbers a frame for {name_some(rows)}, but the other "
            f"{settings} features have {others[0]}. Give these another backbone's name."
        )
    fewest, most = min(r.frames for r in rows.values()), max(r.frames for r in rows.values())
    frames = str(most) if fewest == most else f"{fewest} to {most}"
    report = Report(
        f"{settings}: features of {frames} × {dim} for {count(len(rows), 'video')}",
        unknown_videos_note(dataset, rows, path.name),
        [(video, f"{row.frames} × {dim}") for video, row in list(rows.items())[:EXAMPLES]],
    )
    if replaced := [video for video in rows if video in before]:
        report.will_overwrite(
            f"These replace the features of {count(len(replaced), 'video')}: {name_some(replaced)}."
        )
    return report


def _sets_under(settings: FeatureSettings) -> QuerySet[FeatureSet]:
    """In any dataset, and whatever they have been renamed to."""
    same = [own.pk for own in FeatureSet.objects.all() if str(own.settings) == str(settings)]
    return FeatureSet.objects.filter(pk__in=same)


def _rows_under(settings: FeatureSettings) -> QuerySet[VideoFeatures]:
    return VideoFeatures.objects.filter(feature_set__in=_sets_under(settings))


def _feature_set(dataset: Dataset, settings: FeatureSettings) -> FeatureSet:
    if known := _sets_under(settings).filter(dataset=dataset).first():
        return known
    defaults = {"stored_settings": settings.to_dict()}
    return dataset.feature_sets.get_or_create(name=str(settings), defaults=defaults)[0]


def extract_features(
    dataset: Dataset,
    settings: FeatureSettings,
    split: str | None = None,
    progress: Progress = silent,
) -> FeatureSet:
    """Give features to each video that has a file and lacks them, saving as it goes.

    Content that was seen under these settings, in any dataset, is not computed again. Videos
    that fail are named once all the others are done.
    """
    weights = settings.weights_digest()
    known = still_stored(_rows_under(settings))
    usable = [r for r in known if not r.video_digest or weights in ("", r.weights_digest)]
    cached = {row.video_digest: row for row in usable if row.video_digest}
    own = {row.video_id: row for row in usable}
    videos = list(videos_in(dataset, split))
    if not any(video.file or video.pk in own for video in videos):
        where = f"{dataset.name}'s {split} split" if split not in (None, "all") else dataset.name
        raise UserError(
            f"{where} has no video files to extract features from (a URL is shown, never "
            "fetched). Add the files, or add features that were made elsewhere."
        )
    lacking = defaultdict(list)
    for video in videos:
        row = own.get(video.pk)
        if video.file and (row is None or row.video_digest not in ("", video.digest)):
            lacking[video.digest].append(video)

    target = _sets_under(settings).filter(dataset=dataset).first()

    def save(rows: list[VideoFeatures]) -> None:
        nonlocal target
        # Made anew, a deleted set would lack what was saved before and still end as done.
        if target and not FeatureSet.objects.filter(pk=target.pk).exists():
            delete_unused(row.shard for row in rows)
            raise UserError(f"The {target} features were deleted while they were being extracted.")
        if copies := [
            _for_video(row, video) for row in rows for video in lacking[row.video_digest]
        ]:
            target = target or _feature_set(dataset, settings)
            save_rows(target, copies)

    save([cached[digest] for digest in lacking if digest in cached])
    if new := [same[0] for digest, same in lacking.items() if digest not in cached]:
        _compute(new, settings, weights, save, progress)
    return _feature_set(dataset, settings)


def extraction_report(feature_set: FeatureSet, split: str | None = None) -> Report:
    report = Report(f"{feature_set}: features for {count(feature_set.arrays.count(), 'video')}")
    videos = videos_in(feature_set.dataset, split)
    if lacking := videos.exclude(features__feature_set=feature_set):
        report.notes.append(
            f"No file to read for {count(len(lacking), 'video')}: {name_some(lacking)}."
        )
    return report


def _for_video(row: VideoFeatures, video: Video) -> VideoFeatures:
    copied = ("video_digest", "weights_digest", "shard", "start", "frames", "dim")
    return VideoFeatures(video=video, **{field: getattr(row, field) for field in copied})


def _compute(
    videos: list[Video],
    settings: FeatureSettings,
    weights: str,
    save: Callable[[list[VideoFeatures]], None],
    progress: Progress,
) -> None:
    from captioning.video.extraction import Extractor

    progress("Extracting features", 0, len(videos))
    extract = Extractor(settings)
    writer = ShardWriter()
    failures = []
    started = saved_at = time.monotonic()

    def checkpoint() -> None:
        writer.flush()
        rows, writer.rows = writer.rows, []
        save(rows)

    try:
        for done, video in enumerate(videos, 1):
            try:
                array = _extract_stored(extract, video)
            except BackboneError:
                raise
            except UserError as error:
                failures.append(str(error))
            else:
                writer.add(VideoFeatures(video_digest=video.digest, weights_digest=weights), array)
            # A kill costs a tenth of the run at most, yet a long run makes few shards.
            now = time.monotonic()
            if now - saved_at > min((now - started) / 10, _MOST_UNSAVED_SECONDS):
                checkpoint()
                saved_at = now
            progress("Extracting features", done, len(videos))
    finally:
        checkpoint()
    if failures:
        raise UserError(
            f"{count(len(failures), 'video')} gave no features; all the others are saved.\n"
            + "\n".join(failures)
        )


def _extract_stored(extract: Callable[[Path], np.ndarray], video: Video) -> np.ndarray:
    """Errors name the video, where they would name its randomly named file."""
    try:
        with local_file(video.file) as path:
            if not path.exists():
                raise FileNotFoundError(path)
            return extract(path)
    except FileNotFoundError as error:
        raise UserError(f"{video.name} has lost its file: add it again.") from error
    except UserError as error:
        raise type(error)(str(error).replace(Path(video.file).name, video.name)) from error


def choose_features(dataset: Dataset, backbone: str | None = None) -> FeatureSet:
    """A backbone's features, or the set with that exact name, such as "pixels@8".

    Among one backbone's sets, that which covers most videos wins, then the latest.
    """
    sets = list(
        dataset.feature_sets.annotate(size=Count("arrays")).order_by("-size", "-updated_at")
    )
    if not sets:
        raise UserError(f"{dataset.name} has no features. Extract or add them first.")
    known = name_some(sorted(found.name for found in sets), 10)
    if not backbone:
        if len({found.settings.streams for found in sets}) > 1:
            raise UserError(f"{dataset.name} has several backbones' features. Name one: {known}.")
        return sets[0]
    wanted = FeatureSettings(backbone).backbone
    for matches in (
        [found for found in sets if found.name in (backbone, wanted)],
        [found for found in sets if wanted in (str(found.settings), found.settings.streams)],
        [found for found in sets if found.settings.backbone == wanted],
    ):
        if matches:
            return matches[0]
    raise UserError(f"{dataset.name} has no {backbone} features. It has: {known}.")


def load_features(feature_set: FeatureSet, videos: Iterable[str]) -> dict[str, np.ndarray]:
    """A float32 (frames, dim) array for each of these videos, or an error that names them."""
    wanted = list(videos)
    stored = {row.video.name: row for row in feature_set.arrays.select_related("video")}

    def refuse(fault: str, names: list[str], remedy: str) -> None:
        if names:
            videos = f"{count(len(names), 'video')}: {name_some(names)}"
            raise UserError(f"The {feature_set} features {fault} for {videos}. {remedy}")

    again = "Extract or add them again."
    refuse("are missing", [v for v in wanted if v not in stored], "Extract or add them.")
    rows = {video: stored[video] for video in wanted}
    stale = [v for v, row in rows.items() if row.video_digest not in ("", row.video.digest)]
    refuse("come from a file that was since replaced", stale, again)
    sizes = Counter(row.dim for row in stored.values())
    usual = max(sizes, key=sizes.__getitem__, default=0)
    odd = [f"{video} ({row.dim})" for video, row in rows.items() if row.dim != usual]
    refuse(f"do not have the usual {usual} numbers a frame", odd, again)
    digests = Counter(row.weights_digest for row in rows.values() if row.video_digest)
    rare = [digest for digest, _ in digests.most_common()[1:]]
    mixed = [v for v, row in rows.items() if row.video_digest and row.weights_digest in rare]
    refuse("come from other weights than the rest", mixed, "Extract all of them again.")
    read = read_rows(rows.values())
    lost = [video for video, row in rows.items() if row.video_id not in read]
    refuse("are lost from storage", lost, again)
    arrays = {video: read[row.video_id] for video, row in rows.items()}
    refuse("hold NaN", [v for v, array in arrays.items() if not np.isfinite(array).all()], again)
    return arrays
