"""From a video file to an array of (frames, dim) features."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image

from captioning.errors import UserError
from captioning.video.frames import Frames, evenly_spaced
from captioning.video.settings import DEFAULT_BACKBONE, PIXELS, FeatureSettings

__all__ = ["DEFAULT_BACKBONE", "PIXELS", "Extractor", "FeatureSettings"]


class Backbone(Protocol):
    clip_length: int

    def encode(self, pictures: Iterable[Image.Image]) -> np.ndarray:
        """A row for each `clip_length` pictures."""


def load_backbone(name: str) -> Backbone:
    # Imported here: torch and transformers take seconds, and the web process must not load them.
    if name == PIXELS:
        from captioning.video.pixels import PixelsBackbone

        return PixelsBackbone()
    from captioning.video.backbones import PretrainedBackbone

    return PretrainedBackbone(name)


class Extractor:
    """Loads the backbones once. Call it with each video's path."""

    def __init__(self, settings: FeatureSettings) -> None:
        self.settings = settings
        self.backbone = load_backbone(settings.backbone)
        self.motion = load_backbone(settings.motion) if settings.motion else None

    def __call__(self, path: Path | str) -> np.ndarray:
        frames = Frames(Path(path))
        features = self.backbone.encode(frames.pictures(self._numbers(frames.count)))
        if self.motion:
            # With the same vector beside every frame's, the mean over frames is equation 3 of
            # Chen et al. (2020).
            seen = self.motion.clip_length if self.motion.clip_length > 1 else len(features)
            motion = self.motion.encode(frames.pictures(evenly_spaced(frames.count, seen)))
            features = np.hstack([features, np.tile(motion.mean(axis=0), (len(features), 1))])
        if not np.isfinite(features).all():
            raise UserError(f"{self.settings.streams} gave NaN features for {Path(path).name}.")
        return features

    def _numbers(self, count: int) -> list[int]:
        """The frames to decode. A video backbone gets a clip from each row's part of the video."""
        every, length = self.settings.every, self.backbone.clip_length
        if every is None:
            return evenly_spaced(count, self.settings.frames * length)
        return [
            start + step * min(every, count - start) // length
            for start in range(0, count, every)
            for step in range(length)
        ]
