"""Load a real `dacap serve` on loopback, in a temporary home with SQLite."""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import django

ASSESSORS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="for each rush")
    parser.add_argument("--crowd", type=int, default=500, help="at a human pace; 0 skips it")
    parser.add_argument("--stored", type=int, default=1_000_000, help="0 skips it")
    parser.add_argument("--slow", type=int, default=200, help="slow clients; 0 skips them")
    parser.add_argument("--videos", type=int, default=1000)
    parser.add_argument("--processes", default="1", help="as for `dacap serve`")
    parser.add_argument("--folder", help="a folder on the disk to be measured")
    parser.add_argument("--release", type=Path, help="a checkout of another version, to compare")
    parser.add_argument("--pearmut", type=Path, help="a virtual environment that holds Pearmut")
    parser.add_argument("--line", action="store_true", help="only time videos on a slow line")
    options = parser.parse_args()
    # So that the server is stopped and the home removed, however the run ends.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(dir=options.folder) as home:
        for name in [name for name in os.environ if name.startswith(("DACAP_", "DATABASE_URL"))]:
            del os.environ[name]
        os.environ.update(DACAP_HOME=home, DJANGO_SETTINGS_MODULE="dacap.settings")
        django.setup()
        from dacap.home.folder import prepare_home

        prepare_home()
        (measure_line if options.line else measure)(options)


def measure_line(options: argparse.Namespace) -> None:
    from benchmarks.load.data import make_campaign
    from benchmarks.load.line import slow_line
    from benchmarks.load.server import Server

    campaign = make_campaign(100, systems=2)
    with Server(os.environ, "--queue", "none") as server:
        slow_line(campaign, server)


def measure(options: argparse.Namespace) -> None:
    from benchmarks.load import pearmut
    from benchmarks.load.crowd import ARRIVAL_SECONDS
    from benchmarks.load.data import fill, make_campaign
    from benchmarks.load.scenarios import busy_day, count_queries, rush, slow_clients
    from benchmarks.load.server import Server

    campaign = make_campaign(options.videos, systems=10)
    hits = campaign.hits.all()
    print(f"Simulated assessors, {len(hits):,} HITs of {hits[0].size} items")
    count_queries(campaign)
    server = Server(os.environ, "--processes", options.processes)
    with server:
        rate = rush(campaign, server, ASSESSORS, options.seconds)
        if options.crowd:
            p95 = busy_day(campaign, server, options.crowd, ARRIVAL_SECONDS + options.seconds)
        if options.slow:
            with slow_clients(campaign, server, options.slow):
                beside = rush(campaign, server, ASSESSORS, options.seconds)
            print(f"Beside slow clients against without: {beside / rate:.0%}")
    if options.stored:
        fill(campaign, options.stored)
        with server:
            full = rush(campaign, server, ASSESSORS, options.seconds)
        print(f"Full against empty: {full / rate:.0%}")
    if options.pearmut:
        theirs = pearmut.rush(options.pearmut.resolve(), ASSESSORS, options.seconds, options.folder)
        print(f"Ratings a second against Pearmut: {rate / theirs:.1f} times")
    if options.release:
        said = measure_release(options)
        theirs = figure("(N) ratings/s", said)
        print(f"Ratings a second against the release: {rate / theirs:.1f} times")
        if options.crowd:
            share = 1000 * p95 / figure("human pace.* p95 (N) ms", said)
            print(f"The crowd's p95 against the release's: {share:.2f} times")


def measure_release(options: argparse.Namespace) -> str:
    """Run that version's own copy of this benchmark, whose assessors behave alike."""
    names = ["seconds", "crowd", "videos", *(["folder"] if options.folder else [])]
    flags = [f"--{name}={getattr(options, name)}" for name in names]
    said = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.load", "--stored=0", *flags],
        cwd=options.release,
        env=os.environ | {"PYTHONPATH": str(options.release.resolve())},
        text=True,
    )
    print(re.sub("(?m)^(?=.)", "Release: ", said), end="")
    return said


def figure(pattern: str, text: str) -> float:
    return float(re.findall(pattern.replace("N", "[0-9,]+"), text)[0].replace(",", ""))


if __name__ == "__main__":
    main()
