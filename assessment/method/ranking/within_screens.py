"""Gaps from within screens: least squares for z = the system's level + the screen's.

A screen's term takes up its video, its assessor's mood and the effect of who else is on it. The
jackknife leaves out whole assessors or videos, and so whole screens.

Screens are weighted so that every video counts equally for every pair of systems. Otherwise the
videos on which systems give the same caption, which take fewer screens, would count for more or
less than the rest, and equal systems would differ.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from assessment.method.columns import Codes, Numbers, combine, first_rows, means, ratio, sums
from assessment.method.ranking.caption_scores import Captions, Credits
from assessment.method.ranking.uncertainty import Errors, over_pairs

# Keeps the equations solvable when leaving a unit out cuts a system off.
RIDGE = 1e-9
CELLS_AT_ONCE = 2_000_000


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


def screens_in(captions: Captions, credits: Credits) -> Screens | None:
    """None unless most ratings were given beside others, in screens that link all the systems."""
    systems = captions.system_count + captions.apart
    system = captions.system[credits.caption]
    rows = np.flatnonzero(system < systems)
    if credits.screen is None or credits.rating is None or systems < 2 or not len(rows):
        return None
    screen, rating = (combine(codes[rows]) for codes in (credits.screen, credits.rating))
    caption, system = combine(credits.caption[rows]), system[rows]
    video, assessor = captions.video[credits.caption[rows]], credits.assessor[rows]

    def table(group: Codes) -> Numbers:
        cells = means(group * systems + system, credits.z[rows], (group.max() + 1) * systems)
        return cells.reshape(-1, systems)

    z = table(screen)
    present = np.isfinite(z)
    accompanied = present[present.sum(axis=1) > 1]
    linked = connected_components(accompanied.T.astype(float) @ accompanied)[0] == 1
    if not linked or 2 * accompanied.sum() < present.sum():
        return None
    sharers = np.bincount(rating)
    apart, alike = _pair_weights(video, screen, caption, 1 / sharers[rating], systems)
    own, shared = first_rows(screen), first_rows(rating)[sharers > 1]
    both = np.concatenate([own, shared])
    return Screens(
        z=np.concatenate([z, table(rating)[sharers > 1]]),
        weight=np.concatenate([apart[video[own]], (alike - apart)[video[shared]]]),
        assessor=assessor[both],
        video=video[both],
    )


def _pair_weights(
    video: Codes, screen: Codes, caption: Codes, share: Numbers, systems: int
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
    model = _Model(screens.z, screens.weight)
    variance = by_video = model.jackknife(screens.video)
    if not panel_only:
        by_assessor = model.jackknife(screens.assessor)
        by_both = model.jackknife(combine(screens.assessor, screens.video))
        variance = np.maximum(by_assessor + by_video - by_both, np.maximum(by_assessor, by_video))
    error, size = errors.error.copy(), len(variance)
    # What has no error by plain means, for want of a second video or assessor, has none here.
    replaced = np.isfinite(error[:size, :size]) & ~np.eye(size, dtype=bool)
    error[:size, :size][replaced] = np.sqrt(variance[replaced])
    return replace(errors, error=error, levels=model.levels)


class _Model:
    def __init__(self, z: Numbers, weight: Numbers) -> None:
        self.present = np.isfinite(z).astype(np.float64)
        self.weighted = self.present * weight[:, None]
        sizes = self.present.sum(axis=1, keepdims=True)
        # For each system on a screen: the weight of its pairs, and their weighted leads.
        self.totals = self.weighted * sizes
        self.leads = self.totals * np.nan_to_num(z - np.nanmean(z, axis=1, keepdims=True))
        self.systems = z.shape[1]
        information = np.diag(self.totals.sum(axis=0)) - self.weighted.T @ self.present
        # Adding a constant fixes the levels' sum at zero.
        self.information = information + 1 / self.systems + RIDGE * np.eye(self.systems)
        self.levels = np.linalg.solve(self.information, self.leads.sum(axis=0))

    def jackknife(self, unit: Codes) -> Numbers:
        """The variance of each gap, from the exact fit without each unit's screens in turn."""
        unit = np.unique(unit, return_inverse=True)[1]
        units, size = int(unit.max()) + 1, self.systems
        member = sparse.csr_array((np.ones(len(unit)), (unit, np.arange(len(unit)))))
        step = max(CELLS_AT_ONCE // size**2, 1)
        shifts = np.concatenate(
            [self._without(member[start : start + step]) for start in range(0, units, step)]
        )
        shifts -= shifts.mean(axis=0)
        return np.maximum(over_pairs(shifts.T @ shifts, shared=2) * (units - 1) / units, 0)

    def _without(self, member: "sparse.csr_array[np.float64]") -> Numbers:
        size = self.systems
        screens = np.unique(member.indices)
        member, present = member[:, screens], self.present[screens]
        lost = np.empty((member.shape[0], size, size))
        for system in range(size):
            pairs = present * self.weighted[screens, system, None]
            lost[:, system] = -np.asarray(member @ pairs)
        lost[:, range(size), range(size)] += np.asarray(member @ self.totals[screens])
        leads = self.leads.sum(axis=0) - member @ self.leads[screens]
        refitted = np.linalg.solve(self.information - lost, leads[..., None])[..., 0]
        return np.asarray(refitted - self.levels, np.float64)
