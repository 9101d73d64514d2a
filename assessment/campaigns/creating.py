"""Creating a campaign from a dataset, and growing it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import Max

from assessment.campaigns.administration import change_settings, check_min_watch, refuse_taken_name
from assessment.campaigns.bills import Bill, Confirm
from assessment.campaigns.costs import highest_reward
from assessment.campaigns.sample import captions_to_judge, check_sample_size, copy_videos
from assessment.method.design import Kind, Method, check_method, choose_design, item_seconds
from assessment.method.hits import layout
from assessment.method.words import word_count
from assessment.models import Campaign, Clip, Hit, Item, State
from assessment.models.locking import locked
from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import checked_name, find_named, videos_in
from captioning.errors import UserError, count, name_some
from captioning.models import Dataset, Split

# Assumed for videos given by address, whose length dacap never learns.
TYPICAL_VIDEO_SECONDS = 15.0
# How a note on the HITs' design begins, until the study grows.
SMALL_STUDY = re.compile(r"^For a small study \([^)]*\)")


@dataclass(frozen=True)
class Draft:
    """A campaign that is laid out but not stored."""

    campaign: Campaign
    clips: list[Clip]
    hits: list[list[layout.PlannedItem]]


def find_campaign(name: str) -> Campaign:
    return find_named(Campaign.objects.all(), name, "campaign")


def draft_campaign(
    dataset: Dataset,
    *,
    systems: Sequence[str] | None = None,
    method: str = Method.GUARDED,
    seed: int = 0,
    split: str | None = None,
    videos: int | None = None,
    anchor: str | None = None,
    hit_size: int | None = None,
    controls: int | None = None,
    uniform_text: bool = True,
    sound: bool = False,
    min_watch: float | None = None,
    ratings: int = 1,
    panel_only: bool = False,
) -> Draft:
    """Lay out a campaign. `split` defaults to the test split, or all videos where there is none."""
    check_choices(method, min_watch)
    split = split or default_split(dataset)
    captions, notes = captions_to_judge(dataset, split, systems)
    if anchor and anchor not in captions:
        raise UserError(f"The anchor must be one of the systems rated: {name_some(captions, 20)}.")
    clips = copy_videos(dataset, split, captions, seed, notes)
    pool = sum(clip.rank is not None for clip in clips)
    check_sample_size(videos, pool)
    sample = _ranked(clips, 0, videos or pool)
    plain = [_plain(clip) for clip in sample]
    design, design_notes = choose_design(
        Method(method),
        videos=len(sample),
        captions=len(layout.system_items(plain, uniform_text)),
        systems=len(captions),
        seconds_per_item=seconds_per_item(plain, min_watch),
        size=hit_size,
        controls=controls,
    )
    notes += leakage_notes(dataset, captions, [clip.name for clip in clips])
    campaign = Campaign(
        dataset=dataset,
        simulated=dataset.simulated,
        method=method,
        seed=seed,
        split=split,
        systems=list(captions),
        anchor=anchor or "",
        system_items=design.system_items,
        controls=design.controls,
        uniform_text=uniform_text,
        sound=sound,
        notes=notes + design_notes + layout.anchor_advice(plain, anchor),
        panel_only=panel_only,
        videos=len(sample),
        min_watch=min_watch,
        assessors_per_hit=ratings,
        attempts_per_hit=usual_cap(ratings),
    )
    return Draft(campaign, clips, _lay_out(campaign, clips, 0, len(sample)))


def create_campaign(
    name: str,
    dataset: Dataset,
    *,
    reward: Decimal | None = None,
    hits_per_assessor: int | None = None,
    texts: Mapping[str, str] | None = None,
    **layout_options: Any,
) -> Campaign:
    """Build and open a campaign. The other options are those of `draft_campaign`."""
    name = checked_name(name, "campaign")
    refuse_taken_name(name)
    draft = draft_campaign(dataset, **layout_options)
    campaign = draft.campaign
    campaign.name = name
    with transaction.atomic():
        refuse_taken_name(name)
        change_settings(
            campaign, reward=reward, hits_per_assessor=hits_per_assessor, texts=dict(texts or {})
        )
        for clip in draft.clips:
            clip.campaign = campaign
        _store_hits(campaign, Clip.objects.bulk_create(draft.clips, batch_size=500), draft.hits)
    return campaign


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


def usual_cap(ratings: int) -> int:
    """The attempts that a HIT may take, when it needs this many kept assessors."""
    return 2 * ratings + 2


def check_choices(method: str, min_watch: float | None) -> None:
    check_method(method)
    check_min_watch(min_watch)


def default_split(dataset: Dataset) -> str:
    return Split.TEST.value if videos_in(dataset, Split.TEST).exists() else "all"


def seconds_per_item(sample: Sequence[layout.Clip], min_watch: float | None) -> float:
    limit = math.inf if min_watch is None else min_watch
    watching = fmean(min(clip.seconds or TYPICAL_VIDEO_SECONDS, limit) for clip in sample)
    words = fmean(word_count(text) for clip in sample for text in clip.captions.values())
    return item_seconds(watching, words)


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
