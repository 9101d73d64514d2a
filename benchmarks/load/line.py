"""How long an assessor on a 5 Mbit/s line waits for each video, in Chromium."""

import os
import shutil
from pathlib import Path

import av
import numpy as np
from django.core.files.storage import default_storage
from playwright.sync_api import Page, sync_playwright

from assessment.campaigns.administration import change_settings
from assessment.collection.admission import INVITATION, admit, record_consent
from assessment.collection.offering import claim_hit
from assessment.collection.saving import Answer, save_rating
from assessment.collection.texts import consent_version
from assessment.models import Assignment, Campaign
from benchmarks.load.server import Server
from captioning.video.encoders import MOST_BIT_RATE

LINE = {"offline": False, "latency": 40, "downloadThroughput": 5e6 / 8, "uploadThroughput": 1e6 / 8}
# Each video's seconds, and how many of them must be played.
CASES = ((6, None), (60, 4))
SCREENS = 5
RATING_MS = 1000
FRAME_RATE = 25
# Notes on each video that is shown the seconds until it moved, and all that were lost so far.
STOPWATCH = """new MutationObserver(() => {
  const video = document.querySelector("#screen video"), shown = performance.now();
  if (!video || video.timed) return;
  video.timed = setInterval(() => {
    if (video.ended || !video.currentTime) return;
    video.lost = Math.max(0, (performance.now() - shown) / 1000 - video.currentTime);
    video.start ??= video.lost;
  }, 10);
}).observe(document, { childList: true, subtree: true });"""
WAITS = """(seconds) => {
  const video = document.querySelector("#screen video");
  return (video?.ended || video?.currentTime > seconds) && [video.start, video.lost - video.start];
}"""


def slow_line(campaign: Campaign, server: Server) -> None:
    """The page is opened in the midst of a HIT, so that its first video is not loaded ahead."""
    # Playwright's event loop would make Django refuse to query.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for seconds, min_watch in CASES:
            # All the clips' files are links to one.
            path = Path(default_storage.path(campaign.clips.all()[0].file))
            _write_noise(path, seconds)
            campaign.clips.update(seconds=seconds)
            change_settings(campaign, min_watch=min_watch)
            page = browser.new_page()
            page.add_init_script(STOPWATCH)
            network = page.context.new_cdp_session(page)
            network.send("Network.enable")
            network.send("Network.emulateNetworkConditions", LINE)
            page.goto(f"{server.address}/a/{_under_way(campaign)}/")
            first, *later = [_rate(page, min_watch or seconds) for _ in range(SCREENS)]
            page.close()
            start, stalled = np.max(later, axis=0)
            rate = path.stat().st_size * 8e-6 / seconds
            print(
                f"{seconds}-second videos of {rate:.1f} Mbit/s, {min_watch or seconds} s played:\n"
                f"  the first starts after {first[0]:.2f} s and stalls for {first[1]:.2f} s\n"
                f"  each next starts within {start:.2f} s and stalls for at most {stalled:.2f} s",
                flush=True,
            )


def _write_noise(path: Path, seconds: int) -> None:
    """At the highest bit rate that dacap serves, and small, so that decoding takes no time."""
    rng, rate = np.random.default_rng(0), str(MOST_BIT_RATE)
    options = {"preset": "ultrafast", "b": rate, "maxrate": rate, "bufsize": rate}
    with av.open(str(path), "w", container_options={"movflags": "+faststart"}) as file:
        stream = file.add_stream("libx264", rate=FRAME_RATE, options=options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = 192, 128
        for _ in range(seconds * FRAME_RATE):
            picture = rng.integers(256, size=(128, 192, 3), dtype=np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        file.mux(stream.encode(None))


def _under_way(campaign: Campaign) -> str:
    assessor = admit(campaign, INVITATION)
    record_consent(assessor, consent_version(campaign))
    assignment = claim_hit(assessor)
    assert isinstance(assignment, Assignment)
    save_rating(assignment.token, 1, Answer(50))
    return assessor.token


def _rate(page: Page, seconds: float) -> list[float]:
    waits: list[float] = page.wait_for_function(WAITS, arg=seconds).json_value()
    page.fill("#slider", "50")
    page.wait_for_timeout(RATING_MS)
    page.wait_for_function("() => !document.getElementById('next').disabled")
    page.press("#slider", "Enter")
    return waits
