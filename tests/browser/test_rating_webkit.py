"""The rating page's main journeys in WebKit."""

import pytest

from assessment.crowds.links import open_link
from assessment.models import Assessor, Rating
from tests.browser.assessor import skip_to, use_video
from tests.browser.webkit import END, ENTER, webkit_window
from tests.services import wait_for


@pytest.fixture
def window(live_server, transactional_db, tmp_path):
    with webkit_window(tmp_path) as window:
        yield window


def test_from_the_open_link_through_practice_to_the_code(window, live_server, make_campaign):
    def rate(count):
        window.expect("#count", count)
        # A click lands in the middle.
        window.click("#slider")
        window.click("#next")

    window.send("url", url=open_link(make_campaign(videos=6, hit_size=24), live_server.url))
    window.click("#agree")
    window.press("#instructions h1", ENTER)
    for number in (1, 2, 3):
        rate(f"Practice {number}")
        window.expect("#feedback", "This caption was written")
        window.press("#slider", ENTER)
    window.click("#onward")
    rate("1 of 24")
    wait_for(Rating.objects.exists)
    assignment = skip_to(Assessor.objects.get(), 24)
    window.send("refresh")
    rate("24 of 24")
    window.expect("#code", assignment.code)
    ends = Rating.objects.filter(item__position__in=[1, 24])
    assert list(ends.values_list("score", "too_fast")) == [(50, False)] * 2


def test_a_video_is_watched_whole_and_a_broken_one_reported(
    window, live_server, under_way, two_seconds, tmp_path
):
    assignment, link = under_way(min_watch=None)
    (tmp_path / "broken.mp4").write_bytes(b"not a video")
    use_video(assignment, 2, two_seconds)
    use_video(assignment, 3, tmp_path / "broken.mp4")
    window.send("url", url=live_server.url + link)
    window.press("#slider", END)
    window.click("#next")
    window.expect("#video-message", "would not play")
    window.click("#report")
    window.click("#report-confirm")
    wait_for(lambda: Rating.objects.count() == 3)
    _, watched, reported = Rating.objects.order_by("item__position")
    assert (watched.score, reported.score) == (100, None)
    assert watched.seconds_played == pytest.approx(2, abs=0.3)
