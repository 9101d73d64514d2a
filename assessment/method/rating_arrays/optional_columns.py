"""The columns of questions, lengths and marks.

0.1.0 passed over columns of these names, so a file may use them for something else. A column that
mostly does not fit is still passed over. In one that mostly fits, a cell that does not is a fault.
"""

import numpy as np
import pandas as pd

from assessment.method import columns
from assessment.method.columns import Codes, Flags, Numbers
from assessment.method.questions import MOST_QUESTIONS, OVERALL, Measures
from assessment.method.text.marks import Tally

FIGURES = ("words", "screen_seconds", *Tally._fields)
NOT_GIVEN = ("", "na", "n/a", "nan", "null", "none", "-")


def read_questions(
    frame: pd.DataFrame, place: tuple[Codes, ...], video: Codes, item: Codes, score: Numbers
) -> tuple[Codes, list[str]]:
    """`place` is each row's assessor, HIT, system, video and kind."""
    question, names = columns.encode(frame, "question")
    if len(names) > 1:
        # Names that differ only in case are one question, as it is first spelt.
        folded = columns.encode(frame, "question", lambda text: text.strip().casefold())[0]
        question, names = folded, [names[code] for code in question[columns.first_rows(folded)]]
    blank, given = columns.is_blank(question, names), [name for name in names if name]
    if len(given) < 2 or not (
        # Only its questions can give one item two scores.
        (score != score[columns.first_rows(item)[item]]).any()
        or _are_questions(question, blank, columns.combine(*place), video)
    ):
        return np.zeros(len(frame), np.intp), given if len(given) == 1 else [OVERALL]
    columns.refuse(frame, blank, lambda _: "the question is empty")
    in_order = columns.combine(question)
    return in_order, [names[code] for code in question[columns.first_rows(in_order)]]


def _are_questions(question: Codes, blank: Flags, place: Codes, video: Codes) -> bool:
    """Not, say, the number of a survey's page, or what was asked about each video."""

    def mostly_several(group: Codes) -> bool:
        asked = np.bincount(group[columns.first_rows(columns.combine(group, question))])
        return bool((asked[group] > 1).mean() > 0.5)

    few = question.max() < MOST_QUESTIONS and not blank.any()
    return mostly_several(place) or (few and mostly_several(video))


def read_measures(
    frame: pd.DataFrame, question: Codes, questions: list[str]
) -> tuple[Flags, Flags]:
    """Whether each row's question is about accuracy, and about coverage."""
    measures = [Measures.by_name(name) for name in questions]
    codes, words = columns.encode(frame, "measures", lambda text: text.strip().lower())
    if any(word in list(Measures) for word in words):
        given, known = ~columns.is_blank(codes, words), np.isin(words, list(Measures))[codes]
        if 2 * known.sum() > given.sum():
            columns.refuse(
                frame,
                given & ~known,
                lambda row: f"`measures` is {' or '.join(Measures)}, not {words[codes[row]]!r}",
            )
            said = np.full(len(questions), -1)
            said[question[given][::-1]] = codes[given][::-1]
            columns.refuse(
                frame,
                given & (codes != said[question]),
                lambda row: (
                    f"{questions[question[row]]} measures {words[codes[row]]} here, and "
                    f"{words[said[question[row]]]} in an earlier row"
                ),
            )
            measures = [
                Measures(words[code]) if code >= 0 else usual
                for code, usual in zip(said, measures, strict=True)
            ]
    if set(measures) == {Measures.OTHER}:
        measures = [Measures.BOTH] * len(questions)
    accuracy, coverage = (
        np.array([own in (about, Measures.BOTH) for own in measures])[question]
        for about in (Measures.ACCURACY, Measures.COVERAGE)
    )
    return accuracy, coverage


def read_figures(frame: pd.DataFrame, item_first: Codes) -> dict[str, Numbers]:
    """Each of `FIGURES`. `item_first` is the first row of each row's item."""
    present = {name for name in FIGURES if name in frame.columns and _mostly_fits(frame, name)}
    # One of a pair alone, such as an assessor's major, is no record of marks.
    for pair in ({"minor", "major"}, {"planted", "found"}):
        present -= set() if pair <= present else pair
    absent = np.broadcast_to(np.nan, len(frame))
    figures = {
        name: _checked(frame, name, item_first) if name in present else absent for name in FIGURES
    }
    if "found" in present:
        columns.refuse(
            frame,
            figures["found"] > figures["planted"],
            lambda _: "more sentences were found than were planted",
        )
    return figures


def _parsed(frame: pd.DataFrame, name: str) -> tuple[Numbers, Flags, Flags]:
    """The column's numbers, where they fit, and where something else stands."""
    values = columns.numbers(frame, name)
    fits = (values >= 0) & ((values == values.round()) | (name == "screen_seconds"))
    codes, texts = columns.encode(frame[~fits], name, lambda text: text.strip().lower())
    faulty = ~fits
    faulty[~fits] = ~np.isin(texts, NOT_GIVEN)[codes]
    return values, fits, faulty


def _mostly_fits(frame: pd.DataFrame, name: str) -> bool:
    _, fits, faulty = _parsed(frame, name)
    return bool(fits.sum() > faulty.sum())


def _checked(frame: pd.DataFrame, name: str, item_first: Codes) -> Numbers:
    values, _, faulty = _parsed(frame, name)
    wanted = "a number of seconds" if name == "screen_seconds" else "a count"
    advice = f"If `{name}` means something else in these ratings, rename that column"
    columns.refuse(
        frame,
        faulty,
        lambda row: f"`{name}` is {str(frame[name].iloc[row])!r}, which is not {wanted}. {advice}",
    )
    # A file may give an item's figure on one of its rows only.
    known = np.flatnonzero(np.isfinite(values))
    source = np.arange(len(frame))
    source[item_first[known][::-1]] = known[::-1]
    source = source[item_first]
    columns.refuse(
        frame,
        np.isfinite(values) & (values != values[source]),
        lambda row: (
            f"it is the same item as row {frame.index[source[row]]}, but `{name}` differs. {advice}"
        ),
    )
    return values[source]
