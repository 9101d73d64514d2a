"""The measurements. Each ends by checking the stored ratings against the acknowledged ones."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from assessment.collection.admission import INVITATION, admit
from assessment.collection.offering import claim_hit
from assessment.models import Assignment, Campaign, Rating
from benchmarks.load.browser import MOST_PATIENCE_SECONDS, Browser
from benchmarks.load.crowd import Crowd, Tally
from benchmarks.load.server import Server
from captioning.datasets.importing_videos import video_folder
from captioning.jobs import cancel_job, start_job
from captioning.limits import MEGABYTE
from captioning.support.storage import random_name


def count_queries(campaign: Campaign) -> None:
    assignment = claim_hit(admit(campaign, INVITATION))
    assert isinstance(assignment, Assignment)
    url = reverse("rating-save", args=[assignment.token])
    with CaptureQueriesContext(connection) as queries:
        answer = {"position": 1, "score": 50}
        Client(SERVER_NAME="localhost").post(url, answer, content_type="application/json")
    # A statement that takes several rows is logged as "N times: INSERT".
    verbs = (query["sql"].split(" times: ")[-1].split()[0] for query in queries)
    print(f"A rating's statements: {', '.join(verbs)}")


def rush(campaign: Campaign, server: Server, assessors: int, seconds: float) -> float:
    """Assessors with no pauses, who also claim their HITs. Returns the ratings a second."""
    crowd, stored = Crowd(campaign, server.port), Rating.objects.count()
    times = crowd.tally.rating_seconds

    async def measure() -> float:
        # The clock starts once everyone has read the consent form.
        while len({hit for hit, _ in crowd.tally.acknowledged}) < assessors:
            if crowd.tally.errors:
                raise RuntimeError(crowd.tally.errors)
            await asyncio.sleep(0.1)
        first, cpu, started = len(times), server.cpu_seconds(), time.perf_counter()
        await asyncio.sleep(seconds)
        own, took = times[first:], time.perf_counter() - started
        print(
            f"{assessors} assessors, no pauses, {stored:,} ratings stored: "
            f"{len(own) / took:,.0f} ratings/s, {_spread(own)}, "
            f"{(server.cpu_seconds() - cpu) / len(own) * 1000:.2f} ms of CPU each"
        )
        return len(own) / took

    rate = asyncio.run(_beside(crowd, assessors, measure()))
    _audit(crowd.tally)
    return rate


def busy_day(campaign: Campaign, server: Server, assessors: int, seconds: float) -> float:
    """A crowd at a human pace, while a captioner trains and a researcher reloads the results.

    Returns the seconds within which 95% of ratings were saved.
    """
    crowd = Crowd(campaign, server.port, pause=8)
    job = start_job("train", campaign.dataset, model="s2vt", name="load", epochs=1000)
    while not job.done and not job.finished:
        time.sleep(0.5)
        job.refresh_from_db()
    researcher = Client()
    researcher.force_login(User.objects.create_superuser("reader"))
    cookie = f"Cookie: sessionid={researcher.cookies['sessionid'].value}"
    results, reloads = reverse("results", args=[campaign.pk]), []

    async def reload_results() -> float:
        browser, until = Browser(server.port), time.perf_counter() + seconds
        while (started := time.perf_counter()) < until:
            try:
                if (status := (await browser.ask(results, header=cookie)).status) != 200:
                    crowd.tally.errors[f"results page: {status}"] += 1
            except OSError:
                crowd.tally.unanswered += 1
            reloads.append(time.perf_counter() - started)
            await asyncio.sleep(1)
        browser.close()
        return 0

    first_step, cpu, started = job.done, server.cpu_seconds(), time.perf_counter()
    asyncio.run(_beside(crowd, assessors, reload_results()))
    cores = (server.cpu_seconds() - cpu) / (time.perf_counter() - started)
    job.refresh_from_db()
    print(
        f"{assessors} assessors at a human pace: {len(crowd.tally.acknowledged):,} ratings, "
        f"{_spread(crowd.tally.rating_seconds)}\n"
        f"  {len(reloads)} reloads of the results, {_spread(reloads)}\n"
        f"  the server and the job had {cores:.1f} cores\n"
        f"  the training job is {job.state}, {job.done - first_step:,} steps on. {job.message}"
    )
    cancel_job(job)
    _audit(crowd.tally)
    while not job.finished:
        time.sleep(0.1)
        job.refresh_from_db()
    return float(np.percentile(crowd.tally.rating_seconds, 95))


@contextmanager
def slow_clients(campaign: Campaign, server: Server, clients: int) -> Iterator[None]:
    """Half stop in the midst of sending a rating, and half in the midst of reading a long video."""
    size = 30 * MEGABYTE
    video = default_storage.save(
        random_name(video_folder(campaign.dataset), ".mp4"), ContentFile(bytes(size))
    )
    sending = f"POST {reverse('rating-save', args=['0' * 32])} HTTP/1.1\r\nContent-Length: 99"
    reading = f"GET /{video} HTTP/1.1\r\nRange: bytes=0-{size - 1}"
    headers = "\r\nHost: localhost\r\nContent-Type: application/json\r\n\r\n"
    print(f"Beside {clients} slow clients:")
    with ExitStack() as opened:
        for number in range(clients):
            client = opened.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            client.sendall(((reading if number % 2 else sending) + headers).encode())
        yield


async def _beside(crowd: Crowd, assessors: int, work: Awaitable[float]) -> float:
    running = asyncio.create_task(crowd.run(assessors))
    result = await work
    crowd.stopping = True
    await asyncio.wait_for(running, 2 * MOST_PATIENCE_SECONDS)
    return result


def stored_scores(tally: Tally) -> dict[tuple[str, int], int | None]:
    """What the database holds for the HITs of which the crowd has rated something."""
    rows = Rating.objects.filter(assignment__token__in={token for token, _ in tally.acknowledged})
    fields = ("assignment__token", "item__position", "score")
    return {(token, position): score for token, position, score in rows.values_list(*fields)}


def _audit(tally: Tally) -> None:
    wrong = len(stored_scores(tally).items() ^ tally.acknowledged.items())
    print(
        f"  other requests: {len(tally.other_seconds):,}, {_spread(tally.other_seconds)}\n"
        f"  errors: {dict(tally.errors) or 0}, unanswered: {tally.unanswered}, "
        f"ratings not stored as acknowledged: {wrong}",
        flush=True,
    )


def _spread(seconds: list[float]) -> str:
    median, p95, most = np.percentile(seconds, [50, 95, 100]) * 1000
    return f"median {median:,.0f} ms, p95 {p95:,.0f} ms, most {most:,.0f} ms"
