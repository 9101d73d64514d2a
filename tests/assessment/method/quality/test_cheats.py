"""Simulated cheats who see only the text, on HITs that are laid out from real captions."""

from dataclasses import replace

import pytest

from assessment.method.design import Kind, Method
from assessment.method.quality import reliability
from benchmarks import cheats
from tests import needs

GUARDED = Method.GUARDED


@pytest.fixture(scope="module")
def reader():
    return cheats.reader_of(needs.data("msrvtt").parent)


@pytest.fixture(scope="module")
def hits():
    materials = cheats.materials(needs.data("trecvid2020").parent)
    return materials["TRECVID 2020, 300 videos"].hits(GUARDED, 150)


def kept(cheat, reader, hits):
    return cheats.share_kept(hits, cheats.cheating(cheat, reader, hits), GUARDED)


def test_someone_who_watches_is_kept(hits):
    assert cheats.share_kept(hits, cheats.watching(hits), GUARDED) >= 0.98


@pytest.mark.parametrize(
    ("cheat", "most"),
    [
        (cheats.by_fluency, 0.03),
        (cheats.by_length, 0.03),
        (cheats.by_brevity, 0.03),
        (cheats.by_spotting_copies, 0.03),
        (cheats.by_familiar_subject, 0.16),
    ],
)
def test_the_text_alone_seldom_passes(cheat, most, reader, hits):
    assert kept(cheat, reader, hits) <= most


def test_mismatches_that_can_be_told_by_their_length_let_a_cheat_through(reader, hits):
    def clipped(item):
        short = " ".join(item.caption.split()[:3])
        return replace(item, caption=short) if item.kind == Kind.MISMATCH else item

    assert kept(cheats.by_length, reader, [list(map(clipped, hit)) for hit in hits]) > 0.5


def test_it_takes_the_first_sight_rule_to_stop_those_who_spot_copies(reader, hits, monkeypatch):
    monkeypatch.setattr(reliability, "FIRST_SIGHT_DROP", -100)
    assert kept(cheats.by_spotting_copies, reader, hits) > 0.03
