import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from captioning.errors import UserError
from captioning.metrics.evaluator import Evaluator, overall
from tests import needs

REFERENCES = {
    "dog": ["A dog runs in the park.", "The dog is running"],
    "cat": ["a cat sleeps on the sofa"],
    "man": ["a man is cooking", "someone fries an egg"],
}
CAPTIONS = {"dog": "a dog is running", "cat": "a cat", "man": "a man fries an egg"}
QUICK_COLUMNS = ["BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "ROUGE-L", "CIDEr"]


def sentences(least, most):
    words = st.sampled_from(["a", "man", "dog", "is", "runs"])
    return st.lists(words, min_size=least, max_size=most).map(" ".join)


def videos(captions, references):
    return st.lists(
        st.tuples(captions, st.lists(references, min_size=1, max_size=4)), min_size=2, max_size=5
    )


def assert_equals_pycocoevalcap(scores, truth, guesses):
    bleu, bleu_each = Bleu().compute_score(truth, guesses, verbose=0)
    expected = [
        *zip(bleu, bleu_each, strict=True),
        Rouge().compute_score(truth, guesses),
        Cider().compute_score(truth, guesses),
    ]
    for name, (corpus, each) in zip(QUICK_COLUMNS, expected, strict=True):
        # Relative, since BLEU without a match is tiny, and any small number would pass for it.
        np.testing.assert_allclose(scores.corpus[name], corpus, rtol=1e-10, err_msg=name)
        np.testing.assert_allclose(scores.per_video[name], each, rtol=1e-10, err_msg=name)


def check(rows):
    references = {str(number): texts for number, (_, texts) in enumerate(rows)}
    captions = {str(number): caption for number, (caption, _) in enumerate(rows)}
    scores = Evaluator(references).score(captions)
    assert_equals_pycocoevalcap(scores, references, {v: [text] for v, text in captions.items()})


@settings(max_examples=100)
@given(videos(sentences(0, 9).map(lambda text: text.replace("runs", "new")), sentences(1, 9)))
def test_equals_pycocoevalcap(rows):
    check(rows)


@pytest.mark.parametrize("length", [62, 63, 64, 126, 127, 200])
def test_equals_pycocoevalcap_on_long_captions(length):
    random = np.random.default_rng(length)

    def text(words):
        return " ".join(random.choice(["a", "man", "dog", "is", "runs", "on"], words))

    unmatched_middle = f"{text(30)} {'new ' * length}{text(30)}"
    check([(text(length), [text(70), text(length)]), (unmatched_middle, [text(150), text(3), ""])])


def test_equals_pycocoevalcap_on_trecvid(trecvid):
    references, systems, expected = trecvid
    evaluator = Evaluator(references)
    for system, captions in systems.items():
        scores = evaluator.score(captions)
        assert scores.notes == ()
        for name in QUICK_COLUMNS:
            corpus, each = expected[system][name]
            assert scores.corpus[name] == pytest.approx(corpus, abs=1e-9)
            np.testing.assert_allclose(scores.per_video[name], each, rtol=0, atol=1e-9)


def test_stanfords_tokens_give_the_last_digit_where_the_two_tokenizers_differ():
    needs.program("java")
    references = {**REFERENCES, "cook": ["add 1 1/2 cups of No. 5 flour", "she adds 1 cup"]}
    captions = {**CAPTIONS, "cook": "she adds 1 1/2 cups of no flour"}
    tokens = PTBTokenizer().tokenize(
        {v: [{"caption": text} for text in (captions[v], *references[v])] for v in references}
    )
    scores = Evaluator(references, tokenizer="stanford").score(captions)
    assert_equals_pycocoevalcap(
        scores, {v: own[1:] for v, own in tokens.items()}, {v: own[:1] for v, own in tokens.items()}
    )
    assert scores.corpus["ROUGE-L"] != Evaluator(references).score(captions).corpus["ROUGE-L"]


def test_an_empty_caption_scores_nothing_even_against_an_empty_reference():
    scores = Evaluator({"1": ["...", "a dog"], "2": ["?"]}).score({"1": "", "2": "😀"})
    assert [scores.corpus[name] for name in QUICK_COLUMNS] == pytest.approx([0] * 6, abs=1e-6)


def test_length_vocabulary_and_distinct_captions():
    corpus = Evaluator(REFERENCES, ()).score(
        {"dog": "A dog.", "cat": "a dog", "man": "a big red van"}
    )
    assert corpus.corpus == {"length": 8 / 3, "vocabulary": 5, "distinct": 2 / 3}


def test_missing_and_unknown_videos_are_named():
    evaluator = Evaluator(REFERENCES)
    scores = evaluator.score({"dog": "a dog is running", "man": "a man", "cow": "a cow"})
    assert scores.corpus == evaluator.score({**CAPTIONS, "cat": "", "man": "a man"}).corpus
    assert scores.missing == ("cat",)
    assert scores.notes[:2] == (
        "No caption for 1 of 3 videos, each scored as an empty caption: cat.",
        "1 video with a caption but no references, left out: cow.",
    )


def test_cider_of_one_video_is_undefined():
    scores = Evaluator({"dog": ["a dog"]}).score({"dog": "a dog"})
    assert (scores.corpus["CIDEr"], scores.corpus["ROUGE-L"]) == (None, 1)
    assert scores.unavailable == {"CIDEr": "undefined"}


@pytest.mark.parametrize(
    ("caption", "warning"),
    [
        ("the dog is running and " * 30, "length penalty dominates"),
        ("un chien court dans le parc avec une balle", "do not look like English"),
        ("собака бежит", "do not look like English"),
        ("一只狗在公园里跑来跑去。", "script without spaces"),
    ],
)
def test_captions_that_the_metrics_were_not_made_for(caption, warning):
    evaluator = Evaluator(REFERENCES)
    assert warning in " ".join(evaluator.score(dict.fromkeys(REFERENCES, caption)).notes)
    assert warning not in " ".join(evaluator.score(CAPTIONS).notes)


def scored_at(metrics, *lengths):
    """Each video has a caption and a reference of these numbers of words."""
    references = {f"v{n}": [f"the dog{n} " * (own // 2)] for n, (_, own) in enumerate(lengths)}
    captions = {f"v{n}": f"the dog{n} " * (own // 2) for n, (own, _) in enumerate(lengths)}
    with Evaluator(references, metrics) as evaluator:
        return evaluator.score(captions)


def test_cider_is_not_trusted_where_only_the_mean_lengths_agree():
    assert (
        "differ by 40: CIDEr's length penalty"
        in scored_at(["cider"], (80, 120), (120, 80)).notes[0]
    )
    long = scored_at(["cider", "rouge"], (900, 1100), (1100, 900))
    assert (long.unavailable, list(long.per_video)) == (
        {"CIDEr": "too long"},
        ["ROUGE-L", "length"],
    )
    assert [note[:50] for note in long.notes] == [
        "CIDEr is left out: captions average over 400 words"
    ]
    assert scored_at(["cider"], (1000, 1000), (900, 900)).corpus["CIDEr"] == pytest.approx(10)


def test_meteor_is_left_out_for_one_very_long_pair_among_short_ones(fake_java):
    fake_java(f"while read line; do echo {'1 ' * 23}; done")
    short = [(10, 10)] * 9
    assert scored_at(["meteor"], (1700, 1700), *short).unavailable == {"METEOR": "too long"}
    assert scored_at(["meteor"], (1700, 10), (10, 1700), *short).unavailable == {}


def test_meteor_reports_progress_and_renews_its_time_limit_on_long_texts(fake_java):
    fake_java(f"while read line; do echo {'1 ' * 23}; done")
    text, done = "the dog runs " * 130, []
    references = {f"v{n}": [text] * (1 if n else 40) for n in range(40)}
    with Evaluator(references, ["meteor"], progress=lambda _, n, __: done.append(n)) as evaluator:
        evaluator.score(dict.fromkeys(references, text))
    assert done == [0, 1, 15, 29, 40]


def test_the_signature_follows_the_references_but_not_their_order():
    signature = Evaluator(REFERENCES).signature
    assert signature.startswith("bleu:closest|rouge:L-beta1.2|cider:D-sigma6|tokenizer:dacap|")
    assert Evaluator({v: REFERENCES[v][::-1] for v in reversed(REFERENCES)}).signature == signature
    assert Evaluator({**REFERENCES, "cat": ["a cat"]}).signature != signature


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({},), "no references"),
        (({"1": "a dog"},), "1 video without a list of references: 1"),
        ((REFERENCES, ["spice"]), "no metric spice"),
        ((REFERENCES, ["bleu"], "moses"), "no tokenizer moses"),
        (({"7": ["a dog"]},), "captions are for dog, cat, man; the references for 7"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(UserError, match=message):
        Evaluator(*arguments).score(CAPTIONS)


def test_overall_gives_the_figure_in_chens_table():
    names = ("BLEU-4", "CIDEr", "METEOR", "ROUGE-L")
    rows = {"MTVC": (54.5, 92.4, 36.0, 72.8), "SAVC": (62.4, 109.7, 39.0, 77.0), "LSTM-E": (45.3,)}
    result = overall({name: dict(zip(names, row, strict=False)) for name, row in rows.items()})
    assert result == {"MTVC": pytest.approx(0.8961, abs=5e-5), "SAVC": 1, "LSTM-E": None}
