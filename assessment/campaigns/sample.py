"""A campaign's own copy of a dataset's videos, in the order of its seeded sample."""

import hashlib
import itertools
from collections.abc import Container, Iterable, Mapping, Sequence

from assessment.campaigns.options import CampaignOptions
from assessment.method.design import FEWEST_CONTROLS
from assessment.method.hits import layout
from assessment.method.rounds.steps import Rounds
from assessment.method.text.display import shown
from assessment.models import Clip
from captioning.datasets.queries import captions_of, references_of, videos_in
from captioning.errors import UserError, count, name_some
from captioning.formats.suspects import Fault, strip_reasoning, suspects_by_system
from captioning.models import Dataset

# A system that costs the others more than this share of their videos.
MANY_GAPS = 0.05


def captions_to_judge(
    dataset: Dataset, split: str, systems: Sequence[str] | None
) -> tuple[dict[str, dict[str, str]], list[str]]:
    if not videos_in(dataset, split).exists():
        raise UserError(
            f"{dataset.name} has no videos{_in(split)}. Add some, or rate another split."
        )
    captions = captions_of(dataset, split, systems or None)
    absent = [system for system, own in captions.items() if not own]
    if absent and systems:
        raise UserError(f"{name_some(absent)} has no captions{_in(split)}.")
    if len(absent) == len(captions):
        raise UserError(f"{dataset.name} has no captions{_in(split)}. Add a system's captions.")
    notes = [f"Left out, with no captions{_in(split)}: {name_some(absent)}."] if absent else []
    return {system: own for system, own in captions.items() if own}, notes


def copy_videos(
    dataset: Dataset,
    split: str,
    captions: Mapping[str, Mapping[str, str]],
    seed: int,
    notes: list[str],
    gaps_as_empty: bool = False,
) -> list[Clip]:
    """Copy the videos that every system captioned, and rank those that can be shown.

    With `gaps_as_empty`, a video needs only one system's caption.
    """
    references = references_of(dataset, split)
    videos = sorted(
        (v for v in videos_in(dataset, split) if v.file or v.url or v.name in references),
        key=lambda video: video.name,
    )
    if not any(video.file or video.url for video in videos):
        raise UserError(
            f"{dataset.name} has no video files or addresses{_in(split)} to show to assessors."
        )
    if gaps_as_empty:
        videos = [video for video in videos if any(video.name in own for own in captions.values())]
    notes += gap_notes([video.name for video in videos], captions, gaps_as_empty)
    clips = [
        Clip(
            name=video.name,
            file=video.file,
            url=video.url,
            seconds=video.seconds,
            references=references.get(video.name, []),
            captions={system: own.get(video.name, "") for system, own in captions.items()},
        )
        for video in videos
        if gaps_as_empty or all(video.name in own for own in captions.values())
    ]
    playable = [clip for clip in clips if clip.file or clip.url]
    if not playable:
        raise UserError(" ".join(["No video to show has a caption from every system.", *notes]))
    if unseen := [clip.name for clip in clips if not (clip.file or clip.url)]:
        notes.append(
            f"{count(len(unseen), 'video')} with no file or address will count for the metrics "
            f"only: {name_some(unseen)}."
        )
    playable.sort(key=lambda clip: sample_order(seed, clip.name))
    for rank, clip in enumerate(playable):
        clip.rank = rank
    return clips


def gap_notes(
    videos: Sequence[str], captioned: Mapping[str, Container[str]], as_empty: bool
) -> list[str]:
    """What becomes of the videos that a system lacks and, if they are many, what else could."""
    lacking = {name: [v for v in videos if v not in own] for name, own in captioned.items()}
    by_all = set(videos).intersection(*lacking.values())
    fate = "each rated as an empty caption" if as_empty else "left out for every system"
    notes = []
    for system, gaps in lacking.items():
        if gaps:
            notes.append(f"{system} lacks {count(len(gaps), 'video')}, {fate}: {name_some(gaps)}.")
        if not as_empty and len(gaps) - len(by_all) > MANY_GAPS * (len(videos) - len(by_all)):
            notes.append(
                f"To keep those videos, leave {system} out (--systems), or rate an empty caption "
                "for each (--missing empty)."
            )
    return notes


def strip_captions(clips: Iterable[Clip]) -> None:
    for clip in clips:
        clip.captions = {system: strip_reasoning(text) for system, text in clip.captions.items()}


def differ(captions: Iterable[str], uniform: bool) -> bool:
    texts = set(captions)
    return len(texts) > 1 and len({shown(text, uniform) for text in texts}) > 1


def rank_differences(clips: Sequence[Clip], uniform: bool) -> int:
    """Take their rank from the videos on which all systems agree. Returns how many those are."""
    playable = sorted((c for c in clips if c.rank is not None), key=lambda clip: clip.rank or 0)
    ranks = itertools.count()
    for clip in playable:
        clip.rank = next(ranks) if differ(clip.captions.values(), uniform) else None
    return len(playable) - next(ranks)


def on_differences(differing: int, videos: int) -> str:
    if not differing:
        raise UserError("The systems give the same caption for every video, so none differs.")
    return (
        f"The systems differ on {differing:,} of {count(videos, 'video')}. Only those are rated, "
        "and gaps are scaled back to them all."
    )


def first_round(chosen: CampaignOptions, systems: Iterable[str], videos: int) -> int:
    """How many of a campaign's videos are laid out at once."""
    if not chosen.until:
        return videos
    if videos < FEWEST_CONTROLS * chosen.rounds:
        raise UserError(
            f"A round needs {FEWEST_CONTROLS} videos, so {count(videos, 'video')} cannot make "
            f"{chosen.rounds} rounds. Rate more videos, or choose fewer rounds (--rounds)."
        )
    return Rounds(chosen.until, systems, videos, chosen.rounds).next(None).videos


def suspect_notes(clips: Sequence[layout.Clip]) -> list[str]:
    """Names the captions that people should perhaps not be paid to rate."""
    references = {clip.video: clip.references for clip in clips}
    systems = {name: {c.video: c.captions[name] for c in clips} for name in clips[0].captions}
    notes = []
    for system, found in suspects_by_system(systems, references).items():
        notes += found.warnings
        if Fault.REASONING in found.videos:
            notes.append(
                f"{system}'s reasoning tags can be stripped (--strip-reasoning). If not, metrics "
                "score them, and assessors see them only where captions are shown as given."
            )
    return notes


def sample_order(seed: int, video: str) -> bytes:
    return hashlib.sha256(f"{seed}/{video}".encode()).digest()


def check_sample_size(videos: int | None, pool: int) -> None:
    if videos is not None and not 1 <= videos <= pool:
        raise UserError(f"Asked for {count(videos, 'video')}, but {pool:,} can be rated.")


def _in(split: str) -> str:
    return "" if split == "all" else f" in its {split} split"
