"""Planning a study from what a campaign has measured so far."""

from dataclasses import replace
from typing import Any

from django.db.models import Avg

from assessment.campaigns.progress import campaign_progress
from assessment.campaigns.sizing import mean_lengths
from assessment.collection.dataframes import finished_assignments, ratings_frame
from assessment.method.design import SECONDS_BEFORE_HIT, item_seconds
from assessment.method.hits.items import Clip
from assessment.method.planning.pilot import Pilot, measured_spread
from assessment.method.planning.sample_size import Plan, plan
from assessment.method.rating_arrays import check_ratings
from assessment.models import Campaign
from assessment.results.findings import campaign_result

CLIPS_TIMED = 200


def plan_from_pilot(pilot: Campaign, hourly_pay: float, **goal: Any) -> Plan:
    """`plan`, with the pilot's systems, videos, design, pace and spread. Gaps are in its z."""
    kept = [verdict.id for verdict in campaign_result(pilot).assessors if verdict.kept]
    ratings = ratings_frame(pilot)
    ratings = ratings.assign(z=check_ratings(ratings).standardise(pilot.method))
    spread = measured_spread(
        ratings[ratings["assessor"].isin(kept) & (ratings["kind"] == "system")]
    )

    clips = pilot.clips.filter(rank__lt=min(pilot.videos, CLIPS_TIMED))
    seconds, words = mean_lengths(
        [Clip(clip.name, (), clip.captions, clip.seconds) for clip in clips], pilot.min_watch
    )
    items = finished_assignments(pilot).aggregate(mean=Avg("hit__size"))["mean"]
    expected = items * item_seconds(seconds, words, pilot.per_screen) + SECONDS_BEFORE_HIT
    minutes = campaign_progress(pilot).median_minutes or expected / 60
    available = pilot.clips.exclude(rank=None).count()
    if all(goal.get(key) is None for key in ("gap", "videos")):
        goal["videos"] = available
    own = {"systems": len(pilot.systems), "video_seconds": seconds, "caption_words": words}
    planned = plan(
        hourly_pay=hourly_pay,
        most_videos=available,
        pilot=Pilot(60 * minutes / expected, spread),
        **{**own, "per_screen": pilot.per_screen, **goal},
    )
    measured = (
        f"In {pilot.name}, a HIT took {minutes:.1f} minutes where {expected / 60:.1f} were "
        f"expected. In z, assessors' tastes varied by {spread.taste:.2f} and ratings by "
        f"{(spread.caption**2 + spread.noise**2) ** 0.5:.2f}. The plan counts the pilot's videos."
    )
    return replace(planned, notes=(measured, *planned.notes))
