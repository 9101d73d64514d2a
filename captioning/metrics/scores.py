"""One system's scores, kept as statistics for each video so that they can be resampled."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from captioning.metrics.learned import facts, judge, match, wmd
from captioning.metrics.ngrams import bleu, meteor
from captioning.metrics.ngrams.index import Floats

# What users ask for, and the columns that each gives, in the order that papers print them.
CLASSIC = {
    "bleu": bleu.NAMES,
    "meteor": ("METEOR",),
    "rouge": ("ROUGE-L",),
    "cider": ("CIDEr",),
    "sts": ("STS",),
}
COLUMNS = CLASSIC | {
    "wmd": wmd.COLUMNS,
    "match": match.COLUMNS,
    "facts": facts.COLUMNS,
    "judge": judge.COLUMNS,
}
# Tables show these times 100, and no imported metric may take their names.
BUILT_IN = (*(name for names in CLASSIC.values() for name in names), "Overall")
# These are shown on their own scales, as imported metrics of the same names always were.
LEARNED_COLUMNS = tuple(name for m in COLUMNS if m not in CLASSIC for name in COLUMNS[m])
# These describe the captions. More is not better.
DESCRIPTIVE = ("length", "vocabulary", "distinct")
OVERALL_OF = ("BLEU-4", "METEOR", "ROUGE-L", "CIDEr")
# Every other metric is the mean of its values for each video.
FROM_TOTALS: dict[str, Callable[[Floats], dict[str, Floats]]] = {
    "BLEU": bleu.from_totals,
    "METEOR": meteor.from_totals,
}


@dataclass(frozen=True, eq=False)
class Scores:
    videos: tuple[str, ...]
    # On pycocoevalcap's scale. None has its reason in `unavailable`, in words that fit a cell.
    corpus: dict[str, float | None]
    # A row of counts for each video under BLEU and METEOR, and one value under any other name.
    statistics: dict[str, Floats]
    signature: str
    notes: tuple[str, ...] = ()
    unavailable: dict[str, str] = field(default_factory=dict)
    # The videos that had no caption, and were scored as if it were empty.
    missing: tuple[str, ...] = ()
    # Those of the notes that say that its captioner has learned from these videos.
    leakage: tuple[str, ...] = ()
    # The columns that came from elsewhere, in which less may be better.
    imported: tuple[str, ...] = ()

    @cached_property
    def per_video(self) -> dict[str, Floats]:
        """Each metric's values in the order of `videos`. An imported metric may have NaN."""
        values: dict[str, Floats] = {}
        for name, rows in self.statistics.items():
            values |= FROM_TOTALS[name](rows) if name in FROM_TOTALS else {name: rows}
        return {name: values[name] for name in self.corpus if name in values}


def corpus_scores(statistics: Mapping[str, Floats]) -> dict[str, float | None]:
    scores: dict[str, float | None] = {}
    for name, rows in statistics.items():
        if name in FROM_TOTALS:
            scores |= {key: float(x) for key, x in FROM_TOTALS[name](rows.sum(axis=0)).items()}
        else:
            scores[name] = float(np.nanmean(rows))
    return scores


def is_own(name: str) -> bool:
    """Whether dacap computes a column of this name. More is better in each."""
    return name in (*BUILT_IN, *LEARNED_COLUMNS) or name.startswith("Judge-")


def in_order(names: Iterable[str]) -> list[str]:
    """Built-in metrics first, then imported ones, then what describes the captions."""
    given = set(names)
    own = (*BUILT_IN, *LEARNED_COLUMNS, *sorted(n for n in given if n.startswith("Judge-")))
    imported = sorted(given.difference(own, DESCRIPTIVE))
    return [name for name in (*own, *imported, *DESCRIPTIVE) if name in given]


def metric_names(systems: Mapping[str, Scores]) -> list[str]:
    """The columns of a table of these systems, without those that only describe the captions."""
    names = in_order(name for scores in systems.values() for name in scores.corpus)
    return [name for name in names if name not in DESCRIPTIVE]


def overall(
    systems: Mapping[str, Mapping[str, float | None]], of: Iterable[str] = OVERALL_OF
) -> dict[str, float | None]:
    """Chen et al.'s Overall: the mean of four metrics, each over the best among these systems.

    It takes each system's `Scores.corpus`. A system that lacks one of the metrics gets None.
    """
    names = tuple(of)
    best = {name: max((s.get(name) or 0.0 for s in systems.values()), default=0) for name in names}

    def of_one(scores: Mapping[str, float | None]) -> float | None:
        shares = [
            value / best[name] if best[name] else 0.0
            for name in names
            if (value := scores.get(name)) is not None
        ]
        return sum(shares) / len(names) if len(shares) == len(names) else None

    return {system: of_one(scores) for system, scores in systems.items()}
