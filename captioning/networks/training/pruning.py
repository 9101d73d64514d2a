"""The pruning rules of Smeaton et al. (2019), section 4.1.

A video is given as the (n, n) similarities of its references. A rule returns, for each video,
the positions of the references to leave out.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from captioning.errors import UserError

OUTLIER_PERCENTILE = 30
NEIGHBOUR_PERCENTILE = 80
MOST_NEIGHBOURS = 3
_VIDEOS_AT_ONCE = 250


@dataclass(frozen=True)
class Thresholds:
    outlier_below: float  # for a reference's mean similarity to its video's others
    neighbour_above: float  # for the similarity of two references of one video

    @classmethod
    def of(cls, videos: Sequence[np.ndarray]) -> "Thresholds":
        compared = [video for video in videos if len(video) > 1]
        if not compared:
            raise UserError("Pruning compares a video's references, and no video has two.")
        means = np.concatenate([_mean_similarities(video) for video in compared])
        pairs = np.concatenate([video[np.triu_indices(len(video), 1)] for video in compared])
        return cls(
            float(np.percentile(means, OUTLIER_PERCENTILE)),
            float(np.percentile(pairs, NEIGHBOUR_PERCENTILE)),
        )


def similarities(
    references: Sequence[Sequence[str]], embed: Callable[[list[str]], np.ndarray]
) -> Iterator[np.ndarray]:
    """Each video's cosines, from a function that gives a unit vector for each text."""
    for start in range(0, len(references), _VIDEOS_AT_ONCE):
        videos = references[start : start + _VIDEOS_AT_ONCE]
        vectors = embed([text for video in videos for text in video])
        for own in np.split(vectors, np.cumsum([len(video) for video in videos])[:-1]):
            yield own @ own.T


def homogeneous(videos: Sequence[np.ndarray], thresholds: Thresholds) -> list[list[int]]:
    """Leave out references that are unlike their video's others and have no neighbour."""
    return [
        np.flatnonzero(
            (_mean_similarities(video) < thresholds.outlier_below)
            & ~_neighbours(video, thresholds).any(axis=1)
        ).tolist()
        if len(video) > 1
        else []
        for video in videos
    ]


def diverse(videos: Sequence[np.ndarray], thresholds: Thresholds) -> list[list[int]]:
    """Leave out the reference with the most neighbours, until none has more than three."""
    return [_thin_out(video, thresholds) for video in videos]


def random(videos: Sequence[np.ndarray], thresholds: Thresholds, seed: int) -> list[list[int]]:
    """Leave out, from anywhere, the mean number that the other two rules do."""
    pruned = sum(map(len, homogeneous(videos, thresholds) + diverse(videos, thresholds)))
    ends = np.cumsum([len(video) for video in videos])
    chosen = np.random.default_rng(seed).permutation(ends[-1]) < (pruned + 1) // 2
    return [np.flatnonzero(own).tolist() for own in np.split(chosen, ends[:-1])]


def _thin_out(video: np.ndarray, thresholds: Thresholds) -> list[int]:
    neighbours = _neighbours(video, thresholds)
    left_out = []
    while (counts := neighbours.sum(axis=1)).max() > MOST_NEIGHBOURS:
        # The paper leaves ties open. The most typical reference goes, so order does not decide.
        worst = np.where(counts == counts.max(), _mean_similarities(video), -np.inf).argmax()
        neighbours[worst, :] = neighbours[:, worst] = False
        left_out.append(int(worst))
    return sorted(left_out)


def _mean_similarities(video: np.ndarray) -> np.ndarray:
    means: np.ndarray = (video.sum(axis=1, dtype=np.float64) - video.diagonal()) / (len(video) - 1)
    return means


def _neighbours(video: np.ndarray, thresholds: Thresholds) -> np.ndarray:
    above = np.triu(video > thresholds.neighbour_above, 1)
    neighbours: np.ndarray = above | above.T
    return neighbours
