import hashlib
import json
import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from assessment.method.design import Design, Kind, Method, choose_design
from assessment.method.hits.layout import Clip, anchor_advice, build_hits, system_items
from assessment.method.text.display import shown
from assessment.method.text.words import content_words
from captioning.errors import UserError
from tests import needs

GUARDED, CLASSIC = Design(Method.GUARDED), Design(Method.CLASSIC)
SHORTEST = Design(Method.GUARDED, 12, 6)


def sentence(name, length=7):
    return " ".join(f"{name}w{number}" for number in range(length))


def clips(videos, systems, references=2, shared=0.0):
    rng = random.Random(0)
    return [
        Clip(
            f"v{v}",
            [sentence(f"v{v}r{r}") for r in range(references)],
            {
                f"s{s}": sentence(f"v{v}all" if rng.random() < shared else f"v{v}s{s}")
                for s in range(systems)
            },
        )
        for v in range(videos)
    ]


def fitted(sample, method=Method.GUARDED):
    captions, systems = len(system_items(sample)), len(sample[0].captions)
    return choose_design(
        method, videos=len(sample), captions=captions, systems=systems, seconds_per_item=12
    )[0]


def of_kind(items, kind):
    return [item for item in items if item.kind == kind]


def share_spread(hit, systems, kind=Kind.SYSTEM):
    shares = Counter(system for item in of_kind(hit, kind) for system in item.systems)
    return max(shares[s] for s in systems) - min(shares[s] for s in systems)


def check_sound(hits, sample, design):
    rated = [item for hit in hits for item in of_kind(hit, Kind.SYSTEM)]
    assert Counter(
        (s, item.video, shown(item.caption)) for item in rated for s in item.systems
    ) == {(s, clip.video, shown(text)): 1 for clip in sample for s, text in clip.captions.items()}
    assert len({(item.video, shown(item.caption)) for item in rated}) == len(rated)
    assert max(map(len, hits)) <= min(design.size, min(map(len, hits)) + 1)
    for hit in hits:
        check_controls(hit, design)


def check_controls(hit, design):
    kinds = Counter(item.kind for item in hit if item.kind != Kind.SYSTEM)
    expected = {Kind.REFERENCE: design.controls, Kind.DEGRADED: design.controls}
    if design.method == Method.GUARDED:
        assert kinds == expected | {Kind.MISMATCH: design.controls}
    else:
        repeats = min(design.controls, len(of_kind(hit, Kind.SYSTEM)))
        assert kinds == expected | {Kind.REPEAT: repeats}
    assert len({item.video for item in of_kind(hit, Kind.DEGRADED)}) == design.controls

    on_screen = Counter(shown(item.caption) for item in hit)
    for position, item in enumerate(hit):
        assert bool(item.systems) == (item.kind in (Kind.SYSTEM, Kind.REPEAT))
        assert (item.original is not None) == (item.kind in (Kind.DEGRADED, Kind.REPEAT))
        if item.original is not None:
            assert 10 * abs(position - item.original) >= 4 * len(hit)
        if item.kind == Kind.DEGRADED:
            original = hit[item.original]
            assert (original.kind, original.video) == (Kind.REFERENCE, item.video)
            assert shown(original.caption) != shown(item.caption)
        if item.kind == Kind.REPEAT:
            assert hit[item.original] == replace(item, kind=Kind.SYSTEM, original=None)
        if item.kind == Kind.MISMATCH:
            assert on_screen[shown(item.caption)] == 1


@given(st.integers(12, 90), st.integers(1, 22), st.integers(1, 3), st.sampled_from(Method))
def test_any_study_gets_sound_hits_with_equal_shares(videos, systems, references, method):
    sample = clips(videos, systems, references)
    design = fitted(sample, method)
    hits = build_hits(sample, sample, design, seed=videos)
    check_sound(hits, sample, design)
    assert len(hits) == design.hits_for(videos * systems)
    for hit in hits:
        assert share_spread(hit, sample[0].captions) <= 1
        assert share_spread(hit, sample[0].captions, Kind.REPEAT) <= 1
        assert all(first.video != second.video for first, second in pairwise(hit))


@given(st.integers(12, 120), st.integers(2, 8), st.floats(0.1, 1), st.sampled_from(Method))
def test_shared_captions_are_rated_once_with_nearly_equal_shares(videos, systems, shared, method):
    sample = clips(videos, systems, shared=shared)
    design = fitted(sample, method)
    hits = build_hits(sample, sample, design, seed=systems)
    check_sound(hits, sample, design)
    assert max(share_spread(hit, sample[0].captions) for hit in hits) <= 1


@given(st.integers(1, 9), st.integers(1, 20), st.sampled_from([GUARDED, CLASSIC]))
def test_a_few_more_videos_borrow_playable_ones_for_controls(videos, systems, design):
    pool = [replace(clip, playable=v < 15) for v, clip in enumerate(clips(30, systems))]
    hits = build_hits(pool[:videos], pool, design, seed=1)
    check_sound(hits, pool[:videos], design)
    assert {item.video for hit in hits for item in hit} <= {clip.video for clip in pool[:15]}


def test_controls_cover_the_sampled_videos_evenly():
    pool = clips(200, 7)
    hits = build_hits(pool[:50], pool, GUARDED, seed=1)
    used = Counter(item.video for hit in hits for item in of_kind(hit, Kind.REFERENCE))
    assert used.keys() <= {clip.video for clip in pool[:50]}
    assert len(used) >= 48  # a video waits its turn while the HIT shows it anyway


def test_a_videos_captions_go_to_different_hits():
    sample = clips(140, 5)
    for hit in build_hits(sample, sample, GUARDED, seed=1):
        assert len({item.video for item in of_kind(hit, Kind.SYSTEM)}) == 70


@pytest.mark.parametrize("design", [GUARDED, CLASSIC])
def test_position_does_not_give_away_kind(design):
    sample = clips(3500, 4, references=1)
    hits = build_hits(sample, sample, design, seed=1)
    placed = [(position, item) for hit in hits for position, item in enumerate(hit)]
    for kind in {item.kind for _, item in placed}:
        tenths = Counter(position // 10 for position, item in placed if item.kind == kind)
        assert chisquare([tenths[tenth] for tenth in range(10)]).pvalue > 0.01
    offsets = [position - item.original for position, item in placed if item.original is not None]
    assert mean(offset > 0 for offset in offsets) == pytest.approx(0.5, abs=0.04)
    assert max(Counter(map(abs, offsets)).values()) < 0.1 * len(offsets)


def test_captions_are_identical_when_they_look_it():
    clip = Clip("v", [], {"B": "A dog.", "A": "a  dog", "C": "a dog", "D": "", "E": " ", "F": "?"})
    assert [(item.caption, item.systems) for item in system_items([clip])] == [
        ("a  dog", ("A", "B", "C")),
        ("", ("D", "E")),
        ("?", ("F",)),
    ]
    apart = [item.systems for item in system_items([clip], uniform=False)]
    assert apart == [("A", "C"), ("B",), ("D", "E"), ("F",)]


def test_a_seed_gives_the_same_hits_in_every_process():
    sample = clips(40, 4, shared=0.4)

    def digest(sample, seed):
        hits = build_hits(sample, sample, GUARDED, seed)
        rows = [[i.kind, i.video, i.caption, i.systems, i.original] for hit in hits for i in hit]
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:12]

    reordered = [replace(clip, captions=dict(reversed(clip.captions.items()))) for clip in sample]
    assert digest(sample, 7) == digest(reordered, 7) == "0c17f3d1c6c6"
    assert digest(sample, 8) != digest(sample, 7)


@pytest.mark.parametrize("systems", [1, 2, 3])
@pytest.mark.parametrize("references", [0, 2])
def test_an_anchor_stands_in_for_references(systems, references):
    sample = clips(26, systems, references)
    hits = build_hits(sample, sample, fitted(sample), seed=1, anchor="s0")
    check_sound(hits, sample, fitted(sample))
    anchors = {clip.captions["s0"]: clip.video for clip in sample}
    items = [item for hit in hits for item in hit]
    assert all(anchors[item.caption] == item.video for item in of_kind(items, Kind.REFERENCE))
    assert all(anchors[item.caption] != item.video for item in of_kind(items, Kind.MISMATCH))


def test_an_anchor_is_advised_when_references_are_far_shorter():
    sample = [replace(clip, captions={"A": sentence("a", 150)}) for clip in clips(12, 1)]
    [note] = anchor_advice(sample)
    assert "(about 7 words) are far shorter than the systems' captions (about 150)" in note
    assert anchor_advice(sample, "A") == anchor_advice(clips(12, 2)) == []


@pytest.mark.parametrize(
    ("sample", "method"),
    [
        (clips(6, 1, references=1), Method.CLASSIC),
        (clips(6, 1, references=2), Method.GUARDED),
        (clips(12, 1, references=1), Method.GUARDED),
    ],
)
def test_the_smallest_datasets_that_work(sample, method):
    design = fitted(sample, method)
    check_sound(build_hits(sample, sample, design, seed=1), sample, design)


@pytest.mark.parametrize(
    ("sample", "anchor", "message"),
    [
        ([], None, "no captions to rate"),
        (clips(5, 3), None, "needs 6 playable videos that have a reference.* has 5"),
        (clips(11, 1, references=1), None, "needs 6 mismatches.* can spare 5"),
        (clips(26, 2, references=0), None, "no references.* anchor"),
        ([replace(c, references=["", "..."]) for c in clips(9, 2)], None, "no references"),
        ([replace(c, references=["a dog"]) for c in clips(9, 2)], None, "too like the others"),
        (clips(26, 2), "best", "anchor best is not one of the systems: s0, s1"),
        ([replace(c, captions={"A": ""}) for c in clips(9, 1)], "A", "only empty captions"),
        ([*clips(9, 2), Clip("x", [], {"s0": "a"})], None, "s1 has no caption for 1 video: x"),
    ],
)
def test_a_dataset_is_refused_with_what_it_lacks(sample, anchor, message):
    with pytest.raises(UserError, match=message):
        build_hits(sample, sample, SHORTEST, seed=1, anchor=anchor)


def test_real_captions_give_mismatches_that_share_nothing_and_look_like_references():
    folder = needs.data("trecvid2020")
    references = json.loads((folder / "references.json").read_text())
    systems = {
        path.stem: {str(row["image_id"]): row["caption"] for row in json.loads(path.read_text())}
        for path in (folder / "captions").iterdir()
    }
    sample = [
        Clip(video, texts, {name: captions[video] for name, captions in systems.items()})
        for video, texts in references.items()
    ]
    hits = build_hits(sample, sample, GUARDED, seed=1)
    check_sound(hits, sample, GUARDED)

    items = [item for hit in hits for item in hit]
    mismatches = of_kind(items, Kind.MISMATCH)
    for item in mismatches:
        assert not content_words(item.caption) & content_words(" ".join(references[item.video]))
    assert len({item.caption for item in mismatches}) > 0.8 * len(mismatches)
    assert mean(len(item.caption) for item in mismatches) == pytest.approx(
        mean(len(item.caption) for item in of_kind(items, Kind.REFERENCE)), rel=0.05
    )


def test_hits_are_shortened_when_systems_use_up_the_few_sentences_there_are():
    rng = random.Random(0)
    texts = [f"a {colour} shape goes to {place}" for colour in "bcde" for place in range(12)]
    sample = [
        Clip(str(video), [rng.choice(texts)], {name: rng.choice(texts) for name in "ABC"})
        for video in range(300)
    ]
    hits = build_hits(sample, sample, GUARDED, seed=1)
    check_sound(hits, sample, GUARDED)
    assert len(hits) > GUARDED.hits_for(len(system_items(sample)))
