"""Time the building of HITs for 20 systems, at a tenth of the videos and at all of them."""

import argparse
import random
import time

from assessment.method.design import Design, Method
from assessment.method.hits.layout import Clip, build_hits

SYSTEMS = 20
VOCABULARY = [f"word{rank}" for rank in range(1, 10_001)]


def made_up_clips(videos: int, references: int) -> list[Clip]:
    """Captions of 5 to 14 words, with frequencies that fall off as those of real words do."""
    rng = random.Random(0)
    weights = [1 / (rank + 50) for rank in range(len(VOCABULARY))]
    text = rng.choices(VOCABULARY, weights, k=1_000_000)

    def caption() -> str:
        start = rng.randrange(len(text) - 15)
        return " ".join(text[start : start + rng.randint(5, 14)])

    return [
        Clip(
            str(video),
            [caption() for _ in range(references)],
            {f"system{number}": caption() for number in range(SYSTEMS)},
        )
        for video in range(videos)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--videos", type=int, default=10_000)
    parser.add_argument("--references", type=int, default=20, help="for each video")
    options = parser.parse_args()
    clips = made_up_clips(options.videos, options.references)
    for sample in (clips[: len(clips) // 10], clips):
        for method in Method:
            started = time.process_time()
            hits = len(build_hits(sample, sample, Design(method), seed=0))
            seconds = time.process_time() - started
            print(f"{method}: {len(sample):,} videos, {hits:,} HITs, {seconds:.1f} s of CPU")


if __name__ == "__main__":
    main()
