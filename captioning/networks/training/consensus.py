"""How far each reference agrees with its video's others.

Decoding writes one caption, and the best one is what most people would say. Drawing references
in proportion to their agreement teaches that, in place of each annotator's own turn of phrase.
"""

import numpy as np
from numpy.typing import NDArray

from captioning.metrics.evaluator import Evaluator
from captioning.networks.models.tagger import References


def consensus_weights(references: References, power: float) -> NDArray[np.float64]:
    """Each reference's CIDEr against its video's others, to a power, with mean 1 in each video."""
    counts = np.array([len(video) for video in references])
    if not power or len(references) < 2:
        return np.ones(counts.sum())
    texts = {str(n): [" ".join(words) for words in video] for n, video in enumerate(references)}
    evaluator = Evaluator(texts, ["cider"])
    totals = np.zeros((len(references), counts.max()))
    for place in range(counts.max()):
        scores = evaluator.score({video: own[place % len(own)] for video, own in texts.items()})
        # CIDEr is a mean over all the references. A sentence gives itself 2.5 for each n-gram size.
        itself = 2.5 * scores.per_video["length"].clip(max=4)
        totals[:, place] = scores.per_video["CIDEr"] * counts - itself
    # The floor gives equal weights where a video's references share nothing.
    weights = [row[:n].clip(min=1e-6) ** power for row, n in zip(totals, counts, strict=True)]
    return np.concatenate([own / own.mean() for own in weights])
