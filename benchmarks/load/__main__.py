"""Load a real `dacap serve` on loopback, in a temporary home with SQLite."""

import argparse
import os
import signal
import tempfile

import django


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="for each rush")
    parser.add_argument("--crowd", type=int, default=500, help="at a human pace; 0 skips it")
    parser.add_argument("--stored", type=int, default=1_000_000, help="0 skips it")
    parser.add_argument("--videos", type=int, default=1000)
    parser.add_argument("--folder", help="a folder on the disk to be measured")
    options = parser.parse_args()
    # So that the server is stopped and the home removed, however the run ends.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(dir=options.folder) as home:
        for name in [name for name in os.environ if name.startswith(("DACAP_", "DATABASE_URL"))]:
            del os.environ[name]
        os.environ.update(DACAP_HOME=home, DJANGO_SETTINGS_MODULE="dacap.settings")
        django.setup()
        measure(options)


def measure(options: argparse.Namespace) -> None:
    from benchmarks.load.crowd import ARRIVAL_SECONDS
    from benchmarks.load.data import fill, make_campaign
    from benchmarks.load.scenarios import busy_day, count_queries, rush
    from benchmarks.load.server import Server
    from dacap.home.folder import prepare_home

    prepare_home()
    campaign = make_campaign(options.videos, systems=10)
    hits = campaign.hits.all()
    print(f"Simulated assessors, {len(hits):,} HITs of {hits[0].size} items")
    count_queries(campaign)
    with Server(os.environ) as server:
        empty = rush(campaign, server, 20, options.seconds)
        if options.crowd:
            busy_day(campaign, server, options.crowd, ARRIVAL_SECONDS + options.seconds)
    if options.stored:
        fill(campaign, options.stored)
        with Server(os.environ) as server:
            full = rush(campaign, server, 20, options.seconds)
        print(f"Full against empty: {full / empty:.0%}")


if __name__ == "__main__":
    main()
