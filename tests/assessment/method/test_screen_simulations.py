"""The limits for several captions a screen, on seeded simulated ratings of real layouts."""

from dataclasses import replace

import pytest

from assessment.method import plan
from assessment.method.quality.personas import CAREFUL, LENIENT, NEVER_WATCHES
from benchmarks import screens
from benchmarks.screens import Crowd, laid_out, made_up_clips
from tests import needs


@pytest.fixture(scope="module")
def real_hits():
    return screens.real_hits(needs.data("trecvid2020").parent, 4, 400)


@pytest.fixture(scope="module")
def qualities():
    return screens.real_qualities(needs.data("trecvid2017").parent)


@pytest.mark.parametrize(
    ("person", "least", "most"),
    [
        (CAREFUL, 0.98, 1),
        (LENIENT, 0.95, 1),
        (NEVER_WATCHES, 0, 0.01),
        (screens.follows_majority, 0, 0.01),
        (screens.opposes_majority, 0, 0.01),
        (screens.one_score, 0, 0.01),
        (screens.tosses_a_coin, 0, 0.03),
    ],
)
def test_who_is_kept_after_one_hit(real_hits, qualities, person, least, most):
    assert least <= screens.share_kept(real_hits, person, qualities) <= most


def test_the_simulation_can_fail(real_hits, qualities):
    """If a lone true caption could be told by its text, someone who never watches would pass."""

    def marked(item):
        return replace(item, caption=f"{item.caption} indeed") if item.kind == "reference" else item

    def reads_the_mark(texts, rng):
        inverted = any(text.endswith("indeed.") for text in texts)
        return (screens.opposes_majority if inverted else screens.follows_majority)(texts, rng)

    leaky = [list(map(marked, hit)) for hit in real_hits[:100]]
    assert screens.share_kept(leaky, reads_the_mark, qualities) > 0.25
    assert screens.share_kept(real_hits[:100], reads_the_mark, qualities) == 0


@pytest.mark.parametrize(("video_seconds", "most"), [(10, 0.60), (30, 0.45)])
def test_four_a_screen_cost_less_for_the_same_gap(video_seconds, most):
    assert screens.hours_ratio(video_seconds) <= most


def test_the_planned_study_has_its_power():
    assert screens.planned_power(4, 4, studies=100) >= 0.75


def test_a_small_study_is_offered_shorter_hits_that_have_the_power():
    small, large = (plan(4, 10, 10, 12, gap=gap, per_screen=4) for gap in (0.5, 0.2))
    assert small.notes[-1].endswith("137 videos and 14 assessors, with --hit-size 64.")
    assert not any("Shorter HITs" in note for note in large.notes)
    hits = laid_out(made_up_clips(137, 4), 4, size=64)
    assert screens.share_found(hits, Crowd((0.25, -0.25, 0, 0)), 100, ("0", "1")) >= 0.75


@pytest.mark.parametrize(("systems", "shared"), [(2, 0), (4, 0.5), (8, 0)])
def test_equal_systems_seldom_differ_despite_a_slot_bias(systems, shared):
    hits = laid_out(made_up_clips(120, systems, shared), min(systems, 4))
    assert screens.share_found(hits, Crowd((0,) * systems, slot_bias=0.2), 150) <= 0.06
