"""A trained captioner, and its portable folder of safetensors and JSON."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from captioning.errors import UserError, count, name_some
from captioning.networks.hardware import Hardware
from captioning.networks.models.building import build_network
from captioning.networks.models.network import Network
from captioning.networks.models.packing import FrameTable
from captioning.networks.models.search import search
from captioning.networks.models.vocabulary import Vocabulary
from captioning.networks.settings import MAX_BEAM, Settings
from captioning.support.progress import Progress, silent
from captioning.version import VERSION

FORMAT = 1
DESCRIPTION, VOCABULARY, WEIGHTS = "captioner.json", "vocabulary.json", "weights.safetensors"
SENTENCES_AT_ONCE = 256

# For each video, an array of (frames, dim).
Features = Mapping[str, np.ndarray]


def checked_frames(features: Features, videos: list[str], size: int) -> list[Tensor]:
    """These videos' features, or an error that names the videos at fault."""

    def refuse(fault: str, names: list[str]) -> None:
        if names:
            raise UserError(
                f"Features {fault} for {count(len(names), 'video')}: {name_some(names)}."
            )

    refuse("are missing", [video for video in videos if video not in features])
    arrays = {v: np.atleast_2d(np.require(features[v], np.float32, ["C", "W"])) for v in videos}
    misshapen = [
        f"{video} ({' × '.join(map(str, array.shape))})"
        for video, array in arrays.items()
        if array.shape[1:] != (size,) or not len(array)
    ]
    refuse(f"are not frames of {size} numbers", misshapen)
    refuse("hold NaN", [video for video, array in arrays.items() if not np.isfinite(array).all()])
    return [torch.from_numpy(array) for array in arrays.values()]


@dataclass
class Model:
    network: Network
    settings: Settings
    vocabulary: Vocabulary
    tags: list[str]
    # Its name, features and data, and how training went.
    record: dict[str, Any] = field(default_factory=dict)

    @torch.no_grad()
    def prepare(self, features: Features, videos: list[str]) -> FrameTable:
        frames = checked_frames(features, videos, len(self.network.centre))
        return FrameTable([self.network.prepare(each) for each in frames])

    def caption(
        self, features: Features, beam: int = 1, progress: Progress = silent
    ) -> dict[str, str]:
        """A caption for each video. Decoding is in fp32 on any hardware."""
        if not 1 <= beam <= MAX_BEAM:
            raise UserError(f"The beam must be 1 to {MAX_BEAM}, not {beam}.")
        videos, at_once = list(features), SENTENCES_AT_ONCE // beam
        captions: dict[str, str] = {}
        for start in range(0, len(videos), at_once):
            some = videos[start : start + at_once]
            clips = self.prepare(features, some).clips(np.arange(len(some)))
            sentences = search(self.network, clips, self.settings.max_words, beam).tolist()
            captions.update(zip(some, map(self.vocabulary.decode, sentences), strict=True))
            progress("Captioning", len(captions), len(videos))
        return captions

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / WEIGHTS).write_bytes(save(self.network.state_dict()))
        description = {"format": FORMAT, "version": VERSION, "settings": asdict(self.settings)}
        for name, content in (
            (VOCABULARY, {"words": self.vocabulary.words, "tags": self.tags}),
            (DESCRIPTION, description | self.record),
        ):
            (folder / name).write_text(json.dumps(content, indent=1), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Model":
        if lacking := [n for n in (DESCRIPTION, VOCABULARY, WEIGHTS) if not (folder / n).is_file()]:
            raise UserError(f"{folder} is not a whole captioner: it lacks {name_some(lacking)}.")
        try:
            record = json.loads((folder / DESCRIPTION).read_bytes())
            if (version := record.pop("format")) != FORMAT:
                raise ValueError(f"it has format {version}, and this dacap reads {FORMAT}")
            settings = Settings(**record.pop("settings"))
            known = json.loads((folder / VOCABULARY).read_bytes())
            weights = load_file(folder / WEIGHTS)
            network = build_network(settings, len(weights["centre"]), len(known["words"]))
            network.load_state_dict(weights)
            model = cls(network, settings, Vocabulary(known["words"]), known["tags"], record)
        except (
            AttributeError,
            KeyError,
            RuntimeError,
            SafetensorError,
            TypeError,
            ValueError,
        ) as e:
            cause = " ".join(str(e).split())[:200]
            raise UserError(f"The captioner in {folder} cannot be read: {cause}") from e
        network.to(Hardware.best().device)
        return model
