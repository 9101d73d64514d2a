"""Write one track of an MP4: copied as it is, or encoded as H.264 or AAC."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil
from typing import Any

import av
from av.container import OutputContainer
from av.filter import Graph
from av.stream import Stream
from av.video.frame import PictureType
from av.video.reformatter import ColorRange

from captioning.video.filters import Step, picture_graph, tone_mapping
from captioning.video.probe import Geometry, Source

# The most that an assessor must download and decode. An upright video has its sides swapped.
LONG_SIDE, SHORT_SIDE = 1280, 720
MOST_FRAME_RATE = 35  # leaves room for an uneven 30, and halves 48, 50 and 60
MOST_BIT_RATE = 4_000_000
BURST_BITS = MOST_BIT_RATE  # a key frame may go this far over

_TICK = Fraction(1, 90_000)
_BT709 = 1
_SAMPLE_RATE = 48_000


class Copier:
    """Passes packets through, moved so that the time `origin` becomes 0."""

    def __init__(self, output: OutputContainer, template: Stream, origin: float) -> None:
        self._output = output
        self._stream = output.add_stream_from_template(template)
        self._shift = round(origin / (template.time_base or _TICK))

    def write(self, packet: "av.Packet[Any] | None") -> None:
        if packet is None:
            return
        if packet.pts is not None:
            packet.pts -= self._shift
        if packet.dts is not None:
            packet.dts -= self._shift
        packet.stream = self._stream
        self._output.mux(packet)


class Clock:
    """Gives each frame a time after the last one's, from 0, whatever its own stamp says."""

    def __init__(self, source: Source) -> None:
        # AVI stores no presentation times, and FFmpeg's guesses are out of order with B-frames.
        self._by_arrival = source.format == "avi"
        self._time_base = source.video.time_base or _TICK
        self._usual_length = 1 / source.frame_rate
        self._origin: Fraction | None = None
        self._last = Fraction(-1)
        self.end = Fraction(0)

    def time(self, frame: av.VideoFrame) -> Fraction:
        stamp = frame.dts if self._by_arrival else frame.pts
        time = self.end
        if stamp is not None:
            if self._origin is None:
                self._origin = stamp * self._time_base - self.end
            if (stated := stamp * self._time_base - self._origin) > self._last + _TICK:
                time = stated
        self._last = time
        self.end = time + ((frame.duration or 0) * self._time_base or self._usual_length)
        return time


class PictureEncoder:
    def __init__(self, output: OutputContainer, source: Source, geometry: Geometry) -> None:
        self._output = output
        self._source = source
        self._geometry = geometry
        self._graph: Graph | None = None
        self._graph_takes: tuple[int, int, str] | None = None
        self._lengths: dict[int, int] = {}
        self._kept: int | None = None
        options = {"maxrate": str(MOST_BIT_RATE), "bufsize": str(BURST_BITS)}
        self._stream = stream = output.add_stream(
            "libx264",
            rate=source.frame_rate / ceil(source.frame_rate / MOST_FRAME_RATE),
            options={"crf": "20", "preset": "veryfast", **options},
        )
        stream.width, stream.height = served_size(geometry)
        stream.pix_fmt = "yuv420p"
        stream.time_base = stream.codec_context.time_base = _TICK
        given, made = source.video.codec_context, stream.codec_context
        rgb = bool(given.format and (given.format.is_rgb or given.format.has_palette))
        self._from_rgb = rgb or source.is_hdr
        made.colorspace = _BT709 if self._from_rgb else given.colorspace
        made.color_primaries = _BT709 if source.is_hdr else given.color_primaries
        made.color_trc = _BT709 if source.is_hdr else given.color_trc
        made.color_range = ColorRange.MPEG

    def write(self, frame: av.VideoFrame, start: Fraction, end: Fraction) -> None:
        frame.pts, frame.time_base = round(start / _TICK), _TICK
        if self._kept is not None and (frame.pts - self._kept) * _TICK * MOST_FRAME_RATE < 1:
            # Over the cap on frame rate: drop this frame, and show the last one for longer.
            self._lengths[self._kept] = round(end / _TICK) - self._kept
            return
        self._kept = frame.pts
        self._lengths[frame.pts] = round((end - start) / _TICK)
        takes = (frame.width, frame.height, frame.format.name)
        if self._graph is None or takes != self._graph_takes:
            self._push(None)
            self._graph, self._graph_takes = self._make_graph(frame), takes
        self._push(frame)

    def finish(self) -> None:
        self._push(None)
        self._encode(None)

    def _push(self, frame: av.VideoFrame | None) -> None:
        if self._graph is None:
            return
        self._graph.push(frame)
        for shown in _ready(self._graph):
            shown.pict_type = PictureType.NONE  # else the encoder copies the source's types
            self._encode(shown)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._lengths.pop(packet.pts or 0, 0)
            self._output.mux(packet)

    def _make_graph(self, frame: av.VideoFrame) -> Graph:
        size = f"{self._stream.width}:{self._stream.height}"
        matrix = ":out_color_matrix=bt709" if self._from_rgb else ""
        wanted = [
            (frame.interlaced_frame, "bwdif", "mode=send_frame"),
            (self._geometry.transposed, "transpose", "cclock_flip"),
            (self._geometry.flipped_across, "hflip", None),
            (self._geometry.flipped_down, "vflip", None),
        ]
        steps: list[Step] = [(name, how) for used, name, how in wanted if used]
        if self._source.is_hdr:
            # Shrinking first leaves fewer pixels to map.
            steps += [("scale", size), *tone_mapping(self._source.transfer)]
        steps += [
            ("scale", f"{size}:out_range=tv{matrix}"),
            ("format", "yuv420p"),
            ("setsar", "1"),
            ("sidedata", "delete"),
        ]
        return picture_graph(frame, steps)


class SoundEncoder:
    def __init__(self, output: OutputContainer, given: av.AudioStream, origin: float) -> None:
        self._output = output
        self._given = given
        self._origin = origin
        self._graph: Graph | None = None
        self._graph_takes: tuple[int, str, str] | None = None
        self._layout = "mono" if given.codec_context.channels == 1 else "stereo"
        self._stream = output.add_stream("aac", rate=_SAMPLE_RATE, layout=self._layout)
        self._samples = 0

    def write(self, packet: "av.Packet[Any] | None") -> None:
        try:
            frames = self._given.decode(packet)
        except av.FFmpegError:
            frames = []  # the gap is filled with silence
        for frame in frames:
            takes = (frame.sample_rate, frame.format.name, frame.layout.name)
            if self._graph is None or takes != self._graph_takes:
                self._push(None)
                self._graph, self._graph_takes = self._make_graph(frame), takes
            self._push(frame)
        if packet is None:
            self._push(None)
            self._output.mux(self._stream.encode(None))

    def _push(self, frame: av.AudioFrame | None) -> None:
        if self._graph is None:
            return
        self._graph.push(frame)
        for sound in _ready(self._graph):
            sound.pts, sound.time_base = self._samples, Fraction(1, _SAMPLE_RATE)
            self._samples += sound.samples
            self._output.mux(self._stream.encode(sound))

    def _make_graph(self, frame: av.AudioFrame) -> Graph:
        start = self._origin + self._samples / _SAMPLE_RATE
        graph = Graph()
        graph.link_nodes(
            graph.add_abuffer(
                sample_rate=frame.sample_rate,
                format=frame.format,
                layout=frame.layout,
                time_base=self._given.time_base,
            ),
            graph.add("asetpts", f"PTS-({start:f})/TB"),
            # Pads or trims wherever the stamps say so, which keeps sound and picture together.
            graph.add("aresample", f"{_SAMPLE_RATE}:async=1:first_pts=0"),
            graph.add("aformat", f"sample_fmts=fltp:channel_layouts={self._layout}"),
            graph.add("abuffersink"),
        ).configure()
        return graph


def served_size(geometry: Geometry) -> tuple[int, int]:
    """The picture's width and height, shrunk to the limit and made even."""
    sides = geometry.width, geometry.height
    scale = min(1, LONG_SIDE / max(sides), SHORT_SIDE / min(sides))
    width, height = (even(max(1, round(side * scale))) for side in sides)
    return width, height


def even(side: int) -> int:
    return side + side % 2


def _ready(graph: Graph) -> Iterator[Any]:
    while True:
        try:
            yield graph.pull()
        except (av.BlockingIOError, av.EOFError):
            return
