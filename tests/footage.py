"""Small videos in any format, whose frames can be told apart after decoding."""

from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from captioning.video.frames import as_rgb

RED, GREEN, BLUE, WHITE = (230, 20, 20), (20, 230, 20), (20, 20, 230), (240, 240, 240)


def quarters(width=64, height=48):
    """Red and green above, blue and white below."""
    picture = np.empty((height, width, 3), np.uint8)
    x, y = width // 2, height // 2
    picture[:y, :x], picture[:y, x:], picture[y:, :x], picture[y:, x:] = RED, GREEN, BLUE, WHITE
    return picture


def corners(picture):
    """The nearest of the four colours at each corner, in reading order."""
    colours = [RED, GREEN, BLUE, WHITE]
    return [
        min(colours, key=lambda colour: np.abs(picture[y, x].astype(int) - colour).sum())
        for y in (4, -5)
        for x in (4, -5)
    ]


def numbered(count):
    """Grey frames, each of which `number_of` recognises. At most 60."""
    return [np.full((48, 64, 3), 8 + 4 * number, np.uint8) for number in range(count)]


def number_of(picture):
    return round((np.asarray(picture).mean() - 8) / 4)


def write_video(
    path,
    pictures=None,
    codec="libx264",
    pixels="yuv420p",
    *,
    rate=10,
    sound=None,
    sound_from=0,
    times=None,
    options=None,
    muxing=None,
    adjust=None,
):
    pictures = [quarters()] * 10 if pictures is None else pictures
    with av.open(f"file:{path}", "w", container_options=muxing) as output:
        stream = output.add_stream(codec, rate=rate, options=options)
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt = pixels
        stream.thread_count = 1
        track = output.add_stream(sound, rate=48_000, layout="stereo") if sound else None
        if adjust:
            adjust(output, stream)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = times[number] if times else number, Fraction(1, rate)
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
        if track:
            samples = round(48_000 * (len(pictures) / rate - sound_from))
            tone = 0.5 * np.sin(np.arange(samples, dtype=np.float32) / 16)
            frame = av.AudioFrame.from_ndarray(np.stack([tone, tone]), "fltp", "stereo")
            frame.sample_rate, frame.time_base = 48_000, Fraction(1, 48_000)
            frame.pts = round(48_000 * sound_from)
            output.mux(track.encode(frame))
            output.mux(track.encode(None))
    return path


def read_video(path):
    """Each frame's time and picture."""
    with av.open(f"file:{path}") as container:
        frames, reformatter = container.decode(video=0), VideoReformatter()
        return [(frame.time, as_rgb(frame, reformatter).to_ndarray()) for frame in frames]
