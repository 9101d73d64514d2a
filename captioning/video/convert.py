"""Turn any video into an MP4 that every browser plays."""

from dataclasses import dataclass
from pathlib import Path

import av
from av.container import OutputContainer

from captioning.video.encoders import (
    BURST_BITS,
    MOST_BIT_RATE,
    MOST_FRAME_RATE,
    Clock,
    Copier,
    PictureEncoder,
    SoundEncoder,
    served_size,
)
from captioning.video.probe import Geometry, Source, open_video

# Containers whose packets carry the times and framing that an MP4 needs.
_COPYABLE = frozenset({"mov", "matroska"})
_PLAYABLE_PROFILES = frozenset({"Baseline", "Constrained Baseline", "Main", "High"})


@dataclass(frozen=True)
class VideoInfo:
    seconds: float  # until both picture and sound have ended
    width: int
    height: int
    has_audio: bool
    converted: bool  # the picture was encoded again, not copied


class _CannotCopy(Exception):
    """A fault or an excess further into the file, which encoding may mend."""


def make_playable(source: Path, target: Path) -> VideoInfo:
    """Write `source` as H.264 4:2:0 and AAC: upright, with even sides and the index first.

    HDR is tone-mapped, and size, frame rate and bit rate are capped. A picture that already fits
    is copied, not encoded. Titles, places, dates, chapters and subtitles are left behind. Every
    frame is decoded, so a broken file is refused here and never reaches an assessor.
    """
    with open_video(source) as opened:
        first = opened.first_frame()
        geometry = Geometry.of(opened, first)
        origin = 0.0 if opened.format == "avi" else first.time or 0.0
        fits = _fits(opened, first, geometry)
    try:
        try:
            return _write(source, target, geometry, origin, copy=fits)
        except _CannotCopy:
            return _write(source, target, geometry, origin, copy=False)
    except BaseException:
        target.unlink(missing_ok=True)
        raise


def create_mp4(target: Path) -> OutputContainer:
    # "file:" keeps FFmpeg from reading a colon in the path as the end of a protocol's name.
    return av.open(f"file:{target}", "w", "mp4", container_options={"movflags": "+faststart"})


def _fits(source: Source, frame: av.VideoFrame, geometry: Geometry) -> bool:
    return (
        source.format in _COPYABLE
        and source.video.codec_context.name == "h264"
        and source.video.profile in _PLAYABLE_PROFILES
        and not geometry.turned
        and not source.is_hdr
        and served_size(geometry) == (geometry.width, geometry.height)
        and _plays_as_it_is(frame, geometry)
    )


def _plays_as_it_is(frame: av.VideoFrame, geometry: Geometry) -> bool:
    return (
        frame.format.name == "yuv420p"
        and (frame.width, frame.height) == (geometry.width, geometry.height)
        and not frame.interlaced_frame
    )


def _write(path: Path, target: Path, geometry: Geometry, origin: float, copy: bool) -> VideoInfo:
    with open_video(path) as source, create_mp4(target) as output:
        clock = Clock(source)
        copier = Copier(output, source.video, origin) if copy else None
        encoder = None if copy else PictureEncoder(output, source, geometry)
        sound = _sound_writer(output, source, origin, copy)
        sizes = []

        def take(frames: list[av.VideoFrame]) -> None:
            for frame in frames:
                start = clock.time(frame)
                if encoder:
                    encoder.write(frame, start, clock.end)
                elif not _plays_as_it_is(frame, geometry):
                    raise _CannotCopy

        try:
            for packet in source.packets():
                if packet.stream is source.video:
                    take(source.decode(packet))
                    if copier:
                        sizes.append(packet.size)
                        copier.write(packet)
                elif sound and packet.stream is source.audio:
                    sound.write(packet)
        except av.FFmpegError as error:
            if copy:
                raise _CannotCopy from error
            raise
        take(source.decode(None))
        if copy and (source.damaged or _is_too_heavy(sizes, float(clock.end))):
            raise _CannotCopy
        if encoder:
            encoder.finish()
        if sound:
            sound.write(None)
    seconds = max(float(clock.end), _seconds(target) if sound else 0)
    return VideoInfo(seconds, *served_size(geometry), sound is not None, converted=not copy)


def _is_too_heavy(frame_sizes: list[int], seconds: float) -> bool:
    """Counted, since headers often omit the rates or misstate them."""
    return (
        len(frame_sizes) > MOST_FRAME_RATE * seconds + 1
        or 8 * sum(frame_sizes) > MOST_BIT_RATE * seconds + BURST_BITS
    )


def _seconds(mp4: Path) -> float:
    with open_video(mp4) as written:
        return (written.container.duration or 0) / av.time_base


def _sound_writer(
    output: OutputContainer, source: Source, origin: float, copy: bool
) -> Copier | SoundEncoder | None:
    if source.audio is None:
        return None
    codec = source.audio.codec_context
    playable = codec.name == "aac" and codec.profile == "LC" and codec.channels <= 2
    if playable and (copy or source.format == "mov"):
        return Copier(output, source.audio, origin)
    return SoundEncoder(output, source.audio, origin)
