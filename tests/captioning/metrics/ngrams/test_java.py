import os
from contextlib import closing

import pytest

from captioning.metrics.evaluator import Evaluator, java_available
from captioning.metrics.ngrams.java import JavaError, Jvm

REFERENCES = {"1": ["a dog runs"], "2": ["a cat sleeps"]}
CAPTIONS = {"1": "a dog runs", "2": "a cat sleeps"}


@pytest.mark.parametrize(
    ("script", "cell", "reason"),
    [
        (None, "needs Java", "Java is not installed"),
        ("echo 'Could not reserve the heap' >&2; exit 1", "Java failed", "reserve the heap"),
        ("echo 'Error in VM'; echo 'No heap'; exit 1", "Java failed", "Error in VM"),
    ],
)
def test_without_a_working_java_meteor_says_so_and_the_rest_works(fake_java, script, cell, reason):
    fake_java(script)
    assert java_available() == bool(script)
    with Evaluator(REFERENCES, ["meteor", "rouge"]) as evaluator:
        for _ in range(2):
            scores = evaluator.score(CAPTIONS)
            assert (scores.corpus["METEOR"], scores.corpus["ROUGE-L"]) == (None, 1)
            assert scores.unavailable == {"METEOR": cell}
            assert reason in scores.notes[-1]


def test_javas_error_text_is_never_taken_for_tokens(fake_java):
    fake_java("echo 'Error in VM'; echo 'No heap'; exit 1")
    with pytest.raises(JavaError, match="Error in VM"):
        Evaluator(REFERENCES, tokenizer="stanford")


def test_a_hung_program_is_stopped(fake_java):
    fake_java("exec sleep 60")
    jvm = Jvm([], seconds=0.2)
    with pytest.raises(JavaError, match=r"no answer in 0\.2 seconds"):
        jvm.ask(["x" * 1_000_000])
    assert jvm.process.returncode is not None


def test_more_than_a_pipe_holds_goes_through(fake_java):
    fake_java("exec cat")
    lines = [f"café {number}" for number in range(50_000)]
    with closing(Jvm([])) as jvm:
        assert jvm.ask(lines) == lines


def test_cancelling_leaves_no_jvm_and_no_stale_answer(fake_java, tmp_path):
    fake_java(f"echo $$ >> {tmp_path}/pids; while read line; do echo {'1 ' * 23}; done")
    stops = [KeyboardInterrupt]

    def progress(stage, done, total):
        if done and stops:
            raise stops.pop()

    with Evaluator(REFERENCES, ["meteor"], progress=progress) as evaluator:
        with pytest.raises(KeyboardInterrupt):
            evaluator.score(CAPTIONS)
        assert evaluator.score(CAPTIONS).unavailable == {}
        evaluator.score(CAPTIONS)
    pids = (tmp_path / "pids").read_text().split()
    assert len(pids) == 2
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)
