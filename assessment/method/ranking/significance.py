"""From captions' scores to an order of systems, with tests and clusters."""

from dataclasses import asdict, dataclass
from itertools import combinations

import numpy as np

from assessment.method.bulk_tests import in_batches, rank_sum_p, split_by
from assessment.method.columns import Codes, Flags, Numbers, means, optional, sums
from assessment.method.ranking import uncertainty
from assessment.method.ranking.caption_scores import Captions
from assessment.method.ranking.uncertainty import Errors
from assessment.method.ranking.within_screens import Screens
from assessment.method.result import HumanScore, Pair, Row, SystemScore
from captioning.support.significance import LEVEL, holm

# Equal means must tie, in whatever order their ratings were summed.
DECIMALS = 12
TIE = 1e-9


@dataclass(frozen=True)
class Ranking:
    systems: tuple[SystemScore, ...]
    human: HumanScore | None
    pairs: tuple[Pair, ...]
    detectable_gap: float | None
    out_of_competition: tuple[HumanScore, ...] = ()


def rank(
    captions: Captions, errors: Errors, method: str, screens: Screens | None = None
) -> Ranking:
    """Wins are counted on `screens`, or else on videos."""
    z = captions.system_z.round(DECIMALS)
    level = z if errors.levels is None else errors.levels.round(DECIMALS)
    order = np.argsort(-level[: captions.system_count], kind="stable")
    by_video = np.full((len(captions.videos), len(z)), np.nan, order="F")
    by_video[captions.video, captions.system] = captions.z

    def gap_of(first: int, second: int) -> float:
        own = level if max(first, second) < len(level) else z
        return float(own[first] - own[second])

    def outcomes(first: int, second: int) -> tuple[float | None, ...]:
        if screens is None or max(first, second) >= len(screens.z.T):
            return win_rates(by_video[:, first] - by_video[:, second], np.ones(len(by_video)))
        return win_rates(screens.z[:, first] - screens.z[:, second], screens.weight)

    rows = describe_rows(captions, errors)
    # Sorting each sample once here makes every rank-sum test on it far faster.
    samples = [np.sort(s) for s in split_by(captions.system, captions.z.round(DECIMALS), len(z))]

    def compare(matches: list[tuple[int, int]], corrected: bool) -> tuple[Pair, ...]:
        better, worse = np.array(matches, np.intp).reshape(-1, 2).T
        gaps, at = np.array([gap_of(*match) for match in matches]), (better, worse)
        p = wilcoxon = in_batches(rank_sum_p, *([samples[s] for s in side] for side in at))
        if method == "guarded":
            p = uncertainty.two_sided_p(
                gaps, errors.error[at], errors.freedom[at], captions.pair_videos[at]
            )
            p = holm(p) if corrected else p
        return tuple(
            Pair(
                rows[i].name,
                rows[j].name,
                float(gap),
                float(w),
                float(q),
                bool(q < LEVEL),
                *outcomes(i, j),
            )
            for (i, j), gap, w, q in zip(matches, gaps, wilcoxon, p, strict=True)
        )

    pairs = compare(list(combinations(order.tolist(), 2)), corrected=True)
    significant = np.array([pair.significant for pair in pairs], bool)
    systems = tuple(
        SystemScore(**asdict(rows[s]), cluster=cluster)
        for s, cluster in zip(order, find_clusters(len(order), significant), strict=True)
    )
    apart = []
    for own in range(captions.system_count, len(z)):
        matches = [(own, s) if gap_of(own, s) >= 0 else (s, own) for s in order.tolist()]
        apart.append(HumanScore(**asdict(rows[own]), pairs=compare(matches, corrected=False)))
    human = apart.pop() if captions.human else None
    apart.sort(key=lambda row: -row.z)
    gap = typical_detectable_gap(order, errors, method)
    return Ranking(systems, human, pairs, gap, tuple(apart))


def win_rates(leads: Numbers, weights: Numbers) -> tuple[float | None, ...]:
    """The shares of wins, ties and losses, among the leads that are not NaN."""
    parts = [float(weights @ which) for which in (leads > TIE, abs(leads) <= TIE, leads < -TIE)]
    return tuple(part / sum(parts) if any(parts) else None for part in parts)


def describe_rows(captions: Captions, errors: Errors) -> list[Row]:
    margins = uncertainty.margin(np.diag(errors.error), np.diag(errors.freedom))
    figures = zip(
        captions.names,
        means(captions.system, captions.raw).tolist(),
        captions.system_z.tolist(),
        margins.tolist(),
        captions.counts.tolist(),
        sums(captions.system, captions.ratings.astype(np.float64)).tolist(),
        strict=True,
    )
    return [
        Row(name, raw, z, (z - half, z + half) if np.isfinite(half) else None, count, int(ratings))
        for name, raw, z, half, count, ratings in figures
    ]


def find_clusters(size: int, significant: Flags) -> list[int]:
    """A cluster ends where all above beat all below. The pairs come best first."""
    beats = np.zeros((size, size), bool)
    beats[np.triu_indices(size, 1)] = significant
    # Nothing stands above the first system, so it starts a cluster too.
    starts = [beats[:place, place:].all() for place in range(size)]
    return [int(cluster) for cluster in np.cumsum(starts)]


def typical_detectable_gap(systems: Codes, errors: Errors, method: str) -> float | None:
    """The median over the pairs of systems that can be tested and do not share every caption."""
    i, j = (systems[places] for places in np.triu_indices(len(systems), 1))
    error = errors.error[i, j]
    usable = error > uncertainty.NO_ERROR
    if not usable.any():
        return None
    if method == "classic":
        # The rank-sum test does not pair captions by video.
        error = np.hypot(errors.error[i, i], errors.error[j, j])
    freedom = errors.freedom[i, j][usable]
    gaps = uncertainty.detectable_gap(error[usable], freedom, method, len(systems))
    return optional(np.median(gaps))
