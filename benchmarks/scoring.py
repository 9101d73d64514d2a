"""Time and memory of `dacap score`, from a file to JSON, at two sizes ten times apart."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from assessment.formats.ratings import read_ratings
from assessment.method import score
from assessment.method.design import USUAL_CONTROLS, USUAL_SYSTEM_ITEMS, Design, Method
from assessment.method.quality.personas import CAREFUL
from benchmarks.studies import Scenario, one_hit_each


def simulated_ratings(size: int, systems: int, ratings: int) -> pd.DataFrame:
    """Guarded HITs, each done by another careful assessor."""
    rng = np.random.default_rng(0)
    people = size // Design(Method.GUARDED).size
    videos = people * USUAL_SYSTEM_ITEMS // (systems * ratings)
    qualities = np.linspace(0.5, -0.5, systems).tolist()
    of_systems = Scenario(videos, ratings, qualities, assessors=people).run(rng)
    controls = one_hit_each(CAREFUL, people, rng)
    controls["video"] = (
        controls["video"].astype(int) + controls["assessor"] * USUAL_CONTROLS
    ) % videos
    frame = pd.concat([of_systems.drop(columns="item"), controls], ignore_index=True)
    frame["item"] = frame.index
    frame["position"] = frame.groupby("assessor").cumcount() + 1
    return frame.assign(seconds=rng.uniform(8, 12, len(frame)).round(1), video_seconds=10)


def run_command(path: Path) -> tuple[float, float, float, int]:
    """Seconds on the clock and of CPU, peak megabytes, and the assessors kept."""
    command = [sys.executable, "-m", "dacap", "score", str(path), "--json"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - start
    kept = sum(assessor["kept"] for assessor in json.loads(output)["assessors"])
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="ratings in the larger file")
    parser.add_argument("--systems", type=int, default=10)
    parser.add_argument("--ratings", type=int, default=2, help="for each caption")
    options = parser.parse_args()
    sizes = (options.size // 10, options.size)
    row = "{:>10}{:>8}{:>11}{:>8}{:>9}{:>14}".format
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{size}.csv") for size in sizes]
        # A child's peak memory starts from its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as pool:
            for size, path in zip(sizes, paths, strict=True):
                pool.submit(write_file, path, size, options.systems, options.ratings).result()
        runs = [run_command(path) for path in paths]
        alone = [time_scoring(path) for path in paths]
    print(row("Ratings", "Kept", "Command s", "CPU s", "Peak MB", "score() CPU s"))
    for size, (seconds, cpu, megabytes, kept), inner in zip(sizes, runs, alone, strict=True):
        figures = f"{seconds:.1f}", f"{cpu:.1f}", f"{megabytes:.0f}", f"{inner:.2f}"
        print(row(f"{size:,}", f"{kept:,}", *figures))
    print(f"Ten times the ratings cost score() {alone[1] / alone[0]:.1f} times as much.")


def write_file(path: Path, size: int, systems: int, ratings: int) -> None:
    simulated_ratings(size, systems, ratings).to_csv(path, index=False, float_format="%g")


def time_scoring(path: Path) -> float:
    frame = read_ratings(path)
    start = time.process_time()
    score(frame)
    return time.process_time() - start


if __name__ == "__main__":
    main()
