"""METEOR 1.5 (Denkowski and Lavie, 2014). Its jar aligns the words, and the score is worked out
here from the jar's counts, so that any resample of videos can be scored without Java."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from captioning.metrics.ngrams.index import Floats, Tokens
from captioning.metrics.ngrams.java import JavaError, Jvm, jar
from captioning.support.progress import Progress, silent

# The published parameters for English. The stages are exact, stem, synonym and paraphrase.
ALPHA, BETA, GAMMA, DELTA = 0.85, 0.2, 0.6, 0.75
STAGE_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])

# A row of counts. Each pair is (caption, reference).
LENGTHS = slice(0, 2)
FUNCTION_WORDS = slice(2, 4)
STAGES = slice(4, 20)  # for each stage, a pair for content words and a pair for function words
CHUNKS = 20
MATCHED = slice(21, 23)
WIDTH = 23

# The time limit holds for each batch, so it need not grow with the dataset.
BATCH, BATCH_CHARACTERS = 200, 50_000


class Meteor:
    """One JVM, for as many systems as are scored before `close`."""

    def __init__(self, references: Sequence[Tokens]) -> None:
        self._references = [" ||| ".join(map(_field, video)) for video in references]
        self._jvm = Jvm(
            ["-jar", jar("meteor/meteor-1.5.jar"), "-", "-", "-stdio", "-l", "en", "-norm"]
        )

    def statistics(self, captions: Tokens, progress: Progress = silent) -> Floats:
        lines = [
            f"SCORE ||| {references} ||| {_field(caption)}"
            for references, caption in zip(self._references, captions, strict=True)
        ]
        answers: list[str] = []
        while batch := lines[len(answers) : len(answers) + BATCH]:
            progress("METEOR", len(answers), len(lines))
            fitting = bisect(list(accumulate(map(len, batch))), BATCH_CHARACTERS)
            answers += self._jvm.ask(batch[: max(fitting, 1)])
        progress("METEOR", len(lines), len(lines))
        try:
            rows = np.array([answer.split() for answer in answers], float).reshape(
                len(lines), WIDTH
            )
        except ValueError:
            raise JavaError(f"Java's answer is not METEOR's: {answers[0][:200]}") from None
        # A caption that matches a reference whole and in order has no fragmentation penalty.
        whole = (rows[:, MATCHED] == rows[:, LENGTHS]).all(axis=1) & (rows[:, CHUNKS] == 1)
        rows[whole, CHUNKS] = 0
        return rows

    def close(self) -> None:
        self._jvm.close()


def from_totals(totals: Floats) -> dict[str, Floats]:
    """The score of one row of counts, or of a sum of rows. The last axis is the row."""
    function_words = totals[..., FUNCTION_WORDS]
    lengths = DELTA * (totals[..., LENGTHS] - function_words) + (1 - DELTA) * function_words
    stages = totals[..., STAGES].reshape(*totals.shape[:-1], 4, 2, 2)
    matches = np.einsum("...swp,s,w->...p", stages, STAGE_WEIGHTS, [DELTA, 1 - DELTA])
    with np.errstate(invalid="ignore", divide="ignore"):
        precision, recall = np.moveaxis(matches / lengths, -1, 0)
        mean = precision * recall / (ALPHA * precision + (1 - ALPHA) * recall)
        fragmentation = totals[..., CHUNKS] / totals[..., MATCHED].mean(axis=-1)
    return {"METEOR": np.nan_to_num(mean * (1 - GAMMA * fragmentation**BETA))}


def _field(tokens: Sequence[str]) -> str:
    return " ".join(tokens).replace("|||", "")
