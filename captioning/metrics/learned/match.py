"""A caption against the video's frames, after CLIPScore (Hessel et al. 2021) and EMScore (Shi et
al. 2022).

A sentence may be about the whole video or one moment. So it gets the mean of two cosines: with the
frames' mean vector, and with the frame that fits it best. The score is the mean over the sentences,
and no less than 0. A sentence that is too long for the model is read in pieces.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from captioning.errors import UserError
from captioning.metrics.learned.options import Case
from captioning.metrics.learned.sentences import pieces, sentences
from captioning.metrics.ngrams.index import Floats
from captioning.networks.pretrained import load_whole, loading
from captioning.support.ahead import ahead
from captioning.video.footage import Footage

COLUMNS = ("Match",)
FRAMES = 8
DETAILS = f"frames{FRAMES}-sentences"
# Enough for any such model's input. It bounds the memory that a large video's frames take.
LONGEST_SIDE = 1024


class Match:
    def __init__(self, model: str, at_once: int = 64) -> None:
        from transformers import AutoModel, AutoTokenizer
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        from captioning.networks.hardware import Hardware

        with loading(f"model {model}"):
            self.network = load_whole(AutoModel, model)
            if not all(hasattr(self.network, f"get_{part}_features") for part in ("image", "text")):
                raise ValueError("it does not compare pictures with texts, as CLIP does.")
            self._tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
            self._processor = AutoImageProcessor.from_pretrained(
                model, backend="pil", trust_remote_code=False
            )
            self._limit: int = self.network.config.text_config.max_position_embeddings
        self.at_once, self._decoders = at_once, Hardware.best().videos_at_once

    def score(self, cases: Sequence[Case]) -> list[list[float]]:
        """NaN where the video cannot be read."""
        parts = [self._parts(case.caption) for case in cases]
        texts = sorted({text for own in parts for text in own})
        vectors = dict(zip(texts, self._text_vectors(texts), strict=True))
        videos = self._frame_vectors(list(dict.fromkeys(c.footage for c in cases if c.footage)))
        return [
            [_fit([vectors[text] for text in own], videos[case.footage])]
            if case.footage in videos
            else [np.nan]
            for case, own in zip(cases, parts, strict=True)
        ]

    def _parts(self, caption: str) -> list[str]:
        def fits(text: str) -> bool:
            return len(self._tokenizer(text, verbose=False)["input_ids"]) <= self._limit

        return [piece for one in sentences(caption) for piece in pieces(one.lower(), fits)]

    def _text_vectors(self, texts: list[str]) -> list[Floats]:
        vectors: list[Floats] = []
        for start in range(0, len(texts), self.at_once):
            # SigLIP reads its vector off the last place, so it must be padded as in training.
            tokens = self._tokenizer(
                texts[start : start + self.at_once],
                padding="max_length",
                max_length=self._limit,
                return_tensors="pt",
            )
            vectors += list(self._unit_vectors("text", {"input_ids": tokens["input_ids"]}))
        return vectors

    def _frame_vectors(self, videos: list[Footage]) -> dict[Footage | None, Floats]:
        def pixels(video: Footage) -> Any:
            pictures = video.pictures(FRAMES, LONGEST_SIDE)
            return self._processor(images=pictures, return_tensors="pt")

        vectors: dict[Footage | None, Floats] = {}
        for video, inputs in zip(videos, ahead(pixels, videos, self._decoders), strict=True):
            with suppress(UserError):
                vectors[video] = self._unit_vectors("image", inputs())
        return vectors

    def _unit_vectors(self, kind: str, inputs: Any) -> Floats:
        import torch

        network = self.network
        inputs = {
            name: value.to(network.device, network.dtype if value.is_floating_point() else None)
            for name, value in inputs.items()
        }
        with torch.inference_mode():
            vectors = getattr(network, f"get_{kind}_features")(**inputs).pooler_output
        return torch.nn.functional.normalize(vectors.cpu().double()).numpy()


def _fit(texts: list[Floats], frames: Floats) -> float:
    if not texts:
        return 0.0
    whole = frames.mean(axis=0) / np.linalg.norm(frames.mean(axis=0))
    cosines = (np.array(texts) @ whole + (np.array(texts) @ frames.T).max(axis=1)) / 2
    return max(float(cosines.mean()), 0.0)
