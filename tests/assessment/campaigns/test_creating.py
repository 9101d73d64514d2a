import csv
import io
import json
from collections import Counter

import pytest

from assessment.campaigns.administration import change_settings, delete_campaign
from assessment.campaigns.creating import create_campaign, draft_campaign
from assessment.campaigns.extending import extend_campaign
from assessment.models import Campaign, Clip, Rating, State
from captioning.datasets.importing import store_captions, store_references
from captioning.errors import UserError
from captioning.models import Caption, Reference
from tests.fixtures import do_hit


def items(dacap, name):
    return list(csv.DictReader(io.StringIO(dacap("campaign", "items", name))))


def rated(rows):
    return Counter((row["system"], row["video"]) for row in rows if row["kind"] == "system")


def test_create_prints_the_link_and_rates_each_caption_once(dacap, make_dataset):
    make_dataset(videos=70, systems=("good", "fair"))
    printed = dacap("campaign", "create", "c", "--dataset", "clips")
    assert f"http://127.0.0.1:8000/r/{Campaign.objects.get().token}/" in printed
    rows = items(dacap, "c")
    assert list(rows[0]) == [
        "hit",
        "position",
        "item",
        "kind",
        "system",
        "video",
        "caption",
        "round",
        "screen",
        "slot",
    ]
    assert rated(rows) == Counter((s, f"v{n}") for s in ("good", "fair") for n in range(70))
    kinds = Counter(row["kind"] for row in rows if row["hit"] == "1")
    assert kinds == {"system": 70, "reference": 10, "degraded": 10, "mismatch": 10}


def test_a_seed_repeats_the_sample_and_its_hits(dacap, make_dataset):
    make_dataset(videos=40)
    for name, seed in (("a", 3), ("b", 3), ("c", 4)):
        dacap("campaign", "create", name, "--dataset", "clips", "--videos", 15, "--seed", seed)
    assert items(dacap, "a") == items(dacap, "b")
    assert rated(items(dacap, "a")) != rated(items(dacap, "c"))


def test_a_pilot_grows_into_the_same_sample_with_the_captions_it_began_with(dacap, make_dataset):
    dataset = make_dataset(videos=40)
    dacap("campaign", "create", "whole", "--dataset", "clips", "--videos", 30)
    dacap("campaign", "create", "pilot", "--dataset", "clips", "--videos", 12)
    before = items(dacap, "pilot")
    store_captions(dataset, "good", {f"v{n}": "changed" for n in range(40)}, replace=True)
    dacap("campaign", "extend", "pilot", "--videos", 18)
    after = items(dacap, "pilot")
    assert after[: len(before)] == before
    assert rated(after) == rated(items(dacap, "whole"))
    assert "changed" not in {row["caption"] for row in after}
    with pytest.raises(UserError, match="has 10 more to draw on; 11 cannot be added"):
        extend_campaign(Campaign.objects.get(name="pilot"), 11)


def test_identical_captions_are_one_item_with_a_row_for_each_system(dacap, make_dataset):
    dataset = make_dataset(systems=("good",))
    twin = {c.video.name: c.text.capitalize() + "." for c in Caption.objects.all()}
    store_captions(dataset, "twin", twin)
    campaign = create_campaign("c", dataset)
    rows = [row for row in items(dacap, "c") if row["kind"] == "system"]
    assert (len(rows), len({row["item"] for row in rows})) == (24, 12)
    assert {r["video"]: r["caption"] for r in rows if r["system"] == "twin"} == twin
    do_hit(campaign)
    first, second = json.loads(dacap("results", "c", "--json", "--metrics", "bleu"))["systems"]
    assert (first["z"], first["ratings"]) == (second["z"], 12)


def test_a_video_that_one_system_lacks_is_left_out_for_all(dacap, make_dataset):
    dataset = make_dataset(videos=14)
    Caption.objects.filter(system__name="fair", video__name="v3").delete()
    campaign = create_campaign("c", dataset)
    assert "fair lacks 1 video, left out for every system: v3." in campaign.notes
    assert len(rated(items(dacap, "c"))) == 39


def test_the_test_split_is_the_default(make_dataset):
    dataset = make_dataset(videos=20)
    store_references(dataset, {}, {f"v{n}": "test" if n < 13 else "train" for n in range(20)})
    assert draft_campaign(dataset).campaign.videos == 13
    assert draft_campaign(dataset, split="all").campaign.videos == 20
    assert not Clip.objects.exists()


def test_with_no_references_an_anchor_serves_and_there_is_no_human_row(dacap, make_dataset):
    dataset = make_dataset(videos=30)
    Reference.objects.all().delete()
    with pytest.raises(UserError, match="anchor"):
        create_campaign("c", dataset)
    do_hit(create_campaign("c", dataset, anchor="good"))
    result = json.loads(dacap("results", "c", "--json"))
    assert (result["human"], result["systems"][0]["name"]) == (None, "good")
    assert "anchor:good" in result["signature"]
    assert result["systems"][0]["metrics"]["CIDEr"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": ["good", "nobody"]}, "no system named 'nobody'. There are: fair, good, poor"),
        ({"videos": 13}, "Asked for 13 videos, but 12 can be rated"),
        ({"videos": 1}, "at least 6 different captions"),
        ({"split": "test"}, "no videos in its test split"),
        ({"anchor": "other"}, "anchor must be one of"),
        ({"min_watch": float("nan")}, "0 seconds or more"),
        ({"ratings": 5000}, "Assessors per hit"),
    ],
)
def test_a_refusal_says_what_is_lacking_and_stores_nothing(make_dataset, options, message):
    with pytest.raises(UserError, match=message):
        create_campaign("c", make_dataset(), **options)
    assert not Campaign.objects.exists()


def test_videos_need_a_file_or_an_address(make_dataset):
    dataset = make_dataset()
    dataset.videos.update(file="")
    with pytest.raises(UserError, match="no video files or addresses"):
        create_campaign("c", dataset)


def test_more_assessors_for_a_hit_raise_its_cap(make_campaign):
    campaign = make_campaign()
    change_settings(campaign, assessors_per_hit=5)
    assert Campaign.objects.values_list("assessors_per_hit", "attempts_per_hit").get() == (5, 8)
    with pytest.raises(UserError, match="cap on attempts"):
        change_settings(campaign, attempts_per_hit=4)


def test_a_campaign_with_ratings_is_archived_and_never_deleted(make_campaign):
    unused, used = make_campaign("unused"), make_campaign("used")
    do_hit(used)
    assert (delete_campaign(unused), delete_campaign(used)) == (True, False)
    assert (Campaign.objects.get().state, Rating.objects.count()) == (State.ARCHIVED, 54)


def test_erasing_asks_first(dacap, make_campaign, monkeypatch):
    assessor = do_hit(make_campaign()).assessor
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    with pytest.raises(UserError, match="Nothing was done"):
        dacap("campaign", "erase", "study", assessor.pseudonym)
    assert Rating.objects.count() == 54
    dacap("campaign", "erase", "study", assessor.pseudonym, "--yes")
    assert (Rating.objects.count(), Campaign.objects.get().erased_assessors) == (0, 1)
