"""Several questions, long texts, and marking their errors."""

import csv
import io
import json

import pytest
from playwright.sync_api import expect

from assessment.collection.admission import INVITATION, admit
from assessment.collection.offering import claim_hit
from assessment.collection.practice import PracticeItem
from assessment.collection.saving import Answer, save_rating
from assessment.crowds.mturk.exporting import LARGEST_PAGE, make_batch
from assessment.crowds.mturk.importing import import_results
from assessment.models import Item, Mark, Rating
from captioning.formats.files.spreadsheet import unguard
from tests.assessment.crowds.mturk.batches import filled, mturk_row, results_file, rows_of
from tests.browser.assessor import (
    IN_BOTH_BROWSERS,
    PHONE,
    begin,
    expect_item,
    expect_scores,
    rate,
    screens_of,
    sliders,
)

FAMILY = "👩🏽‍👩🏽‍👧"
MIXED = (
    f"A {FAMILY} waves at a red cafe\u0301 van <img src=x> =SUM(1).\n\n"
    "رَجُلٌ يركب دراجة حمراء.\n\n"
    "• 𠮷田在厨房里切西红柿。"
)
LONG = "\n\n".join(
    ["A tall man in a grey coat walks slowly along the quiet harbour wall. " * 5] * 3
)
OWN = [
    {"name": "wrong", "statement": "How much is false?", "low": "None", "high": "All"}
    | {"direction": "lower", "measures": "accuracy"},
    {"name": "style", "statement": "It reads well"},
]
# The middle of a character, found by its text as a person would find it.
POINT = """(caption, [text, last]) => {
  let at = caption.textContent.indexOf(text) + (last ? text.length - 1 : 0);
  for (const piece of caption.children) {
    if (at >= piece.textContent.length) { at -= piece.textContent.length; continue; }
    piece.scrollIntoView({block: "nearest"});
    const box = piece.getBoundingClientRect();
    return {x: box.x + box.width / 2, y: box.y + box.height / 2};
  }
}"""


@pytest.fixture
def marking(transactional_db, make_campaign):
    """Opens the second screen of a HIT, whose captions are `text`."""

    def open_screen(page, text=MIXED, **options):
        options = {"questions": "detailed", "mark_errors": True, "min_watch": 0} | options
        campaign = make_campaign(videos=6, **options)
        assignment = claim_hit(admit(campaign, INVITATION))
        assignment.hit.items.filter(screen=2).update(caption=text)
        slots = assignment.hit.items.filter(screen=1).count()
        save_rating(assignment.token, 1, Answer([[1] * len(campaign.asked)] * slots))
        page.goto(f"/a/{assignment.assessor.token}/")
        expect_item(page, 2)
        return assignment

    return open_screen


def point(page, text, last=False, slot=0):
    return page.locator(".caption").nth(slot).evaluate(POINT, [text, last])


def by_mouse(page, text, slot=0):
    page.mouse.move(**point(page, text, slot=slot))
    page.mouse.down()
    page.mouse.move(**point(page, text, last=True, slot=slot), steps=3)
    page.mouse.up()


def swipe(page, start, end):
    touch = page.context.new_cdp_session(page)
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [start]})
    for step in range(1, 7 * (start != end)):
        at = {axis: start[axis] + (end[axis] - start[axis]) * step / 6 for axis in "xy"}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [at]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def by_touch(page, text):
    swipe(page, point(page, text), point(page, text, last=True))


def shown_marks(page, severity):
    return "".join(page.locator(f".caption .{severity}").all_text_contents())


def stored_marks():
    marks = Mark.objects.order_by("item__position", "start")
    return [(m.item.slot, m.item.caption[m.start : m.end], m.severity) for m in marks]


@pytest.mark.parametrize(("device", "mark"), [({}, by_mouse), (PHONE, by_touch)])
def test_the_export_holds_exactly_the_marked_characters(new_page, marking, dacap, device, mark):
    page = new_page(**device)
    assignment = marking(page)
    expect(page.locator("#caption")).to_have_js_property("textContent", MIXED)
    once, twice = [FAMILY, "=SUM(1", "𠮷田", "西红柿"], ["red cafe\u0301", "رَجُلٌ يركب"]
    for text in (*once, *twice, *twice, *["厨"] * 3):
        mark(page, text)
    rate(page, 30, 80)
    expect_scores(page, [30, 80])
    assert dacap("campaign", "marks", "study").count("\n") == 1
    for items in screens_of(assignment.hit)[2:]:
        save_rating(assignment.token, items[0].screen, Answer([50, 60]))

    rows = list(csv.DictReader(io.StringIO(dacap("campaign", "marks", "study"))))
    expected = dict.fromkeys(once, "minor") | dict.fromkeys(twice, "major")
    assert {unguard(row["text"]): row["severity"] for row in rows} == expected
    assert {MIXED[int(row["start"]) : int(row["end"])] for row in rows} == set(expected)
    assert "'=SUM(1" in [row["text"] for row in rows]


@IN_BOTH_BROWSERS
def test_the_keyboard_alone_marks_and_rates_several_captions(page, marking):
    marking(page, "A red van, a blue car.", per_screen=2)
    keys = [
        *("ArrowRight", "ArrowRight", "Shift+ArrowRight", " ", " "),
        *("ArrowRight", " ", "Delete", "End", " "),
    ]
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#marking-status")).to_have_text("car: Minor")
    for key in ("Enter", "Home", "Enter", "End", "Enter", "Home", " "):
        page.keyboard.press(key)
    expect(page.locator("#hint")).to_have_text("Set every slider: 2 of 4 done.")
    expect(sliders(page).last).to_have_accessible_name(
        "Caption 2 It covers everything important in the video"
    )
    for key in ("Enter", "End", "Enter", "Home", "Enter"):
        page.keyboard.press(key)
    expect_scores(page, [0, 100, 100, 0])
    assert stored_marks() == [(1, "red van", "major"), (1, "car", "minor"), (2, "A", "minor")]


@IN_BOTH_BROWSERS
def test_marks_outlast_reloads_and_can_be_changed(page, marking):
    marking(page, "A red van, a blue car.", questions="overall")
    for word in ("red", "van", "a b"):
        by_mouse(page, word)
    page.reload()
    expect_item(page, 2)
    assert shown_marks(page, "minor") == "red vana blue"
    rate(page, 40)
    expect_scores(page, [40])
    assert stored_marks() == [(1, "red van", "minor"), (1, "a blue", "minor")]

    page.reload()
    expect_item(page, 3)
    assert shown_marks(page, "minor") == ""
    page.click("#back")
    for word in ("van", "blue", "blue"):
        by_mouse(page, word)
    with page.expect_response("**/ratings/"):
        page.click("#next")
    assert stored_marks() == [(1, "red van", "major")]


def test_a_long_text_takes_the_time_of_a_skim_which_is_stored(page, marking):
    page.clock.install()
    marking(page, LONG)
    for slider in sliders(page).all():
        slider.fill("70")
    expect(page.locator("#hint")).to_contain_text("time to read all the text")
    expect(page.locator("#next")).to_be_disabled()
    by_mouse(page, "grey coat")
    page.click("#report")
    expect(page.locator("#report-confirm")).to_be_disabled()
    page.click("#report-cancel")
    page.clock.fast_forward(21_000)
    page.click("#next")
    expect_scores(page, [70, 70])
    assert all(21 <= one.seconds_on_screen < 60 for one in Rating.objects.filter(item__screen=2))


def test_on_a_phone_a_long_text_scrolls_under_the_video_and_is_not_marked(new_page, marking):
    page = new_page(**PHONE)
    marking(page, LONG)
    start = point(page, "harbour")
    swipe(page, start | {"y": start["y"] + 150}, start)
    page.wait_for_function("() => document.getElementById('slots').scrollTop > 50")
    assert shown_marks(page, "minor") == ""
    sliders(page).last.scroll_into_view_if_needed()
    for part in ("#stage", "#next", "#slider2"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_practice_minds_each_questions_direction(page, transactional_db, make_campaign):
    campaign = make_campaign(videos=6, min_watch=0, questions=OWN, mark_errors=True)
    page.goto(f"/a/{admit(campaign, INVITATION).token}/")
    expect(page.locator("#consent")).to_contain_text("ratings and marks")
    page.click("#agree")
    expect(page.locator("#start")).to_be_visible()
    page.click("#start")
    rate(page, 90, 90)
    expect(page.locator("#feedback")).to_contain_text(
        "For “How much is false?”, it belongs towards “None”."
    )
    page.click("#next")
    rate(page, 90, 90)
    expect(page.locator("#feedback")).to_contain_text("different video. Your rating matches")


def test_practice_says_which_planted_sentences_were_found(
    page, transactional_db, make_campaign, monkeypatch
):
    campaign = make_campaign(videos=6, min_watch=0, mark_errors=True)
    text = f"{FAMILY} A cat sits. It rains. A dog barks."
    planted = tuple(
        (text.index(one), text.index(one) + len(one)) for one in ("It rains.", "A dog barks.")
    )
    lesson = PracticeItem(campaign.clips.first(), text, True, planted)
    monkeypatch.setattr("assessment.collection.content.practice_screens", lambda hit: [[lesson]])
    page.goto(f"/a/{admit(campaign, INVITATION).token}/")
    page.click("#agree")
    page.click("#start")
    by_mouse(page, "rains")
    rate(page, 40)
    expect(page.locator("#feedback")).to_contain_text(
        "You found: “It rains.” This was false: “A dog barks.”"
    )


@IN_BOTH_BROWSERS
def test_a_batch_of_long_texts_fits_and_brings_its_marks_back(
    page, live_server, transactional_db, make_campaign, tmp_path
):
    campaign = make_campaign(videos=6, hit_size=24, min_watch=0, questions=OWN, mark_errors=True)
    Item.objects.update(caption=LONG)
    batch = make_batch(campaign, live_server.url)
    row = rows_of(batch.files["batch.csv"])[0]
    task = filled(batch.files["template.html"], row)
    assert len(task) < LARGEST_PAGE
    assert 'id="packed"' in task

    html = {"body": f"<!doctype html><form>{task}</form>", "content_type": "text/html"}
    page.route("**/task", lambda route: route.fulfill(**html))
    page.add_init_script("let hurried = 0; performance.now = () => (hurried += 30000)")
    page.goto("/task")
    begin(page)
    by_mouse(page, "grey coat")
    hit = campaign.hits.first()
    for screen in range(1, hit.screens + 1):
        expect_item(page, screen)
        rate(page, screen, 60)
    expect(page.locator("#batch-submit")).to_be_visible()
    answer = page.locator("#batch-answer").input_value()
    result = mturk_row(hit, "A1") | {"Answer.ratings": answer}
    assert json.loads(answer)["hit"] == row["hit"]

    imported = import_results(campaign, results_file(tmp_path, [result]))
    assert (imported.stored, imported.faults) == (1, [])
    assert stored_marks() == [(1, "grey coat", "minor")]
    last = Rating.objects.filter(item__screen=hit.screens).order_by("question")
    assert [(one.score, one.seconds_on_screen > 20) for one in last] == [
        (hit.screens, True),
        (60, True),
    ]
