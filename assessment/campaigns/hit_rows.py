"""From a campaign's stored videos to a layout, and from that to its stored HITs."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial

from django.db import connection
from django.db.models import JSONField, Max

from assessment.campaigns.sizing import effort_for
from assessment.method.design import Design
from assessment.method.hits import layout
from assessment.method.hits.control_screens import FEWEST_VIDEOS
from assessment.method.hits.items import screens_of
from assessment.method.text.display import shown
from assessment.models import Campaign, Clip, Hit
from captioning.support.progress import Progress, silent


def ranked(clips: Sequence[Clip], start: int, stop: int) -> list[Clip]:
    by_rank = {clip.rank: clip for clip in clips}
    return [by_rank[rank] for rank in range(start, stop)]


def for_layout(clip: Clip, systems: Sequence[str] | None = None, anchor: str = "") -> layout.Clip:
    """With only these systems' captions. An anchor that is not among them is the reference."""
    captions = {system: clip.captions[system] for system in systems or clip.captions}
    references = [clip.captions[anchor]] if anchor and anchor not in captions else clip.references
    return layout.Clip(clip.name, references, captions, clip.seconds, clip.rank is not None)


def lay_out(
    campaign: Campaign,
    clips: Sequence[Clip],
    start: int,
    stop: int,
    design: Design,
    progress: Progress = silent,
    systems: Sequence[str] | None = None,
    only: Collection[str] | None = None,
) -> list[list[layout.PlannedItem]]:
    """For the videos of these ranks, or `only` some of them, and for all the systems or those."""

    def plain(some: Iterable[Clip]) -> list[layout.Clip]:
        return [for_layout(clip, systems, campaign.anchor) for clip in some]

    rated = [clip for clip in ranked(clips, 0, stop) if only is None or clip.name in only]
    sample = plain(clip for clip in rated if (clip.rank or 0) >= start)
    # Control screens credit systems, so they keep to the videos that the campaign rates.
    lenders = rated if len(rated) >= 2 * FEWEST_VIDEOS else ranked(clips, 0, stop)
    pool = lenders if design.per_screen > 1 else clips
    return layout.build_hits(
        sample,
        plain(sorted(pool, key=lambda clip: clip.name)),
        design,
        campaign.seed + start,
        anchor=campaign.anchor if campaign.anchor in sample[0].captions else None,
        uniform=campaign.uniform_text,
        progress=progress,
        effort=effort_for(campaign, sample) if design.long_text else None,
    )


def note_design(campaign: Campaign, design: Design) -> None:
    """Put a later design on record, for the signature. The caller saves `later_designs`."""
    if design != campaign.designs[-1]:
        slots = [design.per_screen] * (design.per_screen != campaign.per_screen)
        campaign.later_designs.append([design.system_items, design.controls, *slots])


def store_hits(
    campaign: Campaign,
    clips: Sequence[Clip],
    hits: Sequence[Sequence[layout.PlannedItem]],
    round: int = 1,
) -> None:
    last = campaign.hits.aggregate(last=Max("number", default=0))["last"]
    rows = Hit.objects.bulk_create(
        Hit(
            campaign=campaign,
            number=number,
            round=round,
            size=len(items),
            screens=len(screens_of(items)),
        )
        for number, items in enumerate(hits, last + 1)
    )
    clip_ids = {clip.name: clip.pk for clip in clips}
    # Long descriptions are laid out as they are shown.
    to_mark = campaign.mark_errors and not campaign.long_text
    as_json = cache(partial(JSONField().get_db_prep_save, connection=connection))
    values = [
        (
            row.pk,
            position,
            screen,
            item.slot,
            str(item.kind),
            clip_ids[item.video],
            shown(item.caption, campaign.uniform_text) if to_mark else item.caption,
            as_json(item.planted),
            as_json(item.systems),
        )
        for row, items in zip(rows, hits, strict=True)
        for position, (screen, item) in enumerate(
            ((n, item) for n, own in enumerate(screens_of(items), 1) for item in own), 1
        )
    ]
    # The ORM would take several times as long over these rows as the database does.
    with connection.cursor() as cursor:
        cursor.executemany(
            """INSERT INTO assessment_item
                (hit_id, position, screen, slot, kind, clip_id, caption, planted, systems)
            VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)""",
            values,
        )
