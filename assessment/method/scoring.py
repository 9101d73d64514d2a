"""Ratings in, a result out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np
import pandas as pd

from assessment.method import columns
from assessment.method.design import check_method
from assessment.method.quality.reliability import choose_filter, reach_verdicts
from assessment.method.questions import OVERALL
from assessment.method.ranking import notes, uncertainty
from assessment.method.ranking.agreement import agreement
from assessment.method.ranking.caption_scores import check_captions
from assessment.method.ranking.estimates import Estimate, Rules, by_question, without_agreed_videos
from assessment.method.ranking.families import Families
from assessment.method.ranking.length import lengths
from assessment.method.ranking.marked_errors import error_rates
from assessment.method.ranking.significance import rank
from assessment.method.ranking.split_half import split_half
from assessment.method.ranking.stages import in_stages, on_first_scale
from assessment.method.rating_arrays import Ratings, check_ratings
from assessment.method.result import Result, Verdict
from assessment.method.result.looks import MEAN, Course
from assessment.method.signature import (
    LOOKS,
    PANEL_ONLY,
    Overrule,
    Role,
    differences_in,
    recorded_course,
    recorded_joinings,
    recorded_overrules,
    recorded_roles,
    recorded_settings,
    sign,
)
from captioning.errors import UserError, name_some

__all__ = ["Overrule", "Result", "score", "score_captions"]


def score(
    ratings: pd.DataFrame,
    method: str = "guarded",
    keep_all: bool = False,
    overrules: Mapping[str, Overrule] | None = None,
    settings: Mapping[str, str] | None = None,
    human: bool = True,
    panel_only: bool = False,
    roles: Mapping[str, str] | None = None,
    headline: str | None = None,
    margin: float | None = None,
) -> Result:
    """Filter the assessors, standardise their scores, and rank and test the systems.

    `ratings` has the columns assessor, hit, system, video, kind and score, and may have the
    others of a ratings file. `overrules` (by assessor) and `settings` (such as design and sound)
    show in the signature, and add to those that `write_ratings` put in columns.
    There is no Human row with `human=False`, or where a column `anchor` names a system.

    With `panel_only`, the tests ask what these assessors prefer, and not what people would. They
    then allow for videos alone, and the headline and signature say so. `roles` gives a `Role` to
    any system that is not to compete, as a column `role` does.

    `headline` names the question that the headline rests on, in place of the overall score. With a
    `margin` in z, pairs are also tested for being no worse, or the same, within it. Both must be
    chosen before the ratings are seen, and may be `settings` instead.
    """
    options = method, keep_all, overrules, settings, human, panel_only, roles, headline, margin
    course = recorded_course(ratings)
    return measure(ratings, course, *options).result(course)


@dataclass(frozen=True, eq=False)
class Measured:
    """A study up to its tests, which in rounds depend on the look that is taken at it."""

    method: str
    filter_name: str
    overrules: Mapping[str, Overrule]
    settings: Mapping[str, str]
    rules: Rules
    verdicts: tuple[Verdict, ...]
    notes: tuple[str, ...]
    # By question where there are several, and the overall one under `MEAN`.
    estimates: Mapping[str, Estimate]
    headline: str | None
    margin: float | None

    @property
    def decisive(self) -> str:
        return self.headline if self.headline and self.headline in self.estimates else MEAN

    def families(self, course: Course | None, question: str) -> Families:
        sidelined = [name for name, role in self.rules.roles.items() if role != Role.COMPETING]
        return Families(self.margin, self.rules.joined, course, question, sidelined)

    def result(self, course: Course | None) -> Result:
        own = {name: self._of_question(name, course) for name in self.estimates}
        overall, found = own.pop(MEAN), self.estimates[MEAN]
        rates = error_rates(found.ratings, self.rules, self.families(course, MEAN))
        rows = (*overall.systems, *overall.out_of_competition)
        marks = tuple(rates[row.name] for row in rows if row.name in rates)
        if not own and found.ratings.questions != [OVERALL]:
            own = {name: replace(overall, question=name) for name in found.ratings.questions}
        return replace(
            overall,
            notes=(*self.notes, *overall.notes),
            questions=own,
            headline_question=self.headline,
            marks=marks,
        )

    def _of_question(self, question: str, course: Course | None) -> Result:
        found, rules, families = (
            self.estimates[question],
            self.rules,
            self.families(course, question),
        )
        captions, tests = found.captions, "guarded" if rules.guarded else "classic"
        differing, videos = rules.differences or (1, 1)
        ranking = rank(captions, found.errors, tests, found.screens, families, differing / videos)
        by_length = lengths(found, rules, families, ranking.pairs)
        settings = {**self.settings, **(course.fields if course else {})}
        return Result(
            method=str(self.method),
            signature=sign(self.method, self.filter_name, self.overrules, settings, rules.roles),
            systems=ranking.systems,
            human=ranking.human,
            pairs=ranking.pairs,
            assessors=self.verdicts,
            split_half=split_half(captions, found.credits),
            detectable_gap=ranking.detectable_gap,
            notes=(
                *notes.on_looks(found, families, ranking.pairs),
                *notes.on_stages(found, rules),
                *notes.on_panel(found.credits, tests, found.panel_only, course is not None),
                *notes.on_lengths(by_length),
                *notes.on_captions(captions, found.errors, found.across_stages),
            ),
            captions=captions.to_frame(),
            panel_only=found.panel_only,
            out_of_competition=ranking.out_of_competition,
            agreement=agreement(found.ratings, found.z, rules.kept),
            question=question or None,
            lengths=by_length,
            margin=self.margin,
            rounds=course,
            late=tuple(name for name in captions.names if name in rules.joined),
        )


def measure(
    ratings: pd.DataFrame,
    course: Course | None,
    method: str = "guarded",
    keep_all: bool = False,
    overrules: Mapping[str, Overrule] | None = None,
    settings: Mapping[str, str] | None = None,
    human: bool = True,
    panel_only: bool = False,
    roles: Mapping[str, str] | None = None,
    headline: str | None = None,
    margin: float | None = None,
) -> Measured:
    """`course` is the study's rounds so far. The other arguments are those of `score`."""
    check_method(method)
    checked = check_ratings(ratings)
    overrules = {**recorded_overrules(ratings), **(overrules or {})}
    overrules = {name: overrules[name] for name in checked.assessors if name in overrules}
    settings = {**recorded_settings(ratings), **(settings or {})}
    roles = _checked_roles(ratings, checked.systems, roles)
    human = human and not any(columns.encode(ratings, "anchor")[1])
    if "until" in settings and not course and len(ratings):
        raise UserError(
            f"these ratings were collected in rounds, but lack the column `{LOOKS}`, without which "
            "the tests cannot allow for them. Export them again."
        )

    z = checked.standardise(method)
    filter_name = choose_filter(checked, method, keep_all)
    verdicts = reach_verdicts(checked, z, filter_name, overrules)
    kept = np.array([verdict.kept for verdict in verdicts], bool)
    withdrawn = [name for name, role in roles.items() if role == Role.WITHDRAWN]
    staged, joined = in_stages(checked, recorded_joinings(ratings), withdrawn, course)
    if staged.stage is not None:
        z = on_first_scale(staged, method, kept, joined)
    if differences := differences_in(settings):
        if joined:
            raise UserError(
                f"{name_some(joined)} cannot join a study of differences alone, which says nothing "
                "of the videos where the others agree."
            )
        rows = without_agreed_videos(staged)
        staged, z = staged.take(rows), z[rows]

    panel_only = panel_only or settings.get("panel") == PANEL_ONLY["panel"]
    if course and course.looks:
        if panel_only and not course.panel_only:
            raise UserError("the looks tested people in general, so that cannot change afterwards.")
        panel_only = course.panel_only
    headline, margin = _chosen_beforehand(checked, settings, course, headline, margin)
    settings = {k: v for k, v in settings.items() if k not in ("panel", "headline", "margin")}
    fields = {
        "questions": ", ".join(checked.questions) * (len(checked.questions) > 1),
        "headline": headline,
        "margin": margin and f"{margin:g}",
        "late": "; ".join(f"{name}={number}" for name, number in sorted(joined.items())),
    }
    settings |= (PANEL_ONLY if panel_only else {}) | {k: str(v) for k, v in fields.items() if v}
    # The classic tests cannot allow for looks.
    guarded = method == "guarded" or course is not None
    rules = Rules(kept, guarded, panel_only, human, roles, joined, differences)
    overall, by_name = by_question(staged, z, rules)
    remarks = (
        *notes.on_filter(checked, verdicts, method, filter_name),
        *notes.on_questions(ratings, checked, headline),
    )
    estimates = {MEAN: overall, **by_name}
    basis = method, filter_name, overrules, settings, rules, tuple(verdicts), remarks
    return Measured(*basis, estimates, headline, margin)


def _chosen_beforehand(
    ratings: Ratings,
    settings: Mapping[str, str],
    course: Course | None,
    headline: str | None,
    margin: float | None,
) -> tuple[str | None, float | None]:
    """The headline's question, which is None for the overall score, and the margin."""
    headline = headline or (course and course.headline) or settings.get("headline") or None
    if margin is None and course:
        margin = course.margin
    if margin is None and "margin" in settings:
        margin = columns.to_number(settings["margin"])
    check_margin(margin)
    if headline == OVERALL and (OVERALL not in ratings.questions or len(ratings.questions) == 1):
        headline = None
    if headline and not ratings.assessors:
        return None, margin
    if headline and headline not in ratings.questions:
        raise UserError(
            f"the headline cannot rest on {headline!r}. Choose "
            f"{' or '.join(dict.fromkeys([OVERALL, *ratings.questions]))}."
        )
    if course and course.looks and (headline, margin) != (course.headline, course.margin):
        raise UserError("the headline's question and the margin cannot change after a look.")
    return headline, margin


def check_margin(margin: float | None) -> None:
    if margin is not None and not 0 < margin < inf:
        raise UserError(f"the margin is a gap in z above zero, such as 0.1, not {margin:g}.")


def score_captions(
    scores: pd.DataFrame,
    method: str = "guarded",
    roles: Mapping[str, str] | None = None,
    margin: float | None = None,
) -> Result:
    """Rank systems from a row for each caption: system, video, raw, z and ratings."""
    check_method(method)
    check_margin(margin)
    roles = _checked_roles(scores, columns.encode(scores, "system")[1], roles)
    captions = check_captions(scores, roles)
    errors = uncertainty.errors_over_videos(captions)
    ranking = rank(captions, errors, method, families=Families(margin))
    return Result(
        method=str(method),
        signature=sign(method, "unknown", {}, {"margin": f"{margin:g}"} if margin else {}, roles),
        systems=ranking.systems,
        human=None,
        pairs=ranking.pairs,
        assessors=(),
        split_half=None,
        detectable_gap=ranking.detectable_gap,
        notes=(notes.NO_ASSESSORS, *notes.on_captions(captions, errors)),
        captions=captions.to_frame(),
        out_of_competition=ranking.out_of_competition,
        margin=margin,
    )


def _checked_roles(
    frame: pd.DataFrame, systems: Sequence[str], given: Mapping[str, str] | None
) -> dict[str, str]:
    roles = {**recorded_roles(frame), **(given or {})}
    if unknown := [name for name in roles if name not in systems]:
        raise UserError(
            f"no system is named {name_some(unknown)}. There are {name_some(systems, 20)}."
        )
    if strange := [repr(role) for role in roles.values() if role not in list(Role)]:
        raise UserError(f"a system's role is {' or '.join(Role)}, not {name_some(strange)}.")
    return roles
