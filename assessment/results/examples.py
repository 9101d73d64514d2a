"""The captions behind a number of the results: best, worst, or where a metric misjudges."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
import pandas as pd

from assessment.method.design import Kind
from assessment.models import Campaign, Clip, Rating
from assessment.results.findings import Findings, campaign_findings
from captioning.datasets.media import video_url
from captioning.errors import UserError, name_some

ORDERS = ("best", "worst", "disputed")


@dataclass(frozen=True)
class Example:
    system: str
    video: str
    # Empty for a video that counts for the metrics only.
    video_url: str
    # The campaign's own copy. On the Human row, each of the video's references that was rated.
    captions: tuple[str, ...]
    references: tuple[str, ...]
    # None where no kept assessor rated it.
    raw: float | None
    z: float | None
    ratings: int
    metric: float | None


class Examples(Sequence[Example]):
    """Captions in order. Only the slice that is asked for is read from the database."""

    def __init__(self, campaign: Campaign, findings: Findings, rows: pd.DataFrame) -> None:
        self.campaign, self.findings, self.rows = campaign, findings, rows

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> list[Example]: ...
    def __getitem__(self, index: int | slice) -> Example | list[Example]:
        if isinstance(index, int):
            return self._read(self.rows.iloc[[index]])[0]
        return self._read(self.rows.iloc[index])

    def _read(self, rows: pd.DataFrame) -> list[Example]:
        names = set(rows["video"])
        clips = {clip.name: clip for clip in self.campaign.clips.filter(name__in=names)}
        references = self._rated_references(list(clips.values())) if rows["human"].any() else {}
        shown = self.campaign.shown_systems
        for clip in clips.values():
            clip.captions = {shown[system]: text for system, text in clip.captions.items()}
        return [_example(row, clips[row["video"]], references) for row in rows.to_dict("records")]

    def _rated_references(self, clips: Collection[Clip]) -> dict[str, set[str]]:
        kept = {verdict.id for verdict in self.findings.result.assessors if verdict.kept}
        ratings = Rating.objects.filter(
            item__clip__in=clips,
            item__kind=Kind.REFERENCE,
            score__isnull=False,
            assignment__finished_at__isnull=False,
        ).values_list("item__clip__name", "item__caption", "assignment__assessor__pseudonym")
        texts = defaultdict(set)
        for video, text, assessor in ratings:
            if assessor in kept:
                texts[video].add(text)
        return texts


def captions_behind(
    campaign: Campaign,
    system: str | None = None,
    order: str = "best",
    metric: str | None = None,
    method: str | None = None,
    question: str | None = None,
) -> Examples:
    """The captions of a system, of the Human row (by its name), or with `None` of all systems.

    "best" and "worst" go by `metric` if one is given, and otherwise by z. "disputed" puts first
    the captions whose rank by the metric lies furthest from their rank by z. z is that of
    `question`, or the overall one.
    """
    if order not in ORDERS:
        raise UserError(f"There is no order {order!r}. Choose from {name_some(ORDERS)}.")
    if order == "disputed" and metric is None:
        raise UserError("Name the metric to hold against people's scores.")
    findings = campaign_findings(campaign, method).on(question)
    rows = _rows(findings, system, metric)
    if order == "disputed":
        rows = rows.dropna(subset=["z", "metric"])
        ranks = rows[["z", "metric"]].rank()
        # A metric where less is better, such as an error rate, is turned round first.
        if _runs_backwards(findings, metric):
            ranks["metric"] = len(rows) + 1 - ranks["metric"]
        key = -(ranks["z"] - ranks["metric"]).abs()
    else:
        by = "z" if metric is None else "metric"
        rows = rows.dropna(subset=[by])
        key = -rows[by] if order == "best" else rows[by]
    return Examples(campaign, findings, rows.iloc[np.argsort(key.to_numpy(), kind="stable")])


def per_caption_metrics(findings: Findings) -> list[str]:
    """The metrics that `captions_behind` takes."""
    scores = findings.scores.values()
    return list(dict.fromkeys(name for own in scores for name in own.per_video))


def _rows(findings: Findings, system: str | None, metric: str | None) -> pd.DataFrame:
    rated, human = findings.result.captions, findings.result.human
    if human and system == human.name:
        if metric is not None:
            raise UserError("References have no metric scores: they are what metrics compare with.")
        return rated[rated["human"]].assign(metric=np.nan)
    if system is not None and system not in findings.scores:
        raise UserError(f"There is no system {system!r}. There are: {name_some(findings.scores)}.")
    if metric is None:
        chosen = ~rated["human"] if system is None else rated["system"] == system
        return rated[chosen].assign(metric=np.nan)
    if metric not in (known := per_caption_metrics(findings)):
        raise UserError(f"There is no metric {metric!r} here. There are: {name_some(known, 20)}.")
    return _with_metric(findings, list(findings.scores) if system is None else [system], metric)


def _with_metric(findings: Findings, systems: list[str], metric: str) -> pd.DataFrame:
    """Every caption that the metric covers, whether or not people rated it."""
    rated, videos = findings.result.captions, findings.scores[systems[0]].videos
    # All systems are scored on the same videos, so the captions form a grid.
    row = pd.Index(systems).get_indexer(pd.Index(rated["system"]))
    column = pd.Index(videos).get_indexer(pd.Index(rated["video"]))
    inside = (row >= 0) & (column >= 0)
    people = rated.loc[inside, ["raw", "z", "ratings"]]
    grid = np.arange(len(systems) * len(videos))
    blank = np.full(len(videos), np.nan)
    values = [findings.scores[system].per_video.get(metric, blank) for system in systems]
    return (
        people.set_axis((row * len(videos) + column)[inside])
        .reindex(grid)
        .assign(
            system=pd.Categorical.from_codes(grid // len(videos), pd.Index(systems)),
            video=pd.Categorical.from_codes(grid % len(videos), pd.Index(videos)),
            human=False,
            metric=np.concatenate(values),
        )
    )


def _runs_backwards(findings: Findings, metric: str | None) -> bool:
    agreement = {one.metric: one for one in findings.trust.captions.metrics}.get(metric or "")
    return bool(agreement and agreement.turned)


def _example(row: Mapping[Hashable, Any], clip: Clip, rated: Mapping[str, set[str]]) -> Example:
    known = {name: None if pd.isna(row[name]) else row[name] for name in ("raw", "z", "metric")}
    return Example(
        system=row["system"],
        video=clip.name,
        video_url=video_url(clip.file, clip.url),
        captions=tuple(
            sorted(rated[clip.name]) if row["human"] else [clip.captions[row["system"]]]
        ),
        references=tuple(clip.references),
        ratings=0 if known["z"] is None else int(row["ratings"]),
        **known,
    )
