"""Long descriptions of the demo's clips, by three made-up systems, and how good each one is."""

from collections.abc import Sequence
from math import sqrt
from random import Random
from statistics import fmean

from assessment.method.text.sentences import split
from dacap.demo.clips import DrawnClip, claims_in, phrases

_SENTENCES = (
    "A {colour} {shape} is the only object in this simple cartoon.",
    "The artist has set it {background}, in a plain and flat style.",
    "From the very first moment, the {shape} {motion} at a steady pace.",
    "Its whole outline is filled with a single shade of {colour}.",
    "The landscape stays just as it is while the object {motion} {background}.",
    "At the close, the {colour} {shape} can still be made out {background}.",
)
# To get these wrong is a major error.
_MAIN_FACTS = ("shape", "motion")


def reference(clip: DrawnClip) -> str:
    return " ".join(sentence.format(**phrases(clip)) for sentence in _SENTENCES)


def describe(clips: Sequence[DrawnClip], seed: int) -> dict[str, dict[str, str]]:
    """One is careful, one says most but errs most, and one is true but leaves much out."""
    random = Random(seed)

    def say(clip: DrawnClip, sentences: Sequence[str], errs: float) -> list[str]:
        told = []
        for sentence in sentences:
            facts = phrases(clip)
            if random.random() < errs:
                fact = random.choice([fact for fact in facts if fact in sentence])
                facts[fact] = phrases(random.choice(clips))[fact]
            told.append(sentence.format(**facts))
        return told

    def listed(sentences: Sequence[str]) -> str:
        return f"**{sentences[0]}**\n\n" + "\n".join(f"- {one}" for one in sentences[1:])

    def some(number: int) -> list[str]:
        return [_SENTENCES[0], *random.sample(_SENTENCES[1:], number - 1)]

    thought = "<think>Keep to what is certain.</think>"
    return {
        "careful": {c.name: " ".join(say(c, some(random.randint(4, 5)), 0.1)) for c in clips},
        "eager": {c.name: listed(say(c, some(random.randint(5, 6)), 0.35)) for c in clips},
        "terse": {
            c.name: thought + " ".join(say(c, some(random.randint(2, 4)), 0.05)) for c in clips
        },
    }


def accuracy(clip: DrawnClip, text: str) -> float:
    """From 0 to 1, for a description or for one of its sentences."""

    def of_sentence(sentence: str) -> float:
        wrong = {fact for fact, said in claims_in(sentence).items() if said - {getattr(clip, fact)}}
        return 0 if wrong.intersection(_MAIN_FACTS) else 0.4 if wrong else 1

    return fmean(of_sentence(piece.sentence) for piece in split(text))


def coverage(clip: DrawnClip, text: str) -> float:
    facts = fmean(getattr(clip, fact) in said for fact, said in claims_in(text).items())
    return facts * sqrt(min(len(split(text)) / len(_SENTENCES), 1))
