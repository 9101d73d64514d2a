"""How each assessor treated the hidden controls."""

from dataclasses import dataclass, replace

import numpy as np

from assessment.method.bulk_tests import in_batches, paired_p, rank_sum_p, split_by
from assessment.method.columns import Flags, Numbers, first_rows, means, optional
from assessment.method.quality.long_evidence import (
    LongEvidence,
    gather_long,
    on_questions,
)
from assessment.method.rating_arrays import Ratings

# With fewer, one poor reference could fail a careful assessor.
FEWEST_FIRST_SIGHTS = 3
CLEAR_LEAD = 15
# Above this, a false caption was called true, and not merely the least bad of its screen.
ENDORSED = 55


@dataclass(frozen=True)
class ScreenEvidence:
    """Mean leads of true captions over false ones, with screens as the units.

    The systems' lead over a mismatch is not among them, since a system can be as wrong as one.
    """

    mismatch_screens: int
    inverted_screens: int
    inverted_lead: float
    # Of the odd caption out on inverted screens, where it is true, over that on the others.
    odd_one_lead: float
    # Screens of either kind on which the false captions clearly led.
    backwards: int


@dataclass(frozen=True)
class Evidence:
    pairs: int
    degraded_drop: float | None
    degraded_p: float | None
    references: int
    mismatches: int
    mismatch_drop: float | None
    mismatch_p: float | None
    # As `mismatch_drop`, for the references that came before their degraded copy.
    first_sight_drop: float | None = None
    # None for someone who met no control among other captions.
    screens: ScreenEvidence | None = None
    long: LongEvidence | None = None


def gather_evidence(ratings: Ratings) -> list[Evidence]:
    long = gather_long(ratings)
    wording = by_item(ratings, ratings.accuracy if ratings.accuracy.any() else ratings.coverage)
    ratings = by_item(ratings, ratings.accuracy | ratings.coverage)
    score, assessor, size = ratings.score, ratings.assessor, len(ratings.assessors)
    degraded, originals = wording.pairs("degraded", ("system", "reference"))
    drops = wording.score[originals] - wording.score[degraded]
    asked = np.isfinite(drops)
    degraded, originals, drops = degraded[asked], originals[asked], drops[asked]
    degraded_drop = ratings.mean(degraded, drops)
    degraded_p = in_batches(paired_p, split_by(assessor[degraded], drops, size))

    right, wrong = (ratings.of_kind(kind) & ratings.once for kind in ("reference", "mismatch"))
    wrong_mean = ratings.mean(wrong, score[wrong])
    mismatch_drop = ratings.mean(right, score[right]) - wrong_mean
    first = originals[right[originals] & (ratings.position[originals] < ratings.position[degraded])]
    first_sight_drop = ratings.mean(first, score[first]) - wrong_mean
    first_sight_drop[ratings.count(first) < FEWEST_FIRST_SIGHTS] = np.nan
    mismatch_p = in_batches(
        rank_sum_p, *(split_by(assessor[rows], score[rows], size) for rows in (right, wrong))
    )
    screens = gather_screens(ratings)
    pairs, references, mismatches = (ratings.count(r).tolist() for r in (degraded, right, wrong))
    return [
        Evidence(
            pairs=pairs[one],
            degraded_drop=optional(degraded_drop[one]),
            degraded_p=optional(degraded_p[one]),
            references=references[one],
            mismatches=mismatches[one],
            mismatch_drop=own.mismatch_drop if own else optional(mismatch_drop[one]),
            mismatch_p=optional(mismatch_p[one]),
            first_sight_drop=optional(first_sight_drop[one]),
            screens=screens[one],
            long=own,
        )
        for one, own in enumerate(long)
    ]


def by_item(ratings: Ratings, questions: Flags) -> Ratings:
    """With one rating an item: its mean on the questions that a control is evidence for."""
    if len(ratings.questions) == 1:
        return ratings
    score = on_questions(ratings, questions)
    once = ratings.item_once & np.isfinite(score)
    return replace(ratings, score=score, once=once, question=np.zeros_like(ratings.question))


def gather_screens(ratings: Ratings) -> list[ScreenEvidence | None]:
    size, screen = len(ratings.assessors), ratings.screen
    if screen is None:
        return [None] * size
    owner = ratings.assessor[first_rows(screen)]

    def on_screen(*kinds: str) -> Numbers:
        rows = ratings.of_kind(*kinds) & ratings.once
        return means(screen[rows], ratings.score[rows], len(owner))

    def by_assessor(chosen: Flags, values: Numbers) -> list[float]:
        return [float(mean) for mean in means(owner[chosen], values[chosen], size)]

    false, systems, true = on_screen("mismatch"), on_screen("system"), on_screen("reference")
    mixed = np.isfinite(systems - false)
    inverted = np.isfinite(true - false) & ~mixed
    endorsed = (false - systems > CLEAR_LEAD) & (false > ENDORSED)
    backwards = np.where(mixed, endorsed, false - true > CLEAR_LEAD)
    figures = zip(
        np.bincount(owner[mixed], minlength=size).tolist(),
        np.bincount(owner[inverted], minlength=size).tolist(),
        by_assessor(inverted, true - false),
        np.subtract(by_assessor(inverted, true), by_assessor(mixed, false)).tolist(),
        np.bincount(owner[backwards], minlength=size).tolist(),
        strict=True,
    )
    return [ScreenEvidence(*row) if row[0] or row[1] else None for row in figures]
