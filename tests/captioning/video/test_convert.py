import socket
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from captioning.errors import UserError
from captioning.video.convert import VideoInfo, make_playable
from captioning.video.frames import Frames
from tests import needs
from tests.footage import (
    BLUE,
    GREEN,
    RED,
    WHITE,
    corners,
    number_of,
    numbered,
    quarters,
    read_video,
    write_video,
)

QUIET_HEVC = {"x265-params": "log-level=none:pools=none"}


@pytest.fixture
def target(tmp_path):
    return tmp_path / "playable.mp4"


def assert_playable(path):
    content = path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    with av.open(f"file:{path}") as container:
        video = container.streams.video[0]
        assert (video.codec_context.name, video.format.name) == ("h264", "yuv420p")
        assert video.width % 2 == video.height % 2 == 0
        assert video.sample_aspect_ratio in (None, 1)
        assert [track.codec_context.name for track in list(container.streams)[1:]] in ([], ["aac"])
        first = next(container.decode(video))
        assert (first.time, first.rotation, first.interlaced_frame) == (0, 0, False)


def noise(count):
    return list(np.random.default_rng(0).integers(0, 256, (count, 48, 64, 3), np.uint8))


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "sound", "converted"),
    [
        ("a.mp4", "libx264", "yuv420p", "aac", False),
        ("a.mkv", "libx264", "yuv420p", "libopus", False),
        ("a.mkv", "libx264", "yuv420p", "aac", False),
        ("a.mov", "libx264", "yuv420p", "pcm_s16le", False),
        ("a.mp4", "libx264", "yuv444p", "aac", True),
        ("a.mp4", "libx264", "yuv420p10le", None, True),
        ("a.mp4", "libx264", "yuvj420p", None, True),
        ("a.mp4", "libx265", "yuv420p", "aac", True),
        ("a.avi", "libx264", "yuv420p", "mp3", True),
        ("a.avi", "mjpeg", "yuvj422p", "pcm_s16le", True),
        ("a.avi", "mpeg4", "yuv420p", None, True),
        ("a.flv", "libx264", "yuv420p", "aac", True),
        ("a.gif", "gif", "rgb8", None, True),
        ("a.mov", "qtrle", "argb", None, True),
        ("a.ts", "libx264", "yuv420p", "ac3", True),
        ("a.webm", "libvpx-vp9", "yuv420p", "libopus", True),
        ("a.wmv", "wmv2", "yuv420p", None, True),
        ("a.h264", "libx264", "yuv420p", None, True),
    ],
)
def test_every_format_becomes_playable(tmp_path, target, name, codec, pixels, sound, converted):
    options = QUIET_HEVC if codec == "libx265" else None
    source = write_video(tmp_path / name, None, codec, pixels, sound=sound, options=options)
    info = make_playable(source, target)
    assert info == VideoInfo(
        pytest.approx(1, abs=0.05 if sound else 0.01), 64, 48, bool(sound), converted
    )
    assert_playable(target)
    frames = read_video(target)
    assert [time for time, _ in frames] == pytest.approx(np.arange(10) / 10, abs=0.01)
    assert corners(frames[-1][1]) == [RED, GREEN, BLUE, WHITE]
    made, given = (
        video[0][1][:16, :16].mean(axis=(0, 1)) for video in (frames, read_video(source))
    )
    assert made == pytest.approx(given, abs=5)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_frames_keep_their_order(tmp_path, target, name):
    source = write_video(tmp_path / name, numbered(30), options={"x264-params": "b-adapt=0:qp=5"})
    make_playable(source, target)
    assert [number_of(picture) for _, picture in read_video(target)] == list(range(30))


def test_a_fitting_picture_is_copied_exactly(tmp_path, target):
    source = write_video(tmp_path / "a.mp4", noise(5))
    make_playable(source, target)
    assert np.array_equal([p for _, p in read_video(target)], [p for _, p in read_video(source)])


def test_odd_sides_become_even(tmp_path, target):
    source = write_video(tmp_path / "a.mp4", [quarters(65, 47)], pixels="yuv444p")
    assert make_playable(source, target) == VideoInfo(0.1, 66, 48, False, True)
    assert_playable(target)


def test_wide_pixels_become_square(tmp_path, target):
    def widen(output, stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    source = write_video(tmp_path / "a.mp4", adjust=widen)
    assert make_playable(source, target) == VideoInfo(1, 96, 48, False, True)
    assert_playable(target)


def turn(path, anticlockwise, mirrored):
    """Write the display matrix into the track's header, as a phone does."""
    cos, sin = (round(2**16 * f(np.radians(anticlockwise))) for f in (np.cos, np.sin))
    flip = -1 if mirrored else 1
    content = bytearray(path.read_bytes())
    struct.pack_into(
        ">5i", content, content.index(b"tkhd") + 44, flip * cos, -sin, 0, flip * sin, cos
    )
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    ("anticlockwise", "mirrored", "size", "expected"),
    [
        (90, False, (48, 64), [GREEN, WHITE, RED, BLUE]),
        (180, False, (64, 48), [WHITE, BLUE, GREEN, RED]),
        (-90, False, (48, 64), [BLUE, RED, WHITE, GREEN]),
        (0, True, (64, 48), [GREEN, RED, WHITE, BLUE]),
        (90, True, (48, 64), [WHITE, GREEN, BLUE, RED]),
    ],
)
def test_people_and_backbones_see_it_upright(
    tmp_path, target, anticlockwise, mirrored, size, expected
):
    source = turn(write_video(tmp_path / "a.mp4"), anticlockwise, mirrored)
    info = make_playable(source, target)
    assert (info.width, info.height) == size
    assert_playable(target)
    assert corners(read_video(target)[0][1]) == expected
    [picture] = Frames(source).pictures([0])
    assert (picture.size, corners(np.asarray(picture))) == (size, expected)


def test_interlacing_is_removed(tmp_path, target):
    source = write_video(tmp_path / "a.mp4", options={"x264-params": "tff=1"})
    assert make_playable(source, target) == VideoInfo(1, 64, 48, False, True)
    assert_playable(target)
    assert len(read_video(target)) == 10


def test_a_size_that_changes_midway_is_made_one(tmp_path, target):
    parts = [
        write_video(tmp_path / "part.ts", [quarters(w, 48)] * 5).read_bytes() for w in (64, 96)
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    make_playable(tmp_path / "joined.ts", target)
    assert [picture.shape for _, picture in read_video(target)] == [(48, 64, 3)] * 10


@pytest.mark.parametrize("offset", ["0", "7200"])
def test_joined_recordings_play_one_after_the_other(tmp_path, target, offset):
    parts = [
        write_video(tmp_path / "part.ts", sound="ac3", muxing={"output_ts_offset": at}).read_bytes()
        for at in ("100", offset)
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    assert make_playable(tmp_path / "joined.ts", target).seconds == pytest.approx(2, abs=0.05)
    with av.open(target) as container:
        assert container.duration / av.time_base == pytest.approx(2, abs=0.1)
        assert sum(f.samples for f in container.decode(audio=0)) > 1.9 * 48_000


def test_uneven_frame_times_are_kept(tmp_path, target):
    source = write_video(tmp_path / "a.webm", numbered(4), "libvpx-vp9", times=[5, 6, 12, 30])
    assert make_playable(source, target).seconds == pytest.approx(2.6)
    assert [time for time, _ in read_video(target)] == pytest.approx([0, 0.1, 0.7, 2.5])


def test_sound_that_starts_late_stays_in_step(tmp_path, target):
    source = write_video(tmp_path / "a.mkv", None, "mpeg4", sound="flac", sound_from=0.5)
    make_playable(source, target)
    with av.open(target) as container:
        samples = np.hstack([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    assert np.argmax(np.abs(samples) > 0.1) / 48_000 == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(("name", "sound"), [("a.mp4", "aac"), ("a.mkv", "flac")])
def test_the_length_is_that_of_sound_that_outlasts_the_picture(tmp_path, target, name, sound):
    source = write_video(tmp_path / name, numbered(10), rate=5, sound=sound)
    short = tmp_path / f"short-{name}"
    with av.open(source) as whole, av.open(short, "w") as output:
        tracks = [output.add_stream_from_template(track) for track in whole.streams]
        for packet in whole.demux():
            if packet.size and (packet.stream.type == "audio" or packet.pts == 0):
                packet.stream = tracks[packet.stream.index]
                output.mux(packet)
    assert make_playable(short, target).seconds == pytest.approx(2, abs=0.05)
    assert len(read_video(target)) == 1


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p"])
def test_metadata_is_left_behind(tmp_path, target, pixels):
    def label(output, stream):
        output.metadata.update(title="secret-title", location="+53.3850-006.2570/")
        for track in output.streams:
            track.metadata["handler_name"] = "secret-camera"

    source = write_video(tmp_path / "secret.mp4", pixels=pixels, sound="aac", adjust=label)
    assert source.read_bytes().count(b"secret") == 3
    make_playable(source, target)
    assert b"secret" not in target.read_bytes()
    assert "location" not in av.open(target).metadata


def test_odd_file_names_are_only_names(tmp_path, monkeypatch):
    source = write_video(tmp_path / "a.mp4").rename(tmp_path / "concat:-é %03d?.txt")
    monkeypatch.chdir(tmp_path)
    target = source.with_name("pipe:1").relative_to(tmp_path)
    assert make_playable(source.relative_to(tmp_path), target).seconds == 1
    assert_playable(target)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_file_cut_short_is_refused(tmp_path, target, name):
    source = write_video(tmp_path / name, noise(50), muxing={"movflags": "+faststart"})
    source.write_bytes(source.read_bytes()[: source.stat().st_size // 2])
    with pytest.raises(UserError, match=rf"{name} is cut short: it ends after 2\.\d of its 5\.\d"):
        make_playable(source, target)
    assert not target.exists()
    with pytest.raises(UserError, match="cut short"):
        Frames(source)


def spoil(path, numbers):
    with av.open(path) as container:
        places = [packet.pos for packet in container.demux() if packet.size]
    content = bytearray(path.read_bytes())
    for number in numbers:
        content[places[number] : places[number] + 8] = b"\xff" * 8
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("number", [20, 39])
def test_one_damaged_frame_is_stepped_over(tmp_path, target, number):
    source = spoil(write_video(tmp_path / "a.mp4", noise(40), options={"g": "1"}), [number])
    assert make_playable(source, target).converted
    assert len(read_video(target)) == 39


@pytest.mark.parametrize("numbers", [range(20), range(5, 15)])
def test_many_damaged_frames_are_refused(tmp_path, target, numbers):
    source = spoil(write_video(tmp_path / "a.mp4", noise(20), options={"g": "1"}), numbers)
    with pytest.raises(UserError, match=r"a\.mp4 is damaged"):
        make_playable(source, target)
    assert not target.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "a.mp4 is empty"),
        (b"<html>Not found</html>", "a.mp4 cannot be opened as a video"),
        (b"\0\0\0\x18ftypmp42" + bytes(200), "a.mp4 cannot be opened as a video"),
    ],
)
def test_what_is_no_video_is_named(tmp_path, target, content, message):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(UserError, match=message):
        make_playable(tmp_path / "a.mp4", target)


def test_sound_alone_is_no_video(tmp_path, target):
    source = write_video(tmp_path / "both.mp4", sound="aac")
    with av.open(source) as both, av.open(tmp_path / "song.mp4", "w") as song:
        track = song.add_stream_from_template(both.streams.audio[0])
        for packet in both.demux(audio=0):
            if packet.size:
                packet.stream = track
                song.mux(packet)
    with pytest.raises(UserError, match=r"song\.mp4 holds no video"):
        make_playable(tmp_path / "song.mp4", target)


HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
CONCAT = "ffconcat version 1.0\nfile '{}'\n"


@pytest.mark.parametrize(("playlist", "name"), [(HLS, "list.m3u8"), (CONCAT, "list.mp4")])
def test_a_playlist_opens_no_other_file(tmp_path, target, playlist, name):
    write_video(tmp_path / "private.ts")
    (tmp_path / name).write_text(playlist.format("private.ts"))
    assert len(read_video(tmp_path / name)) == 10  # what FFmpeg does when left to itself
    for read in (lambda path: make_playable(path, target), Frames):
        with pytest.raises(UserError, match="playlist"):
            read(tmp_path / name)


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4"])
@pytest.mark.parametrize("playlist", [HLS, CONCAT])
def test_a_playlist_opens_no_address(tmp_path, target, playlist, name):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/private.ts"
        (tmp_path / name).write_text(playlist.format(address))
        with pytest.raises(UserError, match="playlist"):
            make_playable(tmp_path / name, target)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_real_clips(target):
    clips = needs.data("clips")
    info = make_playable(clips / "-7KMZQEsJW4_205_208.avi", target)
    assert info == VideoInfo(pytest.approx(46 / 15), 320, 240, False, True)
    assert len(read_video(target)) == 46
    assert make_playable(clips / "video7896.mp4", target) == VideoInfo(10, 320, 240, True, False)
    assert_playable(target)
