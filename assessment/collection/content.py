"""All that the page is told of a campaign and a HIT: no kind, no system, no id of an item.

Each of its `items` is a screen. With several captions a screen, a `caption`, `fits` or `score` is
a list, by slot.
"""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.urls import reverse

from assessment.collection.practice import PracticeItem, practice_screens
from assessment.collection.texts import consent_version, texts_of
from assessment.method.text.display import shown
from assessment.models import Assignment, Campaign, Hit, Item
from captioning.datasets.media import video_url


def page_content(campaign: Campaign) -> dict[str, Any]:
    return {
        "texts": texts_of(campaign),
        "consent_version": consent_version(campaign),
        "sound": campaign.sound,
        "min_watch": campaign.min_watch,
        "simulated": campaign.simulated,
    }


def hit_content(hit: Hit, practice: bool = True) -> dict[str, Any]:
    """A HIT that nobody has begun."""
    uniform = hit.campaign.uniform_text
    several = hit.campaign.per_screen > 1

    def screen(items: Sequence[Item | PracticeItem]) -> dict[str, Any]:
        clip = items[0].clip
        return {
            "video": video_url(clip.file, clip.url),
            "seconds": clip.seconds and round(clip.seconds, 2),
            "caption": _one_or_all([shown(item.caption, uniform) for item in items], several),
        }

    items = hit.items.select_related("clip").defer("clip__references", "clip__captions", "systems")
    by_screen = groupby(items.order_by("position"), attrgetter("screen"))
    return {
        "items": [screen(list(own)) for _, own in by_screen],
        "practice": [
            screen(lesson) | {"fits": _one_or_all([item.fits for item in lesson], several)}
            for lesson in (practice_screens(hit) if practice else [])
        ],
        "min_watch": hit.campaign.min_watch,
        "answered": 0,
        "reported": [],
        "last": None,
    }


def assignment_content(assignment: Assignment) -> dict[str, Any]:
    """A HIT as far as its assessor has come. Only someone who has rated nothing practises."""
    novice = not assignment.assessor.assignments.filter(answered__gt=0).exists()
    on_last = assignment.ratings.filter(item__screen=assignment.answered).order_by("item__slot")
    last: list[dict[str, Any]] = [*map(dict, on_last.values("score", "seconds_played", "changes"))]
    if last and last[0]["score"] is not None:
        several = assignment.hit.campaign.per_screen > 1
        last[0]["score"] = _one_or_all([one["score"] for one in last], several)
    reports = assignment.ratings.filter(score=None, item__slot=1)
    return hit_content(assignment.hit, practice=novice) | {
        "save_url": reverse("rating-save", args=[assignment.token]),
        "min_watch": assignment.min_watch,
        "answered": assignment.answered,
        "reported": sorted(reports.values_list("item__screen", flat=True)),
        "last": last[0] if last else None,
    }


def _one_or_all(values: list[Any], several: bool) -> Any:
    return values if several else values[0]
