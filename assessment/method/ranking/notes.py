"""What a reader must know about a result, and what could not be checked for lack of data."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from assessment.method.ranking.caption_scores import Captions, Credits
from assessment.method.ranking.uncertainty import FEW_ASSESSORS, Errors
from assessment.method.rating_arrays import Ratings
from assessment.method.result import Verdict
from captioning.errors import count, name_some

NO_ASSESSORS = (
    "These scores were standardised and averaged elsewhere, and name no assessors. So no assessor "
    "could be checked, there is no split-half reliability, and the intervals and tests allow for "
    "videos alone: they hold for the panel that gave the ratings."
)


def on_filter(
    ratings: Ratings, verdicts: Sequence[Verdict], method: str, filter_name: str
) -> Iterator[str]:
    if not verdicts:
        return
    unchecked = sum(verdict.mismatch_p is None and verdict.kept for verdict in verdicts)
    if filter_name == "none":
        yield "The filter is off: assessors count whether or not they passed the controls."
    elif ratings.screen is not None and filter_name == "guarded":
        yield (
            "With several captions a screen, the controls show whether assessors watched, but not "
            "whether they mind small faults of wording. References stood among captions of other "
            "videos, which flatters the Human row."
        )
    elif not any(verdict.pairs for verdict in verdicts):
        yield (
            "No degraded caption was rated along with its original, so no assessor could be "
            "checked. If they were checked elsewhere, score the ratings file with the filter off "
            "(--keep-all)."
        )
    elif filter_name != method:
        yield (
            "These ratings have no mismatch controls, so assessors got the classic test, "
            "which cannot show whether they watched."
        )
    elif method == "guarded" and unchecked:
        yield (
            f"{count(unchecked, 'kept assessor')} rated no mismatch against a reference, and got "
            "the classic test, which cannot show whether they watched."
        )
    if undecided := sum(verdict.status == "undecided" for verdict in verdicts):
        yield f"Not counted, and not failed: {count(undecided, 'assessor')} with too few controls."
    if all(verdict.watched is None for verdict in verdicts):
        yield "Time against video length was not checked: the ratings do not give both."
    rated = ratings.of_kind("system", "repeat")
    kept = np.array([verdict.kept for verdict in verdicts])[ratings.assessor]
    lost = np.setdiff1d(ratings.system[rated], ratings.system[rated & kept])
    if kept.any() and len(lost):
        yield f"No kept assessor rated {name_some(ratings.systems[code] for code in lost)}."


def on_panel(credits: Credits, method: str, panel_only: bool = False) -> Iterator[str]:
    assessors = credits.assessor_count
    if assessors == 1:
        yield (
            "Only one assessor counts, so the result holds for that person alone, "
            "and there is no split-half reliability."
        )
    elif assessors and panel_only:
        yield (
            f"As asked, the intervals and tests allow for videos alone. They hold for these "
            f"{assessors} assessors: other people may prefer another system."
        )
    elif 1 < assessors < FEW_ASSESSORS and method == "guarded":
        yield (
            f"With only {assessors} kept assessors, intervals are wide and only a large gap can be "
            "shown. More people would help more than more videos. To ask what this panel alone "
            "prefers, choose “this panel only” (--panel-only)."
        )
    elif 1 < assessors < FEW_ASSESSORS:
        yield f"With only {assessors} kept assessors, a classic result holds for this panel alone."
    if assessors > 2 and (share := np.bincount(credits.assessor).max() / len(credits.z)) > 0.5:
        yield f"One assessor gave {share:.0%} of the counted ratings: the result rests on them."
    if method == "classic" and assessors:
        yield (
            "Classic tests are one-sided and uncorrected, and take captions to be independent, "
            "so they often find differences between equal systems."
        )


def on_captions(captions: Captions, errors: Errors) -> Iterator[str]:
    systems = captions.system_count
    if not systems:
        return
    spellings = Counter(name.casefold() for name in captions.names[:systems])
    if alike := [name for name in captions.names[:systems] if spellings[name.casefold()] > 1]:
        yield f"Names that differ only in case count as different systems: {name_some(alike)}."
    if errors.levels is not None:
        yield (
            "The order, the gaps and the tests come from comparing systems within screens, so a "
            "gap can differ a little from the difference of two z."
        )
    unmeasured = np.flatnonzero(np.isnan(np.diag(errors.error)))
    if len(unmeasured):
        yield (
            f"The error of {name_some(captions.names[code] for code in unmeasured)} is unknown, "
            "for want of a second video or assessor: no interval, and no guarded test."
        )
    videos = len(np.unique(captions.video[captions.system < systems]))
    fewest = int(captions.counts[:systems].argmin())
    if captions.counts[fewest] < videos:
        yield (
            f"The systems were not all rated on the same videos: of {videos:,}, "
            f"{captions.names[fewest]} has the fewest, {captions.counts[fewest]:,}."
        )
    yield "z depends on what else was rated, so it cannot be compared between campaigns."
