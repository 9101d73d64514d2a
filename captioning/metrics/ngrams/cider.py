"""CIDEr-D (Vedantam et al., 2015): the clipped cosine of tf-idf vectors, with a length penalty."""

from collections.abc import Sequence

import numpy as np

from captioning.metrics.ngrams.index import ORDERS, Counts, Floats, Integers, Matches, NgramIndex

SIGMA = 6.0


class Cider:
    def __init__(self, index: NgramIndex) -> None:
        self.index = index
        videos = len(index.per_video)
        self.idf: list[Floats] = []
        for counts, keys in zip(index.counts, index.gram_and_video, strict=True):
            frequency = np.bincount(counts.gram[np.diff(keys, prepend=-1) > 0])
            # The last entry is for n-grams that no reference has. They count as seen once.
            self.idf.append(np.log(videos) - np.log(np.append(frequency, 1)))
        self.norms = [
            _norms(counts, idf, len(index.lengths))
            for counts, idf in zip(index.counts, self.idf, strict=True)
        ]

    def score(self, matches: Sequence[Matches], lengths: Integers) -> Floats:
        index = self.index
        cosines = np.zeros(len(index.lengths))
        for references, match, idf, norms in zip(
            index.counts, matches, self.idf, self.norms, strict=True
        ):
            rows = match.reference_row
            theirs = references.count[rows]
            clipped = np.minimum(match.captions.count[match.caption_row], theirs)
            products = clipped * theirs * idf[references.gram[rows]] ** 2
            dots = np.bincount(references.sentence[rows], products, len(cosines))
            cosines += dots / (norms * _norms(match.captions, idf, len(lengths))[index.video])
        # pycocoevalcap measures length in bigrams.
        gaps = np.maximum(lengths - 1, 0)[index.video] - np.maximum(index.lengths - 1, 0)
        penalised = cosines * np.exp(-(gaps**2) / (2 * SIGMA**2))
        scores: Floats = 10 / ORDERS * np.bincount(index.video, penalised) / index.per_video
        return scores


def _norms(counts: Counts, idf: Floats, sentences: int) -> Floats:
    """Each sentence's vector length; 1 for a zero vector, whose dot products are all 0."""
    weights = counts.count * idf.take(counts.gram, mode="clip")
    norms = np.sqrt(np.bincount(counts.sentence, weights**2, sentences))
    return np.where(norms > 0, norms, 1.0)
