"""People's scores for each caption, to hold metrics against: from ratings, or any plain table."""

from dataclasses import dataclass
from pathlib import Path

from assessment.formats.appraise import is_appraise
from assessment.formats.ratings import open_table, score_file
from assessment.method.ranking.metric_correlation import peoples_z
from captioning.formats.metric_scores import read_people_scores
from captioning.version import VERSION


@dataclass(frozen=True)
class People:
    captions: dict[str, dict[str, float]]  # by system, then by video
    systems: dict[str, float] | None  # None where each is the mean of its captions'
    signature: str
    why_none: str = ""


def read_people(path: Path, method: str = "guarded", keep_all: bool = False) -> People:
    """Ratings are filtered and standardised first. A plain table is taken as it is."""
    if path.suffix.lower() in (".json", ".jsonl") or not _holds_ratings(path):
        return People(read_people_scores(path), None, f"scores:as-given|version:{VERSION}")
    result = score_file(path, method, keep_all)
    return People(*peoples_z(result), result.signature, "" if result.systems else result.headline)


def _holds_ratings(path: Path) -> bool:
    table = open_table(path)
    named = table.positions.keys()
    return "kind" in named or {"raw", "z"} <= named or not table.header or is_appraise(table)
