"""From what an evaluation tool wrote to a priced campaign, with no file edited."""

import re

from playwright.sync_api import expect

from assessment.models import Campaign
from tests.jobs import run_waiting_jobs
from tests.logs import SAMPLES, write_logs


def press(page, button):
    page.get_by_role("button", name=button).click()


def give_map(page, path):
    expect(page.get_by_role("alert")).to_contain_text("Give a file that maps it to videos")
    page.get_by_label("Map from doc_id to videos").set_input_files(path)
    press(page, "Read again")


def test_a_folder_of_logs_becomes_a_priced_campaign(researcher_page, tmp_path, fake_java):
    fake_java()
    page, logs = researcher_page, write_logs(tmp_path)
    page.goto("/")
    page.get_by_label("Name of the new dataset").fill("vatex")
    press(page, "Create dataset")

    page.get_by_role("link", name="Add videos", exact=True).click()
    page.get_by_label("Files").set_input_files(tmp_path / "addresses.csv")
    press(page, "Preview")
    expect(page.get_by_text("the length of 12 videos")).to_be_visible()
    press(page, "Add these videos")
    expect(page.get_by_text("Queued")).to_be_visible()
    run_waiting_jobs()

    page.get_by_role("link", name="Add references", exact=True).click()
    page.get_by_label("File").set_input_files(logs / "llava" / SAMPLES)
    press(page, "Preview")
    give_map(page, tmp_path / "map.csv")
    expect(page.get_by_text("references from target")).to_be_visible()
    press(page, "Add these references")

    page.get_by_role("link", name="Add captions", exact=True).click()
    page.get_by_label("Or a folder").set_input_files(logs)
    press(page, "Preview")
    give_map(page, tmp_path / "map.csv")
    systems = "gemini: 12 captions; llava: 12 captions; qwen: 12 captions"
    expect(page.get_by_role("heading", name=systems)).to_be_visible()
    expect(page.get_by_text("captions from filtered_resps")).to_be_visible()
    failures = [
        re.compile(rf"gemini has {fault}.* 1 of 12 videos: {video}\.")
        for fault, video in {"an error": "v2", "an empty": "v5", "a refusal": "v7"}.items()
    ]
    for failure in failures:
        expect(page.get_by_text(failure)).to_be_visible()
    page.get_by_label("Strip reasoning").check()
    press(page, "Add these captions")
    expect(page.get_by_role("alert")).to_contain_text("they were read again")
    expect(page.get_by_text("Here a chef carries a basket.", exact=True)).to_be_visible()
    press(page, "Add these captions")

    page.get_by_role("link", name="create a campaign").click()
    page.get_by_label("Name", exact=True).fill("pilot")
    page.get_by_label("Ratings for each caption").fill("3")
    page.get_by_label("Pay for one HIT").fill("1.50")
    estimate = page.locator("#estimate")
    expect(estimate).to_contain_text("Cost9.00")  # two HITs, three times each
    for failure in failures:
        expect(estimate).to_contain_text(failure)
    press(page, "Create and open")
    expect(page.get_by_text("pilot is open")).to_be_visible()
    clip = Campaign.objects.get().clips.get(name="v0")
    assert (clip.seconds, clip.captions["qwen"]) == (30, "Here a chef carries a basket.")
