"""Simulated assessors who make the rating page's requests, and note what they were told."""

import asyncio
import random
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from assessment.collection.texts import consent_version
from assessment.method.text.display import shown
from assessment.models import Campaign
from benchmarks.load.browser import Browser, Reply
from captioning.datasets.media import video_url

ARRIVAL_SECONDS = 60


@dataclass
class Tally:
    # The score of each acknowledged rating, by its assignment's token and its position.
    acknowledged: dict[tuple[str, int], int] = field(default_factory=dict)
    rating_seconds: list[float] = field(default_factory=list)
    other_seconds: list[float] = field(default_factory=list)
    unanswered: int = 0
    errors: Counter[str] = field(default_factory=Counter)


class Refused(Exception):
    pass


class Crowd:
    def __init__(self, campaign: Campaign, port: int, pause: float = 0) -> None:
        """With a `pause`, assessors arrive one by one, and spend about so long on each video."""
        self.port, self.pause = port, pause
        self.link, self.consent = f"/r/{campaign.token}/", consent_version(campaign)
        # Careless scores would get them dropped, and the campaign paused.
        self.merit = {
            (video_url(clip.file, clip.url), shown(text, campaign.uniform_text)): merit
            for clip in campaign.clips.all()
            for texts, merit in ((clip.captions.values(), 50), (clip.references, 85))
            for text in texts
        }
        self.tally, self.stopping = Tally(), False

    async def run(self, assessors: int) -> None:
        """Rate until `stopping` is set, and each rating that was sent has been answered."""
        await asyncio.gather(*(self._assess(random.Random(n)) for n in range(assessors)))

    async def _assess(self, rng: random.Random) -> None:
        browser = Browser(self.port)
        try:
            await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS) if self.pause else 0)
            page = (await self._ask(browser, self.link)).headers["location"]
            await self._ask(browser, page)
            _, _, token, query = page.split("/")
            api = f"/api/rating/assessors/{token}/"
            consent = {"agreed": True, "version": self.consent}
            state = (await self._ask(browser, f"{api}consent/{query}", consent)).json()
            while state["stage"] == "rating":
                await self._do_hit(browser, state["hit"], rng)
                if self.stopping:
                    return
                await self._ask(browser, api)
                state = (await self._ask(browser, f"{api}hits/", {})).json()
            raise Refused(f"no HIT: {state['stage']}")
        except Refused as refusal:
            self.tally.errors[str(refusal)] += 1
        finally:
            browser.close()

    async def _do_hit(self, browser: Browser, hit: dict[str, Any], rng: random.Random) -> None:
        token = hit["save_url"].split("/")[-3]
        for position, item in enumerate(hit["items"], 1):
            if self.pause:
                await self._ask(browser, item["video"], header="Range: bytes=0-")
                await asyncio.sleep(rng.uniform(0.5, 1.5) * self.pause)
            if self.stopping:
                return
            score = self.merit.get((item["video"], item["caption"]), 5) + rng.randrange(15)
            answer = {"position": position, "score": score, "seconds_played": 10}
            await self._ask(browser, hit["save_url"], answer)
            self.tally.acknowledged[token, position] = score

    async def _ask(self, browser: Browser, path: str, body: object = None, **header: str) -> Reply:
        """Like the page, send a request again until it is answered."""
        started = time.perf_counter()
        while True:
            try:
                reply = await browser.ask(path, body, **header)
                break
            except OSError:
                self.tally.unanswered += 1
                await asyncio.sleep(0.1)
        if reply.status >= 400:
            raise Refused(f"{reply.status} {reply.body[:80]!r}")
        rating = path.endswith("/ratings/")
        times = self.tally.rating_seconds if rating else self.tally.other_seconds
        times.append(time.perf_counter() - started)
        return reply
