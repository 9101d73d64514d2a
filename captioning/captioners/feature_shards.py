"""Feature arrays in storage. Many videos share a file, since a bucket is slow for each file.

A shard is a flat float32 .npy that never changes, so rows of any dataset may point into it.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction

from captioning.limits import MEGABYTE
from captioning.models import FeatureSet, VideoFeatures
from captioning.support.storage import local_file, random_name, store_file, stored_names

SHARD_BYTES = 32 * MEGABYTE
_FOLDER = "features"
_READERS = 8


class ShardWriter:
    """Collects arrays into shards, and fills in the unsaved rows that point to them."""

    def __init__(self) -> None:
        self.rows: list[VideoFeatures] = []
        self._waiting: list[tuple[VideoFeatures, np.ndarray]] = []
        self._numbers = 0

    def add(self, row: VideoFeatures, array: np.ndarray) -> None:
        row.start, (row.frames, row.dim) = self._numbers, array.shape
        self._waiting.append((row, array))
        self._numbers += array.size
        if self._numbers * array.itemsize >= SHARD_BYTES:
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting, self._numbers = self._waiting, [], 0
        if not waiting:
            return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "shard.npy"
            np.save(path, np.concatenate([a.ravel() for _, a in waiting], dtype=np.float32))
            shard = store_file(path, random_name(_FOLDER, ".npy"))
        for row, _ in waiting:
            row.shard = shard
            self.rows.append(row)


@transaction.atomic
def save_rows(feature_set: FeatureSet, rows: list[VideoFeatures]) -> None:
    """Put these rows in place of their videos' own, and free the shards that this empties."""
    replaced: set[str] = set()
    for start in range(0, len(rows), 900):
        old = feature_set.arrays.filter(video__in=[r.video_id for r in rows[start : start + 900]])
        replaced.update(old.values_list("shard", flat=True))
        old.delete()
    for row in rows:
        row.feature_set = feature_set
    VideoFeatures.objects.bulk_create(rows, batch_size=1000)
    feature_set.save(update_fields=["updated_at"])
    transaction.on_commit(lambda: delete_unused(replaced))


def delete_unused(shards: Iterable[str]) -> None:
    for shard in set(shards):
        if not VideoFeatures.objects.filter(shard=shard).exists():
            default_storage.delete(shard)


def still_stored(rows: Iterable[VideoFeatures]) -> list[VideoFeatures]:
    listed = list(rows)  # first, or a shard written in between would seem lost
    shards = set(stored_names(_FOLDER))
    return [row for row in listed if row.shard in shards]


def read_rows(rows: Iterable[VideoFeatures]) -> dict[int, np.ndarray]:
    """Arrays by their video's key. Those of a lost or damaged shard are left out."""
    by_shard = defaultdict(list)
    for row in rows:
        by_shard[row.shard].append(row)
    with ThreadPoolExecutor(_READERS) as pool:
        parts = pool.map(_read_shard, by_shard, by_shard.values())
        return {video: array for part in parts for video, array in part.items()}


def _read_shard(shard: str, rows: list[VideoFeatures]) -> dict[int, np.ndarray]:
    try:
        with local_file(shard) as path:
            numbers = np.load(path)
    except (FileNotFoundError, ValueError, EOFError):
        return {}
    return {
        row.video_id: numbers[row.start :][: row.frames * row.dim].reshape(-1, row.dim).copy()
        for row in rows
    }
