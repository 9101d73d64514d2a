"""Scores any number of systems against one set of references, which are prepared once."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Self

import numpy as np

from captioning.errors import UserError, count, name_some
from captioning.metrics import cautions, sts
from captioning.metrics.learned import scoring
from captioning.metrics.learned.options import Means
from captioning.metrics.ngrams import bleu, stanford
from captioning.metrics.ngrams.cider import Cider
from captioning.metrics.ngrams.index import Floats, NgramIndex, Sentences, Tokens
from captioning.metrics.ngrams.java import JavaError, java_available
from captioning.metrics.ngrams.meteor import Meteor
from captioning.metrics.ngrams.rouge import Rouge
from captioning.metrics.ngrams.tokenizer import tokenize
from captioning.metrics.scores import COLUMNS, Scores, corpus_scores, in_order, overall
from captioning.metrics.settings import (
    QUICK,
    References,
    Settings,
    chosen_metrics,
    reading_references,
)
from captioning.support.progress import Progress, silent

__all__ = ["Evaluator", "Scores", "java_available", "overall"]

NEEDS_JAVA = "needs Java"
NO_SCORE = "no score"
TOO_LONG = "too long"


class Evaluator:
    """Use it in a `with` block, which stops METEOR's JVM.

    Every score covers all the videos of `references`, and CIDEr takes its weights from them.
    If METEOR cannot run, it is None and a note says why; the other metrics are unaffected.
    A video's references may be empty if every metric looks at the video instead.
    """

    def __init__(
        self,
        references: References,
        metrics: Iterable[str] = QUICK,
        tokenizer: str = "dacap",
        sts_model: str = sts.DEFAULT,
        progress: Progress = silent,
        means: Means | None = None,
    ) -> None:
        self.videos, self.metrics = tuple(references), chosen_metrics(metrics)
        self._references, self._means = references, means or Means()
        if not references or reading_references(self.metrics, self._means.options):
            _check(references)
        self._learned = [metric for metric in scoring.LEARNED if metric in self.metrics]
        for metric in self._learned:
            scoring.check(metric, self.videos, self._means)
        self.settings = Settings.of(references, tokenizer, sts_model, self._means.options)
        self.signature = self.settings.signature(self.metrics)
        self._progress = progress

        tokens = self._tokenize([text for texts in references.values() for text in texts])
        per_video = self._per_video = np.array([len(texts) for texts in references.values()])
        self._tokens = Sentences.encode(tokens)
        self._words = self._as_words(tokens, self._tokens, None)
        if "bleu" in self.metrics or "cider" in self.metrics:
            self._index = NgramIndex(self._words, per_video)
        if "cider" in self.metrics:
            self._cider = Cider(self._index)
        if "rouge" in self.metrics:
            self._rouge = Rouge(self._tokens, per_video)
        if "sts" in self.metrics:
            self._sts = sts.Sts(list(references.values()), sts_model, progress)
            self._cut_references = sts.cut_notes("a reference", references, sts_model)
        self._meteor: Meteor | None = None
        self._meteor_error: JavaError | None = None
        if "meteor" in self.metrics:
            remaining = iter(tokens)
            self._meteor_references = [list(islice(remaining, size)) for size in per_video]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._meteor:
            self._meteor.close()
            self._meteor = None

    def score(self, captions: Mapping[str, str]) -> Scores:
        """Score one system. A missing caption counts as empty, and a note names it."""
        return self.score_all({"": captions})[""]

    def score_all(self, systems: Mapping[str, Mapping[str, str]]) -> dict[str, Scores]:
        """As `score`, but a model is loaded, and a video decoded, once for all the systems."""
        for captions in systems.values():
            if not any(video in captions for video in self.videos):
                raise UserError(
                    f"No caption is for a video that has references. The captions are for "
                    f"{name_some(captions, 3) or 'no video'}; the references for "
                    f"{name_some(self.videos, 3)}."
                )
        given = self._references, systems, self._means, self.settings.sts_model, self._progress
        learned = {metric: scoring.score_learned(metric, *given) for metric in self._learned}
        return {
            name: self._score(captions, {metric: own[name] for metric, own in learned.items()})
            for name, captions in systems.items()
        }

    def _score(
        self, captions: Mapping[str, str], learned: Mapping[str, dict[str, Floats]]
    ) -> Scores:
        texts = [captions.get(video, "") for video in self.videos]
        tokens = self._tokenize(texts)
        statistics = self._overlap(tokens)
        missing, notes = cautions.coverage(self.videos, captions)
        length = self._words.lengths.sum() / max(len(self._words.lengths), 1)
        words = statistics["length"].astype(np.int64)
        pairs = np.column_stack([words.repeat(self._per_video), self._words.lengths])
        left_out = cautions.too_long(self.metrics, words.mean(), pairs)
        computed = [metric for metric in self.metrics if COLUMNS[metric][0] not in left_out]
        english, gap = self.settings.sts_model == sts.DEFAULT, cautions.length_gap(pairs)
        notes += [*cautions.about_text(computed, tokens, length, english, gap), *left_out.values()]
        statistics = {name: rows for name, rows in statistics.items() if name not in left_out}
        unavailable = dict.fromkeys(left_out, TOO_LONG)
        if "cider" in computed and len(self.videos) == 1:
            del statistics["CIDEr"]
            unavailable["CIDEr"] = "undefined"
            notes.append("CIDEr is undefined for one video: its weights compare videos.")
        if "meteor" in computed:
            try:
                statistics["METEOR"] = self._meteor_statistics(tokens)
            except JavaError as error:
                unavailable["METEOR"] = "Java failed" if java_available() else NEEDS_JAVA
                notes.append(f"METEOR needs Java and was not computed. {error}")
        if "sts" in self.metrics:
            statistics["STS"] = self._sts.score(texts, self._progress)
            by_video = {video: [text] for video, text in zip(self.videos, texts, strict=True)}
            notes += sts.cut_notes("the caption", by_video, self._sts.model) + self._cut_references
        for metric, columns in learned.items():
            notes += scoring.notes_on(
                metric, self.videos, next(iter(columns.values())), self._means
            )
            statistics |= {name: row for name, row in columns.items() if np.isfinite(row).any()}
            unavailable |= {name: NO_SCORE for name in columns if name not in statistics}

        corpus = corpus_scores(statistics) | dict.fromkeys(unavailable)
        corpus["vocabulary"] = len(set[str]().union(*tokens))
        corpus["distinct"] = len({tuple(caption) for caption in tokens if caption}) / len(tokens)
        corpus = {name: corpus[name] for name in in_order(corpus)}
        return Scores(
            self.videos, corpus, statistics, self.signature, tuple(notes), unavailable, missing
        )

    def _tokenize(self, texts: Sequence[str]) -> Tokens:
        if self.settings.tokenizer == "stanford":
            return stanford.tokenize_all(texts)
        return [tokenize(text) for text in texts]

    def _as_words(self, tokens: Tokens, encoded: Sentences, known: Sentences | None) -> Sentences:
        """Stanford joins '1 1/2' with a no-break space. In pycocoevalcap that is one token for
        ROUGE-L, and two words for BLEU and CIDEr."""
        if self.settings.tokenizer != "stanford":
            return encoded
        words = [" ".join(sentence).split() for sentence in tokens]
        return Sentences.encode(words, known.vocabulary if known else None)

    def _overlap(self, tokens: Tokens) -> dict[str, Floats]:
        encoded = Sentences.encode(tokens, self._tokens.vocabulary)
        words = self._as_words(tokens, encoded, self._words)
        statistics = {"length": words.lengths.astype(np.float64)}
        if "bleu" in self.metrics or "cider" in self.metrics:
            matches = self._index.match(words)
            if "bleu" in self.metrics:
                statistics["BLEU"] = bleu.statistics(self._index, matches, words.lengths)
            if "cider" in self.metrics:
                statistics["CIDEr"] = self._cider.score(matches, words.lengths)
        if "rouge" in self.metrics:
            statistics["ROUGE-L"] = self._rouge.score(encoded)
        return statistics

    def _meteor_statistics(self, tokens: Tokens) -> Floats:
        # After one failure, later systems do not each wait for the time limit again.
        if self._meteor_error:
            raise self._meteor_error
        try:
            self._meteor = self._meteor or Meteor(self._meteor_references)
            return self._meteor.statistics(tokens, self._progress)
        except BaseException as error:
            self.close()
            self._meteor_error = error if isinstance(error, JavaError) else None
            raise


def _check(references: References) -> None:
    if not references:
        raise UserError("There are no references to score against.")
    # A bare string would be read as one reference for each letter.
    if bad := [video for video, texts in references.items() if isinstance(texts, str) or not texts]:
        raise UserError(
            f"{count(len(bad), 'video')} without a list of references: {name_some(bad)}."
        )
