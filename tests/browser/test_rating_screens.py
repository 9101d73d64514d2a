"""Screens with several captions."""

import pytest
from playwright.sync_api import expect

from assessment.collection.saving import Answer, save_rating
from assessment.models import Assessor, Rating
from tests.browser.assessor import (
    HOLD_PLAY,
    IN_BOTH_BROWSERS,
    PHONE,
    expect_item,
    expect_scores,
    expect_title,
    rate,
    skip_to,
    sliders,
)

# HITs of 8 screens.
FOUR = {"systems": ("good", "fair", "poor", "late"), "per_screen": 4, "controls": 3, "hit_size": 32}
LAPTOP = {"viewport": {"width": 1366, "height": 700}}
LONG_CAPTION = " ".join(["someone slices a ripe tomato"] * 30)
SAVING = "**/ratings/"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def shown_scores(page):
    return sliders(page).evaluate_all(
        "all => all.map(one => one.hasAttribute('aria-valuetext') ? null : one.valueAsNumber)"
    )


def shorten(hit, screen, slots):
    """As where systems gave the same caption."""
    hit.size -= hit.items.filter(screen=screen, slot__gt=slots).delete()[0]
    hit.save(update_fields=["size"])


@IN_BOTH_BROWSERS
def test_a_screen_waits_for_the_video_and_every_slider_and_keys_are_enough(page, under_way):
    assignment, link = under_way(**FOUR)
    shorten(assignment.hit, 3, slots=1)
    page.add_init_script(HOLD_PLAY)
    page.goto(link)
    rated = page.locator("#hint")
    expect_item(page, 2)
    press(page, "Enter", "Home", "Enter", "End", "Enter", "ArrowLeft", "Enter", "ArrowRight")
    assert shown_scores(page) == [0, 100, 49, 51]
    press(page, "Enter")
    expect(rated).to_have_text("Keep watching the video.")
    page.evaluate("window.mayPlay = true")
    press(page, "Space")
    expect(page.locator("#next")).to_be_enabled()
    press(page, "Enter")
    expect_scores(page, [0, 100, 49, 51])

    assert shown_scores(page) == [None]
    rate(page, 7)
    expect_item(page, 4)
    press(page, "Tab", "End", "Enter", "End", "Enter", "End", "PageDown", "Enter", "Enter")
    expect(rated).to_have_text("Rate every caption: 3 of 4 done.")
    expect(page.locator("#next")).to_be_disabled()
    expect(page.locator("#slider")).to_be_focused()

    # A change comes back to the sliders as they were left. One that changes nothing sends nothing.
    for score in (7, 8):
        page.click("#back")
        assert shown_scores(page) == [7]
        rate(page, score)
        expect_item(page, 4)
        assert shown_scores(page) == [None, 100, 100, 100]
    expect_scores(page, [0, 100, 49, 51, 8])
    assert Rating.objects.get(item__screen=3).changes == 1


@IN_BOTH_BROWSERS
def test_a_screen_reader_hears_which_caption_a_slider_is_for(page, under_way):
    assignment, link = under_way(**FOUR, uniform_text=False)
    odd = '</script><b>AT&T</b> ${x} {number} "50%" 🎬'
    assignment.hit.items.filter(screen=2, slot=3).update(caption=odd)
    page.goto(link)
    third = page.get_by_role("slider", name="Caption 3 The caption describes what happens")
    expect(third).to_have_accessible_description(f"{odd} Strongly disagree Strongly agree")
    expect(third).to_have_attribute("aria-valuetext", "Not rated yet")
    ids = page.locator("[id]").evaluate_all("all => all.map(one => one.id)")
    assert len(ids) == len(set(ids))


@IN_BOTH_BROWSERS
def test_screens_outlive_a_dropped_connection_and_yield_to_another_device(page, under_way):
    assignment, link = under_way(**FOUR)
    page.on("dialog", lambda leaving: leaving.accept())
    page.route(SAVING, lambda route: route.abort())
    page.goto(link)
    rate(page, 1, 2, 3, 4)
    expect(page.locator("#offline")).to_contain_text("No connection")
    page.reload()
    page.click("#back")
    assert shown_scores(page) == [1, 2, 3, 4]
    rate(page, 1, 2, 3, 44)
    expect_scores(page, [])
    page.unroute(SAVING)
    page.evaluate("dispatchEvent(new Event('online'))")
    expect_scores(page, [1, 2, 3, 44])

    save_rating(assignment.token, 3, Answer([5, 6, 7, 8]))
    rate(page, 5, 6, 7, 99)
    expect(page.locator("#notice-text")).to_contain_text("already rated those captions")
    page.click("#onward")
    page.click("#back")
    assert shown_scores(page) == [5, 6, 7, 8]
    expect_scores(page, [1, 2, 3, 44, 5, 6, 7, 8])


@IN_BOTH_BROWSERS
def test_a_report_takes_the_whole_screen_and_its_limit_counts_captions(page, under_way):
    assignment, link = under_way(position=1, **FOUR)
    for screen in (1, 2, 3, 4):
        shorten(assignment.hit, screen, slots=1)
    skip_to(assignment.assessor, 7, lambda item: None if item.screen <= 4 else 50)
    page.goto(link)
    # Of 20 captions, these reports lose 8 and then 12, though both are over half of the screens.
    rate(page, 1, 2, 3, 4)
    page.click("#back")
    page.click("#report")
    expect(page.locator("#report-limit")).to_be_hidden()
    page.click("#report-confirm")
    expect_scores(page, [None] * 4, first=7)
    page.click("#report")
    expect(page.locator("#report-limit")).to_be_visible()
    page.click("#report-confirm")
    expect_title(page, "This set earns no code")


@IN_BOTH_BROWSERS
def test_a_trial_practises_with_feedback_for_each_caption(researcher_page, make_campaign):
    page = researcher_page
    campaign = make_campaign(videos=6, min_watch=0, **FOUR)
    page.goto(f"/try/{campaign.pk}/")
    page.click("#agree")
    expect(page.locator("#instructions")).to_contain_text("Under each caption")
    page.click("#start")
    fits, unrelated = "for this video. Your rating matches", "different video. A caption that does"
    for feedback in ([fits, unrelated], [unrelated, fits]):
        expect(page.locator(".feedback:not(:empty)")).to_have_count(0)
        rate(page, 90, 90)
        expect(page.locator(".slot:visible .feedback")).to_contain_text(feedback)
        page.click("#next")
    expect(page.locator("#notice-text")).to_contain_text("Now come 8 videos")
    page.click("#onward")
    rate(page, 1, 2, 3, 4)
    expect_item(page, 2)
    assert not Assessor.objects.exists()


@pytest.mark.parametrize("device", [LAPTOP, PHONE], ids=["laptop", "phone"])
@IN_BOTH_BROWSERS
def test_the_video_stays_in_sight_while_long_captions_scroll(new_page, under_way, device):
    direction = "rtl" if device is PHONE else "ltr"
    assignment, link = under_way(**FOUR, texts={"direction": direction})
    assignment.hit.items.filter(screen__in=(2, 3)).update(caption=LONG_CAPTION)
    page = new_page(**device)
    page.goto(link)
    expect_item(page, 2)
    video = page.locator("video").bounding_box()
    assert video["height"] >= 160
    for slider in sliders(page).all():
        slider.click(position={"x": 5, "y": 22})
        for part in ("video", "#statement", "#ends", "#next"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.locator("video").bounding_box() == video
    expect(page.locator("#caption")).not_to_be_in_viewport()
    # Over a slider that has the focus, the wheel still scrolls and changes no score.
    page.mouse.wheel(0, -300)
    expect(page.locator("#slider-4")).not_to_be_in_viewport()
    page.click("#next")
    expect_scores(page, [100 if direction == "rtl" else 0] * 4)

    # Keys bring a caption into view from its start, and a slider when they move it.
    expect(page.locator("#slider-4")).not_to_be_in_viewport()
    press(page, "End")
    expect(page.locator("#slider")).to_be_in_viewport(ratio=0.9)
    press(page, "Enter")
    top = page.locator("#slots").bounding_box()["y"]
    expect(page.locator("#caption-2")).to_be_in_viewport(ratio=0.5)
    assert page.locator("#caption-2").bounding_box()["y"] >= top


# Only Chromium takes a test's swipes.
def test_a_finger_that_scrolls_from_a_slider_rates_nothing(new_page, under_way):
    assignment, link = under_way(**FOUR)
    assignment.hit.items.filter(screen=2, slot=4).update(caption=LONG_CAPTION)
    page = new_page(**PHONE)
    page.goto(link)
    expect_item(page, 2)
    screen = page.context.new_cdp_session(page)

    def swipe(slider, right, up):
        box = page.locator(slider).bounding_box()
        x, y = box["x"] + 60, box["y"] + 22
        for step in range(6):
            point = {"x": x + right * step / 5, "y": y - up * step / 5}
            kind = "touchMove" if step else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe("#slider", right=295, up=0)
    swipe("#slider-2", right=0, up=80)
    page.wait_for_function("() => document.getElementById('slots').scrollTop > 0")
    assert shown_scores(page) == [100, None, None, None]
