"""What scoring returns. A figure that the data cannot give is None, never NaN."""

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from assessment.method.result.descriptions import EqualLengthGap, ErrorRates, Lengths
from assessment.method.result.looks import Course
from captioning.errors import name_some

Status = Literal["kept", "dropped", "undecided"]
MarginFinding = Literal["same", "no worse"]


@dataclass(frozen=True)
class Verdict:
    """Whether an assessor's ratings count, why, and the figures behind it."""

    id: str
    status: Status
    reason: str
    overruled: bool
    signs: tuple[str, ...]  # advisory: they drop nobody
    ratings: int
    pairs: int  # degraded captions whose original they also rated
    degraded_drop: float | None  # points below the originals, on average
    degraded_p: float | None
    mismatches: int
    mismatch_drop: float | None  # points below the references, on average
    mismatch_p: float | None
    watched: float | None  # the median share of a video that was played
    longest_run: int  # of equal scores
    repeat_gap: float | None  # points between two ratings of one caption, on average
    agreement: float | None  # correlation with the kept assessors who rated the same captions

    @property
    def kept(self) -> bool:
        return self.status == "kept"


@dataclass(frozen=True)
class Pair:
    better: str  # the one with the higher z, whether or not that is significant
    worse: str
    gap: float  # in z
    wilcoxon_p: float
    p: float  # the chosen method's, after any correction; 1 where no test is possible
    significant: bool
    # Shares of the screens that had both or, at one caption a screen, of the videos.
    wins: float | None = None
    ties: float | None = None
    losses: float | None = None
    interval: tuple[float, float] | None = None  # 95%, of the gap, for this pair alone
    # With a margin: that they are the same within it or, short of that, `better` is no worse.
    within_margin: MarginFinding | None = None


@dataclass(frozen=True)
class Row:
    name: str
    raw: float
    z: float
    interval: tuple[float, float] | None  # 95%, of z
    captions: int
    ratings: int


@dataclass(frozen=True)
class SystemScore(Row):
    cluster: int


@dataclass(frozen=True)
class HumanScore(Row):
    pairs: tuple[Pair, ...]  # against each system, uncorrected


@dataclass(frozen=True)
class SplitHalf:
    """How well random halves of the kept assessors agree."""

    systems: float | None  # Spearman-Brown reliability of the systems' z; needs 3 systems
    captions: float | None  # the same for captions that both halves rated
    same_order: float | None  # the share of pairs of systems that both halves order alike


@dataclass(frozen=True)
class Agreement:
    """Krippendorff's α for interval data, among kept assessors. 1 is perfect, and 0 is chance."""

    alpha: float  # of raw scores
    alpha_z: float  # of z, which forgives harshness
    captions: int  # that two or more rated
    assessors: int


@dataclass(frozen=True)
class Result:
    method: str
    signature: str
    systems: tuple[SystemScore, ...]  # best first
    human: HumanScore | None
    pairs: tuple[Pair, ...]
    assessors: tuple[Verdict, ...]
    split_half: SplitHalf | None
    detectable_gap: float | None  # in z, with 80% power, for a typical pair
    notes: tuple[str, ...]
    # system, video, raw, z, ratings, and `human`, which is true on the Human row's captions.
    captions: pd.DataFrame = field(compare=False, repr=False)
    # Whether the tests hold for these assessors alone: as asked, or because there is only one.
    panel_only: bool = False
    out_of_competition: tuple[HumanScore, ...] = ()
    agreement: Agreement | None = None
    # Each named question's own result. The rest of this one is of the mean over them.
    questions: dict[str, "Result"] = field(default_factory=dict, hash=False)
    question: str | None = None  # that this is the result of, in those
    headline_question: str | None = None  # that was chosen beforehand, in place of the mean
    marks: tuple[ErrorRates, ...] = ()
    lengths: Lengths | None = field(default=None, hash=False)
    margin: float | None = None  # in z
    rounds: Course | None = field(default=None, hash=False)
    late: tuple[str, ...] = ()  # the systems that joined after the others

    @property
    def decisive(self) -> "Result":
        """The result that the headline rests on."""
        return self.questions[self.headline_question] if self.headline_question else self

    @property
    def apart(self) -> tuple[HumanScore, ...]:
        """The rows that are in no cluster: systems out of competition, then the Human row."""
        return (*self.out_of_competition, *([self.human] if self.human else []))

    @property
    def headline(self) -> str:
        """One sentence: who wins, or that the study cannot tell."""
        if self.headline_question:
            return self.decisive.headline
        sentence = self._finding()
        if not self.question or not self.systems:
            return sentence
        starts_with_name = sentence.startswith(f"{self.systems[0].name} ")
        opening = sentence[0] if starts_with_name else sentence[0].lower()
        return f"On {self.question}, {opening}{sentence[1:]}"

    def _finding(self) -> str:
        if not self.systems:
            return self._why_no_ranking()
        best, *others = self.systems
        if not others:
            return f"Only {best.name} was rated, so there is no other system to compare it with."
        rivals = [pair for pair in self.pairs if pair.better == best.name]
        unbeaten = [pair for pair in rivals if not pair.significant]
        # Rounds stop rating a system that any other has beaten, so its other pairs stay open.
        gone = {pair.worse for pair in self.pairs if pair.significant and self.rounds}
        contenders = [pair for pair in unbeaten if pair.worse not in gone] or unbeaten
        close = [pair.worse for pair in contenders]
        scope, judges = ("", "people rate")
        if self.panel_only:
            scope, judges = " for this panel only", "the panel rates"
        if not close:
            beaten = others[0].name if len(others) == 1 else "every other system"
            beaten += " in the competition" * (len(others) > 1 and bool(self.out_of_competition))
            slight = [pair.worse for pair in rivals if pair.within_margin == "same"]
            if slight:
                beaten += f", though within {self.margin:g} of {name_some(slight)}"
            return f"{best.name} is best{scope}: {judges} it significantly above {beaten}."
        findings = {pair.within_margin for pair in contenders}
        if None not in findings:
            rest = ", and significantly above the rest" * (len(close) < len(rivals))
            rest = ", and the rest are beaten" if len(close) < len(unbeaten) else rest
            if findings == {"same"}:
                claim = f"the same as {name_some(close)}{scope}, within {self.margin:g}"
            else:
                claim = f"no worse than {name_some(close)}{scope}, by a margin of {self.margin:g}"
            return f"{best.name} is {claim} in z{rest}."
        if not any(pair.significant for pair in self.pairs):
            return (
                f"This study cannot tell which system is best{scope}: no difference is significant."
            )
        return (
            f"{best.name} scores highest{scope}, but this study cannot tell it from "
            f"{name_some(close)}."
        )

    def _why_no_ranking(self) -> str:
        if any(verdict.kept for verdict in self.assessors) or len(self.captions):
            return "There is no ranking: no kept assessor has rated a system's caption."
        if self.assessors:
            return "There is no ranking: no assessor was kept."
        return "There are no ratings yet."

    def to_dict(self) -> dict[str, Any]:
        """Everything but the captions, as JSON's own types."""
        rounds = self.rounds and self.rounds.to_dict() | {"summary": self.rounds.summary}
        return {
            "signature": self.signature,
            "method": self.method,
            "panel_only": self.panel_only,
            **self._of_one_question(),
            "assessors": [plain(verdict) | {"kept": verdict.kept} for verdict in self.assessors],
            "notes": list(self.notes),
            "questions": {name: own._of_one_question() for name, own in self.questions.items()},
            "headline_question": self.headline_question,
            "marks": [plain(rates) for rates in self.marks],
            "margin": self.margin,
            "rounds": rounds,
            "late": list(self.late),
        }

    def _of_one_question(self) -> dict[str, Any]:
        lengths = self.lengths
        return {
            "headline": self.headline,
            "systems": [plain(system) for system in self.systems],
            "human": self.human and plain(self.human),
            "out_of_competition": [plain(row) for row in self.out_of_competition],
            "pairs": [plain(pair) for pair in self.pairs],
            "split_half": self.split_half and plain(self.split_half),
            "agreement": self.agreement and plain(self.agreement),
            "detectable_gap": self.detectable_gap,
            "lengths": lengths and plain(lengths),
        }


Part = Row | Pair | Verdict | SplitHalf | Agreement | ErrorRates | Lengths | EqualLengthGap


def plain(part: Part) -> dict[str, Any]:
    # dataclasses.asdict keeps tuples, and takes seconds over ten thousand verdicts.
    fields = {name: list(v) if isinstance(v, tuple) else v for name, v in vars(part).items()}
    if isinstance(part, HumanScore | Lengths):
        fields["pairs"] = [plain(pair) for pair in part.pairs]
    return fields
