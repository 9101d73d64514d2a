"""Stanford's own PTB tokenizer, for agreement with pycocoevalcap to the last digit."""

from collections.abc import Sequence
from contextlib import closing

from captioning.metrics.ngrams.java import Jvm, jar
from captioning.metrics.ngrams.tokenizer import PUNCTUATION


def tokenize_all(texts: Sequence[str]) -> list[list[str]]:
    arguments = [
        *("-cp", jar("tokenizer/stanford-corenlp-3.4.1.jar")),
        *("edu.stanford.nlp.process.PTBTokenizer", "-preserveLines", "-lowerCase"),
    ]
    # A line break of any kind inside a text would move every later text to the wrong video.
    lines = [" ".join(text.split()) for text in texts]
    with closing(Jvm(arguments)) as jvm:
        answers = jvm.ask(lines, last=True)
    return [
        [token for token in answer.split(" ") if token and token not in PUNCTUATION]
        for answer in answers
    ]
