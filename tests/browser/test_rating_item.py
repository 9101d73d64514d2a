"""The screen on which one item is rated."""

from itertools import pairwise

import av
import numpy as np
import pytest
from django.core.files.storage import default_storage
from playwright.sync_api import Locator, expect

from assessment.campaigns.administration import change_settings
from assessment.models import Rating
from tests.browser.assessor import (
    HOLD_PLAY,
    IN_BOTH_BROWSERS,
    PHONE,
    expect_item,
    expect_scores,
    rate,
    slide,
    use_video,
    wait_for_next,
)

pytestmark = IN_BOTH_BROWSERS

LONG_CAPTION = " ".join(["someone slices a ripe tomato"] * 30)
# Before April 2024, the range that is playing is lost at the end. Here the end is a second away.
OLD_SAFARI = """
const { get } = Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, "played");
Object.defineProperty(HTMLMediaElement.prototype, "played", {
  get() { return this.currentTime > 1 ? { length: 0 } : get.call(this); },
});"""


def video(page, attribute):
    return page.locator("video").evaluate(f"video => video.{attribute}")


@pytest.fixture
def upright_video(tmp_path):
    with av.open(str(tmp_path / "upright.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=10)
        stream.width, stream.height, stream.pix_fmt = 90, 160, "yuv420p"
        frame = av.VideoFrame.from_ndarray(np.full((160, 90, 3), 120, np.uint8), "rgb24")
        container.mux([*stream.encode(frame), *stream.encode()])
    return tmp_path / "upright.mp4"


@pytest.mark.parametrize("quirk", ["", OLD_SAFARI], ids=["plain", "old-safari"])
def test_next_waits_for_the_whole_video_and_seeking_is_not_watching(
    page, under_way, two_seconds, quirk
):
    assignment, link = under_way(min_watch=None)
    use_video(assignment, 2, two_seconds)
    # The HIT keeps the rule that it was taken with.
    change_settings(assignment.hit.campaign, min_watch=0)
    page.add_init_script(HOLD_PLAY + quirk)
    page.goto(link)
    slide(page, 70)
    expect(page.locator("#overlay-play")).to_have_text("Play")
    expect(page.locator("#next")).to_be_disabled()

    page.evaluate("window.mayPlay = true; document.querySelector('video').currentTime = 1.7")
    page.click("#overlay-play")
    expect(page.locator("#play")).to_have_text("Replay")
    expect(page.locator("#next")).to_be_disabled()
    page.keyboard.press("Enter")
    expect_item(page, 2)

    page.locator("video").evaluate("video => { video.playbackRate = 8; video.muted = false; }")
    page.keyboard.press("Space")
    wait_for_next(page)
    assert (video(page, "playbackRate"), video(page, "muted")) == (1, True)
    page.click("#next")
    expect_scores(page, [70])
    assert Rating.objects.last().seconds_played == pytest.approx(2, abs=0.3)


def test_a_campaign_can_ask_for_less_watching_and_for_sound(page, under_way, two_seconds):
    assignment, link = under_way(min_watch=0.3, sound=True)
    use_video(assignment, 2, two_seconds)
    page.add_init_script(HOLD_PLAY)
    page.goto(link)
    slide(page, 5)
    page.evaluate("window.mayPlay = true; document.querySelector('video').currentTime = 1.5")
    page.click("#overlay-play")
    wait_for_next(page)
    assert video(page, "muted") is False
    page.click("#next")
    expect_scores(page, [5])
    assert 0.3 <= Rating.objects.last().seconds_played <= 0.6


def test_the_next_video_is_loaded_ahead(page, under_way, tiny_video):
    assignment, link = under_way()
    following = use_video(assignment, 3, tiny_video)
    with page.expect_request_finished(lambda request: request.url.endswith(following)):
        page.goto(link)
    default_storage.delete(following)
    rate(page, 10)
    assert video(page, "src").endswith(following)
    rate(page, 20)
    expect_scores(page, [10, 20])


def test_the_next_video_leaves_the_line_to_the_one_on_screen(page, under_way, tiny_video):
    assignment, link = under_way(min_watch=None)
    shown, following = (use_video(assignment, screen, tiny_video) for screen in (2, 3))
    held, asked = [], []
    page.route(f"**/{shown}", lambda route: held.append(route))
    page.on("request", lambda request: asked.append(request.url))
    with page.expect_request(f"**/{shown}"):
        page.goto(link, wait_until="commit")
    page.wait_for_timeout(600)
    assert not any(url.endswith(following) for url in asked)
    with page.expect_request_finished(lambda request: request.url.endswith(following)):
        held[0].continue_()


def test_the_keyboard_is_enough_and_only_the_last_rating_can_change(page, under_way):
    page.goto(under_way()[1])

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    expect(page.locator("#hint")).to_have_text("Choose a point on the slider.")
    press("Enter", "Shift+ArrowRight", "ArrowRight", "Enter")
    expect_scores(page, [61])
    expect(page.locator("#slider")).to_have_attribute("aria-valuetext", "Not rated yet")
    press("Tab", "Enter")
    expect_item(page, 2)
    expect(page.locator("#slider")).to_have_value("61")
    expect(page.locator("#back")).to_be_hidden()
    press("Home", "Enter")
    expect_item(page, 3)
    expect_scores(page, [0])


def test_the_slider_has_no_handle_until_touched_even_in_the_middle(page, under_way):
    page.goto(under_way()[1])
    expect(page.locator("#hint")).to_have_text("Choose a point on the slider.")
    page.locator("#slider").blur()
    box = page.locator("#slider").bounding_box()

    def look_at(share):
        x = round(box["x"] + box["width"] * share) - 20
        clip = {"x": x, "y": box["y"], "width": 40, "height": box["height"]}
        # Hiding the caret would take a style that the content policy forbids.
        return page.screenshot(clip=clip, caret="initial")

    assert look_at(0.5) == look_at(0.25)
    slide(page, 50)
    assert look_at(0.5) != look_at(0.25)
    page.click("#next")
    expect_scores(page, [50])


def test_touch_is_enough_and_right_to_left_mirrors_the_scale(new_page, under_way, engine):
    texts = {"language": "he", "direction": "rtl", "next": "הבא", "progress": "{number}/{total}"}
    page = new_page(**PHONE)
    page.goto(under_way(texts=texts)[1])
    expect(page.locator("#count")).to_have_text("2/24")
    agree = page.get_by_text("Strongly agree").bounding_box()
    assert agree["x"] < 20
    # Playwright's taps do nothing in a stock Firefox.
    touch = Locator.click if engine == "firefox" else Locator.tap
    touch(page.locator("#slider"), position={"x": 5, "y": 22})
    touch(page.get_by_role("button", name="הבא"))
    expect_scores(page, [100])


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_everything_fits_one_screen_and_captions_stay_text(new_page, under_way, device):
    assignment, link = under_way(uniform_text=False)
    odd = '</script><b>AT&T</b> ${x} {{ y }} "50%" 🎬'
    page = new_page(**device)
    for caption in (odd, LONG_CAPTION):
        assignment.hit.items.filter(position=2).update(caption=caption)
        page.goto(link)
        expect(page.locator("#caption")).to_have_text(caption)
        for part in ("video", "#caption-box", "#slider", "#next"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.locator("video").bounding_box()["height"] >= 160
        assert page.locator("#slider").bounding_box()["width"] >= 0.8 * page.viewport_size["width"]
    size = page.locator("#caption").evaluate("text => parseFloat(getComputedStyle(text).fontSize)")
    assert size >= 15
    hidden = page.locator("#caption-box").evaluate("box => box.scrollHeight - box.clientHeight")
    assert (hidden > 0) == bool(device)
    expect(page.locator("#caption-box")).to_have_attribute("tabindex", "0" if device else "-1")


def test_an_upright_video_beside_a_long_caption_can_fill_a_phone(
    new_page, under_way, upright_video
):
    assignment, link = under_way()
    use_video(assignment, 2, upright_video)
    assignment.hit.items.filter(position=2).update(caption=LONG_CAPTION)
    page = new_page(**PHONE)
    page.goto(link)
    expect(page.locator("#play")).to_have_text("Replay")
    assert page.locator("video").bounding_box()["height"] >= 220
    page.click("#enlarge")
    assert page.locator("video").bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    page.get_by_role("button", name="Back to the caption").click()
    slide(page, 30)
    page.click("#next")
    expect_scores(page, [30])


def test_nothing_overlaps_on_a_small_screen_or_with_large_text(page, under_way):
    assignment, link = under_way()
    assignment.hit.items.filter(position=2).update(caption=LONG_CAPTION)
    page.goto(link)
    expect_item(page, 2)
    for width, height in ((320, 490), (375, 667), (568, 320), (700, 520), (1280, 720)):
        page.set_viewport_size({"width": width, "height": height})
        for text in ("200%", "150%", "100%"):
            page.evaluate("size => { document.documentElement.style.fontSize = size; }", text)
            parts = ("#stage", "#caption-box", "#statement", "#slider", "#ends", "#next")
            stage, caption, *rest = (page.locator(part).bounding_box() for part in parts)
            for upper, lower in ((stage, rest[0]), *pairwise([caption, *rest])):
                assert upper["y"] + upper["height"] <= lower["y"] + 0.5, (width, height, text)
            assert min(stage["height"], caption["height"]) >= 64
        expect(page.locator("#next")).to_be_in_viewport(ratio=1)
