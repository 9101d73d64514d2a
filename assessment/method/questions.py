"""What assessors are asked about each caption."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any
from unicodedata import category

from captioning.errors import UserError, name_some

MOST_QUESTIONS = 8
LONGEST_WORDING = 500
# The name of the one usual question and, among several, of the mean over them.
OVERALL = "overall"
NAME = re.compile(r"\w[\w -]{0,39}")
NOT_IN_A_LINE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
DIRECTIONS = ("higher", "lower")


class Measures(StrEnum):
    """What a question is about, and so which controls are evidence on it."""

    ACCURACY = "accuracy"
    COVERAGE = "coverage"
    BOTH = "both"
    OTHER = "other"

    @classmethod
    def by_name(cls, question: str) -> "Measures":
        named = {"accuracy": cls.ACCURACY, "coverage": cls.COVERAGE, OVERALL: cls.BOTH}
        return named.get(question.casefold(), cls.OTHER)


@dataclass(frozen=True)
class Question:
    name: str
    statement: str
    low: str = "Strongly disagree"
    high: str = "Strongly agree"
    # Which end of the slider is the better one.
    direction: str = "higher"
    measures: str = Measures.OTHER.value

    def turned(self, score: float) -> float:
        """The score with higher meaning better."""
        return 100 - score if self.direction == "lower" else score


USUAL = Question(OVERALL, "The caption describes what happens in the video", measures="both")
PRESETS = {
    OVERALL: (USUAL,),
    "detailed": (
        Question("accuracy", "Everything it says is true of the video", measures="accuracy"),
        Question("coverage", "It covers everything important in the video", measures="coverage"),
    ),
}

Questions = str | Sequence[Mapping[str, Any]] | Mapping[str, Any]


def choose_questions(given: Questions) -> tuple[tuple[Question, ...], list[str]]:
    """From a preset's name or a list as JSON gives it, with notes for the researcher."""
    if isinstance(given, str):
        if given not in PRESETS:
            raise UserError(
                f"There are no questions named {given!r}. Choose {' or '.join(PRESETS)}, or give "
                "your own in JSON."
            )
        return PRESETS[given], []
    listed = given.get("questions", [given]) if isinstance(given, Mapping) else given
    if not isinstance(listed, list | tuple) or not all(isinstance(q, Mapping) for q in listed):
        raise UserError('Questions are a list, such as [{"name": "…", "statement": "…"}].')
    if not 1 <= len(listed) <= MOST_QUESTIONS:
        raise UserError(f"A campaign asks 1 to {MOST_QUESTIONS} questions, not {len(listed):,}.")
    questions = [_checked(number, one) for number, one in enumerate(listed, 1)]
    names = [question.name.casefold() for question in questions]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two questions are named {twice[0]!r}.")
    if OVERALL in names and len(names) > 1:
        raise UserError(f"{OVERALL!r} is the mean over the questions. Give yours another name.")
    if any(question.measures != Measures.OTHER for question in questions):
        return tuple(questions), []
    first, *others = questions
    if "measures" in listed[0]:
        raise UserError(
            "Assessors are checked on whether they mark down false descriptions, so one question's "
            '"measures" must be accuracy, coverage or both.'
        )
    return (replace(first, measures=Measures.BOTH.value), *others), [
        f"No question says what it measures, so assessors are checked on the first, {first.name}: "
        "they must mark a false description down on it. If that is not fair, give the right "
        'question "measures": "accuracy", "coverage" or "both".'
    ]


def asks_of_coverage(questions: Sequence[Question]) -> bool:
    return any(one.measures in (Measures.COVERAGE, Measures.BOTH) for one in questions)


def _checked(number: int, given: Mapping[str, Any]) -> Question:
    known = [field.name for field in fields(Question)]
    if unknown := [repr(key) for key in given if key not in known]:
        raise UserError(
            f"Question {number} has {name_some(unknown)}. It can have {', '.join(known)}."
        )
    for key in dict.fromkeys(["name", "statement", *given]):
        text = given.get(key)
        if not isinstance(text, str) or not text.strip() or NOT_IN_A_LINE.search(text):
            raise UserError(f"Question {number} needs a line of text as its {key}.")
        if len(text) > LONGEST_WORDING:
            raise UserError(f"Question {number}'s {key} is over {LONGEST_WORDING} characters long.")
    texts = {key: text.strip() for key, text in given.items()}
    question = Question(**{"measures": Measures.by_name(texts["name"]).value, **texts})
    # `re` does not count vowel signs and joiners as letters.
    letters = ("a" if category(one) in ("Mn", "Mc", "Cf") else one for one in question.name)
    if not NAME.fullmatch("".join(letters)):
        raise UserError(
            f"Question {number}'s name heads a column, so it is up to 40 letters, digits, spaces "
            f"and hyphens, not {question.name!r}."
        )
    for key, choices in (("direction", DIRECTIONS), ("measures", list(Measures))):
        if getattr(question, key) not in choices:
            raise UserError(
                f"Question {number}'s {key!r} is {' or '.join(choices)}, not {texts[key]!r}."
            )
    return question
