"""The same rush on Pearmut 1.1.6, a tool for human evaluation that does not sync its ratings."""

import asyncio
import json
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.load.browser import Browser

ITEMS = 100
# More than it could store in a second on any machine.
MOST_A_SECOND = 3000


def rush(venv: Path, assessors: int, seconds: float, folder: str | None) -> float:
    """Returns the ratings a second."""
    # It writes out a campaign's whole progress for each rating, so small campaigns favour it.
    campaigns = [f"c{n}" for n in range(int(seconds * MOST_A_SECOND / assessors / ITEMS) + 2)]
    users = [f"u{n}" for n in range(assessors)]
    with tempfile.TemporaryDirectory(dir=folder) as home:
        _add_campaigns(venv, Path(home), campaigns, users)
        with _server(venv, home) as port:
            saved = asyncio.run(_rate(port, campaigns, users, seconds))
        logs = Path(home).glob("data/annotations/*.jsonl")
        stored = sum(len(log.read_text().splitlines()) for log in logs)
    rate = len(saved) / (saved[-1] - saved[0])
    print(
        f"Pearmut, {assessors} assessors, no pauses: {rate:,.0f} ratings/s, "
        f"{stored:,} stored of {len(saved):,} acknowledged"
    )
    return rate


def _add_campaigns(venv: Path, home: Path, names: list[str], users: list[str]) -> None:
    item = {"src": '<video src="clip.mp4"></video>', "tgt": {"A": "a man is slicing an onion"}}
    info = {"assignment": "task-based", "protocol": "DA", "users": users}
    for name in names:
        campaign = {"campaign_id": name, "info": info, "data": [[[item]] * ITEMS] * len(users)}
        (home / f"{name}.json").write_text(json.dumps(campaign))
    add = [str(venv / "bin/pearmut"), "add", *(f"{name}.json" for name in names)]
    subprocess.run(add, cwd=home, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def _server(venv: Path, home: str) -> Iterator[int]:
    # `pearmut run` starts this same application, but on every network interface.
    with socket.create_server(("127.0.0.1", 0)) as trial:
        port = trial.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "--no-access-log"]
    command = [str(venv / "bin/python"), "-m", "uvicorn", "pearmut.app:app", *options]
    with subprocess.Popen(command, cwd=home, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            if not any("running on" in line for line in process.stderr):
                raise RuntimeError(f"Pearmut ended with status {process.wait()}")
            yield port
        finally:
            process.kill()


async def _rate(port: int, campaigns: list[str], users: list[str], seconds: float) -> list[float]:
    """As its page does: ask for an item, and send the answer. Returns when each was saved."""
    saved: list[float] = []
    until = time.perf_counter() + seconds

    async def assess(user: str) -> None:
        browser = Browser(port)
        for campaign in (name for name in campaigns for _ in range(ITEMS)):
            who = {"campaign_id": campaign, "user_id": user}
            shown = (await browser.ask("/get-next-item", who)).json()
            payload = {
                "annotation": [{"A": {"score": 50, "error_spans": []}}],
                "actions": [{"time": time.time(), "action": name} for name in ("load", "submit")],
                "item": shown["payload"],
            }
            answer = who | {"item_i": shown["info"]["item_i"], "payload": payload}
            if (reply := await browser.ask("/log-response", answer)).status != 200:
                raise RuntimeError(reply)
            saved.append(time.perf_counter())
            if saved[-1] > until:
                break
        browser.close()

    await asyncio.gather(*map(assess, users))
    return saved
