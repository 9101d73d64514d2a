"""What a campaign would take, found quickly enough to follow a form as it is filled in."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from django.db.models import Count, Exists, OuterRef

from assessment.campaigns.creating import (
    default_split,
    design_for,
    draft_campaign,
    seconds_per_item,
)
from assessment.campaigns.options import CampaignOptions
from assessment.campaigns.sample import check_sample_size, sample_order
from assessment.method.design import CONTROL_KINDS, Design
from assessment.method.hits import layout
from assessment.method.planning.sample_size import VIDEOS, Study
from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import PLAYABLE, videos_in
from captioning.errors import UserError, count, name_some
from captioning.models import Caption, Dataset, Reference, System

# Only this many captions are read. Their share of duplicates is taken for the whole sample's.
CAPTIONS_READ = 4000
# A study of more is tried out on its first HITs alone.
CAPTIONS_LAID_OUT = 300
# With no limit on HITs, the estimate also says what so few people would leave of the study.
KEEN_ASSESSORS = 5


@dataclass(frozen=True)
class Estimate:
    videos: int
    # Those that can be shown, and that every system captioned.
    videos_available: int
    systems: int
    # Distinct: where systems give the same caption, it is rated once.
    captions: int
    hits: int
    hit_items: int
    minutes_per_hit: float
    # HITs to be done, if every assessor is kept. Hours and cost assume the same.
    assignments: int
    hours: float
    cost: Decimal | None
    hourly_pay: float | None
    # In z, with 80% power, if ratings vary as TRECVID's did and there are `assessors`.
    detectable_gap: float | None
    notes: tuple[str, ...]
    # The fewest that the limit on HITs allows. With no limit, it is the most: one for each HIT.
    assessors: int = 0
    # If every HIT used up its attempts.
    most_cost: Decimal | None = None


def estimate_campaign(dataset: Dataset, **options: Any) -> Estimate:
    """Takes the options of `create_campaign`, refuses what it refuses, and stores nothing."""
    chosen = CampaignOptions(**options)
    split = chosen.split or default_split(dataset)
    systems = _systems(dataset, split, chosen.systems)
    pool = _pool(dataset, split, systems, chosen.seed)
    check_sample_size(chosen.videos, len(pool))
    sample = pool[: chosen.videos]
    read = _clips(sample[: math.ceil(CAPTIONS_READ / len(systems))], systems)
    captions = round(len(layout.system_items(read, chosen.uniform_text)) * len(sample) / len(read))
    design, notes = design_for(chosen, read, len(sample), captions)
    hits = design.hits_for(captions)
    trial = _with_references(dataset, read[: math.ceil(CAPTIONS_LAID_OUT / len(systems))])
    if not _lays_out(trial, design, chosen):
        # The rest of the split may lend what the controls lack. If not, this says why.
        hits = len(draft_campaign(dataset, **options).hits)

    items = captions / hits + CONTROL_KINDS * design.controls
    seconds = seconds_per_item(read, chosen.min_watch)
    minutes, attempts, reward = items * seconds / 60, hits * chosen.ratings, chosen.reward
    people = max(chosen.ratings, math.ceil(attempts / (chosen.hits_per_assessor or 1)))
    gap, gap_notes = _detectable_gap(chosen, len(systems), len(sample), people)
    notes += gap_notes + leakage_notes(dataset, (system.name for system in systems), sample)
    return Estimate(
        videos=len(sample),
        videos_available=len(pool),
        systems=len(systems),
        captions=captions,
        hits=hits,
        hit_items=math.ceil(items),
        minutes_per_hit=minutes,
        assignments=attempts,
        hours=attempts * minutes / 60,
        cost=None if reward is None else attempts * reward,
        hourly_pay=None if reward is None else float(reward) * 60 / minutes,
        detectable_gap=gap,
        notes=tuple(notes),
        assessors=people,
        most_cost=None if reward is None else hits * chosen.cap * reward,
    )


def _detectable_gap(
    chosen: CampaignOptions, systems: int, videos: int, people: int
) -> tuple[float | None, list[str]]:
    if systems < 2 or videos not in VIDEOS:
        return None, []
    study = Study(systems, 0, 0, chosen.method, chosen.ratings, hits_each=1, fee=0, dropped=0)
    study = replace(study, panel_only=chosen.panel_only)
    notes = study.notes_on_panel(people)
    if people < study.fewest_assessors:
        return None, notes
    keen = max(KEEN_ASSESSORS, chosen.ratings)
    if not chosen.hits_per_assessor and people > keen and not study.panel_only:
        notes.append(
            f"That gap takes {count(people, 'assessor')}, but nothing stops a few from doing "
            f"every HIT: {keen} would detect only {study.detectable_gap(videos, keen):.2f}. "
            "Limit the HITs for one assessor (--hits-per-assessor)."
        )
    return study.detectable_gap(videos, people), notes


def _lays_out(clips: Sequence[layout.Clip], design: Design, chosen: CampaignOptions) -> bool:
    """Whether these videos alone give sound HITs, and no more of them than the design says."""
    uniform = chosen.uniform_text
    try:
        hits = layout.build_hits(
            clips, clips, design, 0, anchor=chosen.anchor or None, uniform=uniform
        )
    except UserError:
        return False
    return len(hits) == design.hits_for(len(layout.system_items(clips, uniform)))


def _systems(dataset: Dataset, split: str, names: Sequence[str] | None) -> list[System]:
    captions = Caption.objects.filter(system=OuterRef("pk"))
    if split != "all":
        captions = captions.filter(video__in=videos_in(dataset, split))
    usable = {system.name: system for system in dataset.systems.filter(Exists(captions))}
    if absent := [name for name in names or () if name not in usable]:
        raise UserError(f"There are no captions by {name_some(absent)} for these videos.")
    if not usable:
        raise UserError(f"{dataset.name} has no captions for these videos.")
    return [usable[name] for name in dict.fromkeys(names or usable)]


def _pool(dataset: Dataset, split: str, systems: Sequence[System], seed: int) -> list[str]:
    """The videos that could be rated, in the order of the seeded sample."""
    captions = Caption.objects.filter(system__in=systems).values("video")
    complete = captions.annotate(given=Count("*")).filter(given=len(systems)).values("video")
    shown = videos_in(dataset, split).filter(PLAYABLE, pk__in=complete)
    names = list(shown.values_list("name", flat=True))
    if not names:
        raise UserError("No video with a file or address has a caption from every system.")
    return sorted(names, key=lambda name: sample_order(seed, name))


def _clips(videos: Sequence[str], systems: Sequence[System]) -> list[layout.Clip]:
    rows = Caption.objects.filter(video__name__in=videos, system__in=systems)
    captions: dict[tuple[str, float | None], dict[str, str]] = defaultdict(dict)
    for video, seconds, system, text in rows.values_list(
        "video__name", "video__seconds", "system__name", "text"
    ):
        captions[video, seconds][system] = text
    return [layout.Clip(video, (), own, seconds) for (video, seconds), own in captions.items()]


def _with_references(dataset: Dataset, clips: Sequence[layout.Clip]) -> list[layout.Clip]:
    videos = dataset.videos.filter(name__in=[clip.video for clip in clips])
    references = defaultdict(list)
    for video, text in Reference.objects.filter(video__in=videos).values_list(
        "video__name", "text"
    ):
        references[video].append(text)
    return [replace(clip, references=references[clip.video]) for clip in clips]
