"""A campaign's items and ratings as data frames, with a row for each system credited."""

import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from django.db import connection
from django.db.models import IntegerField, QuerySet, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray
from pyarrow.compute import binary_join_element_wise

from assessment.method.columns import Codes
from assessment.method.ranking.caption_scores import human_name
from assessment.method.text.marks import Marked, Tally, tally
from assessment.method.text.words import word_count
from assessment.models import Assignment, Campaign, Clip, Item, Mark, Rating
from captioning.formats.files.spreadsheet import write_csv

# Arrays by name. For one assessor's ratings, a data frame's own steps would be most of the time.
Table = dict[str, Any]
Row = TypeVar("Row", Clip, Item)

RATING_COLUMNS = ["assessor", "hit", "system", "video", "kind", "score"]
RATING_EXTRAS = ["item", "position", "seconds", "video_seconds", "too_fast"]
SCREEN_COLUMNS = ["round", "screen", "slot"]
# Up to this many clips or HITs, as when one assessor is reviewed, only the rated ones are read.
FEW_VALUES = 900
_OPTIONAL_FIELDS: dict[str, tuple[str, type]] = {
    "screen": ("item__screen", int),
    "slot": ("item__slot", int),
    "question": ("question", int),
    # The item, whose words are then counted.
    "words": ("item_id", int),
    "screen_seconds": ("seconds_on_screen", float),
}


def finished_assignments(campaign: Campaign) -> QuerySet[Assignment]:
    return Assignment.objects.filter(hit__campaign=campaign, finished_at__isnull=False)


def items_frame(campaign: Campaign) -> pd.DataFrame:
    items = Item.objects.filter(hit__campaign=campaign).annotate(
        credited=Cast("systems", TextField())
    )
    table = _fetch(
        items.order_by("hit__number", "position"),
        hit=("hit__number", int),
        position=("position", int),
        kind=("kind", object),
        video=("clip__name", object),
        caption=("caption", object),
        round=("hit__round", int),
        screen=("screen", int),
        slot=("slot", int),
        system=("credited", object),
    )
    frame = pd.DataFrame(_credit(table | {"item": _item_ids(table)}, campaign))
    # Captions that look the same on screen share an item, yet each system's row has its own.
    own = dict(campaign.clips.values_list("name", "captions"))
    named = {label: system for system, label in campaign.shown_systems.items()}
    credited = () if campaign.stores_shown else ("system", "repeat")
    frame["caption"] = [
        own[video][named[system]] if kind in credited else caption
        for video, system, kind, caption in zip(
            frame["video"], frame["system"], frame["kind"], frame["caption"], strict=True
        )
    ]
    return frame[["hit", "position", "item", "kind", "system", "video", "caption", *SCREEN_COLUMNS]]


def items_csv(campaign: Campaign) -> str:
    frame = items_frame(campaign)
    return write_csv(list(frame.columns), frame.itertuples(index=False))


def ratings_frame(
    campaign: Campaign, assignments: QuerySet[Assignment] | None = None
) -> pd.DataFrame:
    """The ratings file's columns. Only finished HITs count, unless `assignments` says otherwise."""
    assignments = finished_assignments(campaign) if assignments is None else assignments
    owners = _fetch(
        assignments,
        assignment=("id", int),
        assessor=("assessor__pseudonym", object),
        hit=("hit__number", int),
        round=("hit__round", int),
    )
    optional = optional_columns(campaign)
    fields = {name: _OPTIONAL_FIELDS[name] for name in optional if name in _OPTIONAL_FIELDS}
    # By id, so that a HIT that is finished between the two queries is wholly left out.
    rows = Rating.objects.filter(assignment__in=assignments.values("id"), score__isnull=False)
    ratings = _fetch(
        rows.annotate(
            credited=Cast("item__systems", TextField()), flag=Cast("too_fast", IntegerField())
        ),
        assignment=("assignment_id", int),
        score=("score", int),
        seconds=("seconds_played", float),
        too_fast=("flag", int),
        position=("item__position", int),
        kind=("item__kind", object),
        clip=("item__clip_id", int),
        system=("credited", object),
        **fields,
    )
    table = _join(_join(ratings, owners, "assignment"), _clips(campaign, ratings["clip"]), "clip")
    order = [table[name] for name in ("question", "position", "assignment") if name in table]
    table = _take(table, np.lexsort(order))
    if np.isnan(table["screen_seconds"]).all():
        optional.remove("screen_seconds")
    if "question" in optional:
        table |= _of_questions(table, campaign)
    if "words" in optional:
        table |= _of_texts(table, campaign, rows)
    numbers, hit = np.unique(table["hit"], return_inverse=True)
    table |= {"item": _item_ids(table), "hit": _categories(hit, map(str, numbers))}
    wanted = {name: table[name] for name in RATING_COLUMNS + RATING_EXTRAS + optional}
    return pd.DataFrame(_credit(wanted, campaign), copy=False)


def optional_columns(campaign: Campaign) -> list[str]:
    """Those that say something of this campaign."""
    several = campaign.per_screen > 1
    return [
        *(SCREEN_COLUMNS if several else ["round"] * campaign.held_rounds.exists()),
        *["question", "measures", "slider"] * bool(campaign.questions),
        *["words"] * (campaign.stores_shown or bool(campaign.questions)),
        "screen_seconds",
        *Tally._fields * campaign.mark_errors,
    ]


def _of_questions(table: Table, campaign: Campaign) -> Table:
    asked, number, slider = campaign.asked, table["question"], table["score"]
    turned = np.array([question.direction == "lower" for question in asked])[number]
    return {
        "slider": slider,
        "score": np.where(turned, 100 - slider, slider),
        "question": _categories(number, (one.name for one in asked)),
        "measures": pd.Categorical([str(one.measures) for one in asked])[number],
    }


def _of_texts(table: Table, campaign: Campaign, rows: QuerySet[Rating]) -> Table:
    """The length of each text and, with marking, the tally of its marks."""
    items = table["words"].tolist()
    stored = _narrowed(Item.objects.filter(hit__campaign=campaign), "hit__number", table["hit"])
    texts = {
        pk: (campaign.display(caption), planted)
        for pk, caption, planted in stored.values_list("pk", "caption", "planted")
    }
    words = {pk: word_count(text) for pk, (text, _) in texts.items()}
    lengths = {"words": np.array([words[pk] for pk in items], int)}
    if not campaign.mark_errors:
        return lengths
    marks = defaultdict(list)
    made = Mark.objects.filter(assignment__in=rows.values("assignment"))
    for assignment, item, *mark in made.values_list("assignment", "item", *Marked._fields):
        marks[assignment, item].append(Marked(*mark))
    pairs = list(zip(table["assignment"].tolist(), items, strict=True))
    tallies = {
        (assignment, pk): tally(texts[pk][0], marks[assignment, pk], texts[pk][1])
        for assignment, pk in set(pairs)
    }
    counts = np.array([tallies[pair] for pair in pairs], int).reshape(-1, len(Tally._fields))
    return lengths | dict(zip(Tally._fields, counts.T, strict=True))


def _clips(campaign: Campaign, rated: Codes) -> Table:
    """A separate query: a clip's row is long, and a join to every rating triples the time."""
    clips = _narrowed(campaign.clips.all(), "pk", rated)
    return _fetch(clips, clip=("id", int), video=("name", object), video_seconds=("seconds", float))


def _narrowed(rows: QuerySet[Row], field: str, values: Codes) -> QuerySet[Row]:
    """To those with these values, if they are few. A subquery on the ratings would not do, since
    an assessor may have been erased since those were read."""
    distinct = pd.unique(values).tolist()
    return rows.filter(**{f"{field}__in": distinct}) if 0 < len(distinct) <= FEW_VALUES else rows


def _fetch(rows: QuerySet[Any], **columns: tuple[str, type]) -> Table:
    """Each column from a field, as a type. The ORM's row handling would take most of the time."""
    query = rows.values_list(*(field for field, _ in columns.values())).query
    with connection.cursor() as cursor:
        cursor.execute(*query.sql_with_params())
        table = np.fromiter(cursor.cursor, [(name, kind) for name, (_, kind) in columns.items()])
    return {name: _compact(table[name]) for name in columns}


def _compact(column: NDArray[Any]) -> Any:
    """Text becomes categories, since a few names repeat over all rows."""
    return _categories(*pd.factorize(column)) if column.dtype == object else column.copy()


def _categories(codes: Codes, names: Iterable[str]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, pd.Index(list(names)), validate=False)


def _take(table: Table, rows: Codes) -> Table:
    return {name: column.take(rows) for name, column in table.items()}


def _join(table: Table, other: Table, key: str) -> Table:
    """The rows that have a match in `other`, with its columns."""
    places = pd.Index(other[key]).get_indexer(table[key])
    if (places < 0).any():
        table, places = _take(table, np.flatnonzero(places >= 0)), places[places >= 0]
    return table | _take(other, places)


def _item_ids(table: Table) -> ExtensionArray:
    hit, position = (pa.array(table[name]).cast(pa.string()) for name in ("hit", "position"))
    ids: pd.Series[str] = binary_join_element_wise("h", hit, "i", position, "").to_pandas()
    return ids.array


def _credit(table: Table, campaign: Campaign) -> Table:
    """Turn the JSON list in `system` into a row for each. Controls get a name of their own."""
    # Under a system's name, a degraded caption would be paired with that system's rating.
    shown = campaign.shown_systems
    source = (
        f"{shown[campaign.anchor]} (anchor)" if campaign.anchor else human_name([*shown.values()])
    )
    lists = table["system"]
    names = [[shown[name] for name in json.loads(text)] or [source] for text in lists.categories]
    sizes = np.array([len(own) for own in names], np.intp)
    starts, each = np.cumsum(sizes) - sizes, sizes[lists.codes]
    rows = np.repeat(np.arange(len(each)), each)
    turn = np.arange(len(rows)) - (np.cumsum(each) - each)[rows]
    credited = pd.Categorical([*chain(*names)]).take(starts[lists.codes][rows] + turn)
    return (table if len(rows) == len(each) else _take(table, rows)) | {"system": credited}
