"""BLEU-1 to 4 (Papineni et al., 2002), with pycocoevalcap's constants."""

from collections.abc import Sequence

import numpy as np

from captioning.metrics.ngrams.index import (
    ORDERS,
    Floats,
    Integers,
    Matches,
    NgramIndex,
    starts_of_runs,
)

NAMES = tuple(f"BLEU-{order}" for order in range(1, ORDERS + 1))
# Added above and below each ratio. They decide a single video's score when an order has no match.
ABOVE, BELOW = 1e-15, 1e-9


def statistics(index: NgramIndex, matches: Sequence[Matches], lengths: Integers) -> Floats:
    """A row for each video: 4 counts of matches, 4 of n-grams, and the reference length."""
    columns = []
    for references, match in zip(index.counts, matches, strict=True):
        most = np.zeros_like(match.captions.count)
        np.maximum.at(most, match.caption_row, references.count[match.reference_row])
        clipped = np.minimum(match.captions.count, most)
        columns.append(np.bincount(match.captions.sentence, clipped, len(lengths)))
    columns += [np.maximum(lengths - offset, 0) for offset in range(ORDERS)]
    return np.column_stack([*columns, _closest_lengths(index, lengths)]).astype(np.float64)


def from_totals(totals: Floats) -> dict[str, Floats]:
    """The scores of one row of statistics, or of a sum of rows. The last axis is the row."""
    matched, offered = totals[..., :ORDERS], totals[..., ORDERS:-1]
    precisions = np.cumprod((matched + ABOVE) / (offered + BELOW), axis=-1)
    ratio = (offered[..., 0] + ABOVE) / (totals[..., -1] + BELOW)
    brevity = np.exp(np.minimum(1 - 1 / ratio, 0))
    return {name: brevity * precisions[..., n] ** (1 / (n + 1)) for n, name in enumerate(NAMES)}


def _closest_lengths(index: NgramIndex, lengths: Integers) -> Integers:
    """The length of the reference nearest to each caption's, the shorter of two as near."""
    base = index.lengths.max() + 1
    ranks = np.abs(index.lengths - lengths[index.video]) * base + index.lengths
    closest: Integers = np.minimum.reduceat(ranks, starts_of_runs(index.per_video)) % base
    return closest
