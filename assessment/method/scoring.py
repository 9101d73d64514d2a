"""Ratings in, a result out."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from assessment.method import columns
from assessment.method.design import check_method
from assessment.method.quality.reliability import choose_filter, reach_verdicts
from assessment.method.ranking import notes, uncertainty
from assessment.method.ranking.agreement import agreement
from assessment.method.ranking.caption_scores import average_ratings, check_captions
from assessment.method.ranking.significance import rank
from assessment.method.ranking.split_half import split_half
from assessment.method.ranking.within_screens import screens_in, with_screen_gaps
from assessment.method.rating_arrays import check_ratings
from assessment.method.result import Result
from assessment.method.signature import (
    PANEL_ONLY,
    Overrule,
    Role,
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
) -> Result:
    """Filter the assessors, standardise their scores, and rank and test the systems.

    `ratings` has the columns assessor, hit, system, video, kind and score, and may have item,
    screen, position, seconds and video_seconds. `overrules` (by assessor) and `settings` (such as
    design and sound) show in the signature, and add to those that `write_ratings` put in columns.
    There is no Human row with `human=False`, or where a column `anchor` names a system.

    With `panel_only`, the tests ask what these assessors prefer, and not what people would. They
    then allow for videos alone, and the headline and signature say so. `roles` gives a `Role` to
    any system that is not to compete, as a column `role` does.
    """
    check_method(method)
    checked = check_ratings(ratings)
    overrules = {**recorded_overrules(ratings), **(overrules or {})}
    overrules = {name: overrules[name] for name in checked.assessors if name in overrules}
    settings = {**recorded_settings(ratings), **(settings or {})}
    roles = _checked_roles(ratings, checked.systems, roles)
    human = human and not any(columns.encode(ratings, "anchor")[1])

    z = checked.standardise(method)
    filter_name = choose_filter(checked, method, keep_all)
    verdicts = reach_verdicts(checked, z, filter_name, overrules)
    kept = np.array([verdict.kept for verdict in verdicts], bool)
    captions, credits = average_ratings(checked, z, kept, human, roles)
    panel_only = panel_only or settings.get("panel") == PANEL_ONLY["panel"]
    settings = {key: value for key, value in settings.items() if key != "panel"}
    settings |= PANEL_ONLY if panel_only else {}
    panel_only = panel_only or (method == "guarded" and credits.assessor_count == 1)
    if method == "guarded" and credits.assessor_count and not panel_only:
        errors = uncertainty.errors_over_both(captions, credits)
    else:
        errors = uncertainty.errors_over_videos(captions)
    screens = screens_in(captions, credits)
    if screens and method == "guarded":
        errors = with_screen_gaps(errors, screens, panel_only)
    ranking = rank(captions, errors, method, screens)
    return Result(
        method=str(method),
        signature=sign(method, filter_name, overrules, settings, roles),
        systems=ranking.systems,
        human=ranking.human,
        pairs=ranking.pairs,
        assessors=tuple(verdicts),
        split_half=split_half(captions, credits),
        detectable_gap=ranking.detectable_gap,
        notes=(
            *notes.on_filter(checked, verdicts, method, filter_name),
            *notes.on_panel(credits, method, panel_only),
            *notes.on_captions(captions, errors),
        ),
        captions=captions.to_frame(),
        panel_only=panel_only,
        out_of_competition=ranking.out_of_competition,
        agreement=agreement(checked, z, kept),
    )


def score_captions(
    scores: pd.DataFrame, method: str = "guarded", roles: Mapping[str, str] | None = None
) -> Result:
    """Rank systems from a row for each caption: system, video, raw, z and ratings."""
    check_method(method)
    roles = _checked_roles(scores, columns.encode(scores, "system")[1], roles)
    captions = check_captions(scores, roles)
    errors = uncertainty.errors_over_videos(captions)
    ranking = rank(captions, errors, method)
    return Result(
        method=str(method),
        signature=sign(method, "unknown", {}, {}, roles),
        systems=ranking.systems,
        human=None,
        pairs=ranking.pairs,
        assessors=(),
        split_half=None,
        detectable_gap=ranking.detectable_gap,
        notes=(notes.NO_ASSESSORS, *notes.on_captions(captions, errors)),
        captions=captions.to_frame(),
        out_of_competition=ranking.out_of_competition,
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
