"""Pick frames from a video and decode them, one at a time."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

import av
from av.video.reformatter import Colorspace, VideoReformatter
from PIL import Image

from captioning.errors import UserError
from captioning.video.filters import picture_graph, tone_mapping
from captioning.video.probe import Geometry, Source, open_video

# Containers whose key frames carry all that a decoder needs to start there.
_SKIPPABLE = frozenset({"mov", "matroska"})


def evenly_spaced(count: int, wanted: int) -> list[int]:
    """The middle frame of each of `wanted` equal parts. A short video repeats frames."""
    return [(2 * part + 1) * count // (2 * wanted) for part in range(wanted)]


class Frames:
    """A video's frames. Counting them decodes nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = 0
        self._keys = [0]
        with open_video(path) as source:
            for packet in source.packets():
                if packet.stream is source.video and not packet.is_discard:
                    if packet.is_keyframe and source.format in _SKIPPABLE:
                        self._keys.append(self.count)
                    self.count += 1
        if not self.count:
            raise UserError(f"{path.name} has no frames.")

    def pictures(self, numbers: Sequence[int]) -> Iterator[Image.Image]:
        """The frames with these ascending numbers: RGB, not HDR, upright, with square pixels."""
        reformatter = VideoReformatter()
        with open_video(self.path) as source:
            geometry = None
            for frame in self._decode(source, deque(numbers)):
                geometry = geometry or Geometry.of(source, frame)
                if source.is_hdr:
                    frame = _tone_mapped(frame, source.transfer)
                yield _as_shown(as_rgb(frame, reformatter), geometry)

    def _decode(self, source: Source, wanted: deque[int]) -> Iterator[av.VideoFrame]:
        """Decode only from the key frame before each wanted frame."""
        position = read = 0
        frame = None
        skipping = False
        for packet in source.packets():
            if not wanted:
                break
            if packet.stream is not source.video:
                continue
            key = self._keys[bisect_right(self._keys, wanted[0]) - 1]
            number, read = read, read + (not packet.is_discard)
            if number < key:
                skipping = True
                continue
            if skipping:
                source.video.codec_context.flush_buffers()
                position, skipping = number, False
            for frame in source.decode(packet):
                position += 1
                while wanted and wanted[0] < position:
                    wanted.popleft()
                    yield frame
        tail = source.decode(None) or ([frame] if frame else [])
        # Frames lost to damage leave the last wanted numbers past the end.
        for number in wanted:
            yield tail[min(number - position, len(tail) - 1)]


def as_rgb(frame: av.VideoFrame, reformatter: VideoReformatter) -> av.VideoFrame:
    # PyAV 15 heeds a frame's matrix and range only when it is asked to change them.
    return reformatter.reformat(
        frame, format="rgb24", dst_colorspace=Colorspace.ITU601, src_color_range=frame.color_range
    )


def _tone_mapped(frame: av.VideoFrame, transfer: int) -> av.VideoFrame:
    graph = picture_graph(frame, [*tone_mapping(transfer), ("format", "rgb24")])
    graph.vpush(frame)
    return graph.vpull()


def _as_shown(frame: av.VideoFrame, geometry: Geometry) -> Image.Image:
    picture = Image.fromarray(frame.to_ndarray())
    if geometry.transposed:
        picture = picture.transpose(Image.Transpose.TRANSPOSE)
    if geometry.flipped_across:
        picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if geometry.flipped_down:
        picture = picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    return picture.resize((geometry.width, geometry.height))
