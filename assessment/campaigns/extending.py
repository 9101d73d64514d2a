"""Adding videos to a campaign, and the bill for that."""

import re
from collections.abc import Sequence
from decimal import Decimal

from assessment.campaigns.bills import Bill, Confirm
from assessment.campaigns.costs import highest_reward
from assessment.campaigns.hit_rows import for_layout, lay_out, ranked, store_hits
from assessment.campaigns.options import CampaignOptions
from assessment.campaigns.sizing import design_for
from assessment.method.design import (
    Design,
    Kind,
    slots_for,
)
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
        added = [for_layout(clip) for clip in ranked(clips, 0, start + videos)]
        design = design_for(resized, added, len(added))[0]
    hits = lay_out(campaign, clips, start, start + videos, design)
    if confirm:
        confirm(_extension_bill(campaign, design, videos, left, hits))
    with locked(campaign):
        if campaign.videos != start:
            raise UserError(f"{campaign.name} was extended by someone else just now.")
        store_hits(campaign, clips, hits)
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
