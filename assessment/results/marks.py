"""The words that assessors marked as false."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
from django.db.models import Count, Q, QuerySet

from assessment.collection.dataframes import finished_assignments
from assessment.collection.record import campaign_record
from assessment.method.result import Result
from assessment.method.rounds.late import CREDITED
from assessment.method.signature import JOINED
from assessment.method.text.marks import Marked, Severity
from assessment.models import Assignment, Campaign, Item, Mark, Rating
from assessment.results.findings import campaign_result
from captioning.datasets.media import video_url
from captioning.errors import UserError, name_some
from captioning.formats.files.spreadsheet import write_csv
from captioning.support.cache import remembered

COLUMNS = ["assessor", "hit", "item", "system", "video", "start", "end", "severity", "text"]


def marks_frame(campaign: Campaign, unfinished: bool = False) -> pd.DataFrame:
    """As in the ratings file, a caption that systems share has rows for each of them, dropped
    assessors and controls are included, and unfinished HITs only on request."""
    marks = Mark.objects.filter(assignment__hit__campaign=campaign)
    if not unfinished:
        marks = marks.filter(assignment__finished_at__isnull=False)
    rows = marks.order_by("assignment", "item__position", "start").values_list(
        "assignment__assessor__pseudonym",
        *("item__hit__number", "item__position", "start", "end", "severity", "item__caption"),
    )
    frame = pd.DataFrame(
        [(*row, start, end, grade, text[start:end]) for *row, start, end, grade, text in rows],
        columns=["assessor", "hit", "position", "start", "end", "severity", "text"],
    )
    if frame.empty:
        return pd.DataFrame(columns=COLUMNS)
    begun = Assignment.objects.filter(hit__campaign=campaign) if unfinished else None
    return frame.merge(_credits(campaign, begun), on=["assessor", "hit", "position"])[COLUMNS]


def _credits(campaign: Campaign, assignments: QuerySet[Assignment] | None = None) -> pd.DataFrame:
    """A row for each system that an assessor's item counts for, as in the ratings file."""
    ratings = campaign_record(campaign, assignments).ratings
    own = ratings.astype({"assessor": str, "hit": int, "system": str, "video": str})
    return own.drop_duplicates(["assessor", "item", "system"])


def marks_csv(campaign: Campaign, unfinished: bool = False) -> str:
    return write_csv(COLUMNS, marks_frame(campaign, unfinished).itertuples(index=False))


class Reading(NamedTuple):
    """One assessor's go at one item in which they marked something."""

    assignment: int
    item: int
    assessor: str
    systems: list[str]


@dataclass(frozen=True)
class MarkedText:
    assessor: str
    systems: list[str]
    video: str
    video_url: str
    text: str
    marks: list[Marked]
    # By question, where the slider was.
    scores: dict[str, int | None]

    def answers(self) -> list[tuple[str, int | None]]:
        """For templates, where a question named "items" would hide the mapping's own."""
        return list(self.scores.items())

    def pieces(self) -> Iterator[tuple[str, str]]:
        """The whole text in parts, each with its severity or none."""
        done = 0
        for start, end, severity in self.marks:
            yield self.text[done:start], ""
            yield self.text[start:end], severity
            done = end
        yield self.text[done:], ""


def marked_readings(
    campaign: Campaign, system: str | None = None, method: str | None = None
) -> list[Reading]:
    """Those that results count: by kept assessors, of systems' captions. The worst come first."""
    result = campaign_result(campaign, method)
    ranked = [row.name for row in (*result.systems, *result.out_of_competition)]
    if system is not None and system not in ranked:
        raise UserError(f"There is no rated system {system!r}. There are: {name_some(ranked)}.")
    key = f"readings/{campaign.revision}/{result.method}"
    readings = remembered(key, lambda: _counted_readings(campaign, result, ranked))
    return [one for one in readings if system in (None, *one.systems)]


def _counted_readings(campaign: Campaign, result: Result, ranked: list[str]) -> list[Reading]:
    credits = _credits(campaign)
    counted = credits["assessor"].isin([one.id for one in result.assessors if one.kept])
    counted &= credits["system"].isin(ranked) & credits["kind"].isin(CREDITED)
    if JOINED in credits:
        # In a round that places late systems, the others are there only to tie them in.
        counted &= credits[JOINED].notna() | ~credits["round"].isin(credits[JOINED])
    systems = (
        credits[counted].groupby(["assessor", "hit", "position"])["system"].agg(list).to_dict()
    )
    rows = (
        Mark.objects.filter(assignment__in=finished_assignments(campaign))
        .values_list(
            "assignment",
            "item",
            "assignment__assessor__pseudonym",
            "item__hit__number",
            "item__position",
        )
        .annotate(major=Count("pk", filter=Q(severity=Severity.MAJOR.value)), all=Count("pk"))
        .order_by("-major", "-all", "assignment", "item")
    )
    readings = (
        Reading(assignment, item, assessor, systems.get((assessor, hit, position), []))
        for assignment, item, assessor, hit, position, *_ in rows
    )
    return [one for one in readings if one.systems]


def marked_texts(campaign: Campaign, readings: Sequence[Reading]) -> list[MarkedText]:
    """For one page of readings."""
    own = {
        "assignment__in": {reading.assignment for reading in readings},
        "item__in": {reading.item for reading in readings},
    }
    items = Item.objects.select_related("clip").in_bulk(own["item__in"])
    marks, names = defaultdict(list), [question.name for question in campaign.asked]
    for mark in Mark.objects.filter(**own).order_by("start"):
        marks[mark.assignment_id, mark.item_id].append(Marked(mark.start, mark.end, mark.severity))
    scores: dict[tuple[int, int], dict[str, int | None]] = defaultdict(dict)
    for rating in Rating.objects.filter(**own).order_by("question"):
        scores[rating.assignment_id, rating.item_id][names[rating.question]] = rating.score
    return [
        MarkedText(
            assessor,
            systems,
            items[item].clip.name,
            video_url(items[item].clip.file, items[item].clip.url),
            items[item].caption,
            marks[assignment, item],
            scores[assignment, item],
        )
        for assignment, item, assessor, systems in readings
    ]
