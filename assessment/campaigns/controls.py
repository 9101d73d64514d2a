"""A campaign's hidden controls, for the researcher to look over and to draw again."""

import re
import secrets
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from assessment.campaigns.hit_rows import for_layout
from assessment.campaigns.sizing import campaign_effort
from assessment.method.design import Kind
from assessment.method.hits.items import PlannedItem
from assessment.method.hits.long_controls import LongControls
from assessment.method.hits.seeds import Dice
from assessment.models import Assignment, Campaign, Item
from assessment.models.locking import locked
from captioning.datasets.media import video_url
from captioning.errors import UserError
from captioning.formats.files.spreadsheet import write_csv

# Enough videos to draw another control from.
LENDING_CLIPS = 300


@dataclass(frozen=True)
class Control:
    item: str
    hit: int
    kind: str
    video: str
    video_url: str | None
    # The caption in order, and for each piece whether it was planted.
    pieces: list[tuple[str, bool]]
    replaceable: bool

    @property
    def caption(self) -> str:
        return "".join(text for text, _ in self.pieces)

    @property
    def planted(self) -> list[str]:
        return [text for text, planted in self.pieces if planted]


def control_items(campaign: Campaign) -> QuerySet[Any]:
    """For `described`."""
    items = Item.objects.filter(hit__campaign=campaign).exclude(kind=Kind.SYSTEM)
    taken = Exists(Assignment.objects.filter(hit=OuterRef("hit")))
    items = items.select_related("clip", "hit").prefetch_related("hit__campaign")
    items = items.defer("clip__references", "clip__captions").annotate(taken=taken)
    return items.order_by("hit__number", "position")


def described(item: Any) -> Control:
    campaign = item.hit.campaign
    text = campaign.display(item.caption)
    cuts = pairwise([0, *(edge for span in item.planted for edge in span), len(text)])
    return Control(
        item=f"h{item.hit.number}i{item.position}",
        hit=item.hit.number,
        kind=item.kind,
        video=item.clip.name,
        video_url=video_url(item.clip.file, item.clip.url),
        pieces=[(text[start:end], place % 2 == 1) for place, (start, end) in enumerate(cuts)],
        replaceable=campaign.long_text and not (item.taken or campaign.handed_out),
    )


def controls_csv(campaign: Campaign) -> str:
    controls = map(described, control_items(campaign))
    return write_csv(
        ["hit", "item", "kind", "video", "caption", "planted"],
        ([c.hit, c.item, c.kind, c.video, c.caption, "\n".join(c.planted)] for c in controls),
    )


def replace_control(campaign: Campaign, item: str) -> Control:
    """Draw another of its kind for the same video. A screen's mismatches are drawn together."""
    if not campaign.long_text:
        raise UserError("Only the controls for long descriptions can be drawn again.")
    hit, position = (re.findall(r"^h(\d{1,9})i(\d{1,4})$", item) or [(0, 0)])[0]
    found = control_items(campaign).filter(hit__number=hit, position=position)
    # HITs are offered under this lock, so nobody takes this one meanwhile.
    with locked(campaign):
        if not (old := found.first()):
            raise UserError(f"{campaign} has no control {item!r}. They are named like h3i12.")
        if not described(old).replaceable:
            raise UserError(f"HIT {hit} may have been seen already, so its controls must stay.")
        screen = list(old.hit.items.filter(screen=old.screen).select_related("clip"))
        rows = [row for row in screen if row == old or row.kind == old.kind == Kind.MISMATCH]
        shown = [PlannedItem(Kind(row.kind), row.clip.name, row.caption) for row in screen]
        busy = set(old.hit.items.values_list("clip__name", flat=True))
        new = _supply(campaign, old).again(shown[screen.index(old)], shown, busy)
        for row, planned in zip(rows, new, strict=False):
            row.caption, row.planted = planned.caption, [list(span) for span in planned.planted]
        Item.objects.bulk_update(rows, ["caption", "planted"])
    return described(found.get())


def _supply(campaign: Campaign, item: Item) -> LongControls:
    clips = {item.clip, *campaign.clips.exclude(rank=None).order_by("rank")[:LENDING_CLIPS]}
    return LongControls(
        [for_layout(clip) for clip in clips],
        campaign.design,
        campaign_effort(campaign),
        Dice(secrets.randbits(32)),
        anchor=campaign.anchor or None,
        uniform=campaign.uniform_text,
    )
