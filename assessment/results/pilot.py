"""Planning a study from what a campaign has measured so far."""

from dataclasses import replace
from typing import Any

from django.db.models import Avg

from assessment.campaigns.progress import campaign_progress
from assessment.campaigns.sizing import campaign_effort
from assessment.collection.dataframes import finished_assignments, ratings_frame
from assessment.method.design import SECONDS_BEFORE_HIT
from assessment.method.planning.pilot import Pilot, measured_spread
from assessment.method.planning.sample_size import Plan, plan
from assessment.method.questions import OVERALL
from assessment.method.rating_arrays import check_ratings
from assessment.models import Campaign
from assessment.results.findings import campaign_result


def plan_from_pilot(pilot: Campaign, hourly_pay: float, **goal: Any) -> Plan:
    """`plan`, with the pilot's systems, videos, design, pace and spread. Gaps are in its z."""
    kept = [verdict.id for verdict in campaign_result(pilot).assessors if verdict.kept]
    ratings = ratings_frame(pilot)
    ratings = ratings.assign(z=check_ratings(ratings).standardise(pilot.method))
    if len(pilot.asked) > 1:
        # A plan is for one question, and the others' answers are no further ratings of it.
        ratings = ratings[ratings["question"] == (pilot.headline or pilot.asked[0].name)]
    spread = measured_spread(
        ratings[ratings["assessor"].isin(kept) & (ratings["kind"] == "system")]
    )

    effort = campaign_effort(pilot)
    items = finished_assignments(pilot).aggregate(mean=Avg("hit__size"))["mean"]
    expected = pilot.design.seconds(effort, items) + SECONDS_BEFORE_HIT
    minutes = campaign_progress(pilot).median_minutes or expected / 60
    available = pilot.clips.exclude(rank=None).count()
    if all(goal.get(key) is None for key in ("gap", "videos")):
        goal["videos"] = available
    own: dict[str, Any] = {
        "systems": len(pilot.systems),
        "video_seconds": effort.video_seconds,
        "caption_words": effort.words,
        "per_screen": pilot.per_screen,
        "questions": pilot.questions or OVERALL,
        "mark_errors": pilot.mark_errors,
        "long_text": pilot.long_text,
    }
    planned = plan(
        hourly_pay=hourly_pay,
        most_videos=available,
        pilot=Pilot(60 * minutes / expected, spread),
        **own | goal,
    )
    measured = (
        f"In {pilot.name}, a HIT took {minutes:.1f} minutes where {expected / 60:.1f} were "
        f"expected. In z, assessors' tastes varied by {spread.taste:.2f} and ratings by "
        f"{(spread.caption**2 + spread.noise**2) ** 0.5:.2f}. The plan counts the pilot's videos."
    )
    return replace(planned, notes=(measured, *planned.notes))
