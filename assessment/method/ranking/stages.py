"""One scale for rounds that rated different systems.

z is relative to what an assessor saw. When weak systems leave, the rest would fall and spread out.
So the first stage, in which all the first systems were rated, fixes the scale, and each later stage
is standardised apart and then mapped to it.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from assessment.method.columns import Codes, Flags, Numbers, combine, means, ratio, sums
from assessment.method.rating_arrays import Ratings
from assessment.method.result.looks import Course

# With fewer, a stage's scatter says too little about its unit.
FEWEST_RATINGS = 30


def in_stages(
    ratings: Ratings, joined: Mapping[str, int], withdrawn: Collection[str], course: Course | None
) -> tuple[Ratings, dict[str, int]]:
    """The ratings with their `stage` if they have several, and the round of each late system.

    A system that is not recorded in `joined` is late if the first round did not rate it.
    """
    credited = ratings.of_kind("system", "repeat")
    numbered = len(credited) and np.isfinite(ratings.round).all()
    if not credited.any() or not (numbered or course):
        return ratings, {}
    rounds = ratings.round if numbered or not course else _rounds_by_video(ratings, course)
    numbers, unit = np.unique(rounds, return_inverse=True)
    rated = np.zeros((len(numbers), len(ratings.systems)), bool)
    rated[unit[credited], ratings.system[credited]] = True
    rated[:, np.isin(ratings.systems, list(withdrawn))] = False
    opening = rated.any(axis=1).argmax()
    late = {
        name: joined.get(name, int(numbers[own.argmax()]))
        for name, own in zip(ratings.systems, rated.T, strict=True)
        if own.any()
        and (name in joined or not (own[opening] or (course and name in course.systems)))
    }
    founders = rated & ~np.isin(ratings.systems, list(late))
    sets = np.unique(founders, axis=0, return_inverse=True)[1].ravel()
    stage = np.where(sets == sets[opening], 0, sets + 1)
    joining = np.isin(numbers, list(late.values()))
    stage[joining] = -1 - np.arange(joining.sum())
    if not late and not stage[rated.any(axis=1)].any():
        return ratings, {}
    return replace(ratings, stage=stage[unit]), late


def _rounds_by_video(ratings: Ratings, course: Course) -> Numbers:
    """Where rounds are not numbered, a video belongs to the last that rated all of its systems, and
    a control to the round of most of its HIT."""
    credited = ratings.of_kind("system", "repeat")
    stays = [sum(name in look.remaining for look in course.looks) for name in ratings.systems]
    last = np.full(len(ratings.videos), len(course.looks))
    np.minimum.at(last, ratings.video[credited], np.array(stays)[ratings.system[credited]])
    own, hit = last[ratings.video].astype(np.float64), combine(ratings.assessor, ratings.hit)
    usual = means(hit[credited], own[credited], hit.max() + 1).round()
    return np.where(credited, own, np.nan_to_num(usual)[hit])


def on_first_scale(ratings: Ratings, method: str, kept: Flags, late: Collection[str]) -> Numbers:
    """Each row's z. In a later stage, the first systems' ratings are given the mean that they had
    in the first, and the same scatter about each system's own.

    Controls cannot set the scale: people can be harsher on systems alone.
    """
    assert ratings.stage is not None
    stage, first = combine(ratings.stage), ratings.stage == 0
    sitting = combine(ratings.assessor, stage)
    z = replace(ratings, assessor=sitting, assessors=[""] * (sitting.max() + 1)).standardise(method)
    # A kept assessor's scores may be all alike in one stage, where they then show no gap.
    z = np.nan_to_num(z)

    def mean(by: Codes, rows: Flags, values: Numbers) -> Numbers:
        return means(by[rows], values[rows], by.max() + 1)[by]

    counted = ratings.of_kind("system", "repeat") & kept[ratings.assessor]
    founder = counted & ~np.isin(ratings.systems, list(late))[ratings.system]
    group = combine(ratings.system, ratings.question)
    cell = combine(group, stage)
    usual = mean(group, founder & first, z)
    ties = founder & np.isfinite(usual)

    size = sums(cell, counted)[cell]
    squares = np.nan_to_num(ratio((z - mean(cell, counted, z)) ** 2 * size, size - 1))
    scatter = mean(stage, ties, mean(group, founder & first, squares))
    unit = np.sqrt(ratio(scatter, mean(stage, ties, squares).round(9)))
    placed = z * np.where((sums(stage, ties)[stage] >= FEWEST_RATINGS) & (unit > 0), unit, 1)
    placed += np.nan_to_num(mean(stage, ties, usual - placed))
    # The assessor's own term.
    placed += np.nan_to_num(mean(sitting, counted, mean(cell, counted, placed) - placed))
    return np.where(first, z, placed)
