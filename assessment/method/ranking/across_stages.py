"""Levels of systems that were not all rated in the same rounds, by the model of `within_screens`.

At one caption a screen, a video's captions in one stage stand for a screen, and the assessor's term
has already been taken out by `stages`.

A late system is compared with the systems that were rated beside it, on each of its videos once,
and those comparisons place it alone. Its videos divide into those with a new caption and those
with one that was already rated, and neither part is a fair sample for any other pair.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from assessment.method.columns import Codes, Flags, Numbers, combine, first_rows, ratio, sums
from assessment.method.ranking import uncertainty
from assessment.method.ranking.caption_scores import Captions, Credits
from assessment.method.ranking.uncertainty import Errors, over_pairs
from assessment.method.ranking.within_screens import Model, Screens, Terms, linked
from assessment.method.rating_arrays import Ratings


@dataclass(frozen=True, eq=False)
class Cells:
    """An entry for each rating of a system that is shown, numbered as in `Captions`."""

    system: Codes
    video: Codes
    stage: Codes
    assessor: Codes
    rating: Codes
    z: Numbers

    def take(self, rows: Flags) -> "Cells":
        return Cells(*(values[rows] for values in vars(self).values()))


def cells_of(ratings: Ratings, z: Numbers, kept: Flags, names: list[str]) -> Cells:
    assert ratings.stage is not None
    place = np.array([names.index(name) if name in names else -1 for name in ratings.systems])
    system = place[ratings.system]
    rows = ratings.of_kind("system", "repeat") & kept[ratings.assessor] & (system >= 0)
    return Cells(system, ratings.video, ratings.stage, ratings.assessor, ratings.rating, z).take(
        rows
    )


def with_stage_levels(
    errors: Errors,
    captions: Captions,
    cells: Cells,
    screens: Screens | None,
    joined: Mapping[str, int],
    panel_only: bool,
) -> Errors | None:
    """None if the stages do not link all the systems. If none has left, the first systems keep
    the figures that they had before any joined."""
    size = captions.system_count + captions.apart
    rounds = np.array([joined.get(name, -np.inf) for name in captions.names[:size]])
    founder = np.isinf(rounds)
    ordinary = cells.take(founder[cells.system] & (cells.stage >= 0))
    opening = ordinary.take(ordinary.stage == 0)
    if not len(opening.z):
        return None
    parts = [(screens.terms,) * 2 if screens else _by_video(ordinary, size)]
    ties = {int(own): _ties(cells, rounds, int(own)) for own in np.flatnonzero(~founder)}
    for own, its_ties in ties.items():
        on_its_videos = np.isin(cells.video, cells.video[cells.system == own])
        beside = cells.take(on_its_videos & (its_ties[cells.system] | (cells.system == own)))
        parts.append(_by_video(beside, size, own))
    terms, losses = (Terms.joined(side) for side in zip(*parts, strict=True))
    if not linked(parts[0][0].z[:, founder]) or not terms.weighted[:, ~founder].any(axis=0).all():
        return None
    model = Model(terms, founder)

    # A z is the first stage's mean, plus the system's lead over the mean of those in it.
    zero, zero_variance, in_opening = _zero(opening, captions, panel_only)
    centring = np.eye(size) - in_opening / in_opening.sum()

    def variances(covariance: Numbers) -> Numbers:
        return over_pairs(centring @ covariance @ centring.T, shared=2)

    variance = model.variances(panel_only, variances, losses, whole_rows=screens is not None)
    variance += np.eye(size) * zero_variance
    z = captions.system_z.copy()
    levels = placed = zero + centring @ model.levels
    moved = ~founder | (ordinary.stage > 0).any()
    if not moved.all():
        levels = (z[:size] if errors.levels is None else errors.levels).copy()
        placed = z[:size].copy()
        for own in sorted(ties, key=lambda late: rounds[late]):
            lead = model.levels[own] - model.levels[ties[own]].mean()
            levels[own] = levels[ties[own]].mean() + lead
            placed[own] = placed[ties[own]].mean() + lead
    z[:size] = placed

    error, freedom = errors.error.copy(), errors.freedom.copy()
    replaced = np.logical_or.outer(moved, moved) & np.isfinite(error[:size, :size])
    error[:size, :size][replaced] = np.sqrt(variance[replaced])
    if not panel_only:
        people = np.array([_people(cells, own, founder[own]) for own in range(size)])
        fewest = np.maximum(np.minimum.outer(people, people) - 1, 1)
        freedom[:size, :size][replaced] = np.minimum(freedom[:size, :size], fewest)[replaced]
    if captions.human:
        apart = np.hypot(np.diag(error)[:size], error[size, size])[moved]
        error[size, :size][moved] = error[:size, size][moved] = apart
    return Errors(error, freedom, levels, z)


def _ties(cells: Cells, rounds: Numbers, own: int) -> Flags:
    """The earlier systems in the round that a late one joined. If that had nothing to rate, the
    one that it shares most ratings with."""
    earlier, mine = rounds < rounds[own], cells.system == own
    if len(stages := cells.stage[mine & (cells.stage < 0)]):
        beside = cells.system[cells.stage == stages.max()]
        return np.asarray(earlier & np.isin(np.arange(len(rounds)), beside))
    shared = sums(cells.system, np.isin(cells.rating, cells.rating[mine]), len(rounds)) * earlier
    return np.asarray(earlier & (np.arange(len(rounds)) == shared.argmax()))


def _by_video(cells: Cells, size: int, late: int | None = None) -> tuple[Terms, Terms]:
    """A row for each video and stage, and the terms that leaving out each assessor takes away:
    the row as it is, less the row without them."""
    block = combine(cells.video, combine(cells.stage))
    meeting = combine(block, cells.assessor)
    first, met = first_rows(block), first_rows(meeting)

    def totals(group: Codes, rows: int) -> list[Numbers]:
        cell = group * size + cells.system
        sides = cells.z, np.ones(len(cell))
        return [sums(cell, side, rows * size).reshape(rows, size) for side in sides]

    (total, count), (own_total, own_count) = totals(block, len(first)), totals(meeting, len(met))
    video, present = cells.video[first], count > 0
    weight = np.zeros(present.shape)
    if late is None:
        rated = np.zeros((cells.stage.max() + 1, size), bool)
        rated[cells.stage, cells.system] = True
        weight += (size / rated.sum(axis=1)[cells.stage[first]])[:, None]
    else:
        others = (present.sum(axis=1) - 1) * present[:, late]
        weight[:, late] = np.nan_to_num(
            ratio(np.ones(len(first)), others * sums(video, others > 0)[video])
        )
    z, row = ratio(total, count), block[met]
    without = ratio(total[row] - own_total, count[row] - own_count)
    owners = cells.assessor[met], video[row]
    losses = Terms.joined(
        [Terms(z[row], weight[row], *owners), Terms(without, -weight[row], *owners)]
    )
    return Terms(z, weight, cells.assessor[first], video), losses


def _zero(opening: Cells, captions: Captions, panel_only: bool) -> tuple[float, float, Flags]:
    """The mean of the systems' z in the first stage, its variance, and which systems those are."""
    caption = combine(opening.system, opening.video)
    system = opening.system[first_rows(caption)]
    size = captions.system_count + captions.apart
    caption_z = sums(caption, opening.z) / np.bincount(caption)
    system_z = ratio(sums(system, caption_z, size), np.bincount(system, minlength=size))

    video = combine(opening.video)
    ratings, spread = np.bincount(video), opening.z - system_z[opening.system]
    z, videos = sums(video, spread) / ratings, np.arange(len(ratings))
    pooled = Captions([""], [], False, np.zeros_like(videos), videos, z, z, ratings)
    credits = Credits(video, combine(opening.assessor), spread)
    errors = uncertainty.errors_over_videos(pooled)
    if not panel_only and credits.assessor_count > 1:
        errors = uncertainty.errors_over_both(pooled, credits)
    return float(np.nanmean(system_z)), errors.error[0, 0] ** 2, np.isfinite(system_z)


def _people(cells: Cells, system: int, founder: bool) -> float:
    """As `effective_assessors`, for the ratings that a system's place rests on."""
    own = cells.system == system
    in_its_rounds = own & ((cells.stage >= 0) if founder else (cells.stage < 0))
    counts = np.bincount(cells.assessor[in_its_rounds if in_its_rounds.any() else own])
    return float(counts.sum() ** 2 / (counts**2).sum())
