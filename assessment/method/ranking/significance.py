"""From captions' scores to an order of systems, with tests and clusters."""

from dataclasses import asdict, dataclass
from itertools import combinations

import numpy as np

from assessment.method.bulk_tests import in_batches, rank_sum_p, split_by
from assessment.method.columns import Codes, Flags, Numbers, means, optional, sums
from assessment.method.ranking import uncertainty
from assessment.method.ranking.caption_scores import Captions
from assessment.method.ranking.families import Families
from assessment.method.ranking.uncertainty import DECIMALS, Errors
from assessment.method.ranking.within_screens import Screens
from assessment.method.result import HumanScore, MarginFinding, Pair, Row, SystemScore
from captioning.support.significance import LEVEL

TIE = 1e-9
Rates = tuple[float | None, float | None, float | None]


@dataclass(frozen=True)
class Ranking:
    systems: tuple[SystemScore, ...]
    human: HumanScore | None
    pairs: tuple[Pair, ...]
    detectable_gap: float | None
    out_of_competition: tuple[HumanScore, ...] = ()


def rank(
    captions: Captions,
    errors: Errors,
    method: str,
    screens: Screens | None = None,
    families: Families | None = None,
    differing: float = 1.0,
) -> Ranking:
    """Wins are counted on `screens`, or else on videos. `differing` is the share of the videos that
    the ratings stand for: systems tie on the rest."""
    families = families or Families()
    gaps, order = errors.gaps(captions), best_first(captions, errors)
    size, systems_shown = len(gaps), captions.system_count + captions.apart
    by_video = np.full((len(captions.videos), size), np.nan, order="F")
    by_video[captions.video, captions.system] = captions.z

    def outcomes(first: int, second: int) -> Rates:
        of_systems = max(first, second) < systems_shown
        share = differing if of_systems else 1.0
        if screens and of_systems and screens.holds[[first, second]].all():
            return win_rates(screens.z[:, first] - screens.z[:, second], screens.weight, share)
        return win_rates(by_video[:, first] - by_video[:, second], np.ones(len(by_video)), share)

    rows = describe_rows(captions, errors, families)
    # Sorting each sample once here makes every rank-sum test on it far faster.
    samples = [np.sort(s) for s in split_by(captions.system, captions.z.round(DECIMALS), size)]

    def compare(matches: list[tuple[int, int]], corrected: bool) -> tuple[Pair, ...]:
        better, worse = np.array(matches, np.intp).reshape(-1, 2).T
        at, names = (better, worse), [(rows[i].name, rows[j].name) for i, j in matches]
        wilcoxon = in_batches(rank_sum_p, *([samples[s] for s in side] for side in at))
        p = single_p(captions, errors, at, families.margin)
        p = families.corrected(names, p) if corrected else families.uncorrected(p)
        if method != "guarded":
            p[0] = wilcoxon
        levels = np.array([families.level(*match) for match in names])
        halves = uncertainty.margin(errors.error[at], errors.freedom[at], levels)
        figures = gaps[at].tolist(), wilcoxon.tolist(), p.T.tolist(), halves.tolist()
        return tuple(
            Pair(
                match[0],
                match[1],
                gap,
                w,
                q[0],
                q[0] < LEVEL,
                *outcomes(*places),
                interval=(gap - half, gap + half) if np.isfinite(half) else None,
                within_margin=margin_finding(*q[1:]),
            )
            for places, match, gap, w, q, half in zip(matches, names, *figures, strict=True)
        )

    pairs = compare(list(combinations(order.tolist(), 2)), corrected=True)
    significant = np.array([pair.significant for pair in pairs], bool)
    systems = tuple(
        SystemScore(**asdict(rows[s]), cluster=cluster)
        for s, cluster in zip(order, find_clusters(len(order), significant), strict=True)
    )
    apart = []
    for own in range(captions.system_count, size):
        matches = [(own, s) if gaps[own, s] >= 0 else (s, own) for s in order.tolist()]
        apart.append(HumanScore(**asdict(rows[own]), pairs=compare(matches, corrected=False)))
    human = apart.pop() if captions.human else None
    apart.sort(key=lambda row: -row.z)
    gap = typical_detectable_gap(order, errors, method, families.share_of_error(len(pairs) or 1))
    return Ranking(systems, human, pairs, gap, tuple(apart))


def best_first(captions: Captions, errors: Errors) -> Codes:
    level = errors.shown_z(captions) if errors.levels is None else errors.levels
    return np.argsort(-level[: captions.system_count].round(DECIMALS), kind="stable")


def single_p(
    captions: Captions, errors: Errors, at: tuple[Codes, Codes], margin: float | None
) -> Numbers:
    """Three rows: each pair's own p for a gap, and for its first and its second being no worse."""
    gaps = errors.gaps(captions)[at]
    leads = np.array([gaps] if margin is None else [gaps, margin + gaps, margin - gaps])
    p = np.ones((3, len(gaps)))
    p[: len(leads)] = uncertainty.two_sided_p(
        leads, errors.error[at], errors.freedom[at], captions.pair_videos[at]
    )
    return p


def margin_finding(better_p: float, worse_p: float) -> MarginFinding | None:
    if better_p >= LEVEL:
        return None
    return "same" if worse_p < LEVEL else "no worse"


def win_rates(leads: Numbers, weights: Numbers, share: float = 1.0) -> Rates:
    """The shares of wins, ties and losses, among the leads that are not NaN."""
    parts = [float(weights @ which) for which in (leads > TIE, abs(leads) <= TIE, leads < -TIE)]
    if not any(parts):
        return None, None, None
    wins, ties, losses = (part / sum(parts) * share for part in parts)
    return wins, ties + (1 - share), losses


def describe_rows(
    captions: Captions, errors: Errors, families: Families | None = None
) -> list[Row]:
    families = families or Families()
    levels = np.array([families.level(name) for name in captions.names])
    margins = uncertainty.margin(np.diag(errors.error), np.diag(errors.freedom), levels)
    figures = zip(
        captions.names,
        means(captions.system, captions.raw).tolist(),
        errors.shown_z(captions).tolist(),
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


def typical_detectable_gap(
    systems: Codes, errors: Errors, method: str, share_of_error: float = 1.0
) -> float | None:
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
    gaps = uncertainty.detectable_gap(error[usable], freedom, method, len(systems), share_of_error)
    return optional(np.median(gaps))
