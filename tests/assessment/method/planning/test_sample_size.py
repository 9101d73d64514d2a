import json
from functools import partial

import pytest

from assessment.method import plan
from benchmarks.planning import power
from captioning.errors import UserError

four_systems = partial(plan, systems=4, video_seconds=8, caption_words=10, hourly_pay=12)


def test_the_price_of_so_many_videos():
    study = four_systems(videos=700, ratings=2, hits_each=4, fee=0.25, dropped=0.2)
    assert (study.hits, study.hit_items, study.hit_minutes, study.hit_reward) == (40, 100, 25, 5)
    assert (study.assessors, study.paid_hits, study.cost) == (20, 100, 625)


def test_a_gap_gets_just_enough_videos():
    study = four_systems(gap=0.2)
    assert study.detectable_gap <= 0.2 < four_systems(videos=study.videos - 1).detectable_gap


def test_a_budget_gets_as_many_videos_as_it_buys():
    study = four_systems(budget=500)
    assert study.cost <= 500 < four_systems(videos=study.videos + 1).cost


def test_long_videos_get_shorter_hits_and_a_small_panel_a_warning():
    study = four_systems(video_seconds=40, videos=30)
    assert study.hit_items < 100 and study.hit_minutes <= 30
    assert any("that panel alone" in note for note in study.notes)


@pytest.mark.parametrize(
    "options", [{}, {"hits_each": 4}, {"assessors": 3}, {"panel_only": True}, {"method": "classic"}]
)
def test_more_videos_never_detect_less(options):
    gaps = [four_systems(videos=videos, **options).detectable_gap for videos in range(12, 220)]
    assert gaps == sorted(gaps, reverse=True)


def test_a_few_experts_share_the_work_and_are_told_their_limit():
    study = four_systems(videos=700, assessors=4)
    # Each has a quarter of 36 HITs, and all do the other 4.
    assert (study.assessors, study.hits_each) == (4, 13)
    assert study.detectable_gap == four_systems(videos=700, hits_each=10).detectable_gap
    with pytest.raises(UserError, match=r"4 assessors can show none below 0\.\d\d.*--panel-only"):
        four_systems(gap=0.2, assessors=4)
    assert four_systems(gap=0.2, assessors=4, panel_only=True).detectable_gap <= 0.2


def test_with_a_set_number_of_videos_money_and_precision_go_to_ratings():
    bought = four_systems(videos=70, budget=100)
    assert bought.videos == 70 and bought.ratings > 1
    assert bought.cost <= 100 < four_systems(videos=70, ratings=bought.ratings + 1).cost
    assert four_systems(videos=700, budget=100).videos < 700
    enough = four_systems(gap=0.35, most_videos=70)
    fewer = four_systems(videos=70, ratings=enough.ratings - 1)
    assert enough.videos == 70 and enough.detectable_gap <= 0.35 < fewer.detectable_gap
    with pytest.raises(UserError, match="70 videos cannot show a gap of 0\\.05"):
        four_systems(gap=0.05, most_videos=70)


def test_a_budget_that_buys_two_hits_is_not_refused_for_the_price_of_one():
    assert four_systems(videos=17).cost > 9.5
    assert four_systems(budget=9.5).videos >= 18


def test_the_promised_power_holds_in_simulation():
    assert 0.72 <= power("guarded", 3, 0.3, 1, 1, studies=150)[2] <= 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give one of"),
        ({"gap": 0.1, "budget": 9}, "give one of"),
        ({"gap": 0}, "gap must be above zero"),
        ({"gap": float("nan")}, "gap must be above zero"),
        ({"gap": 1e-4}, "would not detect"),
        ({"budget": 1}, "too small"),
        ({"budget": 100, "hourly_pay": 0}, "no limit"),
        ({"gap": 0.1, "hourly_pay": -1}, "zero or more"),
        ({"gap": 0.1, "systems": 1}, "at least 2 systems"),
        ({"gap": 0.1, "dropped": 1}, "under 100%"),
        ({"videos": 99, "assessors": 2, "ratings": 3}, "take as many assessors"),
        ({"videos": 99, "assessors": 2, "hits_each": 3}, "not both"),
        ({"videos": 2}, "a plan has from"),
    ],
)
def test_an_impossible_plan_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        four_systems(**options)


def test_the_command(dacap):
    arguments = ["plan", "--systems", 4, "--video-seconds", 8, "--videos", 700, "--fee", 20]
    assert json.loads(dacap(*arguments, "--dropped", 0, "--json"))["cost"] == 240
    lines = [line.split() for line in dacap(*arguments).splitlines()]
    assert ["Minutes", "a", "HIT", "25.0"] in lines and ["Cost", "270.00"] in lines
