from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from captioning.errors import UserError
from captioning.networks.training import pruning
from captioning.networks.training.pruning import Thresholds, diverse, homogeneous, random

PAPER = Thresholds(0.36, 0.61)


def video(size, rest, **pairs):
    """Every similarity is `rest`, except for pairs such as ab=0.9."""
    matrix = np.full((size, size), rest)
    for pair, value in pairs.items():
        a, b = (ord(letter) - ord("a") for letter in pair)
        matrix[a, b] = matrix[b, a] = value
    np.fill_diagonal(matrix, 1)
    return matrix


def drawn(sizes, seed):
    generator = np.random.default_rng(seed)
    vectors = [generator.normal(size=(size, 3)) for size in sizes]
    units = [own / np.linalg.norm(own, axis=1, keepdims=True) for own in vectors]
    return [own @ own.T for own in units]


def test_thresholds_are_percentiles_over_all_videos_without_self_similarity():
    videos = [video(3, 0.1, ab=0.5, ac=0.3), video(2, 0.9), video(1, 0)]
    # Means 0.2, 0.3, 0.4, 0.9, 0.9; pairs 0.1, 0.3, 0.5, 0.9.
    found = Thresholds.of(videos)
    assert (found.outlier_below, found.neighbour_above) == pytest.approx((0.32, 0.66))


def test_single_references_cannot_be_pruned():
    with pytest.raises(UserError, match="no video has two"):
        Thresholds.of([video(1, 0)])


def test_homogeneous_spares_an_outlier_that_has_a_neighbour():
    # c, d and e are typical; a and b are not, but have each other; f has nobody.
    given = video(6, 0.2, ab=0.7, cd=0.9, ce=0.9, de=0.9)
    assert homogeneous([given, video(1, 0)], PAPER) == [[5], []]


def test_a_similarity_equal_to_a_threshold_passes_neither():
    assert homogeneous([video(2, 0.25)], Thresholds(0.25, 0.5)) == [[]]
    assert diverse([video(9, 0.5)], Thresholds(0.25, 0.5)) == [[]]


def test_diverse_counts_again_after_each_removal():
    assert [len(own) for own in diverse([video(n, 0.9) for n in (1, 4, 5, 9)], PAPER)] == [
        0,
        0,
        1,
        5,
    ]
    assert diverse([video(6, 0.1, ca=0.7, cb=0.7, cd=0.7, ce=0.7)], PAPER) == [[2]]
    assert diverse([video(5, 0.7, da=0.9, db=0.9)], PAPER) == [[3]]


@given(st.lists(st.integers(1, 25), max_size=6), st.integers(0, 1000))
def test_the_rules_hold_for_any_videos(sizes, seed):
    videos = drawn([20, *sizes], seed)
    limits = Thresholds.of(videos)
    hom, div, rand = homogeneous(videos, limits), diverse(videos, limits), random(videos, limits, 1)
    for matrix, outliers, crowded in zip(videos, hom, div, strict=True):
        everyone = range(len(matrix))
        others = [[matrix[a, b] for b in everyone if b != a] for a in everyone]
        assert outliers == [
            a
            for a, own in enumerate(others)
            if own and np.mean(own) < limits.outlier_below - 1e-12
            if max(own) <= limits.neighbour_above
        ]
        kept = [a for a in everyone if a not in crowded]
        close = [pair for pair in combinations(kept, 2) if matrix[pair] > limits.neighbour_above]
        assert max(sum(a in pair for pair in close) for a in kept) <= 3
    assert 2 * sum(map(len, rand)) - sum(map(len, hom + div)) in (0, 1)


def test_random_follows_its_seed():
    videos = drawn([20] * 5, 0)
    limits = Thresholds.of(videos)
    assert random(videos, limits, 1) == random(videos, limits, 1) != random(videos, limits, 2)


def test_similarities_stay_with_their_videos_across_batches(monkeypatch):
    monkeypatch.setattr(pruning, "_VIDEOS_AT_ONCE", 2)
    found = pruning.similarities(
        ["ab", "c", "aa"], lambda ts: np.eye(3)[list(map("abc".index, ts))]
    )
    assert [own.tolist() for own in found] == [[[1, 0], [0, 1]], [[1]], [[1, 1], [1, 1]]]
