"""All that the page is told of a campaign and a HIT: no kind, no system, no id of an item."""

from typing import Any

from django.urls import reverse

from assessment.collection.practice import practice_items
from assessment.collection.texts import consent_version, texts_of
from assessment.method.hits.display import shown
from assessment.models import Assignment, Campaign, Hit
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
    items = hit.items.order_by("position").values_list(
        "clip__file", "clip__url", "clip__seconds", "caption"
    )
    return {
        "items": [_item(*item, uniform) for item in items],
        "practice": [
            _item(item.clip.file, item.clip.url, item.clip.seconds, item.caption, uniform)
            | {"fits": item.fits}
            for item in (practice_items(hit) if practice else [])
        ],
        "min_watch": hit.campaign.min_watch,
        "answered": 0,
        "reported": [],
        "last": None,
    }


def assignment_content(assignment: Assignment) -> dict[str, Any]:
    """A HIT as far as its assessor has come. Only someone who has rated nothing practises."""
    novice = not assignment.assessor.assignments.filter(answered__gt=0).exists()
    last = assignment.ratings.filter(item__position=assignment.answered)
    reports = assignment.ratings.filter(score=None)
    return hit_content(assignment.hit, practice=novice) | {
        "save_url": reverse("rating-save", args=[assignment.token]),
        "min_watch": assignment.min_watch,
        "answered": assignment.answered,
        "reported": sorted(reports.values_list("item__position", flat=True)),
        "last": last.values("score", "seconds_played", "changes").first(),
    }


def _item(
    file: str, url: str, seconds: float | None, caption: str, uniform: bool
) -> dict[str, Any]:
    return {
        "video": video_url(file, url),
        "seconds": seconds and round(seconds, 2),
        "caption": shown(caption, uniform),
    }
