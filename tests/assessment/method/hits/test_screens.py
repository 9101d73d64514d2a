"""HITs with several captions a screen."""

from collections import Counter
from itertools import combinations

import pytest

from assessment.method.design import Design, Kind, Method
from assessment.method.hits.items import Clip, screens_of
from assessment.method.hits.layout import build_hits
from assessment.method.planning.hit_length import choose_screens
from benchmarks.screens import laid_out, made_up_clips
from captioning.errors import UserError


def all_screens(hits):
    return [screen for hit in hits for screen in screens_of(hit)]


def kinds(screen):
    return Counter(item.kind for item in screen)


@pytest.mark.parametrize(
    ("systems", "per_screen"), [(2, 2), (4, 4), (5, 4), (8, 4), (7, 2), (9, 6)]
)
def test_every_caption_is_rated_and_neighbours_and_slots_are_even(systems, per_screen):
    screens = all_screens(laid_out(made_up_clips(90, systems), per_screen))
    assert {(len(own), len({item.video for item in own})) for own in screens} == {(per_screen, 1)}
    credits = [[(s, item) for item in own for s in item.systems] for own in screens]
    assert len({(s, item.video) for own in credits for s, item in own}) == 90 * systems
    met = Counter(pair for own in credits for pair in combinations(sorted(s for s, _ in own), 2))
    seated = Counter((s, item.slot) for own in credits for s, item in own)
    assert (len(met), len(seated)) == (systems * (systems - 1) // 2, systems * per_screen)
    assert max(met.values()) - min(met.values()) <= 3
    assert max(seated.values()) - min(seated.values()) <= 3


def test_identical_captions_appear_once_and_credit_each_system():
    clips = made_up_clips(60, 4, shared=0.6)
    given = {clip.video: clip.captions for clip in clips}
    for screen in all_screens(laid_out(clips, 4)):
        assert len({item.caption for item in screen}) == len(screen)
        for item in screen:
            same = [s for s, text in given[item.video].items() if text == item.caption]
            assert list(item.systems) == (same if item.kind == Kind.SYSTEM else [])


def test_the_two_kinds_of_control_screen_differ_only_in_the_video_that_plays():
    for hit in laid_out(made_up_clips(120, 4), 4):
        controls = [own for own in screens_of(hit) if kinds(own)[Kind.MISMATCH]]
        assert sorted(kinds(own)[Kind.MISMATCH] for own in controls) == [1, 1, 1, 3, 3, 3]
        for screen in controls:
            subjects = Counter(item.caption.split()[0] for item in screen)
            (many, _), (odd, _) = subjects.most_common()
            assert (many[:5], odd[:5]) == ("thing", "truth") and many[5:] != odd[5:]
            inverted = kinds(screen)[Kind.REFERENCE] == 1
            assert screen[0].video == f"v{(odd if inverted else many)[5:]}"
            assert inverted == (not any(item.systems for item in screen))
        assert len({own[0].video for own in screens_of(hit)}) == len(screens_of(hit))


def test_a_control_can_be_anywhere_in_a_hit_and_on_a_screen():
    hits = laid_out(made_up_clips(900, 4), 4)
    places = [
        (number / len(own), item.slot)
        for own in map(screens_of, hits)
        for number, screen in enumerate(own)
        for item in screen
        if item.kind == Kind.REFERENCE
    ]
    assert 0.35 < sum(place < 0.5 for place, _ in places) / len(places) < 0.65
    slots = Counter(slot for _, slot in places)
    assert max(slots.values()) - min(slots.values()) <= 2 and len(slots) == 4


def test_a_seed_repeats_the_layout():
    clips = made_up_clips(40, 5)
    assert laid_out(clips, 3, seed=1) == laid_out(clips, 3, seed=1) != laid_out(clips, 3, seed=2)


def test_an_anchor_stands_in_for_references():
    clips = [Clip(clip.video, [], clip.captions) for clip in made_up_clips(30, 3)]
    design = Design(Method.GUARDED, 30, 3, 3)
    with pytest.raises(UserError, match="no references"):
        build_hits(clips, clips, design, 0)
    lone = [
        i
        for hit in build_hits(clips, clips, design, 0, anchor="1")
        for i in hit
        if i.kind == "reference"
    ]
    assert [item.caption for item in lone] == [f"thing{item.video[1:]} 1" for item in lone] != []


def test_long_videos_get_fewer_screens_and_classic_gets_none():
    def design(seconds, method=Method.GUARDED):
        sizes = {"slots": 4000, "systems": 4, "seconds_per_item": seconds}
        return choose_screens(4, method=method, **sizes)[0]

    assert design(22).size < design(10).size and design(22).size * 22 <= 28 * 60
    with pytest.raises(UserError, match="one caption a screen"):
        design(10, Method.CLASSIC)


def test_a_hit_that_is_mostly_controls_says_so():
    sizes = {"method": Method.GUARDED, "slots": 4000, "systems": 4, "seconds_per_item": 10}
    assert choose_screens(4, **sizes)[1] == []
    assert choose_screens(4, size=32, **sizes)[1] == [
        "Control screens are 75% of a HIT, so one caption a screen may be cheaper."
    ]


def test_a_control_screen_has_no_empty_caption_and_a_reference_as_long_as_the_rest():
    clips = [
        Clip(c.video, [*c.references, "a far longer account of it"], {**c.captions, "0": ""})
        for c in made_up_clips(60, 4)
    ]
    controls = [own for own in all_screens(laid_out(clips, 4)) if kinds(own)[Kind.MISMATCH]]
    assert {len(item.caption.split()) for own in controls for item in own} == {2}
