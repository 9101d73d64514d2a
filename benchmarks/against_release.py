"""Scoring, laying out and the results page, beside a checkout of an earlier version.

The two take turns, each in a process of its own. Every figure is the best of the turns.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.scoring import write_file

HERE = Path(__file__).parent.parent

# These run in either version, and print their seconds.
LAY_OUT = """
import time
from benchmarks.hits import Design, Method, build_hits, made_up_clips
clips = made_up_clips(10_000, 20)
start = time.perf_counter()
build_hits(clips, clips, Design(Method.GUARDED), seed=0)
print(time.perf_counter() - start)
"""
RESULTS_PAGE = """
from django.contrib.auth.models import User
from django.core.cache import cache
from django.test import Client
from assessment.models import Campaign
from benchmarks.large_study import build_study
from benchmarks.pages import timed
campaign = Campaign.objects.first() or build_study(20, 10_000, 200_000)
client = Client(headers={"host": "localhost"})
client.force_login(User.objects.get_or_create(username="benchmark", is_superuser=True)[0])
client.get("/account/")
cache.clear()
print(sum(timed(client, f"/campaigns/{campaign.pk}/results/{q}", {})[0] for q in ("", "?wait=1")))
"""


def dacap(tree: Path, scratch: Path, *arguments: object) -> str:
    environment = {key: value for key, value in os.environ.items() if key != "DATABASE_URL"}
    home = scratch / ("home" if tree == HERE else "earlier-home")
    environment |= {"PYTHONPATH": str(tree), "DACAP_HOME": str(home)}
    command = [sys.executable, "-m", "dacap", *map(str, arguments)]
    return subprocess.check_output(command, cwd=tree, env=environment, text=True)


def score(name: str, tree: Path, scratch: Path) -> float:
    start = time.perf_counter()
    dacap(tree, scratch, "score", scratch / name, "--json")
    return time.perf_counter() - start


def in_shell(code: str, tree: Path, scratch: Path) -> float:
    return float(dacap(tree, scratch, "shell", "-v0", "-c", code))


JOBS: dict[str, tuple[str, Callable[[Path, Path], float]]] = {
    "large": ("dacap score, 1,000,000 ratings", partial(score, "large.csv")),
    "small": ("dacap score, 3,000 ratings", partial(score, "small.csv")),
    "layout": ("Laying out 20 systems x 10,000 videos", partial(in_shell, LAY_OUT)),
    "page": ("Results page, cold, 200,000 ratings", partial(in_shell, RESULTS_PAGE)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="a checkout of the earlier version")
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a scratch folder that keeps the data for reuse")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, trees = (options.keep or Path(folder)).resolve(), (options.release.resolve(), HERE)
        scratch.mkdir(exist_ok=True)
        for name, size, systems in ("large.csv", 1_000_000, 10), ("small.csv", 3000, 4):
            if not (scratch / name).exists():
                write_file(scratch / name, size, systems, 2)
        print(f"{'':<40}{'Earlier s':>10}{'Now s':>8}{'Times':>7}")
        for title, job in map(JOBS.__getitem__, options.only):
            turns = [[job(tree, scratch) for tree in trees] for _ in range(options.turns)]
            earlier, now = map(min, zip(*turns, strict=True))
            print(f"{title:<40}{earlier:>10.2f}{now:>8.2f}{earlier / now:>7.1f}", flush=True)


if __name__ == "__main__":
    main()
