"""Word Mover's Distance (Kusner et al. 2015), brought to captions by Kilickaya et al. (2017).

The distance is the least cost of moving a caption's content words onto a reference's. The score is
exp(-distance), averaged over the references, so that more is better as in every other column.
A word's vector is the sentence model's for that word alone.
"""

from collections.abc import Sequence

import numpy as np

from captioning.metrics import sts
from captioning.metrics.learned.options import Case
from captioning.metrics.ngrams.index import Floats
from captioning.metrics.ngrams.tokenizer import tokenize

COLUMNS = ("WMD",)
DETAILS = "exp-mean"


class Wmd:
    def __init__(self, model: str) -> None:
        self.model = model
        self._vectors: dict[str, Floats] = {}

    def score(self, cases: Sequence[Case]) -> list[list[float]]:
        texts = {text for case in cases for text in (case.caption, *case.references)}
        words = {text: content_words(text) for text in texts}
        new = sorted({word for own in words.values() for word in own} - self._vectors.keys())
        self._vectors.update(zip(new, sts.embed(new, self.model).astype(float), strict=True))
        return [
            [float(np.mean([self._likeness(words[caption], words[one]) for one in references]))]
            for caption, references, _ in cases
        ]

    def _likeness(self, one: list[str], other: list[str]) -> float:
        import ot

        if not (one and other):
            return 0.0
        points = (np.array([self._vectors[word] for word in own]) for own in (one, other))
        costs = ot.dist(*points, metric="euclidean")
        return float(np.exp(-ot.emd2(ot.unif(len(one)), ot.unif(len(other)), costs, 10**7)))


def content_words(text: str) -> list[str]:
    """Or all of its words, if it has no others."""
    from captioning.networks.models.tagger import FUNCTION_WORDS

    words = tokenize(text)
    return [word for word in words if word not in FUNCTION_WORDS] or list(words)
