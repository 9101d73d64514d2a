"""From a campaign's stored videos to a layout, and from that to its stored HITs."""

from collections.abc import Sequence

from django.db.models import Max

from assessment.campaigns.sizing import effort_for
from assessment.method.design import Design
from assessment.method.hits import layout
from assessment.method.hits.items import screens_of
from assessment.method.text.display import shown
from assessment.models import Campaign, Clip, Hit, Item
from captioning.support.progress import Progress, silent


def ranked(clips: Sequence[Clip], start: int, stop: int) -> list[Clip]:
    by_rank = {clip.rank: clip for clip in clips}
    return [by_rank[rank] for rank in range(start, stop)]


def for_layout(clip: Clip) -> layout.Clip:
    playable = clip.rank is not None
    return layout.Clip(clip.name, clip.references, clip.captions, clip.seconds, playable)


def lay_out(
    campaign: Campaign,
    clips: Sequence[Clip],
    start: int,
    stop: int,
    design: Design,
    progress: Progress = silent,
) -> list[list[layout.PlannedItem]]:
    # Control screens credit systems, so they keep to the videos that the campaign rates.
    pool = ranked(clips, 0, stop) if design.per_screen > 1 else clips
    sample = [for_layout(clip) for clip in ranked(clips, start, stop)]
    return layout.build_hits(
        sample,
        [for_layout(clip) for clip in sorted(pool, key=lambda clip: clip.name)],
        design,
        campaign.seed + start,
        anchor=campaign.anchor or None,
        uniform=campaign.uniform_text,
        progress=progress,
        effort=effort_for(campaign, sample) if design.long_text else None,
    )


def store_hits(
    campaign: Campaign, clips: Sequence[Clip], hits: Sequence[Sequence[layout.PlannedItem]]
) -> None:
    last = campaign.hits.aggregate(last=Max("number", default=0))["last"]
    rows = Hit.objects.bulk_create(
        Hit(campaign=campaign, number=number, size=len(items), screens=len(screens_of(items)))
        for number, items in enumerate(hits, last + 1)
    )
    clip_ids = {clip.name: clip.pk for clip in clips}
    # Long descriptions are laid out as they are shown.
    to_mark = campaign.mark_errors and not campaign.long_text
    Item.objects.bulk_create(
        (
            Item(
                hit_id=row.pk,
                position=position,
                screen=screen,
                slot=item.slot,
                kind=item.kind,
                clip_id=clip_ids[item.video],
                caption=shown(item.caption, campaign.uniform_text) if to_mark else item.caption,
                planted=[list(span) for span in item.planted],
                systems=list(item.systems),
            )
            for row, items in zip(rows, hits, strict=True)
            for position, (screen, item) in enumerate(
                ((n, item) for n, own in enumerate(screens_of(items), 1) for item in own), 1
            )
        ),
        batch_size=2000,
    )
