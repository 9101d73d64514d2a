"""How long each page takes with 20 systems, 10,000 videos and 200,000 simulated ratings."""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import django

if TYPE_CHECKING:
    from django.test import Client

    from assessment.models import Campaign

REPEATS = 3


def addresses(campaign: "Campaign") -> dict[str, list[str]]:
    """Results come first, so that they meet an empty cache."""
    from assessment.results.reports.exports import FIGURE_TITLES

    study, dataset = f"/campaigns/{campaign.pk}", f"/datasets/{campaign.dataset_id}"
    captions = f"{study}/results/captions"
    return {
        "The ranking, then what its page fetches": [
            f"{study}/results/",
            f"{study}/results/?wait=1",
            *(f"{study}/results/figures/{name}.svg" for name in FIGURE_TITLES),
        ],
        "Pages": [
            *(f"{study}/{page}" for page in ("results/", "", "recruit/", "settings/")),
            f"{study}/assessors/",
            f"{study}/assessors/{campaign.assessors.latest('pk').pk}/",
            f"{captions}/?system=3",
            f"{captions}/?system=human&order=worst",
            f"{captions}/?metric=CIDEr&order=disputed",
            "/",
            "/jobs/",
            *(f"{dataset}/{page}" for page in ("", "add/", "captioners/", "campaign/")),
            f"{dataset}/videos/?page=400",
            f"{dataset}/videos/?q=nowhere",
            f"{dataset}/videos/{campaign.dataset.videos.latest('pk').pk}/",
        ],
        "What the dataset's pages fetch": [f"{dataset}/?wait=1", f"{dataset}/campaign/estimate/"],
    }


def timed(client: "Client", address: str, form: dict[str, object]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    clock, cpu = time.perf_counter(), time.process_time()
    response = client.post(address, form) if "estimate" in address else client.get(address)
    if response.status_code != 200:
        raise SystemExit(f"{address} answered {response.status_code}")
    return time.perf_counter() - clock, time.process_time() - cpu


def measure(options: argparse.Namespace) -> None:
    from django.contrib.auth.models import User
    from django.core.cache import cache
    from django.test import Client

    from assessment.models import Campaign, Rating
    from benchmarks.large_study import NAME, build_study
    from dacap.home.folder import prepare_home

    prepare_home()
    campaign = Campaign.objects.filter(name=NAME).first() or build_study(
        options.systems, options.videos, options.ratings
    )
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get_or_create(username="benchmark", is_superuser=True)[0])
    client.get("/account/")
    cache.clear()
    form: dict[str, object] = {"do": "campaign", "systems": campaign.systems, "split": "all"}
    form |= {"ratings": 1, "method": "guarded", "seed": 0}
    print(
        f"{len(campaign.systems)} systems, {campaign.videos:,} videos, "
        f"{Rating.objects.count():,} simulated ratings"
    )
    row = "{:<62}{:>9}{:>7}{:>9}{:>7}".format
    for title, group in addresses(campaign).items():
        print(row(f"\n{title}".ljust(63), "First s", "CPU", "Later s", "CPU"))
        for address in group:
            first, *later = (timed(client, address, form) for _ in range(1 + REPEATS))
            seconds = (*first, *map(median, zip(*later, strict=True)))
            print(row(address, *(f"{one:.2f}" for one in seconds)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="a scratch folder that keeps the study for reuse")
    parser.add_argument("--systems", type=int, default=20)
    parser.add_argument("--videos", type=int, default=10_000)
    parser.add_argument("--ratings", type=int, default=200_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DACAP_HOME"] = str(options.home or scratch)
        os.environ["DJANGO_SETTINGS_MODULE"] = "dacap.settings"
        # It must not fill a real instance's database.
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        measure(options)


if __name__ == "__main__":
    main()
