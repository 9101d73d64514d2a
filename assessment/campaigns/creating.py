"""Creating a campaign from a dataset, and growing it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import Max

from assessment.campaigns.administration import check_settings, refuse_taken_name
from assessment.campaigns.bills import Bill, Confirm
from assessment.campaigns.costs import highest_reward
from assessment.campaigns.options import OPTIONS, CampaignOptions
from assessment.campaigns.sample import (
    captions_to_judge,
    check_sample_size,
    copy_videos,
    strip_captions,
    suspect_notes,
)
from assessment.method.design import Design, Kind, Method, choose_design, item_seconds
from assessment.method.hits import layout
from assessment.method.words import word_count
from assessment.models import Campaign, Clip, Hit, Item, State
from assessment.models.locking import locked
from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import checked_name, find_named
from captioning.datasets.queries import default_split as default_split
from captioning.errors import UserError, count, name_some
from captioning.models import Dataset

# Assumed for videos given by address, whose length dacap never learns.
TYPICAL_VIDEO_SECONDS = 15.0
# Matches the start of a note that stops being true when the campaign is extended.
SMALL_STUDY = re.compile(r"^For a small study \([^)]*\)")


@dataclass(frozen=True)
class Draft:
    """A campaign that is laid out but not stored."""

    campaign: Campaign
    clips: list[Clip]
    hits: list[list[layout.PlannedItem]]
    # The first so many HITs are for the whole panel.
    shared: int = 0


def find_campaign(name: str) -> Campaign:
    return find_named(Campaign.objects.all(), name, "campaign")


def draft_campaign(dataset: Dataset, **options: Any) -> Draft:
    """Lay out a campaign. The options are those of `CampaignOptions`."""
    chosen = CampaignOptions(**options)
    split, anchor = chosen.split or default_split(dataset), chosen.anchor
    captions, notes = captions_to_judge(dataset, split, chosen.systems)
    if anchor and anchor not in captions:
        raise UserError(f"The anchor must be one of the systems rated: {name_some(captions, 20)}.")
    clips = copy_videos(dataset, split, captions, chosen.seed, notes, chosen.missing == "empty")
    if chosen.strip_reasoning:
        strip_captions(clips)
    pool = sum(clip.rank is not None for clip in clips)
    check_sample_size(chosen.videos, pool)
    sample = _ranked(clips, 0, chosen.videos or pool)
    plain = [_plain(clip) for clip in sample]
    distinct = len(layout.system_items(plain, chosen.uniform_text))
    design, design_notes = design_for(chosen, plain, len(sample), distinct)
    notes += suspect_notes([_plain(clip) for clip in clips])
    notes += leakage_notes(dataset, captions, [clip.name for clip in clips])
    campaign = Campaign(
        dataset=dataset,
        simulated=dataset.simulated,
        system_items=design.system_items,
        notes=notes + design_notes + layout.anchor_advice(plain, anchor),
    )
    decided = replace(
        chosen,
        split=split,
        systems=list(captions),
        videos=len(sample),
        controls=design.controls,
        attempts_per_hit=chosen.cap,
    )
    for name, option in OPTIONS.items():
        if (value := getattr(decided, name)) is not None and hasattr(Campaign, option.stored_as):
            setattr(campaign, option.stored_as, value)
    check_settings(campaign)
    hits = _lay_out(campaign, clips, 0, len(sample))
    chosen.attempts_for(len(hits))
    return Draft(campaign, clips, hits, chosen.shared_among(len(hits)))


def create_campaign(name: str, dataset: Dataset, **options: Any) -> Campaign:
    """Build and open a campaign. The options are those of `CampaignOptions`."""
    name = checked_name(name, "campaign")
    refuse_taken_name(name)
    draft = draft_campaign(dataset, **options)
    campaign = draft.campaign
    campaign.name = name
    with transaction.atomic():
        refuse_taken_name(name)
        campaign.save()
        for clip in draft.clips:
            clip.campaign = campaign
        _store_hits(campaign, Clip.objects.bulk_create(draft.clips, batch_size=500), draft.hits)
        campaign.hits.filter(number__lte=draft.shared).update(shared=True)
    return campaign


def design_for(
    chosen: CampaignOptions, some: Sequence[layout.Clip], videos: int, captions: int
) -> tuple[Design, list[str]]:
    """For a study of so many videos and distinct captions, whose videos are like `some`."""
    return choose_design(
        Method(chosen.method),
        videos=videos,
        captions=captions,
        systems=len(some[0].captions),
        seconds_per_item=seconds_per_item(some, chosen.min_watch),
        size=chosen.hit_size,
        controls=chosen.controls,
    )


def extend_campaign(campaign: Campaign, videos: int, confirm: Confirm | None = None) -> int:
    """Add HITs for the next `videos` of the seeded sample. Returns how many HITs that made.

    `confirm` is first shown what they cost.
    """
    if campaign.state == State.ARCHIVED:
        raise UserError(f"{campaign.name} is archived. Open it before extending it.")
    clips = list(campaign.clips.all())
    start = campaign.videos
    left = sum(clip.rank is not None for clip in clips) - start
    if not 1 <= videos <= left:
        raise UserError(
            f"{campaign.name} rates {count(start, 'video')} and has {left:,} more to draw on; "
            f"{videos:,} cannot be added."
        )
    hits = _lay_out(campaign, clips, start, start + videos)
    if confirm:
        confirm(_extension_bill(campaign, videos, left, hits))
    with locked(campaign):
        if campaign.videos != start:
            raise UserError(f"{campaign.name} was extended by someone else just now.")
        _store_hits(campaign, clips, hits)
        campaign.videos += videos
        campaign.notes = [SMALL_STUDY.sub("As in the pilot", note) for note in campaign.notes]
        campaign.save(update_fields=["videos", "notes"])
    return len(hits)


def _extension_bill(
    campaign: Campaign, videos: int, left: int, hits: Sequence[Sequence[layout.PlannedItem]]
) -> Bill:
    captions = sum(item.kind == Kind.SYSTEM for hit in hits for item in hit)
    wanted, most = (len(hits) * n for n in (campaign.assessors_per_hit, campaign.attempts_per_hit))
    reward = highest_reward(campaign) or Decimal()
    question = f"Add {count(videos, 'video')}, in {count(len(hits), 'HIT')}? That is "
    if not reward:
        question += f"{count(wanted, 'attempt')} to pay for, and {most:,} at most."
    else:
        question += f"{wanted * reward:,.2f} in pay, and {most * reward:,.2f} at most."
    room = len(hits) * campaign.system_items
    if wasteful := 2 * captions < room:
        question += (
            f" It is poor value: full pay for {count(captions, 'caption')} among "
            f"{sum(map(len, hits)) - captions:,} controls."
        )
        if (filling := min(room // len(campaign.systems), left)) > videos:
            question += f" Adding {filling:,} videos would cost the same."
    return Bill(question, wanted * reward, [str(campaign.videos)], wasteful)


def check_choices(method: str, min_watch: float | None) -> None:
    CampaignOptions(method=method, min_watch=min_watch)


def seconds_per_item(sample: Sequence[layout.Clip], min_watch: float | None) -> float:
    return item_seconds(*mean_lengths(sample, min_watch))


def mean_lengths(sample: Sequence[layout.Clip], min_watch: float | None) -> tuple[float, float]:
    """The seconds to watch of a video, and the words of a caption."""
    limit = math.inf if min_watch is None else min_watch
    watching = fmean(min(clip.seconds or TYPICAL_VIDEO_SECONDS, limit) for clip in sample)
    words = fmean(word_count(text) for clip in sample for text in clip.captions.values())
    return watching, words


def _ranked(clips: Sequence[Clip], start: int, stop: int) -> list[Clip]:
    by_rank = {clip.rank: clip for clip in clips}
    return [by_rank[rank] for rank in range(start, stop)]


def _plain(clip: Clip) -> layout.Clip:
    playable = clip.rank is not None
    return layout.Clip(clip.name, clip.references, clip.captions, clip.seconds, playable)


def _lay_out(
    campaign: Campaign, clips: Sequence[Clip], start: int, stop: int
) -> list[list[layout.PlannedItem]]:
    return layout.build_hits(
        [_plain(clip) for clip in _ranked(clips, start, stop)],
        [_plain(clip) for clip in sorted(clips, key=lambda clip: clip.name)],
        campaign.design,
        campaign.seed + start,
        anchor=campaign.anchor or None,
        uniform=campaign.uniform_text,
    )


def _store_hits(
    campaign: Campaign, clips: Sequence[Clip], hits: Sequence[Sequence[layout.PlannedItem]]
) -> None:
    last = campaign.hits.aggregate(last=Max("number", default=0))["last"]
    rows = Hit.objects.bulk_create(
        Hit(campaign=campaign, number=number, size=len(items))
        for number, items in enumerate(hits, last + 1)
    )
    clip_ids = {clip.name: clip.pk for clip in clips}
    Item.objects.bulk_create(
        (
            Item(
                hit_id=row.pk,
                position=position,
                kind=item.kind,
                clip_id=clip_ids[item.video],
                caption=item.caption,
                systems=list(item.systems),
            )
            for row, items in zip(rows, hits, strict=True)
            for position, item in enumerate(items, 1)
        ),
        batch_size=2000,
    )
