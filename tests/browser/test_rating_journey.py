"""From a link to the last page."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from assessment.campaigns.administration import change_settings, close_campaign, pause_campaign
from assessment.collection.texts import consent_version
from assessment.crowds.interface import Arrival, Exit, Recruiter
from assessment.crowds.kinds import RECRUITERS
from assessment.crowds.links import add_panel, crowd_link, open_link, panel_link
from assessment.models import Assessor, Assignment, Rating
from assessment.results.findings import campaign_result
from tests.browser.assessor import (
    IN_BOTH_BROWSERS,
    begin,
    expect_item,
    expect_title,
    practise,
    rate,
    skip_to,
)
from tests.fixtures import CLIP_SECONDS, careful_score

pytestmark = IN_BOTH_BROWSERS

SMALL = {"videos": 6, "hit_size": 24, "min_watch": 0}
NO_COOKIES = """for (const [owner, name] of [[window, "localStorage"], [document, "cookie"]]) {
  Object.defineProperty(owner, name, { get() { throw new DOMException("", "SecurityError"); } });
}"""


def test_a_hit_from_link_to_end_page_reaches_the_results(page, live_server, make_campaign):
    campaign = make_campaign(videos=6, hit_size=24)
    received = []
    page.on("response", lambda r: "/api/" in r.url and received.append(r.url + r.text()))
    page.goto(open_link(campaign, live_server.url))
    begin(page)
    assert not Rating.objects.exists()
    assignment = Assignment.objects.get()
    items = list(assignment.hit.items.order_by("position"))
    for item in items:
        expect_item(page, item.position)
        expect(page.locator("#caption")).to_have_text(item.caption.capitalize() + ".")
        rate(page, careful_score(item))
    expect(page.locator("#code")).to_have_text(assignment.code)

    ratings = Rating.objects.order_by("item__position")
    assert list(ratings.values_list("score", "seconds_played", "too_fast")) == [
        (careful_score(item), CLIP_SECONDS, False) for item in items
    ]
    assert [system.name for system in campaign_result(campaign).systems] == ["good", "fair", "poor"]
    assert page.context.cookies() == []
    assert len(received) == 26
    for secret in ("good", "fair", "poor", "system", "reference", "degraded", "mismatch"):
        assert secret not in " ".join(received) + page.content()

    page.reload()
    expect(page.locator("#code")).to_have_text(assignment.code)
    page.goto("/healthz")
    page.go_back()
    expect(page.locator("#code")).to_have_text(assignment.code)
    page.click("#onward")
    page.click("#start")
    expect_item(page, 1)
    assert Assignment.objects.last().hit != assignment.hit


def test_earned_codes_stay_within_reach(page, live_server, make_campaign):
    link = open_link(make_campaign(**SMALL), live_server.url)
    page.goto(link)
    page.click("#agree")
    expect_title(page, "What to do")
    first = skip_to(Assessor.objects.get(), 25)
    page.reload()
    page.click("#onward")
    page.click("#start")
    page.click("#show-codes")
    expect(page.locator("#codes")).to_have_text(first.code)
    second = skip_to(Assessor.objects.get(), 25)
    page.reload()
    expect(page.locator("#code")).to_have_text(second.code)
    page.goto(link)
    page.get_by_role("link", name="See the work done earlier on this device").click()
    expect(page.locator("#code")).to_have_text(second.code)
    expect(page.locator("#earlier-codes")).to_have_text(
        f"Codes that you earned earlier: {first.code}"
    )


def test_a_panel_with_no_addresses_still_gives_a_next_step(page, live_server, make_campaign):
    campaign = make_campaign(**SMALL)
    link = panel_link(add_panel(campaign), live_server.url)
    text = page.locator("#notice-text")
    page.goto(link + "p1")
    page.click("#decline")
    expect(text).to_contain_text("Go back to the platform that sent you, and return the task")
    skip_to(Assessor.objects.get(), 25)
    page.reload()
    expect(text).to_contain_text("enter this code there")
    close_campaign(campaign)
    page.goto(link + "p2")
    expect_title(page, "This study has ended")
    expect(text).to_contain_text("Go back to the platform that sent you, and return the task")


def test_declining_and_then_agreeing_to_a_changed_text(page, live_server, make_campaign):
    campaign = make_campaign(**SMALL)
    page.goto(open_link(campaign, live_server.url))
    page.click("#decline")
    expect_title(page, "You are not taking part")
    assert Assessor.objects.get().declined_at
    assert not Assignment.objects.exists()

    page.click("#onward")
    change_settings(campaign, texts={"consent": "New terms."})
    page.click("#agree")
    expect_title(page, "You are not taking part")
    assert Assessor.objects.get().consented_at is None
    page.click("#onward")
    expect(page.locator("#consent")).to_contain_text("New terms.")
    page.click("#agree")
    expect_title(page, "What to do")
    assert Assessor.objects.get().consent_version == consent_version(campaign)


def test_practice_gives_feedback_and_the_open_link_offers_to_resume(
    page, live_server, make_campaign
):
    campaign = make_campaign(**SMALL)
    link = open_link(campaign, live_server.url)
    page.goto(link)
    page.click("#agree")
    expect_title(page, "What to do")
    page.keyboard.press("Enter")
    for score, feedback in (
        (10, "for this video. A caption that fits belongs towards “strongly agree”."),
        (90, "a different video. A caption that does not fit belongs"),
        (90, "for this video. Your rating matches that."),
    ):
        rate(page, score)
        expect(page.locator("#feedback")).to_contain_text(feedback)
        page.click("#next")
    expect_title(page, "That was the practice")
    page.keyboard.press("Enter")
    with page.expect_response("**/ratings/"):
        rate(page, 33)
    page.goto(link)
    resume = page.get_by_role("link", name="Continue what you began on this device")
    expect(resume).to_be_visible()
    pause_campaign(campaign)
    page.goto(link)
    expect_title(page, "This study is paused")
    resume.click()
    expect_item(page, 2)
    assert list(Rating.objects.values_list("score", flat=True)) == [33]


def test_a_panel_member_goes_on_from_another_device_and_is_sent_back(
    new_page, live_server, make_campaign
):
    back = f"{live_server.url}/healthz?who={{id}}&cc={{code}}"
    panel = add_panel(make_campaign(**SMALL), id_parameter="pid", code="C0DE", finish_url=back)
    link = panel_link(panel, live_server.url) + "p7"
    first, second = new_page(), new_page()
    first.goto(link)
    first.click("#agree")
    expect_title(first, "What to do")
    skip_to(Assessor.objects.get(), 24)
    second.goto(link)
    expect_item(second, 24)
    first.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(first.locator("#notice-text")).to_contain_text("went on with this set on another device")
    first.click("#onward")
    expect_item(first, 24)
    rate(second, 60)
    second.wait_for_url("**/healthz?who=p7&cc=C0DE")
    second.goto(link)
    expect(second.locator("#code")).to_have_text("C0DE")
    expect(second.locator("#onward")).to_be_hidden()


class Site(BaseHTTPRequestHandler):
    """Shows an empty page, and answers a form with what it held."""

    def do_GET(self, text=b""):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<!doctype html><h1>%s</h1>" % text)

    def do_POST(self):
        self.do_GET(self.rfile.read(int(self.headers["Content-Length"])))


@pytest.fixture
def platform(page, monkeypatch):
    """A site of another origin, which frames the page and takes a form at the end."""
    site = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    Thread(target=site.serve_forever).start()
    origin = f"http://127.0.0.1:{site.server_port}"

    class Framing(Recruiter):
        frame_ancestors = (origin,)

        def arrival(self, query):
            return Arrival(query["who"], "job-1") if "who" in query else None

        def exit(self, visit, outcome):
            return Exit(url=origin, form={"job": visit.reference})

    def show(link):
        page.goto(origin)
        page.set_content(f'<iframe src="{link}" width="900" height="600"></iframe>')
        return page.wait_for_selector("iframe").content_frame()

    monkeypatch.setitem(RECRUITERS, "framing", Framing)
    page.add_init_script(NO_COOKIES)
    yield show
    site.shutdown()
    site.server_close()


def test_it_works_in_a_frame_with_no_cookies(page, platform, live_server, make_campaign):
    crowd = make_campaign(**SMALL).crowds.create(kind="framing", name="framing")
    frame = platform(crowd_link(crowd, live_server.url))
    practise(frame)
    expect_title(frame, "That was the preview")
    assert not Assessor.objects.exists()

    link = crowd_link(crowd, live_server.url) + "?who=w1"
    frame = platform(link)
    frame.click("#agree")
    expect_title(frame, "What to do")
    skip_to(Assessor.objects.get(), 24)
    frame = platform(link)
    rate(frame, 61)
    expect_title(frame, "job=job-1")
    assert Rating.objects.get(item__position=24).score == 61


def test_a_researchers_trial_stores_nothing(researcher_page, make_campaign):
    page = researcher_page
    campaign = make_campaign(**SMALL, simulated=True)
    page.goto(f"/try/{campaign.pk}/")
    expect(page.locator(".tag")).to_have_text(["Simulated campaign", "Trial: nothing is stored"])
    begin(page)
    for _ in range(24):
        rate(page, 50)
    expect_title(page, "That was the whole HIT")
    assert not Assessor.objects.exists()
