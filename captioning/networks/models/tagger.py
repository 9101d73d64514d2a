"""SCN's semantic detection network (Chen et al. 2020, section III-A): which words fit a video?"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from captioning.networks.models.vocabulary import by_frequency
from captioning.networks.seeds import Noise
from captioning.support.progress import Progress, silent

DROPOUT = 0.5
LEARNING_RATE = 1e-3

# The authors picked nouns, verbs and adjectives by hand. Leaving these out comes close.
_FUNCTION_WORDS = """
    a an the this that these those some any each every all both another other others such no not
    i me my you your he him his she her hers it its we us our they them their one ones
    himself herself itself themselves someone somebody something who whom whose which what
    am is are was were be been being has have had having do does did can could will would may
    might shall should must 's 're 've 'll 'd 'm n't s t
    about above across after against along among around as at before behind below beside between
    by down during for from in inside into near next of off on onto out over through to together
    toward towards under up upon with within without
    and or but so if then than because while when where why how there here very also just too
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

# For each video, its references as lists of words.
References = Sequence[Sequence[Sequence[str]]]


def choose_tags(references: References, most: int) -> list[str]:
    """The most frequent content words."""
    counts = Counter(word for video in references for sentence in video for word in sentence)
    return [word for word in by_frequency(counts) if word not in FUNCTION_WORDS][:most]


def true_tags(references: References, tags: Sequence[str]) -> Tensor:
    """(videos, tags): 1 where any of the video's references has the tag."""
    used = [{word for sentence in video for word in sentence} for video in references]
    return torch.from_numpy(np.array([[tag in words for tag in tags] for words in used], "f4"))


def mean_average_precision(scores: NDArray[np.float32], truth: NDArray[np.float32]) -> float | None:
    """The mean, over the tags that some video has, of how well their scores rank the videos."""
    precisions = []
    for score, true in zip(scores.T, truth.T > 0, strict=True):
        if true.any():
            hits = np.sort(-score[true])
            # Videos with equal scores are all retrieved at once.
            retrieved = np.searchsorted(np.sort(-score), hits, side="right")
            precisions.append(np.mean(np.searchsorted(hits, hits, side="right") / retrieved))
    return float(np.mean(precisions)) if precisions else None


class Tagger(nn.Module):
    def __init__(self, feature_size: int, size: int, tags: int) -> None:
        super().__init__()
        self.hidden = nn.ModuleList([nn.Linear(feature_size, size), nn.Linear(size, size)])
        self.output = nn.Linear(size, tags)

    def forward(self, values: Tensor, noise: Noise | None = None) -> Tensor:
        """Each tag's log-odds. Dropout applies where `noise` is given."""

        def dropped(values: Tensor) -> Tensor:
            return values * noise.mask(DROPOUT, *values.shape) if noise else values

        for layer in self.hidden:
            values = layer(dropped(values)).relu()
        logits: Tensor = self.output(dropped(values))
        return logits

    def fit(
        self, videos: Tensor, truth: Tensor, epochs: int, seed: int, progress: Progress = silent
    ) -> None:
        """Minimise binary cross-entropy (equation 4), then fix the weights."""
        noise = Noise(videos.device, seed)
        self.output.bias.copy_(truth.mean(0).logit(eps=1e-3))
        self.requires_grad_(True)
        optimiser = torch.optim.Adam(self.parameters(), LEARNING_RATE, fused=True)
        batch_size = min(128, len(videos) // 8 + 1)
        for epoch in range(epochs):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 2 * (1 - epoch / epochs))
            for rows in torch.split(noise.uniform(len(videos)).argsort(), batch_size):
                logits = self(videos[rows], noise)
                loss = nn.functional.binary_cross_entropy_with_logits(logits, truth[rows])
                torch.autograd.backward(loss * truth.shape[1])
                optimiser.step()
                optimiser.zero_grad()
            progress("Training the tagger", epoch + 1, epochs)
        self.requires_grad_(False)
