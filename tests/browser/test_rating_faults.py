"""Videos that do not play, and reporting them."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.assessor import (
    HOLD_PLAY,
    IN_BOTH_BROWSERS,
    expect_item,
    expect_scores,
    expect_title,
    rate,
    report,
    skip_to,
    slide,
    use_video,
)
from tests.services import wait_for

pytestmark = IN_BOTH_BROWSERS

BREAK_ONCE = """let broken;
addEventListener("timeupdate", ({ target }) => {
  if (broken || target.currentTime < 0.5) return;
  broken = Object.defineProperty(target, "error", { value: { code: 2 } });
  broken.pause();
}, true);
addEventListener("playing", ({ target }) => {
  if (broken && target !== broken) window.resumedAt ??= target.currentTime;
}, true);"""


@pytest.fixture
def broken(tmp_path):
    (tmp_path / "broken.mp4").write_bytes(b"not a video")
    return tmp_path / "broken.mp4"


def test_a_video_that_plays_is_reported_only_once_it_is_watched(page, under_way):
    page.add_init_script(HOLD_PLAY)
    page.goto(under_way(min_watch=None)[1])
    page.click("#report")
    expect(page.locator("#report-question")).to_contain_text("watch it first")
    expect(page.locator("#report-confirm")).to_be_disabled()
    page.click("#report-cancel")
    page.evaluate("window.mayPlay = true")
    page.click("#overlay-play")
    expect(page.locator("#play")).to_have_text("Replay")
    report(page)
    expect_scores(page, [None])


def test_a_broken_video_is_tried_for_its_length_and_gets_no_score(page, under_way, broken):
    assignment, link = under_way(min_watch=None)
    name = use_video(assignment, 2, broken, seconds=600)
    page.goto(link)
    expect(page.locator("#video-message")).to_contain_text("would not play")
    slide(page, 70)
    expect(page.locator("#next")).to_be_disabled()
    page.click("#report")
    expect(page.locator("#report-question")).to_contain_text(re.compile(r"report it in \d{3} s"))
    expect(page.locator("#report-confirm")).to_be_disabled()

    assignment.hit.campaign.clips.filter(file=name).update(seconds=3)
    began = time.monotonic()
    page.reload()
    report(page)
    assert time.monotonic() - began >= 3
    expect_item(page, 3)
    expect_scores(page, [None])


def test_a_lost_connection_is_named_and_is_no_reason_to_report(page, under_way, tiny_video):
    assignment, link = under_way()
    address = "**/" + use_video(assignment, 2, tiny_video)
    page.route(address, lambda route: route.abort())
    page.goto(link)
    expect(page.locator("#video-message")).to_contain_text("No connection")
    page.click("#report")
    expect(page.locator("#report-question")).to_contain_text("The fault is in the connection")
    expect(page.locator("#report-confirm")).to_be_disabled()
    page.click("#report-cancel")
    page.unroute(address)
    rate(page, 40)
    expect_scores(page, [40])


def test_a_video_that_breaks_off_goes_on_from_there(page, under_way, two_seconds):
    assignment, link = under_way(min_watch=None)
    use_video(assignment, 2, two_seconds)
    page.add_init_script(BREAK_ONCE)
    page.goto(link)
    rate(page, 40)
    expect_scores(page, [40])
    assert page.evaluate("resumedAt") >= 0.5
    assert assignment.ratings.get(item__position=2).seconds_played == pytest.approx(2, abs=0.3)


def test_a_hanging_video_is_named_and_loaded_again(page, under_way, tiny_video):
    assignment, link = under_way()
    address, held = "**/" + use_video(assignment, 2, tiny_video), []

    def hang(route):
        return route.continue_() if route.request.method == "HEAD" else held.append(route)

    page.route(address, hang)
    page.goto(link, wait_until="commit")
    expect(page.locator("#video-message")).to_contain_text("slow to load")
    page.click("#report")
    expect(page.locator("#report-confirm")).to_be_enabled()
    page.click("#report-cancel")
    expect(page.locator("#overlay-play")).to_have_text("Try again")
    wait_for(lambda: page.wait_for_timeout(25) or len(held) > 1)
    page.route(address, lambda route: route.continue_())
    page.evaluate("dispatchEvent(new Event('online'))")
    rate(page, 40)
    expect_scores(page, [40])


def test_the_report_that_costs_the_code_is_announced(page, under_way):
    assignment, link = under_way()
    skip_to(assignment.assessor, 23, lambda item: None if item.position <= 12 else 50)
    page.goto(link)
    for position, warned in ((23, False), (24, True)):
        expect_item(page, position)
        expect(page.locator("#hint")).to_have_text("Choose a point on the slider.")
        page.click("#report")
        expect(page.locator("#report-confirm")).to_be_enabled()
        assert page.locator("#report-limit").is_visible() == warned
        page.click("#report-confirm")
    expect_title(page, "This set earns no code")
    expect(page.locator("#notice-text")).to_contain_text(assignment.assessor.pseudonym)
    assert assignment.code not in page.content()
