"""The error of each system's z, and of each gap, when ratings share assessors and videos.

It is the two-way cluster-robust variance, each part by the jackknife: that over assessors, plus
that over videos, less what both count, and never below either.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from assessment.method.columns import Codes, Numbers, combine, first_rows, ratio, sums
from assessment.method.ranking.caption_scores import Captions, Credits
from captioning.support.significance import LEVEL

POWER = 0.8
# Equal means must tie, in whatever order their ratings were summed.
DECIMALS = 12
NO_ERROR = 1e-7  # an error below this is zero, apart from rounding
FEWEST_ASSESSORS = 2  # to tell how people differ, and so to speak for more than one panel
FEW_ASSESSORS = 10  # under this, only a large gap can be shown


@dataclass(frozen=True, eq=False)
class Errors:
    """Square matrices: [i, j] is for the gap between two systems, and [i, i] for one's own z.

    An error is NaN where the data cannot give one.
    """

    error: Numbers
    freedom: Numbers
    # What the gaps between systems are taken from, where that is not their mean z.
    levels: Numbers | None = None
    # The z to show, where that is not the mean over captions.
    z: Numbers | None = None

    def shown_z(self, captions: Captions) -> Numbers:
        return captions.system_z if self.z is None else self.z

    def gaps(self, captions: Captions) -> Numbers:
        """[i, j] is how far i is above j."""
        z = self.shown_z(captions).round(DECIMALS)
        gaps = np.subtract.outer(z, z)
        if self.levels is not None:
            levels = self.levels.round(DECIMALS)
            gaps[: len(levels), : len(levels)] = np.subtract.outer(levels, levels)
        return gaps


def errors_over_videos(captions: Captions) -> Errors:
    """Errors that allow for videos alone, and so hold for this panel of assessors only."""
    return Errors(np.sqrt(video_variances(captions)), np.maximum(captions.pair_videos - 1.0, 1))


def errors_over_both(captions: Captions, credits: Credits) -> Errors:
    by_video = video_variances(captions)
    by_assessor, by_both = assessor_variances(captions, credits)
    variance = np.maximum(by_assessor + by_video - by_both, np.maximum(by_assessor, by_video))
    units = np.minimum(captions.pair_videos, effective_assessors(captions, credits))
    return Errors(np.sqrt(variance), np.maximum(units - 1, 1))


def effective_assessors(captions: Captions, credits: Credits) -> Numbers:
    """1/Σw² for each pair of systems, w being an assessor's share of the pair's ratings."""
    system = captions.system[credits.caption]
    products = cross_products(credits.assessor, system, np.ones(len(system)), len(captions.names))
    totals, squares = np.bincount(system), np.diag(products)
    both = np.add.outer(totals, totals).astype(np.float64)
    return ratio(both**2, np.add.outer(squares, squares) + 2 * products)


def video_variances(captions: Captions) -> Numbers:
    system = captions.system
    shift = ratio(captions.system_z[system] - captions.z, captions.counts[system] - 1)
    return jackknife(captions.video, system, shift, len(captions.names))


def assessor_variances(captions: Captions, credits: Credits) -> tuple[Numbers, Numbers]:
    """From leaving out each assessor, and from leaving out each assessor's ratings of one video.

    A caption that loses all its ratings leaves its system's mean.
    """
    opinion = combine(credits.assessor, credits.caption)
    rows = first_rows(opinion)
    assessor, caption = credits.assessor[rows], credits.caption[rows]
    system, z, ratings = captions.system[caption], captions.z[caption], captions.ratings[caption]
    left = ratings - np.bincount(opinion)
    without = ratio(z * ratings - sums(opinion, credits.z), left)
    change, lost = np.where(left > 0, without, captions.system_z[system]) - z, left == 0
    size, counts = len(captions.names), captions.counts[system]

    group = combine(assessor, system)
    rows = first_rows(group)
    shift = ratio(sums(group, change), counts[rows] - sums(group, lost))
    meeting = combine(assessor, captions.video[caption])
    return (
        jackknife(assessor[rows], system[rows], shift, size),
        jackknife(meeting, system, ratio(change, counts - lost), size),
    )


def jackknife(unit: Codes, system: Codes, shift: Numbers, size: int) -> Numbers:
    """Variances, from how far each system's z shifts when a unit is left out.

    A shift is NaN where nothing of the system was left, and so are that system's variances.
    """
    # A pair counts only the units that rated one of its two systems, so others cannot affect it.
    table = _by_unit(unit, system, shift, size)
    squares = over_pairs(_products(table), shared=2)
    table.data = np.ones(table.nnz)
    units = over_pairs(_products(table), shared=1)
    total = sums(system, shift, size)
    squared_total = over_pairs(np.outer(total, total), shared=2)
    return np.maximum((squares - squared_total / units) * (units - 1) / units, 0)


def over_pairs(products: Numbers, shared: int) -> Numbers:
    """ii + jj − shared × ij, with the diagonal as it was: 1 gives a union, 2 a difference."""
    own = np.diag(products)
    combined = np.add.outer(own, own) - shared * products
    np.fill_diagonal(combined, own)
    return combined


def cross_products(unit: Codes, system: Codes, values: Numbers, size: int) -> Numbers:
    return _products(_by_unit(unit, system, values, size))


def _by_unit(unit: Codes, system: Codes, values: Numbers, size: int) -> "sparse.csr_array[Any]":
    at = unit.astype(np.int32), system.astype(np.int32)
    return sparse.csr_array((values, at), shape=(unit.max(initial=0) + 1, size))


def _products(table: "sparse.csr_array[Any]") -> Numbers:
    return np.asarray((table.T @ table).toarray(), np.float64)


def t_above(chance: Numbers | float, freedom: Numbers | float) -> Numbers:
    """The t that is exceeded with this chance."""
    return -np.asarray(special.stdtrit(freedom, chance), np.float64)


def margin(error: Numbers, freedom: Numbers, level: Numbers | float = LEVEL) -> Numbers:
    """Half the width of a 95% interval. Looks make `level` stricter."""
    return np.asarray(error * t_above(level / 2, freedom))


def two_sided_p(gap: Numbers, error: Numbers, freedom: Numbers, videos: Codes) -> Numbers:
    """The t-test's p. It is 1 where there is no gap, or no error to measure it against."""
    p = 2 * special.stdtr(freedom, -gap / np.maximum(error, NO_ERROR))
    # A gap that is the same on every video has no t statistic, so use the sign test.
    p = np.where(error <= NO_ERROR, 0.5 ** (videos - 1), p)
    return np.where((gap > NO_ERROR) & np.isfinite(p), p, 1.0)


def detectable_gap(
    error: Numbers, freedom: Numbers, method: str, systems: int, share_of_error: float = 1.0
) -> Numbers:
    """The true gap that the method's test finds in 80% of studies.

    Guarded's pair is taken to face Holm's strictest level, as it does when no other gap is real.
    """
    if method == "classic":
        # A rank-sum test has 3/π of a t-test's efficiency on normal scores.
        level, error = LEVEL, error * np.sqrt(np.pi / 3)
    else:
        level = share_of_error * LEVEL / (systems * (systems - 1))
    critical = t_above(level, freedom)
    # Only the noncentral t is close enough with few degrees of freedom.
    return np.asarray(error * special.nctdtrinc(freedom, 1 - POWER, critical))
