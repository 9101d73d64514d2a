"""Gaps from within screens: least squares for z = the system's level + the screen's.

A screen's term takes up its video, its assessor's mood and the effect of who else is on it. The
jackknife leaves out whole assessors or videos, and so whole screens.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from assessment.method.columns import Codes, Numbers, combine, first_rows, means
from assessment.method.ranking.caption_scores import Captions, Credits
from assessment.method.ranking.uncertainty import Errors, over_pairs

# Keeps the equations solvable when leaving a unit out cuts a system off.
RIDGE = 1e-9
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Screens:
    """A row for each screen, and a column for each system but the Human row."""

    z: Numbers  # NaN where the system was not on it
    assessor: Codes
    video: Codes


def screens_in(captions: Captions, credits: Credits) -> Screens | None:
    """None unless most ratings were given beside others, in screens that link all the systems."""
    systems = captions.system_count + captions.apart
    system = captions.system[credits.caption]
    rows = np.flatnonzero(system < systems)
    if credits.screen is None or systems < 2 or not len(rows):
        return None
    screen = np.unique(credits.screen[rows], return_inverse=True)[1]
    cells = means(screen * systems + system[rows], credits.z[rows], (screen.max() + 1) * systems)
    z = cells.reshape(-1, systems)
    present = np.isfinite(z)
    accompanied = present[present.sum(axis=1) > 1]
    linked = connected_components(accompanied.T.astype(float) @ accompanied)[0] == 1
    if not linked or 2 * accompanied.sum() < present.sum():
        return None
    first = rows[first_rows(screen)]
    return Screens(z, credits.assessor[first], captions.video[credits.caption[first]])


def with_screen_gaps(errors: Errors, screens: Screens, panel_only: bool) -> Errors:
    """Gaps between systems, and their errors, become the model's. A system's own error stays."""
    model = _Model(screens.z)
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
    def __init__(self, z: Numbers) -> None:
        self.present = np.isfinite(z).astype(np.float64)
        self.sizes = self.present.sum(axis=1)
        self.centred = np.nan_to_num(z - np.nanmean(z, axis=1, keepdims=True))
        self.systems = z.shape[1]
        shares = self.present / self.sizes[:, None]
        information = np.diag(self.present.sum(axis=0)) - shares.T @ self.present
        # Adding a constant fixes the levels' sum at zero.
        self.information = information + 1 / self.systems + RIDGE * np.eye(self.systems)
        self.levels = np.linalg.solve(self.information, self.centred.sum(axis=0))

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
            shares = present * (present[:, system] / self.sizes[screens])[:, None]
            lost[:, system] = -(member @ shares)
        lost[:, range(size), range(size)] += np.asarray(member @ present)
        totals = self.centred.sum(axis=0) - member @ self.centred[screens]
        refitted = np.linalg.solve(self.information - lost, totals[..., None])[..., 0]
        return np.asarray(refitted - self.levels, np.float64)
