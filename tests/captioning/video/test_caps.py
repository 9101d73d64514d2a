"""What an assessor must download: its size, frame rate, bit rate and colours."""

import av
import numpy as np
import pytest

from captioning.video.convert import make_playable
from captioning.video.encoders import BURST_BITS, MOST_BIT_RATE
from captioning.video.frames import Frames
from captioning.video.probe import HLG, PQ
from tests.footage import corners, number_of, numbered, quarters, read_video, write_video

BT709, BT2020 = 1, 9
QUICK = {"preset": "ultrafast"}


@pytest.fixture
def target(tmp_path):
    return tmp_path / "playable.mp4"


@pytest.mark.parametrize(
    ("given", "served"),
    [
        ((3840, 2160), (1280, 720)),
        ((1080, 1920), (720, 1280)),
        ((1000, 1000), (720, 720)),
        ((2560, 100), (1280, 50)),
        ((1280, 720), (1280, 720)),
    ],
)
def test_a_large_picture_shrinks_and_keeps_its_shape(tmp_path, target, given, served):
    source = write_video(tmp_path / "a.mp4", [quarters(*given)], options=QUICK)
    info = make_playable(source, target)
    [(_, picture)] = read_video(target)
    assert (info.width, info.height) == picture.shape[1::-1] == served
    assert info.converted == (given != served)
    assert corners(picture) == corners(quarters())


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize(("rate", "step"), [(30, 1), (50, 2), (60, 2), (120, 4)])
def test_a_fast_video_loses_frames_evenly_and_no_time(tmp_path, target, name, rate, step):
    source = write_video(tmp_path / name, numbered(60), rate=rate, options={"qp": "5"})
    info = make_playable(source, target)
    times, pictures = zip(*read_video(target), strict=True)
    assert list(map(number_of, pictures)) == list(range(0, 60, step))
    assert times == pytest.approx(np.arange(0, 60, step) / rate, abs=0.002)
    with av.open(target) as container:
        lengths = [info.seconds, container.duration / av.time_base]
    assert lengths == pytest.approx([60 / rate] * 2, abs=0.002)
    assert info.converted == (step > 1)


def test_the_bit_rate_is_capped(tmp_path, target):
    noise = np.random.default_rng(0).integers(0, 256, (30, 360, 640, 3), np.uint8)
    source = write_video(tmp_path / "a.mp4", noise, rate=30, options=QUICK)
    assert make_playable(source, target).converted
    most = (MOST_BIT_RATE + BURST_BITS) / 8
    assert target.stat().st_size < most < source.stat().st_size / 2


def pq(light):
    power = (light / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def hlg(light):
    scene = (light / 1000) ** (1 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * scene, 1) - 0.28466892) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


def write_hdr(path, light, transfer, pixels):
    """A still of this light, in cd/m² on BT.709's primaries, coded as BT.2100 says."""
    widen = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    red, green, blue = np.moveaxis({PQ: pq, HLG: hlg}[transfer](light @ np.transpose(widen)), 2, 0)
    luma = 0.2627 * red + 0.6780 * green + 0.0593 * blue
    chroma = [(blue - luma) / 1.8814, (red - luma) / 1.4746]
    planes = [16 + 219 * luma, *(128 + 224 * plane[::2, ::2] for plane in chroma)]
    frame = av.VideoFrame(*luma.shape[::-1], pixels)
    scale, kind = (1, np.uint8) if pixels == "yuv420p" else (4, np.uint16)
    for plane, values in zip(frame.planes, planes, strict=True):
        plane.update(np.round(values * scale).astype(kind))
    with av.open(path, "w") as output:
        stream = output.add_stream("libx264", rate=10, options={"qp": "5"})
        stream.width, stream.height, stream.pix_fmt = frame.width, frame.height, pixels
        codec = stream.codec_context
        codec.colorspace, codec.color_primaries, codec.color_trc = BT2020, BT2020, transfer
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


@pytest.mark.parametrize("pixels", ["yuv420p10le", "yuv420p"])
@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_hdr_looks_as_ordinary_video_would(tmp_path, target, transfer, pixels):
    colours = np.array([(0, 0, 0), (120, 120, 120), (180, 70, 60), (70, 160, 80), (60, 80, 180)])
    highlights = np.outer([203, 500, 1000], [1, 1, 1])
    stripes = np.vstack([203 * (colours / 255) ** 2.4, highlights])
    light = np.tile(stripes.repeat(32, axis=0), (32, 1, 1))
    source = write_hdr(tmp_path / "a.mp4", light, transfer, pixels)

    assert make_playable(source, target).converted
    with av.open(target) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.colorspace, codec.color_primaries, codec.color_trc) == (BT709,) * 3
    [for_backbones] = Frames(source).pictures([0])
    for picture in (read_video(target)[0][1], np.asarray(for_backbones)):
        shown = picture[16, 16::32].astype(int)
        assert shown[:5] == pytest.approx(colours, abs=6)
        white, bright, brightest = shown[5:, 1]
        assert 215 < white < bright < brightest
