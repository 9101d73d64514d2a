"""Creating a campaign from a dataset."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db import transaction

from assessment.campaigns.administration import check_settings, refuse_taken_name
from assessment.campaigns.hit_rows import for_layout, lay_out, ranked, store_hits
from assessment.campaigns.options import OPTIONS, CampaignOptions
from assessment.campaigns.sample import (
    captions_to_judge,
    check_sample_size,
    copy_videos,
    first_round,
    on_differences,
    rank_differences,
    strip_captions,
    suspect_notes,
)
from assessment.campaigns.sizing import design_for
from assessment.method.hits import layout
from assessment.method.questions import OVERALL, USUAL, choose_questions
from assessment.models import Campaign, Clip
from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import checked_name, find_named
from captioning.datasets.queries import default_split as default_split
from captioning.errors import UserError, name_some
from captioning.models import Dataset
from captioning.support.garbage import without_collection
from captioning.support.progress import Progress, silent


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


@without_collection()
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
    pool, agreed = sum(clip.rank is not None for clip in clips), None
    check_sample_size(chosen.videos, pool)
    if chosen.only_differences:
        agreed = rank_differences(clips, chosen.uniform_text)
        notes.append(on_differences(pool - agreed, pool))
    videos = min(chosen.videos or pool, pool - (agreed or 0))
    sample = ranked(clips, 0, first_round(chosen, captions, videos))
    plain = [for_layout(clip) for clip in sample]
    design, design_notes = design_for(chosen, plain, len(sample))
    notes += suspect_notes([for_layout(clip) for clip in clips])
    notes += leakage_notes(dataset, captions, [clip.name for clip in clips])
    campaign = Campaign(
        dataset=dataset,
        simulated=dataset.simulated,
        system_items=design.system_items,
        long_text=design.long_text,
        most_videos=videos if chosen.until else None,
        agreed_videos=agreed,
        notes=notes + design_notes + choose_questions(chosen.questions)[1],
    )
    if not design.long_text:
        campaign.notes += layout.anchor_advice(plain, anchor)
    decided = replace(
        chosen,
        split=split,
        systems=list(captions),
        videos=len(sample),
        controls=design.controls,
        per_screen=design.per_screen,
        attempts_per_hit=chosen.cap,
        headline=None if chosen.headline == OVERALL or len(chosen.asked) == 1 else chosen.headline,
    )
    for name, option in OPTIONS.items():
        if (value := getattr(decided, name)) is not None and hasattr(Campaign, option.stored_as):
            setattr(campaign, option.stored_as, value)
    campaign.questions = [] if chosen.asked == (USUAL,) else [*map(asdict, chosen.asked)]
    check_settings(campaign)
    hits = lay_out(campaign, clips, 0, len(sample), design, progress)
    chosen.attempts_for(len(hits) * (chosen.rounds if chosen.until else 1))
    return Draft(campaign, clips, hits, chosen.shared_among(len(hits)))


@without_collection()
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
        store_hits(campaign, Clip.objects.bulk_create(draft.clips, batch_size=500), draft.hits)
        campaign.hits.filter(number__lte=draft.shared).update(shared=True)
        if campaign.until:
            campaign.held_rounds.create(number=1, systems=campaign.systems, videos=campaign.videos)
    return campaign


def check_choices(method: str, min_watch: float | None) -> None:
    CampaignOptions(method=method, min_watch=min_watch)
