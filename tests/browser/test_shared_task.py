"""TRECVID 2017's 13 runs, from the teams' uploads to the leaderboard, with simulated ratings."""

import csv
import json
import subprocess

import pytest
from playwright.sync_api import expect

from assessment.models import Campaign
from tests import needs
from tests.jobs import run_waiting_jobs
from tests.rounds import rate, scorer


def curl(link, file):
    address = link.replace("/t/", "/api/team/") + "runs/"
    command = [needs.program("curl"), "-sS", "--noproxy", "*", "-F", f"file=@{file}", address]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def published_means(folder):
    """Each system's mean from TRECVID's own assessors, for the simulated ones to rate around."""
    scores = {}
    with (folder / "caption-scores.csv").open() as file:
        for row in csv.DictReader(file):
            scores.setdefault(row["SYS"], []).append(float(row["RAW.SCR"]))
    return {system: sum(own) / len(own) for system, own in scores.items()}


def upload(page, what, path):
    page.get_by_role("link", name=f"Add {what}", exact=True).click()
    page.get_by_label("File").set_input_files(path)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name=f"Add these {what}").click()
    expect(page.get_by_role("heading", name="Systems")).to_be_visible()


@pytest.mark.long
def test_trecvid_2017_from_uploads_to_the_leaderboard(
    researcher_page, new_page, live_server, tmp_path
):
    folder, page = needs.data("trecvid2017"), researcher_page
    runs = {f.stem: f for f in sorted((folder / "captions").iterdir()) if "HUMAN" not in f.name}
    assert len(runs) == 13
    addresses = [f"{number},{live_server.url}/{number}.mp4" for number in range(1, 1881)]
    (tmp_path / "videos.csv").write_text("\n".join(["video,url", *addresses]))
    page.goto("/")
    page.get_by_label("Name of the new dataset").fill("TRECVID 2017")
    page.get_by_role("button", name="Create dataset").click()
    upload(page, "references", folder / "references.txt")
    upload(page, "videos", tmp_path / "videos.csv")
    run_waiting_jobs()

    page.get_by_role("link", name="Teams", exact=True).click()
    page.get_by_label("Deadline").fill("2099-01-31T12:00")
    page.get_by_role("button", name="Open for submissions").click()
    page.get_by_label("Teams' names").fill("\n".join(runs))
    page.get_by_role("button", name="Add teams").click()
    links = {team: page.get_by_role("row", name=team).locator("code").inner_text() for team in runs}

    lines = runs["DCU"].read_bytes().splitlines(keepends=True)
    (tmp_path / "cut.txt").write_bytes(b"".join(lines[:1500]))
    cause = "cut.txt has 1,500 lines for 1,880 videos"
    assert cause in curl(links["DCU"], tmp_path / "cut.txt")["detail"]
    team = new_page()
    team.goto(links["DCU"])
    for file, answer in ((tmp_path / "cut.txt", cause), (runs["DCU"], "Run 1 is received")):
        team.get_by_label("File").set_input_files(file)
        team.get_by_role("button", name="Send run").click()
        expect(team.get_by_text(answer)).to_be_visible()
    for name, file in runs.items():
        receipt = curl(links[name], file)
        assert (receipt["number"], receipt["videos"], receipt["primary"]) == (1, 1880, True)

    page.reload()
    page.get_by_role("link", name="Rate the primary runs").click()
    page.get_by_label("Videos to rate").fill("40")
    page.get_by_role("button", name="Create and open").click()
    expect(page.get_by_text("TRECVID 2017 is open")).to_be_visible()
    campaign, means = Campaign.objects.get(), published_means(folder)
    assert sorted(campaign.systems) == sorted(runs)
    rate(campaign, scorer(means))

    page.get_by_role("link", name="Release", exact=True).click()
    page.get_by_label("Publish a leaderboard").check()
    page.get_by_role("button", name="Release the result").click()
    page.get_by_role("link", name="Open the leaderboard").click()
    expect(page.get_by_role("heading", name="TRECVID 2017")).to_be_visible()
    public = new_page()
    public.goto(page.url)
    *order, human = (text.strip() for text in public.locator("tbody th").all_inner_texts())
    assert (sorted(order), human) == (sorted(runs), "Human references")
    assert order[0] == max(runs, key=means.get)

    team.goto(links["DCU"])
    team.get_by_role("link", name="Read your report").click()
    expect(team.get_by_text(f"DCU is in place {order.index('DCU') + 1} of 13")).to_be_visible()
