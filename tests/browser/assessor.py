"""What an assessor does on the rating page. `page` may also be a frame."""

import re
import time
from itertools import groupby

import pytest
from playwright.sync_api import expect

from assessment.collection.offering import claim_hit
from assessment.collection.saving import Answer, save_rating
from assessment.models import Clip, Rating
from captioning.datasets.importing_videos import video_folder
from captioning.support.storage import random_name, store_file
from tests.fixtures import CLIP_SECONDS, careful_score

IN_BOTH_BROWSERS = pytest.mark.parametrize("engine", ["chromium", "firefox"])
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


HOLD_PLAY = """const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  if (window.mayPlay) return play.call(this);
  return Promise.reject(new DOMException("", "NotAllowedError"));
};"""


def use_video(assignment, screen, path, **fields):
    """Give a screen's clip a file of its own, and return that file's name."""
    clip = assignment.hit.items.get(screen=screen, slot=1).clip
    name = store_file(path, random_name(video_folder(clip.campaign.dataset), ".mp4"))
    Clip.objects.filter(pk=clip.pk).update(file=name, **fields)
    return name


def slide(page, score):
    slider = page.locator("#slider")
    box = slider.bounding_box()
    slider.click(position={"x": 14 + (box["width"] - 28) * score / 100, "y": box["height"] / 2})


def wait_for_next(page):
    page.wait_for_function("() => !document.getElementById('next').disabled")


def sliders(page):
    return page.locator(".slider:visible")


def rate(page, *scores):
    """Rate the captions on screen, as soon as the page allows."""
    for slot, score in enumerate(scores):
        page.locator(".slider").nth(slot).fill(str(score))
    wait_for_next(page)
    page.locator("#slider").press("Enter")


def report(page):
    page.click("#report")
    page.click("#report-confirm")


def practise(page):
    """From the instructions to the first item."""
    page.locator("#start:visible").click()
    expect(page.locator("#instructions")).to_be_hidden()
    while page.locator("#count").text_content().startswith("Practice"):
        rate(page, *[70] * sliders(page).count())
        page.locator("#slider").press("Enter")
    if page.locator("#onward").is_visible():
        page.locator("#onward").press("Enter")


def begin(page):
    """From the consent form to the first item."""
    page.locator("#agree").click()
    practise(page)


def expect_item(page, position):
    expect(page.locator("#count")).to_have_text(re.compile(f"^{position} of "))


def expect_title(page, title):
    expect(page.locator("h1:visible")).to_have_text(title)


def screens_of(hit):
    """Its items, by screen and slot."""
    items = hit.items.order_by("position")
    return [list(own) for _, own in groupby(items, lambda item: item.screen)]


def skip_to(assessor, position, scorer=careful_score):
    """Take a HIT and answer the screens before this one, without a browser."""
    assignment = claim_hit(assessor)
    for items in screens_of(assignment.hit)[assignment.answered : position - 1]:
        scores = [scorer(item) for item in items]
        answer = Answer(None if None in scores else scores, CLIP_SECONDS)
        save_rating(assignment.token, items[0].screen, answer)
    return assignment


def expect_scores(page, expected, first=2):
    """Wait for exactly these scores to be stored, from screen `first` on."""
    ratings = Rating.objects.filter(item__screen__gte=first).order_by("item__position")
    deadline = time.monotonic() + 30
    while (stored := list(ratings.values_list("score", flat=True))) != expected:
        assert time.monotonic() < deadline, stored
        page.wait_for_timeout(25)
