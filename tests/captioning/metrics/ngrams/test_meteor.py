import numpy as np
import pytest

from captioning.metrics.evaluator import Evaluator
from captioning.metrics.ngrams import meteor
from tests import needs


def tab_separated(name):
    lines = needs.data(f"msvd/{name}").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines]


def test_one_jvm_gives_the_published_and_pycocoevalcaps_scores(trecvid, monkeypatch):
    """Loading METEOR's paraphrases is most of the time, so one run holds every case."""
    needs.program("java")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Duser.language=de -Duser.country=DE")
    msvd = {}
    for video, text in tab_separated("references.tsv"):
        msvd.setdefault(video, []).append(text)
    scn = dict(tab_separated("scn-gan2017.tsv"))
    odd = {"bars": "a dog ||| runs\r\nfast", "empty": "", "same": "a dog runs", "dots": "a dog"}
    references, systems, expected = trecvid
    sample = dict(list(references.items())[:200])
    everything = {**dict.fromkeys(odd, ("a dog runs",)), "dots": ["...", "|||"], **sample, **msvd}

    with Evaluator(everything, ["meteor"]) as evaluator:
        scores = evaluator.score({**odd, **systems["PicSOM"], **scn})

    bars, empty, same, dots, *rest = scores.per_video["METEOR"]
    assert (0 < bars < 1, empty, same, dots) == (True, 0, 1, 0)
    np.testing.assert_allclose(rest[:200], expected["PicSOM"]["METEOR"][1][:200], atol=1e-9, rtol=0)
    corpus = meteor.from_totals(scores.statistics["METEOR"][-len(msvd) :].sum(axis=0))
    assert corpus["METEOR"] == pytest.approx(0.335, abs=5e-4)
    quick = Evaluator(msvd).score(scn).corpus
    assert [round(quick[name], 3) for name in ("BLEU-4", "ROUGE-L", "CIDEr")] == [
        0.511,
        0.706,
        0.777,
    ]
