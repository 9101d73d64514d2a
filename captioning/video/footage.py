"""A video's file, wherever it is kept, for a model to look at."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from captioning.errors import UserError
from captioning.formats.ids import VIDEO_EXTENSIONS, video_id

if TYPE_CHECKING:
    from PIL import Image


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Footage:
    """Two with the same content are equal."""

    digest: str
    local_path: Callable[[], AbstractContextManager[Path]] = field(compare=False)

    @classmethod
    def of(cls, path: Path) -> "Footage":
        return cls(file_digest(path), lambda: nullcontext(path))

    def pictures(self, frames: int, longest_side: int | None = None) -> "list[Image.Image]":
        """Evenly spaced frames. A larger one shrinks as it arrives."""
        from captioning.video.frames import Frames, evenly_spaced

        pictures = []
        with self.local_path() as path:
            video = Frames(path)
            for picture in video.pictures(evenly_spaced(video.count, frames)):
                if longest_side:
                    picture.thumbnail((longest_side, longest_side))
                pictures.append(picture)
        return pictures


def footage_in(folder: Path, videos: Iterable[str]) -> dict[str, Footage]:
    """The files of those of these videos that are in a folder, at any depth."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    wanted, paths = set(videos), dict[str, Path]()
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in VIDEO_EXTENSIONS and not path.name.startswith("."):
            video = video_id(path.stem)
            if video in wanted and paths.setdefault(video, path) != path:
                raise UserError(f"{paths[video]} and {path} both have the id {video!r}.")
    return {video: Footage.of(path) for video, path in paths.items()}
