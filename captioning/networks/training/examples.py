"""What a captioner learns from, and the untrained model that fits it."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from captioning.errors import UserError
from captioning.formats.word_vectors import read_word_vectors
from captioning.metrics.ngrams.tokenizer import tokenize
from captioning.networks.models.batches import Corpus
from captioning.networks.models.building import build_network
from captioning.networks.models.captioner import Features, Model, checked_frames
from captioning.networks.models.tagger import choose_tags
from captioning.networks.models.vocabulary import END, MARKERS, UNKNOWN, Vocabulary, words_only
from captioning.networks.settings import Settings
from captioning.networks.training.condensing import why_not_condensed

USUAL_MAX_WORDS = 20


class Examples:
    """One split's references and features. Their order has no effect on training."""

    def __init__(self, references: Mapping[str, Sequence[str]], features: Features) -> None:
        self.features = features
        self.references: dict[str, list[str]] = {}
        self.sentences: list[list[list[str]]] = []
        for video, texts in sorted(references.items()):
            sentences = [words for text in sorted(texts) if (words := words_only(tokenize(text)))]
            if sentences:
                self.references[video] = sorted(texts)
                self.sentences.append(sentences)
        self.videos = list(self.references)

    def frames(self) -> list[torch.Tensor]:
        sizes = Counter(self.features[v].shape[-1] for v in self.videos if v in self.features)
        return checked_frames(
            self.features, self.videos, max(sizes, key=sizes.__getitem__, default=0)
        )

    def corpus(self, model: Model) -> Corpus:
        encode, most = model.vocabulary.encode, model.settings.max_words
        captions = [[encode(words, most) for words in video] for video in self.sentences]
        return Corpus(model.prepare(self.features, self.videos), captions, model.settings.beta)

    def summary(self) -> dict[str, int | str]:
        digest = hashlib.sha256(json.dumps(self.references).encode())
        for frames in self.frames():
            digest.update(frames.numpy().tobytes())
        return {
            "videos": len(self.videos),
            "references": sum(map(len, self.sentences)),
            "sha256": digest.hexdigest(),
        }


def untrained_model(settings: Settings, train: Examples, word_vectors: Path | None) -> Model:
    """Fit vocabulary, tags and feature scales, to the training split alone."""
    sentences = [words for video in train.sentences for words in video]
    if not sentences:
        raise UserError("The train split has no reference with a word in it.")
    vocabulary = Vocabulary.fit(sentences, settings.min_count, settings.vocabulary_size)
    if len(vocabulary) == len(MARKERS):
        raise UserError(f"No word occurs {settings.min_count} times. Lower min_count.")
    if not settings.max_words:
        nearly_all = int(np.percentile([len(words) for words in sentences], 98, method="higher"))
        settings = replace(settings, max_words=max(USUAL_MAX_WORDS, nearly_all))
    tags = []
    if settings.model == "scn":
        if not (tags := choose_tags(train.sentences, settings.tags)):
            raise UserError("The references have no content words, so SCN would have no tags.")
        settings = replace(settings, tags=len(tags))
    vectors = read_word_vectors(word_vectors, vocabulary.words) if word_vectors else {}
    if vectors:
        settings = replace(settings, word_size=len(next(iter(vectors.values()))))

    frames = train.frames()
    feature_size = frames[0].shape[1]
    if why_not_condensed(settings, train.sentences, feature_size):
        settings = replace(settings, condensed_size=0)
    network = build_network(settings, feature_size, len(vocabulary))
    model = Model(network, settings, vocabulary, tags)
    if settings.standardise:
        network.standardise_by(torch.cat(frames))
    # Starting from the words' frequencies saves the steps that it takes to learn them.
    numbers = [vocabulary.numbers.get(word, UNKNOWN) for words in sentences for word in words]
    counts = np.bincount([*numbers, *[END] * len(sentences)], minlength=len(vocabulary)) + 0.1
    network.word_bias.data.copy_(torch.from_numpy(np.log(counts / counts.sum())))
    if word_vectors:
        model.record["word_vectors"] = {"file": word_vectors.name, **_freeze(model, vectors)}
    return model


def _freeze(model: Model, vectors: Mapping[str, np.ndarray]) -> dict[str, int | str]:
    """Words without a vector keep their random one, at the length of the others."""
    table = model.network.word_vectors.requires_grad_(False)
    found = torch.from_numpy(np.stack(list(vectors.values())))
    table *= found.square().mean().sqrt() / table.square().mean().sqrt()
    table[[model.vocabulary.numbers[word] for word in vectors]] = found
    return {"words": len(vectors), "sha256": hashlib.sha256(found.numpy().tobytes()).hexdigest()}
