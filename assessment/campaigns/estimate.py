"""What a campaign would take, found quickly enough to follow a form as it is filled in."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef

from assessment.campaigns.creating import default_split, draft_campaign
from assessment.campaigns.options import CampaignOptions
from assessment.campaigns.sample import (
    check_sample_size,
    differ,
    first_round,
    gap_notes,
    on_differences,
    sample_order,
    suspect_notes,
)
from assessment.campaigns.sizing import (
    TYPICAL_VIDEO_SECONDS,
    design_for,
    effort_for,
    has_long_text,
    mean_lengths,
)
from assessment.method.design import MOST_PER_SCREEN, SECONDS_BEFORE_HIT, Design
from assessment.method.hits import layout
from assessment.method.planning.sample_size import (
    DROPPED,
    VIDEOS,
    Plan,
    Study,
    plan,
    smallest_for_gap,
)
from assessment.method.questions import choose_questions
from captioning.datasets.browsing import how_many
from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import PLAYABLE, videos_in
from captioning.errors import UserError, count, name_some
from captioning.formats.suspects import strip_reasoning
from captioning.models import Caption, Dataset, Reference, System

# Only this many captions are read. Their share of duplicates is taken for the whole sample's.
CAPTIONS_READ = 4000
# A study of more is tried out on its first HITs alone.
CAPTIONS_LAID_OUT = 300
# With no limit on HITs, the estimate also says what so few people would leave of the study.
KEEN_ASSESSORS = 5
USUAL_GAP = 0.2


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
    # Those of the notes that are about the detectable gap.
    power_notes: tuple[str, ...] = ()
    per_screen: int = 1
    # To detect USUAL_GAP, given as many videos as that takes: what designs are compared by.
    hours_for_usual_gap: float | None = None
    # Whether it has the controls for descriptions.
    long_text: bool = False
    # In rounds, the figures above are the greatest. These are for systems one such gap apart.
    expected_hours: float | None = None
    expected_cost: Decimal | None = None


def estimate_campaign(dataset: Dataset, **options: Any) -> Estimate:
    """Takes the options of `create_campaign`, refuses what it refuses, and stores nothing."""
    return _estimate(dataset, _survey(dataset, CampaignOptions(**options)), options)


class _Survey(NamedTuple):
    """What an estimate reads from the dataset, which is the same for every design."""

    systems: list[System]
    pool: list[str]
    clips: list[layout.Clip]
    notes: list[str]
    # Of all the videos, those that can be rated. Gaps are scaled back by it.
    share: float = 1


def _survey(dataset: Dataset, chosen: CampaignOptions) -> _Survey:
    systems, pool, notes = rateable(dataset, chosen)
    check_sample_size(chosen.videos, len(pool))
    share = 1.0
    if chosen.only_differences:
        differing = _differing(systems, pool, chosen)
        notes.append(on_differences(len(differing), len(pool)))
        pool, share = differing, len(differing) / len(pool)
    sample = pool[: chosen.videos]
    read = first_clips(dataset, sample, systems, chosen)
    notes += suspect_notes(read)
    if len(read) < len(sample):
        notes.append(f"The first {len(read):,} videos' captions were checked. Creating checks all.")
    return _Survey(systems, pool, read, notes, share)


def _differing(
    systems: Sequence[System], pool: Sequence[str], chosen: CampaignOptions
) -> list[str]:
    texts = defaultdict(list)
    for video, text in Caption.objects.filter(system__in=systems).values_list(
        "video__name", "text"
    ):
        texts[video].append(strip_reasoning(text) if chosen.strip_reasoning else text)
    whole = (texts[video] + [""] * (len(systems) - len(texts[video])) for video in pool)
    return [
        video for video, own in zip(pool, whole, strict=True) if differ(own, chosen.uniform_text)
    ]


def _estimate(dataset: Dataset, survey: _Survey, options: dict[str, Any]) -> Estimate:
    chosen = CampaignOptions(**options)
    systems, pool, read, notes, share = survey
    sample = pool[: chosen.videos]
    captions = round(len(layout.system_items(read, chosen.uniform_text)) * len(sample) / len(read))
    at_once = first_round(chosen, (system.name for system in systems), len(sample))
    design, design_notes = design_for(chosen, read, at_once)
    rounds = chosen.rounds if chosen.until else 1
    per_screen = design.per_screen
    slots = round(layout.slots_in(read, per_screen, chosen.uniform_text) * len(sample) / len(read))
    hits = rounds * design.hits_for(math.ceil(slots / rounds))
    trial = read[: math.ceil(CAPTIONS_LAID_OUT / len(systems))]
    if not _lays_out(trial, design, chosen):
        # The rest of the split may lend what the controls lack. If not, this says why.
        hits = rounds * len(draft_campaign(dataset, **options).hits)

    items = slots / hits + design.control_items
    seconds = design.seconds(effort_for(chosen, read), items)
    seconds += SECONDS_BEFORE_HIT * (per_screen > 1 or design.long_text)
    minutes, attempts, reward = seconds / 60, chosen.attempts_for(hits), chosen.reward
    people = max(chosen.ratings, math.ceil(attempts / (chosen.hits_per_assessor or 1)))
    people = min(chosen.assessors or people, attempts)
    study = _study(chosen, design, read)
    gap, power_notes = _detectable_gap(chosen, study, len(sample), people, share)
    expected = study.expected_share(people) if chosen.until else None
    most = None if reward is None else (attempts + hits * (chosen.cap - chosen.ratings)) * reward
    leaks = leakage_notes(dataset, (system.name for system in systems), sample)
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
        notes=(*notes, *design_notes, *choose_questions(chosen.questions)[1], *power_notes, *leaks),
        assessors=people,
        per_screen=per_screen,
        hours_for_usual_gap=_hours_for_usual_gap(study),
        long_text=design.long_text,
        power_notes=tuple(power_notes),
        most_cost=most and min(most, chosen.budget or most),
        expected_hours=expected and expected * attempts * minutes / 60,
        expected_cost=round(Decimal(expected) * attempts * reward, 2)
        if expected and reward
        else None,
    )


def compare_designs(dataset: Dataset, **options: Any) -> list[Estimate]:
    """One caption a screen and several, the cheaper for a given gap first. Both, or neither.

    The hours of both include the time before each HIT.
    """
    options |= {"hit_size": None, "controls": None}
    survey = _survey(dataset, CampaignOptions(**options))
    single = _estimate(dataset, survey, options | {"per_screen": 1})
    fewest_screens = math.ceil(single.systems / MOST_PER_SCREEN)
    per_screen = options.get("per_screen", 1)
    per_screen = per_screen if per_screen > 1 else math.ceil(single.systems / fewest_screens)
    try:
        several = _estimate(dataset, survey, options | {"per_screen": per_screen})
    except UserError:
        return []
    if several.per_screen == 1:
        return []
    # On its own, an estimate for one short caption a screen counts only the rating.
    before = single.assignments * SECONDS_BEFORE_HIT * (not single.long_text)
    single = replace(single, hours=single.hours + before / 3600)
    return sorted([single, several], key=lambda design: design.hours_for_usual_gap or 0)


def _study(chosen: CampaignOptions, design: Design, clips: Sequence[layout.Clip]) -> Study:
    effort = effort_for(chosen, clips)
    each = effort.seconds(design.per_screen)
    return replace(
        Study(len(clips[0].captions), each, 0, chosen.method, chosen.ratings, 1, 0, DROPPED),
        panel_only=chosen.panel_only,
        per_screen=design.per_screen,
        seconds_before=SECONDS_BEFORE_HIT,
        long_text=effort if design.long_text else None,
        omissions=design.omissions,
        until=chosen.until,
        rounds=chosen.rounds,
        video_seconds=effort.video_seconds,
    )


def _hours_for_usual_gap(study: Study) -> float | None:
    usual = replace(study, ratings=1, panel_only=False, until=None)
    return smallest_for_gap(usual, USUAL_GAP).hours if study.systems > 1 else None


def _detectable_gap(
    chosen: CampaignOptions, study: Study, videos: int, people: int, share: float
) -> tuple[float | None, list[str]]:
    if study.systems < 2 or videos not in VIDEOS:
        return None, []
    notes = study.notes_on_panel(people)
    if people < study.fewest_assessors:
        return None, notes
    keen = max(KEEN_ASSESSORS, chosen.ratings)
    if (
        not (chosen.hits_per_assessor or chosen.assessors)
        and people > keen
        and not study.panel_only
    ):
        theirs = share * study.detectable_gap(videos, keen)
        notes.append(
            f"That gap takes {count(people, 'assessor')}, but nothing stops a few from doing "
            f"every HIT: {keen} would detect only {theirs:.2f}. "
            "Limit the HITs for one assessor (--hits-per-assessor)."
        )
    return share * study.detectable_gap(videos, people), notes


def _lays_out(clips: Sequence[layout.Clip], design: Design, chosen: CampaignOptions) -> bool:
    """Whether these videos alone give sound HITs, and no more of them than the design says."""
    uniform = chosen.uniform_text
    rules: dict[str, Any] = {"anchor": chosen.anchor or None, "effort": effort_for(chosen, clips)}
    try:
        hits = layout.build_hits(clips, clips, design, 0, uniform=uniform, **rules)
    except UserError:
        return False
    return len(hits) == design.hits_for(layout.slots_in(clips, design.per_screen, uniform))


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


def rateable(
    dataset: Dataset, chosen: CampaignOptions
) -> tuple[list[System], list[str], list[str]]:
    """The systems, the videos in the order of the seeded sample, and notes on those left out."""
    split = chosen.split or default_split(dataset)
    systems = _systems(dataset, split, chosen.systems)
    captions = Caption.objects.filter(system__in=systems)
    given = how_many(captions.filter(video=OuterRef("pk")))
    shown = videos_in(dataset, split).filter(PLAYABLE).annotate(given=given)
    # A filter on the count would make the database count again.
    counts = {name: number for name, number in shown.values_list("name", "given") if number}
    as_empty = chosen.missing == "empty"
    names = [name for name, number in counts.items() if as_empty or number == len(systems)]

    complete = {name for name, number in counts.items() if number == len(systems)}
    captioned = {system.name: set(complete) for system in systems}
    if len(complete) < len(counts):
        partial = captions.filter(video__in=shown.filter(given__lt=len(systems)).values("pk"))
        for system, video in partial.values_list("system__name", "video__name"):
            captioned[system].add(video)
    notes = gap_notes(sorted(counts), captioned, as_empty)
    if not names:
        raise UserError(
            " ".join(["No video with a file or address has a caption from every system.", *notes])
        )
    return systems, sorted(names, key=lambda name: sample_order(chosen.seed, name)), notes


def first_clips(
    dataset: Dataset, sample: Sequence[str], systems: Sequence[System], chosen: CampaignOptions
) -> list[layout.Clip]:
    """Enough of the sample to stand for all of it."""
    names = sample[: math.ceil(CAPTIONS_READ / len(systems))]
    videos = dataset.videos.filter(name__in=names)
    references = defaultdict(list)
    for video, text in Reference.objects.filter(video__in=videos).values_list("video", "text"):
        references[video].append(text)
    rows = Caption.objects.filter(video__in=videos, system__in=systems)
    texts = {
        (video, system): strip_reasoning(text) if chosen.strip_reasoning else text
        for video, system, text in rows.values_list("video", "system", "text")
    }
    return [
        layout.Clip(
            name,
            references[pk],
            {system.name: texts.get((pk, system.pk), "") for system in systems},
            seconds,
        )
        for pk, name, seconds in sorted(
            videos.values_list("pk", "name", "seconds"), key=itemgetter(1)
        )
    ]


def plan_for_dataset(dataset: Dataset, hourly_pay: float, **goal: Any) -> Plan:
    """`plan`, with the dataset's systems, lengths and videos. With no goal, it rates them all."""
    chosen = CampaignOptions(method=goal.get("method", "guarded"))
    systems, pool, notes = rateable(dataset, chosen)
    clips = first_clips(dataset, pool, systems, chosen)
    seconds, words = mean_lengths(clips, None)
    if all(goal.get(key) is None for key in ("gap", "videos")):
        goal["videos"] = len(pool)
    measured: dict[str, Any] = {
        "systems": len(systems),
        "video_seconds": seconds,
        "caption_words": words,
        "long_text": has_long_text(chosen, clips, words),
    }
    planned = plan(hourly_pay=hourly_pay, most_videos=len(pool), **measured | goal)
    found = (
        f"{dataset.name} has {count(len(systems), 'system')} on {count(len(pool), 'video')} of "
        f"{seconds:.1f} s, with captions of {words:.0f} words."
    )
    if unknown := sum(clip.seconds is None for clip in clips):
        found += (
            f" {count(unknown, 'video')} of unknown length count as {TYPICAL_VIDEO_SECONDS:g} s."
        )
    return replace(planned, notes=(found, *notes, *planned.notes))
