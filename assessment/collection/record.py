"""A campaign's ratings with all else that scoring them needs, for its results and its export."""

from typing import NamedTuple

import pandas as pd
from django.db.models import QuerySet

from assessment.collection.dataframes import ratings_frame
from assessment.method.rounds.late import Joining
from assessment.method.rounds.steps import Rounds
from assessment.method.signature import PANEL_ONLY, Overrule, only_differences, with_roles
from assessment.models import Assignment, Campaign


class Record(NamedTuple):
    """Systems have the names that results show."""

    ratings: pd.DataFrame
    overrules: dict[str, Overrule]
    settings: dict[str, str]


def campaign_record(campaign: Campaign, assignments: QuerySet[Assignment] | None = None) -> Record:
    shown, settings = campaign.shown_systems, _settings(campaign)
    # Read first, so that the ratings hold all that the looks saw.
    rounds = rounds_of(campaign)
    ratings = ratings_frame(campaign, assignments)
    for joining in joinings_of(campaign):
        ratings = joining.record(ratings)
    ratings = with_roles(ratings, {shown[system]: role for system, role in campaign.roles.items()})
    if campaign.anchor:
        ratings = ratings.assign(anchor=shown[campaign.anchor])
    if rounds:
        rounds.rename(shown)
        ratings, settings = rounds.record(ratings), settings | rounds.settings
    overrules = {
        assessor.pseudonym: Overrule(bool(assessor.overrule), assessor.overrule_reason)
        for assessor in campaign.assessors.exclude(overrule=None)
    }
    return Record(ratings, overrules, settings)


def joinings_of(campaign: Campaign) -> list[Joining]:
    """In order, with the names that results show."""
    stored = campaign.held_rounds.values_list("joining", flat=True)
    return [Joining.from_dict(one).renamed(campaign.shown_systems) for one in stored if one]


def rounds_of(campaign: Campaign) -> Rounds | None:
    """As they stand after the last look, with the systems' own names."""
    if not campaign.until:
        return None
    held = campaign.held_rounds.filter(joining__isnull=True).defer("result")
    if not (looked := held.exclude(course__isnull=True).last()):
        plan = (
            campaign.most_videos or 0,
            campaign.rounds,
            campaign.margin,
            campaign.headline or None,
        )
        return Rounds(campaign.until, held.get(number=1).systems, *plan)
    rounds = Rounds.from_dict(looked.course or {})
    if held.filter(number__gt=looked.number).exists():
        rounds.reopen()
    return rounds


def _settings(campaign: Campaign) -> dict[str, str]:
    settings = {
        "design": "-".join(
            [campaign.method, *dict.fromkeys(one.label for one in campaign.designs)]
        ),
        "sound": "on" if campaign.sound else "off",
    }
    if campaign.anchor:
        settings["anchor"] = campaign.shown_systems[campaign.anchor]
    if campaign.headline:
        settings["headline"] = campaign.headline
    if campaign.margin:
        settings["margin"] = repr(campaign.margin)
    if campaign.agreed_videos is not None:
        differing = campaign.clips.exclude(rank=None).count()
        settings |= only_differences(differing, differing + campaign.agreed_videos)
    if campaign.simulated:
        settings["data"] = "simulated"
    return settings | (PANEL_ONLY if campaign.panel_only else {})
