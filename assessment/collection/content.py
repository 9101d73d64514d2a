"""All that the page is told of a campaign and a HIT: no kind, no system, no id of an item.

Each of its `items` is a screen. With several captions a screen, a `caption`, `fits` or `score` is
a list, by slot. With several questions, each slot's score is a list too.
"""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from django.urls import reverse

from assessment.collection.practice import PracticeItem, practice_screens
from assessment.collection.texts import consent_version, is_for_descriptions, questions_of, texts_of
from assessment.method.text.display import shown
from assessment.method.text.words import word_count
from assessment.models import Assignment, Campaign, Hit
from captioning.datasets.media import video_url

# A screen with a caption of this many words cannot be left sooner than a fast skim would take.
SKIMMED_FROM_WORDS = 40
WORDS_SKIMMED_A_SECOND = 10


def page_content(campaign: Campaign) -> dict[str, Any]:
    return {
        "texts": texts_of(campaign),
        "consent_version": consent_version(campaign),
        "questions": [asdict(question) for question in questions_of(campaign)],
        "mark_errors": campaign.mark_errors,
        "sound": campaign.sound,
        "min_watch": campaign.min_watch,
        "simulated": campaign.simulated,
    }


def hit_content(hit: Hit, practice: bool = True) -> dict[str, Any]:
    """A HIT that nobody has begun."""
    campaign = hit.campaign
    several = campaign.per_screen > 1

    def screen(file: str, url: str, seconds: float | None, captions: list[str]) -> dict[str, Any]:
        words = [word_count(caption) for caption in captions]
        timed = is_for_descriptions(campaign) and max(words) >= SKIMMED_FROM_WORDS
        return {
            "video": video_url(file, url),
            "seconds": seconds and round(seconds, 2),
            "caption": _one_or_all(captions, several),
            **({"reading": sum(words) / WORDS_SKIMMED_A_SECOND} if timed else {}),
        }

    def rated(rows: Sequence[Any]) -> dict[str, Any]:
        _, file, url, seconds, _ = rows[0]
        return screen(file, url, seconds, [campaign.display(caption) for *_, caption in rows])

    def practised(items: Sequence[PracticeItem]) -> dict[str, Any]:
        captions = [
            item.caption if item.planted else shown(item.caption, campaign.uniform_text)
            for item in items
        ]
        clip, planted = items[0].clip, [list(item.planted) for item in items]
        return {
            **screen(clip.file, clip.url, clip.seconds, captions),
            "fits": _one_or_all([item.fits for item in items], several),
            **({"planted": planted} if any(planted) else {}),
        }

    fields = ("screen", "clip__file", "clip__url", "clip__seconds", "caption")
    by_screen = groupby(hit.items.order_by("position").values_list(*fields), itemgetter(0))
    return {
        "items": [rated(list(own)) for _, own in by_screen],
        "practice": [practised(lesson) for lesson in (practice_screens(hit) if practice else [])],
        "min_watch": campaign.min_watch,
        "answered": 0,
        "reported": [],
        "last": None,
    }


def assignment_content(assignment: Assignment) -> dict[str, Any]:
    """A HIT as far as its assessor has come. Only someone who has rated nothing practises."""
    novice = not assignment.assessor.assignments.filter(answered__gt=0).exists()
    assignment.hit.campaign = assignment.assessor.campaign
    content = hit_content(assignment.hit, practice=novice) | {
        "save_url": reverse("rating-save", args=[assignment.token]),
        "min_watch": assignment.min_watch,
    }
    if not assignment.answered:
        return content
    reports = assignment.ratings.filter(score=None, item__slot=1, question=0)
    return content | {
        "answered": assignment.answered,
        "reported": sorted(reports.values_list("item__screen", flat=True)),
        "last": _last_answer(assignment),
    }


def _last_answer(assignment: Assignment) -> dict[str, Any] | None:
    """In the form in which the page sent it."""
    campaign = assignment.hit.campaign
    on_last = assignment.ratings.filter(item__screen=assignment.answered)
    ratings = list(on_last.order_by("item__slot", "question"))
    if not ratings:
        return None
    last = {name: getattr(ratings[0], name) for name in ("score", "seconds_played", "changes")}
    if ratings[0].seconds_on_screen is not None:
        last["seconds_on_screen"] = ratings[0].seconds_on_screen
    if last["score"] is None:
        return last
    by_item = {
        item: _one_or_all([rating.score for rating in own], len(campaign.asked) > 1)
        for item, own in groupby(ratings, attrgetter("item_id"))
    }
    last["score"] = _one_or_all(list(by_item.values()), campaign.per_screen > 1)
    if campaign.mark_errors:
        marks = assignment.marks.filter(item__in=by_item).order_by("start")
        last["marks"] = [
            [[mark.start, mark.end, mark.severity] for mark in marks if mark.item_id == item]
            for item in by_item
        ]
    return last


def _one_or_all(values: list[Any], several: bool) -> Any:
    return values if several else values[0]
