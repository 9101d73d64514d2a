import pytest
from hypothesis import given
from hypothesis import strategies as st

from assessment.method.hits.degrading import degrade, run_length
from assessment.method.hits.items import Sentence
from assessment.method.hits.seeds import Dice


def numbered(letter, length):
    return " ".join(f"{letter}{number}" for number in range(length))


def results(original, *donors, unlike=()):
    others = [Sentence("other", donor) for donor in donors]
    return {degrade(Sentence("own", original), others, Dice(seed), unlike) for seed in range(120)}


def test_run_lengths_are_the_published_ones():
    lengths = [1, 2, 5, 6, 8, 9, 15, 16, 20, 21, 24, 150]
    assert [run_length(length) for length in lengths] == [1, 2, 2, 3, 3, 4, 4, 5, 5, 5, 6, 37]


@given(st.integers(1, 160), st.integers(0, 30), st.integers())
def test_one_run_is_replaced_by_a_run_from_another_video(length, surplus, seed):
    run = run_length(length)
    original, donor = numbered("a", length), numbered("b", run + surplus)
    donors = [Sentence("short", "c"), Sentence("other", donor), Sentence("own", numbered("d", 99))]
    before = original.split()
    after = degrade(Sentence("own", original), donors[run == 1 :], Dice(seed)).split()

    changed = [i for i, (a, b) in enumerate(zip(before, after, strict=True)) if a != b]
    assert changed == list(range(changed[0], changed[0] + run))
    assert " ".join(after[i] for i in changed) in donor
    assert (after[0] == before[0]) == (length >= 3)
    assert (after[-1] == before[-1]) == (length >= 4)


@given(st.text(min_size=1).map("dog {}".format), st.text().map("{} cat bird".format))
def test_any_text_can_be_degraded(original, donor):
    damaged = degrade(Sentence("own", original), [Sentence("other", donor)], Dice(0))
    assert damaged not in (None, original)


def test_the_result_is_no_reference_of_the_video():
    assert results("a red car stops", "blue bus", "green van", unlike=["A blue bus stops."]) == {
        "a green van stops"
    }


def test_gives_up_when_nothing_would_change():
    assert results("a dog", "A dog.") == {None}
    assert results("a dog") == {None}


def test_short_donors_are_strung_together_for_a_long_caption():
    for damaged in results(numbered("a", 150), "one two three", "four five"):
        assert len(damaged.split()) == 150
        assert sum(not word.startswith("a") for word in damaged.split()) == 37


@pytest.mark.parametrize("donor", ["Cats. Sleep!", "CATS SLEEP", '"Cats," sleep .', "cats Sleep"])
def test_the_donors_capitals_and_stops_stay_behind(donor):
    assert results("A dog runs home.", donor) == {"A cats sleep home."}


def test_the_originals_shape_is_kept():
    assert results("Dogs bark.\n\nBirds sing.", "cats sleep") == {"Dogs cats.\n\nSleep sing."}
    assert results("A DOG RUNS HOME", "cats sleep") == {"A CATS SLEEP HOME"}
    assert results("A Dog Runs Home", "cats sleep") == {"A Cats Sleep Home"}
    assert results("Hello Mr. Bean waves", "cats sleep") == {"Hello cats sleep waves"}
    assert results("a dog runs home .", "cats sleep") == {"a cats sleep home ."}


def test_nouns_keep_their_capitals_where_the_original_has_such():
    assert results("Ein Hund läuft weg", "Eine Katze schläft") == {
        "Ein eine Katze weg",
        "Ein Katze schläft weg",
    }


def test_unspaced_scripts_degrade_by_characters_from_their_own_script():
    assert results("小狗在跑。", "猫睡", "a cat sleeps") == {"小猫睡跑。"}
