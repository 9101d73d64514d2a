"""Chromium and Firefox, and the product on a local port."""

import os
from contextlib import ExitStack, closing
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from assessment.collection.admission import INVITATION, admit
from dacap.demo.drawing import draw_clip
from tests import needs
from tests.browser.assessor import skip_to

DESKTOP = {"width": 1280, "height": 720}
PATIENCE_MS = 30_000
# Firefox reports a breach as a script error. This is the digest of a style that Playwright adds.
SCREENSHOT_STYLE = "sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA="
PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
STOCK_FIREFOX = {
    "channel": "moz-firefox",
    "firefox_user_prefs": {
        # Playwright's clicks do not reach a frame that has a process of its own.
        "fission.webContentIsolationStrategy": 0,
        # Playwright turns off telemetry and updates. These are the other calls home.
        "app.normandy.enabled": False,
        "browser.region.network.url": "",
        "dom.push.connection.enabled": False,
        "network.captive-portal-service.enabled": False,
        "services.settings.server": "data:,#remote-settings-dummy/v1",
    },
    "env": os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
}

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def engine():
    """Tests that are marked `IN_BOTH_BROWSERS` also get "firefox"."""
    return "chromium"


@pytest.fixture(scope="module")
def launch():
    """Lasts only as long as a file of tests, since Playwright holds the thread's event loop."""
    with (
        pytest.MonkeyPatch.context() as patch,
        sync_playwright() as playwright,
        ExitStack() as running,
    ):
        # Django takes that loop for asynchronous code, and would refuse to query.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")

        @cache
        def launch(engine):
            program = needs.program(*PROGRAMS[engine])
            options = STOCK_FIREFOX if engine == "firefox" else {}
            launched = playwright[engine].launch(executable_path=program, **options)
            return running.enter_context(closing(launched))

        yield launch


@pytest.fixture
def browser(launch, engine):
    """Chosen for each test. With a wider scope, an unmarked test gets the last test's browser."""
    return launch(engine)


@pytest.fixture
def new_page(browser, live_server, transactional_db):
    """Opens a page in a browser of its own. Takes the options of Playwright's `new_context`.

    Addresses may be paths. A script error or a breach of the content policy fails the test.
    """
    contexts, faults = [], []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        context = browser.new_context(
            **{"base_url": live_server.url, "viewport": DESKTOP} | options
        )
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: faults.append(fault.error.stack))
        context.on("console", note_breach)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert [fault for fault in faults if SCREENSHOT_STYLE not in fault] == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def researcher_page(page, live_server, admin_client, settings):
    """A page on which a researcher is signed in."""
    name = settings.SESSION_COOKIE_NAME
    cookie = {"name": name, "value": admin_client.cookies[name].value, "url": live_server.url}
    page.context.add_cookies([cookie])
    return page


@pytest.fixture
def under_way(transactional_db, make_campaign):
    """Makes a campaign of 24-item HITs, and an assignment that has reached `position`.

    Returns it with its personal link. Unless `min_watch` says otherwise, a moment's play will do.
    """

    def make(position=2, **options):
        campaign = make_campaign(**{"videos": 6, "hit_size": 24, "min_watch": 0} | options)
        assessor = admit(campaign, INVITATION)
        return skip_to(assessor, position), f"/a/{assessor.token}/"

    return make


@pytest.fixture(scope="session")
def two_seconds(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "star.mp4"
    draw_clip(path, "red", "star", "right", "meadow", seed=1)
    return path
