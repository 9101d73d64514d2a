"""One scale for rounds that rated different systems.

z is relative to what an assessor saw. When weak systems leave, the rest would fall and spread out.
So the first stage, in which all the first systems were rated, fixes the scale, and each later stage
is standardised apart and then mapped to it.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from assessment.method.columns import Codes, Flags, Numbers, combine, first_rows, means
from assessment.method.rating_arrays import Ratings
from assessment.method.result.looks import Course

SWEEPS = 12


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
    """Each row's z, as if its assessor had seen the first stage's mix of systems and controls."""
    assert ratings.stage is not None
    sitting = combine(ratings.assessor, ratings.stage)
    sittings = len(first_rows(sitting))
    z = replace(ratings, assessor=sitting, assessors=[""] * sittings).standardise(method)
    # A kept assessor's scores may be all alike in one stage, where they then show no gap.
    z = np.nan_to_num(z)

    credited, first = ratings.of_kind("system", "repeat"), ratings.stage == 0
    what = np.where(credited, ratings.system, len(ratings.systems) + ratings.kind)
    group = combine(what, ratings.question)
    groups, counted = len(first_rows(group)), kept[ratings.assessor]
    newcomer = credited & np.isin(ratings.systems, list(late))[ratings.system]
    known = first & counted & ~newcomer
    if not (known & credited).any():
        return z

    def mean(by: Codes, rows: Flags, values: Numbers) -> Numbers:
        return means(by[rows], values[rows], groups if by is group else sittings)[by]

    expected = mean(group, known, z)
    scatter = mean(group, known, (z - expected) ** 2)
    new = np.isnan(expected)
    expected[new], scatter[new] = z[known & credited].mean(), scatter[known & credited].mean()
    basis = ratings.basis(method)
    for _ in range(SWEEPS if new.any() else 1):
        centre = mean(sitting, basis, expected)
        unit = np.sqrt(mean(sitting, basis, (expected - centre) ** 2 + scatter))
        placed = np.nan_to_num(centre + z * unit)
        # The assessor's own term. Controls cannot give it: one may be harsh on systems alone.
        placed[credited] += mean(sitting, credited, expected - placed)[credited]
        expected[new] = np.nan_to_num(mean(group, ~first & counted, placed))[new]
    return np.where(first, z, placed)
