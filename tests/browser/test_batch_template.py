"""The exported template, filled in and framed as a platform does it."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from assessment.collection.texts import consent_version
from assessment.crowds.mturk.exporting import make_batch
from assessment.crowds.mturk.importing import import_results
from tests.assessment.crowds.mturk.batches import (
    HOSTILE,
    careful_scores,
    filled,
    mturk_row,
    results_file,
    rows_of,
    stored_scores,
)
from tests.browser.assessor import (
    IN_BOTH_BROWSERS,
    begin,
    expect_item,
    expect_title,
    practise,
    rate,
    screens_of,
)
from tests.fixtures import careful_score

pytestmark = IN_BOTH_BROWSERS

# The form is sent in the address, since Firefox does not show a test the body of a request.
WRAPPER = '<form id="mturk_form" action="/done">{}<input type="submit"></form>'


@pytest.fixture
def per_screen():
    return 1


@pytest.fixture
def campaign(transactional_db, make_campaign, per_screen):
    texts = {"consent": HOSTILE, "finish": HOSTILE}
    design = {"per_screen": per_screen, "controls": 3} if per_screen > 1 else {}
    return make_campaign(
        videos=6, hit_size=24, min_watch=0, uniform_text=False, texts=texts, **design
    )


@pytest.fixture
def open_task(page, live_server, campaign):
    """Opens the first row's task. Returns a list that gathers the forms that it posts."""

    def open_task(query, wrapper=WRAPPER):
        files = make_batch(campaign, live_server.url).files
        task = wrapper.format(filled(files["template.html"], rows_of(files["batch.csv"])[0]))
        posted = []

        def take(route):
            posted.append(dict(parse_qsl(urlsplit(route.request.url).query)))
            route.fulfill(body="<h1>Taken</h1>", content_type="text/html")

        html = {"body": f"<!doctype html>{task}", "content_type": "text/html"}
        page.route(lambda url: "/task?" in url, lambda route: route.fulfill(**html))
        page.route(lambda url: "/done?" in url, take)
        page.goto(f"/task?{query}")
        return posted

    return open_task


def test_a_task_keeps_text_survives_a_reload_and_imports(page, campaign, open_task, tmp_path):
    hit = campaign.hits.first()
    captions = {1: HOSTILE, 2: "=1+1"}
    for position, caption in captions.items():
        hit.items.filter(position=position).update(caption=caption)
    posted = open_task("assignmentId=3A&workerId=A1")
    expect(page.locator("#consent")).to_contain_text(HOSTILE)
    begin(page)
    for position, score in enumerate(careful_scores(hit), 1):
        if position == 4:
            page.click("input[type=submit]")
            page.reload()
        expect_item(page, position)
        if position in captions:
            expect(page.locator("#caption")).to_have_text(captions[position])
        rate(page, score)
    expect_title(page, "One step is left")
    page.reload()
    page.get_by_role("button", name="Submit your work").click()
    expect_title(page, "Taken")

    [form] = posted
    assert json.loads(form["ratings"])["min_watch"] == 0
    row = mturk_row(hit, "A1", **{"Answer.ratings": form["ratings"]})
    assert import_results(campaign, results_file(tmp_path, [row])).stored == 1
    assert stored_scores(hit) == careful_scores(hit)
    assert campaign.assessors.get().consent_version == consent_version(campaign)


@pytest.mark.parametrize("per_screen", [3])
def test_a_task_with_several_captions_a_screen_imports(page, campaign, open_task, tmp_path):
    hit = campaign.hits.first()
    hit.items.filter(screen=1, slot=2).update(caption=HOSTILE)
    open_task("assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE")
    practise(page)
    expect_title(page, "That was the preview")

    posted = open_task("assignmentId=3A&workerId=A1")
    begin(page)
    expect(page.locator("#caption-2")).to_have_text(HOSTILE)
    assert page.locator("#slots").bounding_box()["x"] > page.viewport_size["width"] / 2
    first, *rest = ([careful_score(item) for item in items] for items in screens_of(hit))
    rate(page, 1, 2, 3)
    expect_item(page, 2)
    page.reload()
    page.click("#back")
    expect(page.locator("#slider-3")).to_have_value("3")
    for scores in (first, *rest):
        rate(page, *scores)
    page.get_by_role("button", name="Submit your work").click()
    expect_title(page, "Taken")

    row = mturk_row(hit, "A1", **{"Answer.ratings": posted[0]["ratings"]})
    assert import_results(campaign, results_file(tmp_path, [row])).stored == 1
    assert stored_scores(hit) == careful_scores(hit)


def test_a_preview_shows_the_practice_and_cannot_be_handed_in(page, open_task):
    open_task("assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE")
    expect(page.locator(".tag")).to_have_text("Preview: nothing is stored")
    practise(page)
    expect_title(page, "That was the preview")
    expect(page.locator("#batch-submit")).to_be_disabled()


@pytest.mark.parametrize(
    ("origin", "action"),
    [
        ("https://www.mturk.com/", "https://www.mturk.com/mturk/externalSubmit"),
        ("https://www.mturk.com.example.org", None),
    ],
)
def test_with_no_form_around_it_a_task_posts_only_to_mturk(page, open_task, origin, action):
    open_task(f"assignmentId=3A&turkSubmitTo={origin}", wrapper="{}")
    page.click("#decline")
    expect_title(page, "You are not taking part")
    assert page.locator("form").get_attribute("action") == action
    assert page.evaluate("[...new FormData(document.forms[0])]") == [
        ["assignmentId", "3A"],
        ["ratings", ""],
    ]
