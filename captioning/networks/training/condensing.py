"""The directions in which videos' features tell the most about their references.

A network has few steps in which to find them, and on the way it learns to recognise each training
video by the others. Reduced-rank ridge regression gives them at once.
"""

from collections import Counter

import torch
from torch import Tensor

from captioning.networks.models.tagger import References
from captioning.networks.models.vocabulary import by_frequency
from captioning.networks.settings import Settings

MOST_WORDS = 1500
# With fewer, which words a video gets is mostly chance, and condensing on them does harm.
FEWEST_REFERENCES = 2000


def why_not_condensed(settings: Settings, references: References, feature_size: int) -> str | None:
    words = {word for video in references for sentence in video for word in sentence}
    if not settings.standardise:
        return "standardise is off"
    if sum(map(len, references)) < FEWEST_REFERENCES:
        return f"there are under {FEWEST_REFERENCES:,} references"
    if settings.condensed_size >= min(feature_size, len(references), len(words), MOST_WORDS):
        return f"{settings.condensed_size} is not below the number of features, videos and words"
    return None


def word_shares(references: References) -> Tensor:
    """(videos, words): the share of a video's references that use each of the commonest words."""
    uses = [Counter(word for words in video for word in set(words)) for video in references]
    everywhere = Counter(word for video in references for words in video for word in set(words))
    columns = {word: n for n, word in enumerate(by_frequency(everywhere)[:MOST_WORDS])}
    shares = torch.zeros(len(references), len(columns))
    for row, own, video in zip(shares.numpy(), uses, references, strict=True):
        for word in own.keys() & columns.keys():
            row[columns[word]] = own[word] / len(video)
    return shares


def fit_condenser(videos: Tensor, shares: Tensor, size: int) -> Tensor:
    """A (features, size) matrix, from each video's standardised features and its word shares."""
    # The square root stabilises the variance between common and rare words.
    videos, words = videos.double() - videos.double().mean(0), shares.double().sqrt()
    _, extents, axes = torch.linalg.svd(videos, full_matrices=False)
    # Ridge regression. Its penalty is the number of features, so it matters less with more videos.
    weights = axes @ (videos.T @ words) / (extents[:, None].square() + videos.shape[1])
    _, strengths, topics = torch.linalg.svd(extents[:, None] * weights, full_matrices=False)
    # Partial whitening: weak directions are scaled up, but stay smaller than strong ones.
    condenser: Tensor = (
        axes.T @ (weights @ topics[:size].T) / strengths[:size].clamp_min(1e-6).sqrt()
    )
    spread: Tensor = (videos @ condenser).square().mean().sqrt()
    return (condenser / spread.clamp_min(1e-12)).float()
