"""No rating is lost, whatever happens to the connection, the page or the server."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from django.db import connection
from playwright.sync_api import expect

from assessment.campaigns.administration import close_campaign, erase_assessor
from assessment.collection.saving import Answer, save_rating
from assessment.models import Campaign, State
from tests import needs
from tests.assessment.site.visitor import let_claims_expire
from tests.browser.assessor import (
    IN_BOTH_BROWSERS,
    expect_item,
    expect_scores,
    expect_title,
    rate,
    skip_to,
)

pytestmark = IN_BOTH_BROWSERS

SAVING = "**/ratings/"


def test_ratings_outlive_a_dropped_connection_and_a_reload(page, under_way):
    assignment, link = under_way(position=22)
    page.on("dialog", lambda leaving: leaving.accept())
    page.route(SAVING, lambda route: route.abort())
    page.goto(link)
    rate(page, 11)
    page.click("#back")
    rate(page, 12)
    rate(page, 20)
    expect(page.locator("#offline")).to_contain_text("No connection")
    page.reload()
    expect_item(page, 24)
    rate(page, 30)
    expect_title(page, "Saving your ratings")
    assert assignment.code not in page.content()
    expect_scores(page, [], first=22)

    page.unroute(SAVING)
    expect(page.locator("#code")).to_have_text(assignment.code)
    expect_scores(page, [12, 20, 30], first=22)
    expect(page.locator("#offline")).to_be_hidden()
    assert page.evaluate("localStorage.length") == 0


def test_only_the_servers_own_reply_is_an_acknowledgement(page, under_way):
    assignment, link = under_way()

    def lose_the_reply(route):
        save_rating(assignment.token, 2, Answer(10))
        route.abort()

    mishaps = [
        lambda route: route.fulfill(status=200, body="<h1>Sign in to the Wi-Fi</h1>"),
        lambda route: route.fulfill(status=404, json={"detail": "The tunnel is offline."}),
        lose_the_reply,
    ]
    page.route(SAVING, lambda route: mishaps.pop(0)(route) if mishaps else route.continue_())
    page.goto(link)
    rate(page, 10)
    rate(page, 20)
    expect_scores(page, [10, 20])


def test_a_page_that_fell_behind_changes_nothing_and_catches_up(page, under_way):
    assignment, link = under_way()
    page.goto(link)
    skip_to(assignment.assessor, 6)
    before = list(assignment.ratings.order_by("id").values_list("score", flat=True))
    page.click("#back")
    rate(page, 1)
    expect(page.locator("#notice-text")).to_contain_text("last answer given here was not saved")
    page.click("#onward")
    expect_item(page, 6)
    expect_scores(page, before, first=1)


def test_a_second_score_from_another_device_is_never_shown_as_saved(page, under_way):
    assignment, link = under_way()
    page.goto(link)
    save_rating(assignment.token, 2, Answer(10))
    rate(page, 90)
    expect(page.locator("#notice-text")).to_contain_text("already rated that caption")
    page.click("#onward")
    expect_item(page, 3)
    page.click("#back")
    expect(page.locator("#slider")).to_have_value("10")
    expect_scores(page, [10])


def test_a_failing_server_and_an_erasure_are_not_called_a_lost_connection(page, under_way):
    assignment, link = under_way()
    page.route(SAVING, lambda route: route.fulfill(status=503, body="Down"))
    page.goto(link)
    rate(page, 10)
    expect(page.locator("#offline")).to_contain_text("server has a problem")
    erase_assessor(assignment.assessor)
    page.unroute(SAVING)
    expect(page.locator("#gone")).to_be_visible()
    expect(page.locator("#offline")).to_be_hidden()


def test_a_closing_says_what_is_stored_and_a_reopening_takes_the_rest(page, under_way):
    assignment, link = under_way(position=3)
    campaign = assignment.hit.campaign
    page.goto(link)
    close_campaign(campaign)
    let_claims_expire()
    rate(page, 10)
    expect_title(page, "This study has ended")
    expect(page.locator("#notice-text")).to_contain_text("You had answered 2 of 24")
    expect(page.locator("#notice-text")).to_contain_text(assignment.assessor.pseudonym)
    Campaign.objects.update(state=State.OPEN)
    page.reload()
    expect_item(page, 4)
    expect_scores(page, [10], first=3)


@contextmanager
def server_to_kill(home, port=0):
    """`dacap serve` on the tests' database, ended without warning."""
    database = f"sqlite:///{connection.settings_dict['NAME']}"
    with subprocess.Popen(
        [sys.executable, "-m", "dacap", "serve", "--port", str(port), "--queue", "none"],
        cwd=needs.ROOT,
        env=os.environ
        | {
            "DACAP_HOME": str(home),
            "DATABASE_URL": database,
            "DJANGO_SETTINGS_MODULE": "dacap.settings",
        },
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as server:
        try:
            yield int(re.search(r":(\d+)", server.stdout.readline())[1])
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
def test_ratings_outlive_a_killed_server(page, under_way, settings, tmp_path):
    if connection.vendor != "sqlite":
        pytest.skip("shares the tests' SQLite file")
    settings.MEDIA_ROOT = tmp_path / "files"
    assignment, link = under_way(position=23)
    with server_to_kill(tmp_path) as port:
        page.goto(f"http://127.0.0.1:{port}{link}")
        with page.expect_response(SAVING) as saved:
            rate(page, 41)
        assert saved.value.json() == {"finished": False}
    expect_scores(page, [41], first=23)
    rate(page, 42)
    expect(page.locator("#offline")).to_be_visible()
    with server_to_kill(tmp_path, port):
        expect(page.locator("#code")).to_have_text(assignment.code)
    expect_scores(page, [41, 42], first=23)
