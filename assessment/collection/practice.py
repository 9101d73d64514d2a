"""A few items to learn the scale on. They come from the campaign's videos and are never stored."""

from collections import defaultdict
from dataclasses import dataclass

from assessment.method.design import Effort
from assessment.method.hits import items
from assessment.method.hits.items import Sentence
from assessment.method.hits.long_controls import LongControls
from assessment.method.hits.mismatches import MismatchFinder
from assessment.method.hits.seeds import Dice
from assessment.method.text.words import content_words, wording
from assessment.models import Campaign, Clip, Hit
from captioning.errors import UserError

# Whether each item's caption fits its video.
LESSONS = (True, False, True)
SCREEN_LESSONS: list[tuple[bool, ...]] = [(True, False), (False, True)]
CLIPS_CONSIDERED = 60


@dataclass(frozen=True)
class PracticeItem:
    clip: Clip
    caption: str
    fits: bool
    planted: tuple[tuple[int, int], ...] = ()


def practice_items(hit: Hit) -> list[PracticeItem]:
    return [item for screen in practice_screens(hit) for item in screen]


def practice_screens(hit: Hit) -> list[list[PracticeItem]]:
    """They are never items of the HIT, since the feedback would give those away. There are fewer,
    or none, where the HIT uses up the true captions."""
    campaign = hit.campaign
    rated = defaultdict(set)
    for video, text in hit.items.values_list("clip__name", "caption"):
        rated[video].add(wording(text))
    # The last in rank are the least likely ever to be rated.
    clips = list(campaign.clips.exclude(rank=None).order_by("-rank")[:CLIPS_CONSIDERED])
    clips.sort(key=lambda clip: (clip.name in rated, clip.seconds or 0))
    if campaign.long_text:
        return _with_descriptions(
            campaign, [clip for clip in clips if clip.name not in rated], clips
        )
    truths = {
        clip: [clip.captions[campaign.anchor]] if campaign.anchor else clip.references
        for clip in clips
    }
    sentences = [Sentence(clip.name, text) for clip in clips for text in truths[clip]]
    sentences.sort(key=lambda sentence: len(sentence.text))
    finder = MismatchFinder(sentences, Dice(campaign.seed), patience=200)
    lessons = [(fits,) for fits in LESSONS] if campaign.per_screen == 1 else SCREEN_LESSONS
    screens: list[list[PracticeItem]] = []
    for clip in filter(truths.get, clips):
        taken = rated[clip.name] | {wording(item.caption) for own in screens for item in own}
        true = [text for text in truths[clip] if wording(text) not in taken]
        lesson = lessons[len(screens)]
        texts = [
            _typical(true) if fits else finder.find(clip.name, truths[clip], taken)
            for fits in lesson
        ]
        if all(texts):
            screens.append(
                [
                    PracticeItem(clip, text or "", fits)
                    for text, fits in zip(texts, lesson, strict=True)
                ]
            )
        if len(screens) == len(lessons):
            break
    return screens


def _with_descriptions(
    campaign: Campaign, unseen: list[Clip], clips: list[Clip]
) -> list[list[PracticeItem]]:
    """Reading is paid for, so there is one brief description and the start of a mismatch."""
    plain = [items.Clip(clip.name, clip.references, clip.captions) for clip in clips]
    effort = Effort(*items.mean_lengths(plain, None), marking=campaign.mark_errors)
    by_name = {clip.name: clip for clip in unseen}
    try:
        true, false = LongControls(
            plain,
            campaign.design,
            effort,
            Dice(campaign.seed),
            anchor=campaign.anchor or None,
            uniform=campaign.uniform_text,
        ).lessons(list(by_name))
    except UserError:
        return []
    both = [
        PracticeItem(by_name[true.video], true.caption, True, true.planted),
        PracticeItem(by_name[true.video], false.caption, False),
    ]
    return [both] if campaign.per_screen > 1 else [[one] for one in both]


def _typical(references: list[str]) -> str | None:
    """The reference that agrees most with the others, since datasets hold some that are wrong."""
    contents = {text: content_words(text) for text in references}

    def agreement(text: str) -> float:
        own = contents[text]
        return sum(len(own & other) / (len(own | other) or 1) for other in contents.values())

    return max(contents, key=agreement, default=None)
