"""From the z of one question, or of the mean over questions, to systems' levels and errors."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from assessment.method.columns import Flags, Numbers, combine, first_rows, means
from assessment.method.ranking import uncertainty
from assessment.method.ranking.across_stages import cells_of, with_stage_levels
from assessment.method.ranking.caption_scores import Captions, Credits, average_ratings
from assessment.method.ranking.uncertainty import Errors
from assessment.method.ranking.within_screens import Screens, screens_in, with_screen_gaps
from assessment.method.rating_arrays import Ratings


@dataclass(frozen=True, eq=False)
class Rules:
    """Whose ratings count, and what the errors allow for."""

    kept: Flags
    guarded: bool = True
    panel_only: bool = False
    human: bool = True
    roles: Mapping[str, str] = field(default_factory=dict)
    joined: Mapping[str, int] = field(default_factory=dict)
    # Where only the videos on which systems differ are rated: how many do, of how many.
    differences: tuple[int, int] | None = None

    def shown(self, ratings: Ratings) -> Flags:
        """The rows that count towards a row of the table. The rest of a late system's round only
        ties it in."""
        if ratings.stage is None:
            return np.ones(len(ratings.score), bool)
        newcomer = np.isin(ratings.systems, list(self.joined))[ratings.system]
        return (ratings.stage >= 0) | (newcomer & ratings.of_kind("system", "repeat"))

    def errors(self, captions: Captions, credits: Credits) -> Errors:
        if self.guarded and credits.assessor_count > 1 and not self.panel_only:
            return uncertainty.errors_over_both(captions, credits)
        return uncertainty.errors_over_videos(captions)


@dataclass(frozen=True, eq=False)
class Estimate:
    ratings: Ratings
    z: Numbers
    captions: Captions
    credits: Credits
    errors: Errors
    screens: Screens | None
    panel_only: bool  # as asked, or because there is only one assessor
    across_stages: bool  # whether the model has linked rounds that rated different systems

    @cached_property
    def gaps(self) -> Numbers:
        return self.errors.gaps(self.captions)


def estimate(ratings: Ratings, z: Numbers, rules: Rules) -> Estimate:
    counted = None if ratings.stage is None else rules.shown(ratings)
    captions, credits = average_ratings(ratings, z, rules.kept, rules.human, rules.roles, counted)
    panel_only = rules.panel_only or (rules.guarded and credits.assessor_count == 1)
    errors = rules.errors(captions, credits)
    screens = screens_in(captions, credits, rules.joined)
    if screens and rules.guarded:
        errors = with_screen_gaps(errors, screens, panel_only)
    staged = None
    if ratings.stage is not None and captions.system_count:
        names = captions.names[: captions.system_count + captions.apart]
        cells, by_video = cells_of(ratings, z, rules.kept, names), panel_only or not rules.guarded
        staged = with_stage_levels(errors, captions, cells, screens, rules.joined, by_video)
        errors = staged or errors
    if rules.differences and captions.system_count:
        errors = _over_all_videos(errors, captions, *rules.differences)
    return Estimate(ratings, z, captions, credits, errors, screens, panel_only, staged is not None)


def _over_all_videos(errors: Errors, captions: Captions, differing: int, videos: int) -> Errors:
    """Every gap is zero on the other videos. Their share is itself a sample's."""
    size, share = captions.system_count + captions.apart, differing / videos
    z, error = errors.shown_z(captions).copy(), errors.error.copy()
    gaps = errors.gaps(captions)[:size, :size]
    error[:size, :size] = np.hypot(
        share * error[:size, :size], gaps * np.sqrt(share * (1 - share) / videos)
    )
    z[:size] = z[:size].mean() + share * (z[:size] - z[:size].mean())
    levels = None if errors.levels is None else share * errors.levels
    return Errors(error, errors.freedom, levels, z)


def without_agreed_videos(ratings: Ratings) -> Flags:
    """The rows but for captions that every system gave, which a control screen may have shown."""
    credited = ratings.of_kind("system", "repeat")
    rows = np.flatnonzero(credited)
    rows = rows[first_rows(combine(ratings.rating[rows], ratings.system[rows]))]
    sharers = np.bincount(ratings.rating[rows], minlength=len(credited))[ratings.rating]
    return ~credited | (sharers < len(np.unique(ratings.system[rows])))


def by_question(ratings: Ratings, z: Numbers, rules: Rules) -> tuple[Estimate, dict[str, Estimate]]:
    """The overall estimate, and each question's if there are several.

    An item's answers become one rating, so that they are never taken to be independent.
    """
    if len(ratings.questions) == 1:
        return estimate(ratings, z, rules), {}
    own = {
        name: estimate(ratings.take(rows), z[rows], rules)
        for code, name in enumerate(ratings.questions)
        for rows in [ratings.question == code]
    }
    cell, size = combine(ratings.item, ratings.system), len(ratings.questions)
    counted = rules.kept[ratings.assessor] & ratings.of_kind("system", "repeat")
    complete = (np.bincount(cell)[cell[counted]] == size).all()

    def over_questions(values: Numbers) -> Numbers:
        if complete:
            return means(cell, values)
        # Or an item would gain by lacking the answer to a question that people score low.
        usual = means(ratings.question[counted], values[counted], size)
        return means(cell, values - np.nan_to_num(usual - np.nanmean(usual))[ratings.question])

    items = ratings.take(first_rows(cell))
    items = replace(
        items, score=over_questions(ratings.score), rating=items.item, once=items.item_once
    )
    overall = estimate(items, over_questions(z), rules)
    if not complete and all(one.captions.names == overall.captions.names for one in own.values()):
        mean = np.mean([one.errors.shown_z(one.captions) for one in own.values()], axis=0)
        overall = replace(overall, errors=replace(overall.errors, z=mean))
    return overall, own
