"""What a reader should know before trusting a score."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, islice

import numpy as np

from captioning.errors import count, name_some
from captioning.metrics.ngrams.cider import SIGMA
from captioning.metrics.ngrams.index import Integers, Tokens

# Over a fifth of the words of English captions are among these, and few of other languages' are.
ENGLISH = frozenset(
    (
        *("the", "is", "are", "and", "of", "with", "on", "in", "to", "an", "at", "his", "her"),
        *("man", "woman", "person", "people", "someone", "there"),
    )
)
FEW_VIDEOS = 50
# In a system's mean caption.
MOST_WORDS = 400
# In both texts of a pair. METEOR aligns 1,000 words with 1,000 in 2 seconds, and 1,700 in 47.
MOST_ALIGNED_WORDS = 800


def coverage(
    videos: Sequence[str], captions: Mapping[str, str]
) -> tuple[tuple[str, ...], list[str]]:
    """The videos that lack a caption, and notes on those and on captions of other videos."""
    notes = []
    if missing := tuple(video for video in videos if video not in captions):
        notes.append(
            f"No caption for {len(missing):,} of {count(len(videos), 'video')}, "
            f"each scored as an empty caption: {name_some(missing)}."
        )
    if len(captions) > len(videos) - len(missing):
        known = set(videos)
        unknown = [video for video in captions if video not in known]
        notes.append(
            f"{count(len(unknown), 'video')} with a caption but no references, "
            f"left out: {name_some(unknown)}."
        )
    return missing, notes


def length_gap(pairs: Integers) -> float:
    """The words by which a caption differs from one of its references, on average.

    `pairs` has a row for each reference: the length of its video's caption, and its own.
    """
    written = pairs[pairs[:, 0] > 0]
    return float(np.abs(np.diff(written)).mean()) if len(written) else 0


def too_long(metrics: Collection[str], words: float, pairs: Integers) -> dict[str, str]:
    """The columns that cannot finish or mean anything for captions of so many words, with notes."""
    # With no figure of the system's own, one note serves all the systems in a table's caption.
    causes, average = {}, f"captions average over {MOST_WORDS} words"
    if "meteor" in metrics and words > MOST_WORDS:
        causes["METEOR"] = (
            f"{average}. It was tuned on sentences, and would take seconds for each reference."
        )
    elif "meteor" in metrics and (pairs.min(axis=1) > MOST_ALIGNED_WORDS).any():
        causes["METEOR"] = (
            f"a caption and its reference both have over {MOST_ALIGNED_WORDS} words. "
            "To align one such pair can take a minute."
        )
    if "cider" in metrics and words > MOST_WORDS and length_gap(pairs) > 2 * SIGMA:
        causes["CIDEr"] = (
            f"{average}, and differ from a reference by over {2 * SIGMA:.0f}. "
            "Its length penalty leaves such a pair almost nothing, whatever it says."
        )
    return {name: f"{name} is left out: {cause}" for name, cause in causes.items()}


def about_text(
    metrics: Collection[str],
    captions: Tokens,
    reference_length: float,
    english_model: bool,
    gap: float = 0,
) -> list[str]:
    """`gap` is the `length_gap`, which can be large though the mean lengths are equal."""
    notes = []
    written = [caption for caption in captions if caption]
    length = sum(map(len, written)) / len(written) if written else reference_length
    gap = max(gap, abs(length - reference_length))
    if "cider" in metrics and gap > 2 * SIGMA:
        notes.append(
            f"Captions average {length:.0f} words and references {reference_length:.0f}, and the "
            f"two of a pair differ by {gap:.0f}: CIDEr's length penalty dominates its score."
        )
    if "cider" in metrics and 1 < len(captions) < FEW_VIDEOS:
        notes.append(
            f"CIDEr's weights come from only {len(captions)} videos, "
            "so it cannot be compared with CIDEr on a larger set."
        )
    words = Counter(chain.from_iterable(islice(written, 1000)))
    if _unspaced(words):
        notes.append(
            "The captions are in a script without spaces. These metrics are made for English and "
            "compare whole words: put spaces between the words of captions and references first."
        )
    elif _not_english(words):
        notes.append("The captions do not look like English, which the tokenizer is made for.")
        if "meteor" in metrics:
            notes.append("METEOR's stems, synonyms and paraphrases are English only.")
        if "sts" in metrics and english_model:
            notes.append("STS's default model is English only. Choose a multilingual one.")
        if learned := [metric for metric in ("wmd", "match", "facts") if metric in metrics]:
            notes.append(f"The default models of {name_some(learned)} are English only.")
    return notes


def _unspaced(words: Counter[str]) -> bool:
    """Mostly long runs of Thai, Lao, kana or Chinese characters."""
    runs = sum(
        uses
        for word, uses in words.items()
        if len(word) > 5 and ("\u0e00" <= word[0] <= "\u0eff" or "\u3040" <= word[0] <= "\u9fff")
    )
    return runs > words.total() / 4


def _not_english(words: Counter[str]) -> bool:
    if sum(uses for word, uses in words.items() if not word.isascii()) > words.total() / 2:
        return True
    return words.total() >= 20 and sum(words[word] for word in ENGLISH) < words.total() / 20
