import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assessment.campaigns.administration import change_settings
from assessment.collection.content import hit_content
from assessment.crowds.mturk.exporting import LARGEST_PAGE, hit_key, make_batch
from assessment.crowds.mturk.template import inert_json
from captioning.errors import UserError
from tests.assessment.crowds.mturk.batches import HOSTILE, rows_of
from tests.fixtures import careless_score, do_hit

BASE = "https://videos.example.org/study"


def test_a_row_holds_what_the_live_page_is_told(campaign, dacap, tmp_path, public, tiny_video):
    out = tmp_path / "new" / "batch"
    said = dacap(
        "mturk", "export", "study", "--out", out, "--base-url", f"{BASE}/", "--copy-videos"
    )
    assert said.endswith(": 3 HITs. Ask for 1 assignment each.\n")
    rows = rows_of((out / "batch.csv").read_text())
    assert [row["hit"] for row in rows] == [hit_key(campaign, hit) for hit in campaign.hits.all()]
    for row, hit in zip(rows, campaign.hits.all(), strict=True):
        live = hit_content(hit)["items"]
        cells = [json.loads(row[f"item{position}"]) for position in range(1, hit.size + 1)]
        assert cells == [item | {"video": BASE + item["video"]} for item in live]
    assert (out / live[0]["video"][1:]).read_bytes() == tiny_video.read_bytes()


def test_neither_file_gives_anything_away(make_campaign):
    campaign = make_campaign("secretive", systems=("zebra", "walrus"))
    files = make_batch(campaign, BASE).files
    hidden = ("zebra", "walrus", "degraded", "mismatch", "secretive", campaign.token, '"kind')
    assert [word for word in hidden if word in "".join(files.values())] == []
    assert not re.search(r"system|reference|repeat|\bv\d", files["batch.csv"])


def test_the_template_stands_alone_with_exactly_the_batchs_variables(make_campaign):
    campaign = make_campaign(videos=30, texts={"title": HOSTILE, "next": HOSTILE})
    campaign.hits.first().items.update(caption=HOSTILE)
    batch = make_batch(campaign, BASE)
    template, table = batch.files["template.html"], batch.files["batch.csv"]
    assert re.findall(r"\$\{(\w*)", template) == list(rows_of(table)[0])
    assert (template + table).isascii()
    assert not re.search(r"<link|<script[^>]*src=|@import|url\(|^import ", template, re.MULTILINE)
    assert template.count("</script>") == 2
    assert len(template) < LARGEST_PAGE
    assert batch.notes == []


def test_a_usual_hit_needs_no_compressed_template(make_campaign):
    assert 'id="packed"' not in make_batch(make_campaign(videos=30), BASE).files["template.html"]


@given(st.text() | st.just(HOSTILE))
def test_any_text_comes_back_from_a_cell_that_means_nothing_to_html(text):
    cell = inert_json({"caption": text})
    assert json.loads(cell) == {"caption": text}
    assert cell.isascii()
    assert not set(cell) & set("<>&$\r\n")


def test_only_hits_that_need_assessors_are_exported(campaign):
    do_hit(campaign)
    do_hit(campaign, careless_score)
    keys = [hit_key(campaign, hit) for hit in campaign.hits.all()]
    assert [row["hit"] for row in rows_of(make_batch(campaign).files["batch.csv"])] == keys[1:]
    assert make_batch(campaign, everything=True).hits == 3

    change_settings(campaign, assessors_per_hit=3)
    batch = make_batch(campaign, BASE)
    assert batch.sentence == "3 HITs. Ask for 2 assignments each."
    assert "need more people than that" in batch.notes[0]

    change_settings(campaign, assessors_per_hit=1, attempts_per_hit=1)
    do_hit(campaign)
    with pytest.raises(UserError, match="No HIT of study needs more assessors"):
        make_batch(campaign)


@pytest.mark.parametrize(
    ("base", "note"),
    [
        ("", "--base-url"),
        ("https://192.168.1.4:8000", "--base-url"),
        ("http://videos.example.org", "Browsers refuse videos at http addresses"),
    ],
)
def test_videos_that_workers_cannot_reach_are_pointed_out(campaign, base, note):
    [said] = make_batch(campaign, base).notes
    assert note in said


def test_outside_videos_keep_their_address_and_long_captions_are_pointed_out(campaign):
    campaign.clips.update(file="", url="https://cdn.example.org/a.mp4?x=1&y=2")
    campaign.hits.first().items.update(caption="word " * 300)
    batch = make_batch(campaign)
    cell = rows_of(batch.files["batch.csv"])[0]["item1"]
    assert json.loads(cell)["video"] == "https://cdn.example.org/a.mp4?x=1&y=2"
    assert batch.stored_videos == []
    [said] = batch.notes
    assert "MTurk's limit is 65,535" in said


def test_a_base_must_be_a_web_address(campaign):
    for base in (
        "example.org",
        "ftp://example.org",
        "https://a.org/?x",
        "https://a.org:x",
        "http://[",
    ):
        with pytest.raises(UserError, match="is not an address"):
            make_batch(campaign, base)
