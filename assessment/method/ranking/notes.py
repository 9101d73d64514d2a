"""What a reader must know about a result, and what could not be checked for lack of data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np
import pandas as pd

from assessment.method import columns
from assessment.method.columns import renumber
from assessment.method.ranking.caption_scores import Captions, Credits
from assessment.method.ranking.estimates import Estimate, Rules
from assessment.method.ranking.families import Families
from assessment.method.ranking.uncertainty import FEW_ASSESSORS, Errors
from assessment.method.rating_arrays import Ratings
from assessment.method.result import Pair, Verdict
from assessment.method.result.descriptions import Lengths
from assessment.method.result.looks import Course
from captioning.errors import count, name_some
from captioning.support.significance import LEVEL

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
    elif ratings.of_kind("planted", "shortened").any() and filter_name == "guarded":
        pass  # long descriptions have controls of their own, and no degraded captions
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
    lost = np.setdiff1d(
        renumber(ratings.system[rated])[0], renumber(ratings.system[rated & kept])[0]
    )
    if kept.any() and len(lost):
        yield f"No kept assessor rated {name_some(ratings.systems[code] for code in lost)}."


def on_panel(
    credits: Credits, method: str, panel_only: bool = False, in_rounds: bool = False
) -> Iterator[str]:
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
            "shown. More people would help more than more videos."
        ) + " To ask what this panel alone prefers, choose “this panel only” (--panel-only)." * (
            not in_rounds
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


def on_captions(captions: Captions, errors: Errors, across_stages: bool = False) -> Iterator[str]:
    systems = captions.system_count
    if not systems:
        return
    spellings = Counter(name.casefold() for name in captions.names[:systems])
    if alike := [name for name in captions.names[:systems] if spellings[name.casefold()] > 1]:
        yield f"Names that differ only in case count as different systems: {name_some(alike)}."
    if errors.levels is not None and not across_stages:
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
    videos = len(renumber(captions.video[captions.system < systems])[0])
    fewest = int(captions.counts[:systems].argmin())
    if captions.counts[fewest] < videos and not across_stages:
        yield (
            f"The systems were not all rated on the same videos: of {videos:,}, "
            f"{captions.names[fewest]} has the fewest, {captions.counts[fewest]:,}."
        )
    yield "z depends on what else was rated, so it cannot be compared between campaigns."


def on_questions(frame: pd.DataFrame, ratings: Ratings, headline: str | None) -> Iterator[str]:
    if len(ratings.questions) > 1:
        yield (
            f"The overall score is the mean over {count(len(ratings.questions), 'question')}. Each "
            "question's tests are corrected for its own pairs alone, so the headline rests on "
            + (f"{headline}, as chosen." if headline else "the overall score.")
        )
    elif sum(map(bool, columns.encode(frame, "question")[1])) > 1:
        yield (
            "The column `question` is passed over, since it does not name questions that the same "
            "captions or videos were rated on."
        )


def on_stages(found: Estimate, rules: Rules) -> Iterator[str]:
    if found.across_stages:
        yield (
            "The rounds did not all rate the same systems. So z comes from comparing systems "
            "within screens or videos, on the scale of the first round. Raw scores are plain "
            "means, and cannot be compared between systems that were rated in different rounds."
        )
    elif found.ratings.stage is not None and found.captions.system_count:
        yield (
            "The rounds did not all rate the same systems, and the kept ratings do not link them "
            "all. So z is a plain mean, and gaps between rounds are not to be trusted."
        )
    if late := [name for name in found.captions.names if name in rules.joined]:
        yield (
            f"{name_some(late)} joined late. The tests of those who join together are a new "
            "family, with a 5% chance of a false difference of its own. Ratings that only tie them "
            "in do not count towards the other systems."
        )
    if rules.differences:
        differing, videos = rules.differences
        yield (
            f"Only videos on which the systems differ were rated: {differing:,} of {videos:,} do. "
            "Gaps, and each z's distance from the systems' mean, are scaled to all the videos. "
            "That mean, the raw scores and the rates of errors are of the rated videos alone."
        )


def on_looks(found: Estimate, families: Families, pairs: Sequence[Pair]) -> Iterator[str]:
    if not (course := families.course):
        return
    yield (
        f"{course.summary} The tests are those of the looks as they were made, and both they and "
        "the intervals allow for every look."
    )
    if any(look.settled and look.videos < course.videos for look in course.looks):
        yield "A gap that was settled early tends to be too large: luck helped to settle it."
    if (
        course.ended
        and course.looks
        and course.looks[-1].ratings != founders_ratings(found, course)
    ):
        yield (
            "The ratings that count have changed since the last look. Scores, gaps and intervals "
            "follow them. They can take a look's finding away, but add none."
        )
    above, place = families.by_looks[0], {name: at for at, name in enumerate(families.founders)}
    for pair in pairs:
        for one, other in permutations({pair.better, pair.worse} & place.keys(), 2):
            if above[place[one], place[other]] < LEVEL and (
                one != pair.better or not pair.significant
            ):
                yield (
                    f"A look found {one} above {other}, but the ratings that now count do not "
                    "bear that out. So no difference between them is claimed."
                )


def founders_ratings(found: Estimate, course: Course) -> int:
    captions = found.captions
    return int(captions.ratings[np.isin(captions.names, course.systems)[captions.system]].sum())


def on_lengths(lengths: Lengths | None) -> Iterator[str]:
    if not lengths or not lengths.pairs:
        return
    if lengths.per_doubling is None:
        yield "Lengths vary too little, or over too few videos, to tell how scores go with them."
    elif apart := [f"{p.better} and {p.worse}" for p in lengths.pairs if p.gap is None]:
        yield (
            "These pairs' lengths do not overlap enough to tell their gap at equal length: "
            f"{name_some(apart)}."
        )
