import re
from collections import Counter
from dataclasses import replace

import pytest

from assessment.method import plan
from assessment.method.design import Design, Effort, Method
from assessment.method.hits.descriptions import are_descriptions
from assessment.method.hits.items import Clip, screens_of
from assessment.method.hits.layout import build_hits
from assessment.method.text.display import shown
from assessment.method.text.words import word_count
from benchmarks import descriptions as real
from captioning.errors import UserError
from tests import needs
from tests.descriptions import AUTHORS, long_clips


def lay_out(clips, per_screen=1, marking=True, seed=0, **options):
    design = Design(Method.GUARDED, 12, 3, per_screen, long_text=True, omissions=True)
    effort = Effort(10, 70, marking=marking)
    return build_hits(clips, clips, design, seed, effort=effort, **options)


def of_kind(hits, kind):
    return [item for hit in hits for item in hit if item.kind == kind]


def videos_in(text):
    return {f"v{number}" for number in re.findall(r"at(\d+)x", text)}


def authors_in(text):
    return set(re.findall(r"The (\w+)", text))


@pytest.mark.parametrize("per_screen", [1, 2, 3, 4])
def test_every_caption_is_rated_among_controls_that_are_what_they_claim(per_screen):
    clips = long_clips()
    hits = lay_out(clips, per_screen)
    rated = {(system, item.video) for item in of_kind(hits, "system") for system in item.systems}
    assert len(rated) == 4 * 30
    for hit in hits:
        assert {len(screen) for screen in screens_of(hit)} == {per_screen}
        kinds = Counter(item.kind for item in hit)
        assert (kinds["planted"], kinds["shortened"]) == (3, 1)
        assert kinds["mismatch"] == per_screen * (5 - min(per_screen, 3))
        shown_videos = {item.video for item in hit}
        for screen in screens_of(hit):
            if screen[0].kind == "mismatch":
                # They agree with each other, and with nothing else that the HIT shows.
                (source,) = set().union(*(videos_in(item.caption) for item in screen))
                assert source not in shown_videos
    for item in of_kind(hits, "planted"):
        false = [item.caption[start:end] for start, end in item.planted]
        assert len(false) == 2 and not any(item.video in videos_in(one) for one in false)
        rest = item.caption.replace(false[0], "").replace(false[1], "")
        assert videos_in(rest) == {item.video}
        assert len(authors_in(item.caption)) == 1
    for item in of_kind(hits, "shortened"):
        (author,) = authors_in(item.caption)
        whole = clips[int(item.video[1:])].captions[author]
        assert whole.startswith(item.caption) and word_count(item.caption) < word_count(whole) / 2


@pytest.mark.parametrize("per_screen", [1, 4])
@pytest.mark.parametrize("references", [[], ["A short one."]])
def test_without_long_references_controls_come_in_every_style(references, per_screen):
    hits = lay_out([replace(clip, references=references) for clip in long_clips(60)], per_screen)
    for kind in ("planted", "shortened", "mismatch"):
        styles = Counter(min(authors_in(item.caption)) for item in of_kind(hits, kind))
        assert set(styles) == set(AUTHORS) and max(styles.values()) < styles.total() / 2


def test_sentences_to_mark_are_planted_in_the_truest_texts():
    def hosts(**options):
        planted = of_kind(lay_out(long_clips(references=True), **options), "planted")
        return set().union(*(authors_in(item.caption) for item in planted))

    assert (hosts(), hosts(anchor="good")) == ({"true"}, {"good"})
    assert hosts(marking=False) == set(AUTHORS)


def test_a_planted_sentence_is_set_as_its_neighbours_are():
    def listed(text):
        return "## Scene\n\n" + "\n".join(f"* **{line}.**" for line in text[:-1].split(". "))

    clips = [replace(c, captions={"a": listed(c.captions["good"])}) for c in long_clips()]
    for item in of_kind(lay_out(clips), "planted"):
        assert item.caption == shown(item.caption)
        for start, end in item.planted:
            assert start == 0 or item.caption[start - 3 : start] == "\n• "
            assert item.caption[end : end + 1] in ("", "\n")


def test_unspaced_scripts_are_planted_without_spaces():
    def text(video):
        signs = [chr(0x4E20 + 60 * video + n) for n in range(60)]
        return "".join("".join(signs[n : n + 10]) + "。" for n in range(0, 60, 10))

    clips = [Clip(f"v{n}", [], {"a": text(n)}) for n in range(20)]
    for item in of_kind(lay_out(clips), "planted"):
        own = text(int(item.video[1:]))
        assert " " not in item.caption
        assert [item.caption[start:end] in own for start, end in item.planted] == [False, False]


def test_a_seed_gives_the_same_hits():
    assert lay_out(long_clips()) == lay_out(long_clips()) != lay_out(long_clips(), seed=1)


@pytest.mark.parametrize("per_screen", [1, 2])
def test_four_videos_are_enough(per_screen):
    (hit,) = lay_out(long_clips(4, authors=AUTHORS[:2]), per_screen)
    assert all(item.video not in videos_in(item.caption) for item in of_kind([hit], "mismatch"))
    with pytest.raises(UserError, match="takes 4 videos, and there are 3"):
        lay_out(long_clips(3))


def test_videos_that_are_all_described_alike_are_refused():
    same = long_clips(1)[0]
    with pytest.raises(UserError, match="too much alike"):
        lay_out([replace(same, video=f"v{n}") for n in range(9)])


def test_one_long_sentence_is_no_description():
    clips = long_clips(5)
    run_on = [replace(c, captions={"a": c.captions["good"].replace(".", ",")}) for c in clips]
    assert are_descriptions(clips, 70) and not are_descriptions(clips, 30)
    assert not are_descriptions(run_on, 70)


def test_four_long_systems_cost_little_over_half_of_what_they_did():
    before = plan(4, 15, 150, 12, gap=0.2, long_text=False)
    assert (before.paid_hits, before.hit_minutes) == (206, 32)
    assert plan(4, 15, 150, 12, gap=0.2, per_screen=4).hours <= 0.55 * before.hours


def test_questions_and_marking_are_priced():
    def minutes(**options):
        planned = plan(2, 10, 20, 12, videos=350, **options)
        return planned.hit_minutes / planned.hit_items

    assert 60 * minutes() == pytest.approx(10 + 6 + 4)
    assert 60 * minutes(questions="detailed", mark_errors=True) == pytest.approx(10 + 6 + 8 + 0.8)


@pytest.mark.parametrize("per_screen", [1, 4])
@pytest.mark.parametrize("source", ["DREAM-1K", "ImageInWords"])
def test_on_real_texts_controls_are_brief_and_keep_only_the_careful(source, per_screen):
    texts = real.read_texts(needs.data("long"))[source][:160]
    layout = real.lay_out(real.clips_of(texts), per_screen)
    assert max(layout.control_shares()) <= 0.3
    assert real.share_kept(layout, real.ASSESSORS["careful"], 300) >= 0.95
    cheats = "never watches, marks the odd sentence", "reads the first quarter", "marks everything"
    assert max(real.share_kept(layout, real.ASSESSORS[cheat], 60) for cheat in cheats) <= 0.1
