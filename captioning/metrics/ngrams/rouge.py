"""ROUGE-L (Lin, 2004): an F-measure of the longest common subsequence.

The subsequences come from the bit-vector recurrence of Crochemore et al. (2001). A caption is a
row of bits, and one step takes the next word of every reference at once.
"""

import numpy as np

from captioning.metrics.ngrams.index import Floats, Integers, Sentences, look_up, starts_of_runs

BETA = 1.2
# Longer captions go in blocks. The 64th bit carries from one block to the next.
BLOCK = 63
ONES = np.uint64(2**BLOCK - 1)


class Rouge:
    def __init__(self, references: Sentences, per_video: Integers) -> None:
        self.lengths = references.lengths
        self.per_video = per_video
        video = np.repeat(np.arange(len(per_video)), per_video)
        # With the video first, a caption's words are all looked up in one small stretch of these.
        self.keys, key_of_word = np.unique(
            video[references.owners()] << 32 | references.words, return_inverse=True
        )
        # With the longest first, the references that still have a word are always the front ones.
        self.longest_first = np.argsort(-self.lengths)
        starts = starts_of_runs(self.lengths)[self.longest_first]
        unfinished = len(self.lengths) - np.cumsum(np.bincount(self.lengths))[:-1]
        self.steps = [key_of_word[starts[:front] + n] for n, front in enumerate(unfinished)]

    def score(self, captions: Sentences) -> Floats:
        common = self._common_lengths(captions)
        starts = starts_of_runs(self.per_video)
        # The best precision and the best recall may come from different references.
        precision = np.maximum.reduceat(common, starts) / np.maximum(captions.lengths, 1)
        recall = np.maximum.reduceat(common / np.maximum(self.lengths, 1), starts)
        below = np.where(recall > 0, recall + BETA**2 * precision, 1.0)
        scores: Floats = (1 + BETA**2) * precision * recall / below
        return scores

    def _common_lengths(self, captions: Sentences) -> Integers:
        key, found = look_up(self.keys, captions.owners() << 32 | captions.words)
        key = key[found]
        block, bit = np.divmod(captions.positions()[found], BLOCK)
        common = np.zeros_like(self.lengths)
        carries = [np.zeros(len(step), np.uint64) for step in self.steps]
        for number in np.flatnonzero(np.bincount(block)):
            here = block == number
            masks = np.zeros(len(self.keys), np.uint64)
            np.bitwise_or.at(masks, key[here], (1 << bit[here]).astype(np.uint64))
            rows = np.full(len(common), ONES)
            for step, carry in zip(self.steps, carries, strict=True):
                row = rows[: len(step)]
                matched = row & masks[step]
                total = row + matched + carry
                carry[:] = total >> BLOCK
                row[:] = (total | (row - matched)) & ONES
            common[self.longest_first] += BLOCK - np.bitwise_count(rows)
        return common
