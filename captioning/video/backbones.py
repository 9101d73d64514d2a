"""Pretrained image and video networks, loaded through transformers (timm's too)."""

import json
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoConfig, AutoModel
from transformers.models.auto.image_processing_auto import AutoImageProcessor
from transformers.utils.hub import cached_file

from captioning.errors import name_some
from captioning.networks.hardware import Hardware
from captioning.networks.pretrained import loading
from captioning.video.settings import BackboneError

Inputs = dict[str, torch.Tensor]

_FRAMES_A_BATCH = 16


class PretrainedBackbone:
    """Gives a vector for each frame or, if it is a video network, for each `clip_length` frames."""

    def __init__(self, name: str) -> None:
        self.name = name
        with loading(f"backbone {name}", BackboneError):
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            if hasattr(config, "mask_ratio"):
                config.mask_ratio = 0.0  # an autoencoder would hide most of each frame
            # timm saves this with a fine-tuned model, and transformers then passes it twice.
            (getattr(config, "model_args", None) or {}).pop("num_classes", None)
            model, report = AutoModel.from_pretrained(
                name,
                config=config,
                dtype=torch.float32,
                trust_remote_code=False,
                output_loading_info=True,
            )
            vision = getattr(config, "vision_config", config)
            self.clip_length: int = getattr(vision, "num_frames", 0) or getattr(
                vision, "frames_per_clip", 1
            )
            self._prepare = (
                _clip_preparer(name, vision) if self.clip_length > 1 else _frame_preparer(name)
            )
        # A classifier's checkpoint has no pooler, and transformers fills the gap with random
        # weights, which would give other features on every run.
        missing = [key for key in report["missing_keys"] if "mask_token" not in key]
        self._has_pooler = not any("pooler" in key for key in missing)
        if lacking := sorted(key for key in missing if "pooler" not in key):
            raise BackboneError(f"The backbone {name} lacks the weights {name_some(lacking, 3)}.")
        self.hardware = Hardware.best()
        self._model = model.eval().to(self.hardware.device)

    def encode(self, pictures: Iterable[Image.Image]) -> np.ndarray:
        # Each picture shrinks as it arrives, so one full-size frame is held at a time.
        prepared = map(self._prepare, pictures)
        size = self.clip_length * max(1, _FRAMES_A_BATCH // self.clip_length)
        vectors = []
        while batch := list(islice(prepared, size)):
            vectors.append(self.forward({k: torch.cat([b[k] for b in batch]) for k in batch[0]}))
        return np.concatenate(vectors)

    @torch.inference_mode()
    def forward(self, frames: Inputs) -> np.ndarray:
        inputs = {key: value.to(self.hardware.device) for key, value in frames.items()}
        try:
            with self.hardware.autocast():
                output = self._run(inputs)
        except (TypeError, ValueError, AttributeError) as error:
            raise BackboneError(f"{self.name} cannot be used as a backbone: {error}") from error
        vectors: np.ndarray = self._pool(output).float().cpu().numpy()
        return vectors

    def _run(self, inputs: Inputs) -> Any:
        if self.clip_length > 1:
            clips = torch.unflatten(inputs["pixel_values"], 0, (-1, self.clip_length))
            for method in ("get_video_features", "get_vision_features"):
                if hasattr(self._model, method):
                    return getattr(self._model, method)(clips)
            return self._model(clips)
        return getattr(self._model, "get_image_features", self._model)(**inputs)

    def _pool(self, output: Any) -> torch.Tensor:
        """The network's own pooled output, or else the mean over its tokens or positions."""
        pooled = getattr(output, "pooler_output", None) if self._has_pooler else None
        if not isinstance(pooled, torch.Tensor):
            pooled = getattr(output, "last_hidden_state", output)
        assert isinstance(pooled, torch.Tensor)
        if pooled.ndim == 3:
            return pooled.mean(dim=1)
        return pooled.flatten(2).mean(dim=2) if pooled.ndim > 3 else pooled


def _frame_preparer(name: str) -> Callable[[Image.Image], Inputs]:
    # Pillow's resizing, so that installing torchvision does not change the features.
    processor = AutoImageProcessor.from_pretrained(name, backend="pil", trust_remote_code=False)
    return lambda picture: dict(processor(images=picture, return_tensors="pt"))


def _clip_preparer(name: str, config: Any) -> Callable[[Image.Image], Inputs]:
    """Most video processors need torchvision, so their settings are applied here."""
    given = _video_processor_settings(name)
    size = getattr(config, "crop_size", None) or config.image_size
    height, width = (size, size) if isinstance(size, int) else size
    mean, deviation = torch.tensor(given["image_mean"]), torch.tensor(given["image_std"])
    factor, offset = given.get("rescale_factor", 1 / 255), float(given.get("offset", False))

    def prepare(picture: Image.Image) -> Inputs:
        fitted = ImageOps.fit(picture, (width, height), Image.Resampling.BILINEAR)
        pixels = torch.from_numpy(np.array(fitted, np.float32)) * factor - offset
        if given.get("do_normalize", True):
            pixels = (pixels - mean) / deviation
        return {"pixel_values": pixels.permute(2, 0, 1)[None]}

    return prepare


def _video_processor_settings(name: str) -> Mapping[str, Any]:
    for file in ("video_preprocessor_config.json", "preprocessor_config.json"):
        if path := cached_file(name, file, _raise_exceptions_for_missing_entries=False):
            return dict(json.loads(Path(path).read_bytes()))
    raise OSError("it has no preprocessor_config.json")
