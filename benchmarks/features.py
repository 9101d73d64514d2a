"""The backbone's share of feature extraction, and memory against the videos' number and length.

python -m benchmarks.features [--clips FOLDER] [--backbone NAME] [--videos N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import av

from captioning.video.convert import create_mp4
from captioning.video.settings import DEFAULT_BACKBONE, FeatureSettings
from dacap.demo.clips import draw_clips


def dacap(*arguments: object) -> float:
    """Run a command, and return its peak memory in MB."""
    command = [sys.executable, "-m", "dacap", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert process.stderr
    messages = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(messages)
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def loop(clip: Path, times: int, target: Path) -> Path:
    with av.open(clip) as source, create_mp4(target) as output:
        video = source.streams.video[0]
        stream = output.add_stream_from_template(video)
        for turn in range(times):
            source.seek(0)
            for packet in source.demux(video):
                if packet.pts is not None:
                    packet.pts = packet.dts = packet.pts + turn * (video.duration or 0)
                    packet.stream = stream
                    output.mux(packet)
    return target


def measure_memory(scratch: Path) -> None:
    """With `pixels`, since a network's weights would hide any growth."""
    clips = [clip.path for clip in draw_clips(scratch / "drawn", 200, seed=0)]
    cases = {
        "10 videos of 2 seconds": clips[:10],
        "190 videos of 2 seconds": clips[10:],
        "1 video of 20 minutes": [loop(clips[0], 600, scratch / "long.mp4")],
    }
    for name, paths in cases.items():
        dacap("add", "videos", name, *paths)
        print(f"Peak memory, {name}: {dacap('extract', name, '--backbone', 'pixels'):.0f} MB")


def measure_share(clips: list[Path], backbone: str) -> None:
    """Everything counts but loading the weights: decoding, resizing, storage and the database."""
    dacap("add", "videos", "real", *clips)
    os.environ["DJANGO_SETTINGS_MODULE"] = "dacap.settings"
    import django

    django.setup()
    from captioning.captioners.feature_sets import extract_features
    from captioning.datasets.queries import find_dataset
    from captioning.video.backbones import PretrainedBackbone

    loaded = PretrainedBackbone(backbone)
    forward, spent = loaded.forward, []

    def timed(frames: Any) -> Any:
        start = time.perf_counter()
        vectors = forward(frames)
        spent.append(time.perf_counter() - start)
        return vectors

    settings = FeatureSettings(backbone)
    with (
        patch.object(loaded, "forward", timed),
        patch("captioning.video.extraction.load_backbone", return_value=loaded),
    ):
        start = time.perf_counter()
        extract_features(find_dataset("real"), settings)
        seconds = time.perf_counter() - start
    print(
        f"{settings} on {len(clips)} videos ({loaded.hardware}): {seconds / len(clips):.2f} s a "
        f"video, {sum(spent) / seconds:.0%} of it in the backbone"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=Path, default=Path("../shared/data/clips"))
    parser.add_argument("--backbone", default=DEFAULT_BACKBONE)
    parser.add_argument("--videos", type=int, default=8, help="how many clips, evenly picked")
    options = parser.parse_args()
    clips = sorted(options.clips.iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DACAP_HOME"] = f"{scratch}/home"
        os.environ.pop("DATABASE_URL", None)
        # Memory first: a child's peak starts from its parent's, which torch would raise.
        measure_memory(Path(scratch))
        step = max(1, len(clips) // options.videos)
        measure_share(clips[::-step][: options.videos], options.backbone)


if __name__ == "__main__":
    main()
