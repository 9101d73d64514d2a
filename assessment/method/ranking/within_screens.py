"""Gaps from within screens: least squares for z = the system's level + the screen's.

A screen's term takes up its video, its assessor's mood and the effect of who else is on it. The
jackknife leaves out whole assessors or videos, and so whole screens.

Screens are weighted so that every video counts equally for every pair of systems. Otherwise the
videos on which systems give the same caption, which take fewer screens, would count for more or
less than the rest, and equal systems would differ.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from assessment.method.columns import Codes, Flags, Numbers, combine, first_rows, means, ratio, sums
from assessment.method.ranking.caption_scores import Captions, Credits
from assessment.method.ranking.uncertainty import Errors, over_pairs

# Keeps the equations solvable when leaving a unit out cuts a system off.
RIDGE = 1e-9
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Terms:
    """Rows of systems' z, in which each two are compared. Together they make a model."""

    z: Numbers  # NaN where the system is not in the row
    weight: Numbers  # of the row's pairs, in each system's equation
    assessor: Codes
    video: Codes

    @classmethod
    def joined(cls, parts: Iterable["Terms"]) -> "Terms":
        return cls(*map(np.concatenate, zip(*(part.arrays for part in parts), strict=True)))

    @property
    def arrays(self) -> tuple[Numbers, Numbers, Codes, Codes]:
        return self.z, self.weight, self.assessor, self.video

    @cached_property
    def present(self) -> Numbers:
        return np.isfinite(self.z).astype(np.float64)

    @cached_property
    def weighted(self) -> Numbers:
        return self.present * self.weight

    @cached_property
    def totals(self) -> Numbers:
        """For each system in a row, the weight of its pairs."""
        return np.asarray(self.weighted * self.present.sum(axis=1, keepdims=True))

    @cached_property
    def leads(self) -> Numbers:
        """For each system in a row, its weighted leads over the others."""
        z = np.nan_to_num(self.z)
        sizes = np.maximum(self.present.sum(axis=1, keepdims=True), 1)
        return np.asarray(self.totals * (z - z.sum(axis=1, keepdims=True) / sizes))


@dataclass(frozen=True, eq=False)
class Screens:
    """A row for each screen, and a column for each system but the Human row.

    Systems that share a caption are always together, so their pairs need another weight than the
    screen's. A further row for each shared rating makes up the difference.
    """

    z: Numbers  # NaN where the system was not on it
    weight: Numbers  # of each pair of systems in the row
    assessor: Codes
    video: Codes

    @cached_property
    def terms(self) -> Terms:
        weight = np.broadcast_to(self.weight[:, None], self.z.shape)
        return Terms(self.z, weight, self.assessor, self.video)

    @cached_property
    def holds(self) -> Flags:
        """Which systems are on any."""
        return np.asarray(np.isfinite(self.z).any(axis=0))


def linked(z: Numbers) -> bool:
    """Whether rows with several systems lead from each system to every other."""
    present = np.isfinite(z)
    meet = (present.T.astype(float) @ present > 0) | np.eye(z.shape[1], dtype=bool)
    return bool(len(meet) and np.linalg.matrix_power(meet, len(meet)).all())


def screens_in(captions: Captions, credits: Credits, late: Collection[str] = ()) -> Screens | None:
    """None unless most ratings were given beside others, in screens that link all the systems.
    `late` systems are left out."""
    systems = captions.system_count + captions.apart
    founder = ~np.isin(captions.names, list(late)) & (np.arange(len(captions.names)) < systems)
    if credits.screen is None or credits.rating is None or founder.sum() < 2:
        return None
    system = captions.system[credits.caption]
    rows = np.flatnonzero(founder[system])
    screen, rating = (combine(codes[rows]) for codes in (credits.screen, credits.rating))
    system = system[rows]
    video, assessor = captions.video[credits.caption[rows]], credits.assessor[rows]

    def table(group: Codes) -> Numbers:
        cells = means(group * systems + system, credits.z[rows], (group.max() + 1) * systems)
        return cells.reshape(-1, systems)

    z = table(screen)
    present = np.isfinite(z)
    accompanied = present[present.sum(axis=1) > 1]
    if not linked(z[:, founder[:systems]]) or 2 * accompanied.sum() < present.sum():
        return None
    # A video that two stages rated counts in each, among the systems of that stage.
    stage = np.zeros_like(rows) if credits.stage is None else credits.stage[rows]
    block = combine(video, stage)
    rated = np.bincount(stage[first_rows(combine(stage, system))])[stage[first_rows(block)]]
    sharers = np.bincount(rating)
    weights = _pair_weights(block, screen, combine(block, system), 1 / sharers[rating], rated)
    # Among fewer systems a pair says more, as least squares would have it.
    apart, alike = (weight * founder.sum() / rated for weight in weights)
    own, shared = first_rows(screen), first_rows(rating)[sharers > 1]
    both = np.concatenate([own, shared])
    return Screens(
        z=np.concatenate([z, table(rating)[sharers > 1]]),
        weight=np.concatenate([apart[block[own]], (alike - apart)[block[shared]]]),
        assessor=assessor[both],
        video=video[both],
    )


def _pair_weights(
    video: Codes, screen: Codes, caption: Codes, share: Numbers, systems: Codes
) -> tuple[Numbers, Numbers]:
    """For each video, one over how often two systems can be expected to meet on its screens: if
    their captions differ, and if they are the same. `share` is a system's part of its rating."""
    slots, screens_video = sums(screen, share), video[first_rows(screen)]
    captions_video = video[first_rows(caption)]
    rated = sums(captions_video, means(caption, share))
    # A video counts by the part of it that is rated, and unrated captions are taken to differ.
    distinct = rated + systems - np.bincount(captions_video)
    meetings = sums(screens_video, slots * (slots - 1)).round(9)
    apart = ratio(rated * (distinct - 1), meetings)
    return np.nan_to_num(apart), ratio(rated, sums(screens_video, slots))


def with_screen_gaps(errors: Errors, screens: Screens, panel_only: bool) -> Errors:
    """Gaps between systems, and their errors, become the model's. A system's own error stays."""
    model = Model(screens.terms, screens.holds)
    variance = model.variances(panel_only, lambda covariance: over_pairs(covariance, shared=2))
    error, size = errors.error.copy(), len(variance)
    # What has no error by plain means, for want of a second video or assessor, has none here.
    replaced = np.isfinite(error[:size, :size]) & ~np.eye(size, dtype=bool)
    replaced &= np.outer(screens.holds, screens.holds)
    error[:size, :size][replaced] = np.sqrt(variance[replaced])
    return replace(errors, error=error, levels=model.levels)


class Model:
    def __init__(self, terms: Terms, centred: Flags) -> None:
        """The levels of the `centred` systems sum to zero."""
        self.terms, self.systems = terms, len(centred)
        information = np.diag(terms.totals.sum(axis=0)) - terms.weighted.T @ terms.present
        constant = np.outer(centred, centred) / centred.sum()
        self.information = information + constant + RIDGE * np.eye(self.systems)
        self.leads = terms.leads.sum(axis=0)
        self.levels = np.linalg.solve(self.information, self.leads)

    def variances(
        self,
        panel_only: bool,
        wanted: Callable[[Numbers], Numbers],
        losses: Terms | None = None,
        whole_rows: bool = True,
    ) -> Numbers:
        """`wanted` takes variances from the levels' covariance. `losses` are what each assessor
        takes with them when left out, where that is not `whole_rows` of their own."""
        losses = losses or self.terms

        def over(terms: Terms, unit: Codes) -> Numbers:
            return np.maximum(wanted(self._jackknife(terms, unit)), 0)

        by_video = over(self.terms, self.terms.video)
        if panel_only:
            return by_video
        by_assessor = over(losses, losses.assessor)
        by_both = over(losses, combine(losses.assessor, losses.video))
        # Assessors who share a row each answer for its noise, so their part alone overstates it.
        least = np.maximum(by_assessor, by_video) if whole_rows else by_video
        return np.maximum(by_assessor + by_video - by_both, least)

    def _jackknife(self, terms: Terms, unit: Codes) -> Numbers:
        """The levels' covariance, from the exact fit without each unit's terms in turn."""
        unit = np.unique(unit, return_inverse=True)[1]
        units, size = int(unit.max()) + 1, self.systems
        member = sparse.csr_array((np.ones(len(unit)), (unit, np.arange(len(unit)))))
        step = max(CELLS_AT_ONCE // size**2, 1)
        shifts = np.concatenate(
            [self._without(terms, member[start : start + step]) for start in range(0, units, step)]
        )
        shifts -= shifts.mean(axis=0)
        return np.asarray(shifts.T @ shifts * (units - 1) / units)

    def _without(self, terms: Terms, member: "sparse.csr_array[np.float64]") -> Numbers:
        size = self.systems
        rows = np.unique(member.indices)
        member, present = member[:, rows], terms.present[rows]
        lost = np.empty((member.shape[0], size, size))
        for system in range(size):
            pairs = present * terms.weighted[rows, system, None]
            lost[:, system] = -np.asarray(member @ pairs)
        lost[:, range(size), range(size)] += np.asarray(member @ terms.totals[rows])
        leads = self.leads - member @ terms.leads[rows]
        refitted = np.linalg.solve(self.information - lost, leads[..., None])[..., 0]
        return np.asarray(refitted - self.levels, np.float64)
