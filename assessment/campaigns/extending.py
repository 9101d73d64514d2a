"""Adding videos to a campaign, and the bill for that."""

import math
import re
from collections.abc import Sequence

from assessment.campaigns.bills import Bill, Confirm
from assessment.campaigns.costs import price_of
from assessment.campaigns.hit_rows import for_layout, lay_out, note_design, ranked, store_hits
from assessment.campaigns.sizing import design_for, effort_for, options_behind
from assessment.method.design import SECONDS_BEFORE_HIT, Design, Kind, slots_for
from assessment.method.hits import layout
from assessment.method.hits.items import screens_of
from assessment.models import Campaign, State
from assessment.models.locking import locked, outdate_results
from captioning.errors import UserError, count

# Matches the start of a note that stops being true when the campaign is extended.
SMALL_STUDY = re.compile(r"^For a small study \([^)]*\)")


def extend_campaign(
    campaign: Campaign, videos: int, confirm: Confirm | None = None, hit_size: int | None = None
) -> int:
    """Add HITs for the next `videos` of the seeded sample. Returns how many HITs that made.

    `confirm` is first shown what they cost. They are as long as the last HITs, or `hit_size`.
    """
    if campaign.state == State.ARCHIVED:
        raise UserError(f"{campaign.name} is archived. Open it before extending it.")
    if campaign.until:
        raise UserError(
            f"{campaign.name} runs in rounds, and its error rates hold only for the greatest size "
            "that it began with. To rate more videos, create a new campaign."
        )
    if campaign.held_rounds.exists():
        raise UserError(f"Systems have joined {campaign.name} on its videos, so those must stay.")
    clips = list(campaign.clips.all())
    start = campaign.videos
    left = sum(clip.rank is not None for clip in clips) - start
    if not 1 <= videos <= left:
        raise UserError(
            f"{campaign.name} rates {count(start, 'video')} and has {left:,} more to draw on; "
            f"{videos:,} cannot be added."
        )
    design, notes = campaign.designs[-1], list[str]()
    sample = [for_layout(clip) for clip in ranked(clips, 0, start + videos)]
    if hit_size:
        design, notes = _resized(campaign, sample, hit_size)
    hits = lay_out(campaign, clips, start, start + videos, design)
    if confirm:
        change = _on_change(campaign, design, sample[start:], hits, notes)
        confirm(_extension_bill(campaign, design, videos, left, hits, change))
    with locked(campaign):
        if campaign.videos != start:
            raise UserError(f"{campaign.name} was extended by someone else just now.")
        store_hits(campaign, clips, hits)
        campaign.videos += videos
        campaign.notes = [SMALL_STUDY.sub("As in the pilot", note) for note in campaign.notes]
        if design != campaign.designs[-1]:
            note_design(campaign, design)
            outdate_results(campaign)
        campaign.save(update_fields=["videos", "notes", "later_designs"])
    return len(hits)


def _resized(
    campaign: Campaign, sample: Sequence[layout.Clip], hit_size: int
) -> tuple[Design, list[str]]:
    """The design for another length, with no fewer controls than the researcher asked for."""

    def sized(size: int, controls: int | None = None) -> tuple[Design, list[str]]:
        chosen = options_behind(campaign, hit_size=size, controls=controls)
        return design_for(chosen, sample, len(sample))

    # Whether the controls were asked for is not stored, but more than the default must have been.
    first = campaign.design
    try:
        own = first.controls if first.controls > sized(first.size)[0].controls else 0
    except UserError:
        # The default would not even fit, so they asked for fewer.
        own = 0
    design, notes = sized(hit_size)
    return sized(hit_size, own) if own > design.controls else (design, notes)


def _on_change(
    campaign: Campaign,
    design: Design,
    added: Sequence[layout.Clip],
    hits: Sequence[Sequence[layout.PlannedItem]],
    notes: Sequence[str],
) -> list[str]:
    """What to know before paying for HITs of another length."""
    before = campaign.designs[-1]
    if design == before:
        return []
    minutes = math.ceil(design.seconds(effort_for(campaign, added), max(map(len, hits))) / 60)
    return [
        f"They have up to {design.size} items, not {before.size}, at the same pay a HIT.",
        f"The longest takes about {count(minutes, 'minute')} to rate, after "
        f"{SECONDS_BEFORE_HIT // 60} for consent and practice.",
        *notes,
    ]


def _extension_bill(
    campaign: Campaign,
    design: Design,
    videos: int,
    left: int,
    hits: Sequence[Sequence[layout.PlannedItem]],
    change: Sequence[str],
) -> Bill:
    screens = [screen for hit in hits for screen in screens_of(hit)]
    unmixed = [own for own in screens if all(item.kind == Kind.SYSTEM for item in own)]
    captions = sum(map(len, unmixed))
    pay, price = price_of(campaign, len(hits))
    question = f"Add {count(videos, 'video')}, in {count(len(hits), 'HIT')}?"
    question = " ".join([question, price, *change])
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
    return Bill(question, pay, [str(campaign.videos)], wasteful)
