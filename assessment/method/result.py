"""What scoring returns. A figure that the data cannot give is None, never NaN."""

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from captioning.errors import name_some

Status = Literal["kept", "dropped", "undecided"]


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

    @property
    def apart(self) -> tuple[HumanScore, ...]:
        """The rows that are in no cluster: systems out of competition, then the Human row."""
        return (*self.out_of_competition, *([self.human] if self.human else []))

    @property
    def headline(self) -> str:
        """One sentence: who wins, or that the study cannot tell."""
        if not self.systems:
            return self._why_no_ranking()
        best, *others = self.systems
        if not others:
            return f"Only {best.name} was rated, so there is no other system to compare it with."
        rivals = [pair for pair in self.pairs if pair.better == best.name]
        close = [pair.worse for pair in rivals if not pair.significant]
        scope, judges = ("", "people rate")
        if self.panel_only:
            scope, judges = " for this panel only", "the panel rates"
        if not close:
            beaten = others[0].name if len(others) == 1 else "every other system"
            beaten += " in the competition" * (len(others) > 1 and bool(self.out_of_competition))
            return f"{best.name} is best{scope}: {judges} it significantly above {beaten}."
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
        return {
            "signature": self.signature,
            "method": self.method,
            "headline": self.headline,
            "panel_only": self.panel_only,
            "systems": [plain(system) for system in self.systems],
            "human": self.human and plain(self.human),
            "out_of_competition": [plain(row) for row in self.out_of_competition],
            "pairs": [plain(pair) for pair in self.pairs],
            "assessors": [plain(verdict) | {"kept": verdict.kept} for verdict in self.assessors],
            "split_half": self.split_half and plain(self.split_half),
            "agreement": self.agreement and plain(self.agreement),
            "detectable_gap": self.detectable_gap,
            "notes": list(self.notes),
        }


def plain(part: Row | Pair | Verdict | SplitHalf | Agreement) -> dict[str, Any]:
    # dataclasses.asdict keeps tuples, and takes seconds over ten thousand verdicts.
    fields = {name: list(v) if isinstance(v, tuple) else v for name, v in vars(part).items()}
    if isinstance(part, HumanScore):
        fields["pairs"] = [plain(pair) for pair in part.pairs]
    return fields
