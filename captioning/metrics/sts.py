"""STS: the cosine of sentence vectors, averaged over a video's references."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from captioning.errors import count, name_some
from captioning.metrics.ngrams.index import Floats
from captioning.networks.pretrained import loading
from captioning.support.progress import Progress, silent

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
# The default model was published with this limit. A note names the texts that pass it.
MOST_TOKENS = 256
TOKENS_PER_BATCH = 2048
# Bounds the memory that vectors and token lists take, however many references there are.
VIDEOS_AT_ONCE = 1000


class Sts:
    def __init__(
        self, references: Sequence[Sequence[str]], model: str = DEFAULT, progress: Progress = silent
    ) -> None:
        self.model = model
        # The mean of the cosines with some unit vectors is the dot product with their mean.
        centres = []
        for start in range(0, len(references), VIDEOS_AT_ONCE):
            videos = references[start : start + VIDEOS_AT_ONCE]

            def report(stage: str, done: int, total: int, start: int = start) -> None:
                share = min(VIDEOS_AT_ONCE, len(references) - start) * done // total
                progress("STS of references", start + share, len(references))

            vectors = embed([text for video in videos for text in video], model, report)
            ends = np.cumsum([len(video) for video in videos])[:-1]
            centres += [part.mean(axis=0, dtype=np.float64) for part in np.split(vectors, ends)]
        self.centres = np.array(centres)

    def score(self, captions: Sequence[str], progress: Progress = silent) -> Floats:
        cosines = (embed(captions, self.model, progress) * self.centres).sum(axis=1)
        return np.where([bool(caption.strip()) for caption in captions], cosines, 0.0)


def embed(
    texts: Sequence[str], model: str = DEFAULT, progress: Progress = silent
) -> NDArray[np.float32]:
    """A unit vector for each text: the mean of the model's last layer over the text's tokens."""
    import torch

    tokenizer, network = _load(model)
    if not len(texts):
        return np.empty((0, network.config.hidden_size), np.float32)
    encoded = tokenizer(list(texts), truncation=True, max_length=_limit(model))["input_ids"]
    rows: dict[tuple[int, ...], int] = {}
    row_of_text = [rows.setdefault(tuple(tokens), len(rows)) for tokens in encoded]
    distinct = list(rows)
    lengths = np.array([len(tokens) for tokens in distinct])
    vectors = np.zeros((len(distinct), network.config.hidden_size), np.float32)
    done = 0
    # A batch holds texts of one length, so nothing is spent on padding.
    for length in np.unique(lengths[lengths > 0]):
        same = np.flatnonzero(lengths == length)
        size = max(TOKENS_PER_BATCH // length, 1)
        for batch in np.split(same, range(size, len(same), size)):
            tokens = torch.tensor([distinct[row] for row in batch], device=network.device)
            with torch.inference_mode():
                means = network(input_ids=tokens).last_hidden_state.float().mean(dim=1)
                vectors[batch] = torch.nn.functional.normalize(means).cpu().numpy()
            done += len(batch)
            progress("Sentence vectors", done, len(distinct))
    return vectors[row_of_text]


def cut_notes(what: str, texts: Mapping[str, Sequence[str]], model: str) -> list[str]:
    """Names the videos with a text whose end the model does not read."""
    tokenizer, limit = _load(model)[0], _limit(model)

    def too_long(text: str) -> bool:
        # No text has more tokens than bytes, which spares nearly all a second tokenizing.
        most = len(text.encode(errors="replace")) + tokenizer.num_special_tokens_to_add()
        return most > limit and len(tokenizer(text, verbose=False)["input_ids"]) > limit

    if not (cut := [video for video, own in texts.items() if any(map(too_long, own))]):
        return []
    return [
        f"STS reads only the first {limit} tokens of a text, and so not the end of {what} for "
        f"{count(len(cut), 'video')}: {name_some(cut)}. WMD and Facts read texts whole."
    ]


def _limit(model: str) -> int:
    return min(MOST_TOKENS, int(_load(model)[0].model_max_length))


@lru_cache(maxsize=1)
def _load(model: str) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    from captioning.networks.hardware import Hardware

    with loading(f"sentence model {model}"):
        tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        network = AutoModel.from_pretrained(model, trust_remote_code=False)
    return tokenizer, network.eval().to(Hardware.best().device)
