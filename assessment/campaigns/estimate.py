"""What a campaign would take, found quickly enough to follow a form as it is filled in."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from django.db.models import Count, Exists, OuterRef

from assessment.campaigns.creating import (
    check_choices,
    default_split,
    draft_campaign,
    seconds_per_item,
    usual_cap,
)
from assessment.campaigns.sample import check_sample_size, sample_order
from assessment.method.design import CONTROL_KINDS, Design, Method, choose_design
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


def estimate_campaign(
    dataset: Dataset,
    *,
    systems: Sequence[str] | None = None,
    method: str = Method.GUARDED,
    seed: int = 0,
    split: str | None = None,
    videos: int | None = None,
    hit_size: int | None = None,
    controls: int | None = None,
    uniform_text: bool = True,
    min_watch: float | None = None,
    ratings: int = 1,
    reward: Decimal | None = None,
    anchor: str | None = None,
    hits_per_assessor: int | None = None,
    panel_only: bool = False,
) -> Estimate:
    """Takes those options of `create_campaign` that bear on size, and refuses what it refuses."""
    check_choices(method, min_watch)
    split = split or default_split(dataset)
    chosen = _systems(dataset, split, systems)
    pool = _pool(dataset, split, chosen, seed)
    check_sample_size(videos, len(pool))
    sample = pool[:videos]
    read = _clips(sample[: math.ceil(CAPTIONS_READ / len(chosen))], chosen)
    captions = round(len(layout.system_items(read, uniform_text)) * len(sample) / len(read))
    seconds = seconds_per_item(read, min_watch)
    design, notes = choose_design(
        Method(method),
        videos=len(sample),
        captions=captions,
        systems=len(chosen),
        seconds_per_item=seconds,
        size=hit_size,
        controls=controls,
    )
    hits = design.hits_for(captions)
    trial = _with_references(dataset, read[: math.ceil(CAPTIONS_LAID_OUT / len(chosen))])
    if not _lays_out(trial, design, anchor, uniform_text):
        # The rest of the split may lend what the controls lack. If not, this says why.
        draft = draft_campaign(
            dataset,
            systems=[system.name for system in chosen],
            method=method,
            seed=seed,
            split=split,
            videos=videos,
            anchor=anchor,
            hit_size=hit_size,
            controls=controls,
            uniform_text=uniform_text,
            min_watch=min_watch,
        )
        hits = len(draft.hits)
    items = captions / hits + CONTROL_KINDS * design.controls
    minutes = items * seconds / 60
    study = Study(len(chosen), seconds, 0, method, ratings, 1, 0, 0, panel_only=panel_only)
    people = max(ratings, math.ceil(hits * ratings / (hits_per_assessor or 1)))
    gap = None
    if len(chosen) > 1 and len(sample) in VIDEOS:
        study = replace(study, panel_only=panel_only or people < study.fewest_assessors)
        gap = study.detectable_gap(len(sample), people)
        notes += study.notes_on_panel(people)
        keen = max(KEEN_ASSESSORS, ratings)
        if not hits_per_assessor and people > keen and not panel_only:
            notes.append(
                f"That gap takes {count(people, 'assessor')}, but nothing stops a few from doing "
                f"every HIT: {keen} would detect only {study.detectable_gap(len(sample), keen):.2f}"
                ". Limit the HITs for one assessor (--hits-per-assessor)."
            )
    notes += leakage_notes(dataset, (system.name for system in chosen), sample)
    return Estimate(
        videos=len(sample),
        videos_available=len(pool),
        systems=len(chosen),
        captions=captions,
        hits=hits,
        hit_items=math.ceil(items),
        minutes_per_hit=minutes,
        assignments=hits * ratings,
        hours=hits * ratings * minutes / 60,
        cost=None if reward is None else hits * ratings * reward,
        hourly_pay=None if reward is None else float(reward) * 60 / minutes,
        detectable_gap=gap,
        notes=tuple(notes),
        assessors=people,
        most_cost=None if reward is None else hits * usual_cap(ratings) * reward,
    )


def _lays_out(
    clips: Sequence[layout.Clip], design: Design, anchor: str | None, uniform: bool
) -> bool:
    """Whether these videos alone give sound HITs, and no more of them than the design says."""
    try:
        hits = layout.build_hits(clips, clips, design, 0, anchor=anchor, uniform=uniform)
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
