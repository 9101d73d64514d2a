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
from assessment.method.design import (
    Design,
    Kind,
    Method,
    choose_design,
    item_seconds,
    slots_for,
)
from assessment.method.hits import layout
from assessment.method.hits.items import screens_of
from assessment.method.planning.hit_length import choose_screens
from assessment.method.words import word_count
from assessment.models import Campaign, Clip, Hit, Item, State
from assessment.models.locking import locked, outdate_results
from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import checked_name, find_named
from captioning.datasets.queries import default_split as default_split
from captioning.errors import UserError, count, name_some
from captioning.models import Dataset
from captioning.support.progress import Progress, silent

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


def draft_campaign(dataset: Dataset, *, progress: Progress = silent, **options: Any) -> Draft:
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
    design, design_notes = design_for(chosen, plain, len(sample))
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
        per_screen=design.per_screen,
        attempts_per_hit=chosen.cap,
    )
    for name, option in OPTIONS.items():
        if (value := getattr(decided, name)) is not None and hasattr(Campaign, option.stored_as):
            setattr(campaign, option.stored_as, value)
    check_settings(campaign)
    hits = _lay_out(campaign, clips, 0, len(sample), design, progress)
    chosen.attempts_for(len(hits))
    return Draft(campaign, clips, hits, chosen.shared_among(len(hits)))


def create_campaign(
    name: str, dataset: Dataset, *, progress: Progress = silent, token: str = "", **options: Any
) -> Campaign:
    """Build and open a campaign. The options are those of `CampaignOptions`."""
    name = checked_name(name, "campaign")
    refuse_taken_name(name)
    draft = draft_campaign(dataset, progress=progress, **options)
    campaign = draft.campaign
    campaign.name, campaign.token = name, token or campaign.token
    with transaction.atomic():
        refuse_taken_name(name)
        campaign.save()
        for clip in draft.clips:
            clip.campaign = campaign
        _store_hits(campaign, Clip.objects.bulk_create(draft.clips, batch_size=500), draft.hits)
        campaign.hits.filter(number__lte=draft.shared).update(shared=True)
    return campaign


def design_for(
    chosen: CampaignOptions, some: Sequence[layout.Clip], videos: int
) -> tuple[Design, list[str]]:
    """For a study of so many videos, which are like `some`."""
    systems = len(some[0].captions)
    per_screen = min(chosen.per_screen, systems)
    slots = round(layout.slots_in(some, per_screen, chosen.uniform_text) * videos / len(some))
    common: dict[str, Any] = {
        "systems": systems,
        "size": chosen.hit_size,
        "controls": chosen.controls,
    }
    common["seconds_per_item"] = seconds_per_item(some, chosen.min_watch, per_screen)
    if per_screen == 1:
        design, notes = choose_design(
            Method(chosen.method), videos=videos, captions=slots, **common
        )
    else:
        design, notes = choose_screens(
            per_screen, method=Method(chosen.method), slots=slots, ratings=chosen.ratings, **common
        )
    if per_screen < chosen.per_screen:
        notes.append(
            f"With {count(systems, 'system')}, a screen has {count(per_screen, 'caption')}."
        )
    return design, notes


def extend_campaign(
    campaign: Campaign, videos: int, confirm: Confirm | None = None, hit_size: int | None = None
) -> int:
    """Add HITs for the next `videos` of the seeded sample. Returns how many HITs that made.

    `confirm` is first shown what they cost. They are as long as the last HITs, or `hit_size`.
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
    design = campaign.designs[-1]
    if hit_size:
        resized = CampaignOptions(
            method=campaign.method,
            per_screen=campaign.per_screen,
            min_watch=campaign.min_watch,
            hit_size=hit_size,
        )
        added = [_plain(clip) for clip in _ranked(clips, 0, start + videos)]
        design = design_for(resized, added, len(added))[0]
    hits = _lay_out(campaign, clips, start, start + videos, design)
    if confirm:
        confirm(_extension_bill(campaign, design, videos, left, hits))
    with locked(campaign):
        if campaign.videos != start:
            raise UserError(f"{campaign.name} was extended by someone else just now.")
        _store_hits(campaign, clips, hits)
        campaign.videos += videos
        campaign.notes = [SMALL_STUDY.sub("As in the pilot", note) for note in campaign.notes]
        if design != campaign.designs[-1]:
            campaign.later_designs.append([design.system_items, design.controls])
            outdate_results(campaign)
        campaign.save(update_fields=["videos", "notes", "later_designs"])
    return len(hits)


def _extension_bill(
    campaign: Campaign,
    design: Design,
    videos: int,
    left: int,
    hits: Sequence[Sequence[layout.PlannedItem]],
) -> Bill:
    screens = [screen for hit in hits for screen in screens_of(hit)]
    unmixed = [own for own in screens if all(item.kind == Kind.SYSTEM for item in own)]
    captions = sum(map(len, unmixed))
    wanted, most = (len(hits) * n for n in (campaign.assessors_per_hit, campaign.attempts_per_hit))
    reward = highest_reward(campaign) or Decimal()
    question = f"Add {count(videos, 'video')}, in {count(len(hits), 'HIT')}? That is "
    if not reward:
        question += f"{count(wanted, 'attempt')} to pay for, and {most:,} at most."
    else:
        question += f"{wanted * reward:,.2f} in pay, and {most * reward:,.2f} at most."
    if (before := campaign.designs[-1].size) != design.size:
        question += f" They have up to {design.size} items, not {before}, at the same pay a HIT."
    room = len(hits) * design.system_items
    if wasteful := 2 * len(unmixed) * design.per_screen < room:
        question += (
            f" It is poor value: full pay for {count(captions, 'caption')} among "
            f"{sum(map(len, hits)) - captions:,} controls."
        )
        if (
            filling := min(room // slots_for(len(campaign.systems), design.per_screen), left)
        ) > videos:
            question += f" Adding {filling:,} videos would cost the same."
    return Bill(question, wanted * reward, [str(campaign.videos)], wasteful)


def check_choices(method: str, min_watch: float | None) -> None:
    CampaignOptions(method=method, min_watch=min_watch)


def seconds_per_item(
    sample: Sequence[layout.Clip], min_watch: float | None, per_screen: int = 1
) -> float:
    return item_seconds(*mean_lengths(sample, min_watch), per_screen)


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
    campaign: Campaign,
    clips: Sequence[Clip],
    start: int,
    stop: int,
    design: Design,
    progress: Progress = silent,
) -> list[list[layout.PlannedItem]]:
    # Control screens credit systems, so they keep to the videos that the campaign rates.
    pool = _ranked(clips, 0, stop) if design.per_screen > 1 else clips
    return layout.build_hits(
        [_plain(clip) for clip in _ranked(clips, start, stop)],
        [_plain(clip) for clip in sorted(pool, key=lambda clip: clip.name)],
        design,
        campaign.seed + start,
        anchor=campaign.anchor or None,
        uniform=campaign.uniform_text,
        progress=progress,
    )


def _store_hits(
    campaign: Campaign, clips: Sequence[Clip], hits: Sequence[Sequence[layout.PlannedItem]]
) -> None:
    last = campaign.hits.aggregate(last=Max("number", default=0))["last"]
    rows = Hit.objects.bulk_create(
        Hit(campaign=campaign, number=number, size=len(items), screens=len(screens_of(items)))
        for number, items in enumerate(hits, last + 1)
    )
    clip_ids = {clip.name: clip.pk for clip in clips}
    Item.objects.bulk_create(
        (
            Item(
                hit_id=row.pk,
                position=position,
                screen=screen,
                slot=item.slot,
                kind=item.kind,
                clip_id=clip_ids[item.video],
                caption=item.caption,
                systems=list(item.systems),
            )
            for row, items in zip(rows, hits, strict=True)
            for position, (screen, item) in enumerate(
                ((n, item) for n, own in enumerate(screens_of(items), 1) for item in own), 1
            )
        ),
        batch_size=2000,
    )
