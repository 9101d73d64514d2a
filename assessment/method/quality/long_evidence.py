"""How each assessor treated the controls for long descriptions."""

from dataclasses import dataclass

import numpy as np

from assessment.method.bulk_tests import in_batches, rank_sum_p, split_by
from assessment.method.columns import (
    Flags,
    Numbers,
    first_rows,
    means,
    medians,
    optional,
    ratio,
    sums,
)
from assessment.method.rating_arrays import Ratings

# A mismatch above the first, and within the second of the usual score, was taken for true.
AGREED, NEARLY = 60, 10


@dataclass(frozen=True)
class Damage:
    """One kind of damaged description, against the systems' intact ones."""

    texts: int
    drop: float | None
    p: float | None


@dataclass(frozen=True)
class LongEvidence:
    mismatches: int
    mismatch_screens: int
    # Points below the median of the descriptions that went with their videos.
    mismatch_drop: float | None
    # Screens of mismatches that were taken for true, or scored as high as that median.
    backwards: int
    planted: Damage
    shortened: Damage
    # With marking: planted sentences, those found, and the share marked of a typical other text.
    sentences: int | None
    found: int
    marked_share: float


def on_questions(ratings: Ratings, rows: Flags) -> Numbers:
    """For each row, its item's mean score on the questions of these rows, or NaN."""
    chosen = rows & ratings.once
    return means(ratings.item[chosen], ratings.score[chosen], len(rows))[ratings.item]


def gather_long(ratings: Ratings) -> list[LongEvidence | None]:
    """None for someone who met no such controls."""
    size, once = len(ratings.assessors), ratings.item_once
    met = ratings.count(ratings.of_kind("planted", "shortened"))
    if not met.any():
        return [None] * size

    def typical(rows: Flags, values: Numbers) -> Numbers:
        return medians(ratings.assessor[rows], values[rows], size)

    score = on_questions(ratings, ratings.accuracy | ratings.coverage)
    intact = ratings.of_kind("system", "reference") & once
    wrong = ratings.of_kind("mismatch") & once & np.isfinite(score)
    usual = typical(intact, score)
    screen = ratings.item if ratings.screen is None else ratings.screen
    owner = ratings.assessor[first_rows(screen)]
    by_screen = means(screen[wrong], score[wrong], len(owner))
    backwards = (by_screen > np.maximum(AGREED, usual[owner] - NEARLY)) | (
        by_screen >= usual[owner]
    )

    marking = ratings.of_kind("planted") & once & np.isfinite(ratings.found)
    sentences, found = (
        sums(ratings.assessor[marking], counts[marking], size)
        for counts in (ratings.planted, ratings.found)
    )
    figures = zip(
        ratings.count(wrong).tolist(),
        np.bincount(owner[np.isfinite(by_screen)], minlength=size).tolist(),
        map(optional, usual - ratings.mean(wrong, score[wrong])),
        np.bincount(owner[backwards], minlength=size).tolist(),
        _damage(ratings, "planted", ratings.accuracy, intact),
        _damage(ratings, "shortened", ratings.coverage, intact),
        [int(n) if marks else None for n, marks in zip(sentences, _marks(ratings), strict=True)],
        map(int, found),
        np.nan_to_num(typical(intact, ratio(ratings.marked_words, ratings.words))).tolist(),
        strict=True,
    )
    return [LongEvidence(*row) if any_ else None for row, any_ in zip(figures, met, strict=True)]


def _marks(ratings: Ratings) -> list[bool]:
    return [number > 0 for number in ratings.count(np.isfinite(ratings.found))]


def _damage(ratings: Ratings, kind: str, questions: Flags, intact: Flags) -> list[Damage]:
    score, size = on_questions(ratings, questions), len(ratings.assessors)
    asked = np.isfinite(score)
    whole, damaged = intact & asked, ratings.of_kind(kind) & ratings.item_once & asked
    drop = ratings.mean(whole, score[whole]) - ratings.mean(damaged, score[damaged])
    groups = (split_by(ratings.assessor[rows], score[rows], size) for rows in (whole, damaged))
    figures = zip(ratings.count(damaged), drop, in_batches(rank_sum_p, *groups), strict=True)
    return [Damage(int(texts), optional(gap), optional(p)) for texts, gap, p in figures]
