from assessment.method.hits.items import Sentence
from assessment.method.hits.mismatches import MismatchFinder
from assessment.method.hits.seeds import Dice
from assessment.method.text.words import wording

TRUTHS = ["a dog chases red balls", "the puppy is playing"]


def finder(*texts, own=()):
    sentences = [Sentence("other", text) for text in texts] + [Sentence("own", t) for t in own]
    return MismatchFinder(sorted(sentences, key=lambda s: len(s.text)), Dice(0), patience=100)


def test_shares_as_few_content_words_as_can_be():
    search = finder("dogs chasing a ball", "a red ball rolls", "a bus is red", own=["rain falls"])
    assert [search.find("own", TRUTHS, set()) for _ in range(3)] == ["a bus is red"] * 3


def test_equally_good_captions_take_turns():
    texts = ["rain falls", "a chef slices onions", "a train leaves the station at night"]
    search = finder(*texts)
    assert sorted(search.find("own", TRUTHS, set()) for _ in range(6)) == sorted(texts * 2)


def test_a_caption_that_fits_any_video_is_the_last_resort():
    search = finder("a man is talking", "a chef slices onions on a wooden board")
    chef = search.find("own", TRUTHS, set())
    assert chef.startswith("a chef")
    assert search.find("own", TRUTHS, {wording(chef)}) == "a man is talking"


def test_is_as_long_as_the_videos_own_references():
    search = finder("rain", "a chef slices onions", "a train leaves the old station late at night")
    assert search.find("own", ["a dog chases a balls"], set()) == "a chef slices onions"


def test_is_never_true_of_the_video_or_already_in_the_hit():
    search = finder("The puppy is playing.", "Rain falls.")
    assert search.find("own", TRUTHS, {wording("rain falls")}) is None


def test_finds_the_only_good_caption_however_far_it_is():
    near = [f"a dog named {number:03}" for number in range(90)]
    assert finder(*near, "rain").find("own", TRUTHS, set()) == "rain"


def test_settles_for_the_best_within_its_patience():
    near = [f"a dog named {number:03}" for number in range(150)]
    assert finder(*near, "rain").find("own", TRUTHS, set()) in near
    assert finder(*near, "rain").find("own", TRUTHS, set(map(wording, near))) == "rain"
