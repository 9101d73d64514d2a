"""A study of real videos, from its link to the paper's table."""

import json
import re

from playwright.sync_api import expect

from assessment.crowds.links import open_link
from assessment.models import Assignment, Campaign, Rating
from tests import needs
from tests.browser.assessor import begin, expect_item, rate, screens_of
from tests.fixtures import careful_score

VIDEOS = 6


def test_screens_of_real_videos_reach_the_latex_table(page, live_server, dacap, tmp_path):
    clips = sorted(needs.data("clips").iterdir(), key=lambda clip: clip.stat().st_size)[:VIDEOS]
    everything = json.loads(needs.data("clips-references.json").read_text("utf-8"))
    references = {clip.name: sorted(set(everything[clip.name]), key=len) for clip in clips}
    files = {
        "good": {video: texts.pop() for video, texts in references.items()},
        "fair": {video: texts.pop(len(texts) // 2) for video, texts in references.items()},
        "poor": {video: " ".join(texts.pop(0).split()[:2]) for video, texts in references.items()},
        "references": references,
    }
    for name, content in files.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    *systems, truth = (tmp_path / f"{name}.json" for name in files)
    dacap("add", "videos", "real", *clips)
    dacap("add", "references", "real", truth)
    dacap("add", "captions", "real", *systems)
    dacap("campaign", "create", "study", "--dataset", "real", "--per-screen", 3, "--min-watch", 0.1)

    page.goto(open_link(Campaign.objects.get(), live_server.url))
    begin(page)
    assignment = Assignment.objects.get()
    screens = screens_of(assignment.hit)
    for position, items in enumerate(screens, 1):
        expect_item(page, position)
        shown = [re.compile(re.escape(item.caption), re.IGNORECASE) for item in items]
        expect(page.locator(".caption:visible")).to_have_text(shown)
        rate(page, *map(careful_score, items))
    expect(page.locator("#code")).to_have_text(assignment.code)

    ratings = Rating.objects.order_by("item__position")
    assert list(ratings.values_list("score", "too_fast")) == [
        (careful_score(item), False) for items in screens for item in items
    ]
    assert min(ratings.values_list("seconds_played", flat=True)) >= 0.1
    dacap("export", "study", "table.tex", "--out", tmp_path / "paper")
    table = (tmp_path / "paper" / "table.tex").read_text("utf-8")
    assert re.findall(r"\b(good|fair|poor)\b.*&", table) == ["good", "fair", "poor"]
