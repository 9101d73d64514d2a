"""Open a video file safely, and find out how its picture should be shown."""

import errno
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from captioning.errors import UserError

# FFmpeg picks a reader by content, and some readers (HLS, DASH, concat) open whatever the file
# names. Only readers of self-contained files are allowed, and they get no protocol to open with.
_READERS = "asf,avi,dv,flv,gif,h264,hevc,ivf,m4v,matroska,mov,mpeg,mpegts,mpegvideo,mxf,ogg,rm"
_CONFINED = {"format_whitelist": f"{_READERS},yuv4mpegpipe", "protocol_whitelist": "none"}
# These state their length in a header. For the others FFmpeg only estimates it.
_LENGTH_STATED = frozenset({"asf", "avi", "flv", "matroska", "mov"})
# Broadcast and camcorder streams are cut and joined with no regard to their clocks.
_SPLICED = frozenset({"mpeg", "mpegts"})
_LONGEST_SPLICED_GAP, _LONGEST_SILENT_GAP, _LONGEST_OVERLAP = 10, 600, 0.5  # seconds
_MOST_DAMAGED_SHARE = 0.1
_DISK_TROUBLE = (errno.ENOSPC, errno.EACCES, errno.EROFS, errno.ENOENT)
# FFmpeg's numbers for HDR's two transfer functions.
PQ, HLG = 16, 18


class Source:
    """An open video file. Like a player it steps over a few damaged frames, but not over many."""

    def __init__(self, container: InputContainer, name: str) -> None:
        pictures = [
            stream
            for stream in container.streams.video
            if stream.codec_context and not stream.disposition & Disposition.attached_pic
        ]
        if not pictures:
            raise UserError(f"{name} holds no video that can be decoded.")
        self.container = container
        self.name = name
        self.format = container.format.name.split(",")[0]
        self.video = pictures[0]
        self.audio = next((s for s in container.streams.audio if s.codec_context), None)
        self.frame_rate = Fraction(self.video.guessed_rate or self.video.average_rate or 25)
        self.transfer = self.video.codec_context.color_trc
        self.is_hdr = self.transfer in (PQ, HLG)
        self.damaged = 0
        self._decoded = 0
        self._due: dict[int, int] = {}
        self._shifts: dict[int, int] = defaultdict(int)

    def packets(self) -> "Iterator[av.Packet[Any]]":
        """Every stream's packets. Reading to the end also checks that the file is whole."""
        reached = 0.0
        for packet in self.container.demux():
            if not packet.size:
                continue
            stamp = packet.pts if packet.pts is not None else packet.dts
            if stamp is not None and packet.time_base:
                reached = max(reached, float((stamp + (packet.duration or 0)) * packet.time_base))
            self._close_gap(packet)
            yield packet
        stated = self._stated_seconds()
        if reached < 0.9 * stated - 0.5:
            raise UserError(
                f"{self.name} is cut short: it ends after {reached:.1f} of its {stated:.1f} "
                "seconds. Copy or download it again."
            )

    def decode(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
        """The frames that a video packet completes. None ends the stream."""
        try:
            frames = self.video.decode(packet)
        except av.InvalidDataError:
            self.damaged += 1
            frames = []
        for frame in frames:
            # PyAV 15 gives none to the frames that end the stream.
            frame.time_base = self.video.time_base or Fraction(1)
        self._decoded += len(frames)
        if packet is None and self.damaged >= _MOST_DAMAGED_SHARE * self._decoded:
            raise UserError(f"{self.name} is damaged: too many of its frames cannot be decoded.")
        return frames

    def first_frame(self) -> av.VideoFrame:
        for packet in self.packets():
            if packet.stream is self.video and (frames := self.decode(packet)):
                return frames[0]
        return self.decode(None)[0]

    def _close_gap(self, packet: "av.Packet[Any]") -> None:
        """Carry on where a track's clock leaps, in place of hours of stillness and silence."""
        if packet.dts is None or not packet.time_base:
            return
        if self.format in _SPLICED:
            longest = _LONGEST_SPLICED_GAP
        elif packet.stream is self.audio:
            longest = _LONGEST_SILENT_GAP
        else:
            return
        track = packet.stream_index
        due = self._due.get(track, packet.dts)
        if not -_LONGEST_OVERLAP <= (packet.dts - due) * packet.time_base <= longest:
            self._shifts[track] += due - packet.dts
        self._due[track] = packet.dts + (packet.duration or 0)
        packet.dts += self._shifts[track]
        if packet.pts is not None:
            packet.pts += self._shifts[track]

    def _stated_seconds(self) -> float:
        if self.format == "avi":
            # FFmpeg shrinks a truncated AVI's duration to fit. The frame count stays as written.
            return float(self.video.frames * (self.video.time_base or 0))
        if self.format in _LENGTH_STATED:
            return (self.container.duration or 0) / av.time_base
        return 0.0


@contextmanager
def open_video(path: Path) -> Iterator[Source]:
    """Open a video. Whatever FFmpeg then fails at becomes a message that names the file."""
    if not path.is_file():
        raise UserError(f"There is no video file {path}.")
    if not path.stat().st_size:
        raise UserError(f"{path.name} is empty.")
    with path.open("rb") as file:
        try:
            container = av.open(file, "r", container_options=_CONFINED, metadata_errors="ignore")
        except (av.FFmpegError, OSError) as error:
            raise UserError(
                f"{path.name} cannot be opened as a video: it is damaged, unfinished, or another "
                "kind of file, such as an image or a playlist."
            ) from error
        with container:
            try:
                yield Source(container, path.name)
            except av.FFmpegError as error:
                if isinstance(error, OSError) and error.errno in _DISK_TROUBLE:
                    raise
                raise UserError(f"{path.name} cannot be decoded: {error.strerror}.") from error


@dataclass(frozen=True)
class Geometry:
    """From a stored frame to the picture that people should see.

    Transpose, then mirror, then stretch to width × height.
    """

    width: int
    height: int
    transposed: bool
    flipped_across: bool
    flipped_down: bool

    @property
    def turned(self) -> bool:
        return self.transposed or self.flipped_across or self.flipped_down

    @classmethod
    def of(cls, source: Source, frame: av.VideoFrame) -> "Geometry":
        width = round(frame.width * (source.video.sample_aspect_ratio or 1))
        height = frame.height
        # The display matrix sends (x, y) to (ax + cy, bx + dy).
        a, b, c, d = 1, 0, 0, 1
        if matrix := frame.side_data.get("DISPLAYMATRIX"):
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls(height, width, True, c < 0, b < 0)
        return cls(width, height, False, a < 0, d < 0)
