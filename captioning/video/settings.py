"""What decides a video's features."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from captioning.errors import UserError
from captioning.networks.pretrained import anchored, folders_digest

DEFAULT_BACKBONE = "google/siglip-base-patch16-224"
DEFAULT_FRAMES = 8
PIXELS = "pixels"


class BackboneError(UserError):
    """The backbone is at fault, so no other video would fare better."""


@dataclass(frozen=True)
class FeatureSettings:
    """A backbone is `pixels`, a name on the Hugging Face hub, or a folder.

    `frames` are spaced evenly, unless `every` is set: then one frame in `every` is taken.
    The `motion` backbone sees the whole video once, and its vector is joined to each frame's.
    """

    backbone: str = DEFAULT_BACKBONE
    motion: str | None = None
    frames: int = DEFAULT_FRAMES
    every: int | None = None

    def __post_init__(self) -> None:
        if not self.backbone.strip():
            raise UserError("A backbone needs a name.")
        if self.frames < 1 or (self.every is not None and self.every < 1):
            raise UserError("The number of frames, and the step between them, must be 1 or more.")
        object.__setattr__(self, "backbone", _anchored(self.backbone))
        object.__setattr__(self, "motion", _anchored(self.motion) if self.motion else None)
        if self.every:  # `frames` is unused then, and must not make equal settings differ
            object.__setattr__(self, "frames", DEFAULT_FRAMES)

    def __str__(self) -> str:
        sampling = f"every{self.every}" if self.every else self.frames
        return f"{self.streams}@{sampling}"

    @property
    def streams(self) -> str:
        return f"{self.backbone}+{self.motion}" if self.motion else self.backbone

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "FeatureSettings":
        return cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})

    def weights_digest(self) -> str:
        """Changes when a backbone's folder does. Empty where no backbone is a folder here."""
        return folders_digest(
            *(name for name in (self.backbone, self.motion) if name and name != PIXELS)
        )


def _anchored(name: str) -> str:
    return name if name == PIXELS else anchored(name)
