"""A campaign's items and ratings as data frames, with a row for each system credited."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from django.db import connection
from django.db.models import IntegerField, QuerySet, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray
from pyarrow.compute import binary_join_element_wise

from assessment.method.ranking.caption_scores import human_name
from assessment.method.text.marks import Marked, Tally, tally
from assessment.method.text.words import word_count
from assessment.models import Assignment, Campaign, Clip, Item, Mark, Rating
from captioning.formats.files.spreadsheet import write_csv

RATING_COLUMNS = ["assessor", "hit", "system", "video", "kind", "score"]
RATING_EXTRAS = ["item", "position", "seconds", "video_seconds", "too_fast"]
SCREEN_COLUMNS = ["round", "screen", "slot"]
# Up to this many ratings, as when one assessor is reviewed, only the rated clips are read.
FEW_RATINGS = 900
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
    frame = _fetch(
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
    frame["item"] = _item_ids(frame)
    frame = _credit(frame, campaign)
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
    frame = ratings.merge(owners, on="assignment").merge(_clips(campaign, ratings), on="clip")
    order = [frame[name] for name in ("question", "position", "assignment") if name in frame]
    frame = frame.iloc[np.lexsort(order)]
    if frame["screen_seconds"].isna().all():
        optional.remove("screen_seconds")
    if "question" in optional:
        frame = _with_questions(frame, campaign)
    if "words" in optional:
        frame = _with_texts(frame.rename(columns={"words": "item_id"}), campaign, rows)
    frame = frame.assign(item=_item_ids(frame), hit=frame["hit"].astype("category").map(str))
    return _credit(frame, campaign)[RATING_COLUMNS + RATING_EXTRAS + optional]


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


def _with_questions(frame: pd.DataFrame, campaign: Campaign) -> pd.DataFrame:
    asked, number = campaign.asked, frame["question"].to_numpy()
    turned = np.array([question.direction == "lower" for question in asked])[number]
    return frame.assign(
        slider=frame["score"],
        score=np.where(turned, 100 - frame["score"], frame["score"]),
        question=pd.Categorical.from_codes(number, pd.Index([one.name for one in asked])),
        measures=pd.Categorical(np.array([one.measures for one in asked])[number]),
    )


def _with_texts(frame: pd.DataFrame, campaign: Campaign, rows: QuerySet[Rating]) -> pd.DataFrame:
    """The length of each text and, with marking, the tally of its marks."""
    items = Item.objects.filter(pk__in=rows.values("item"))
    texts = {
        pk: (campaign.display(caption), planted)
        for pk, caption, planted in items.values_list("pk", "caption", "planted")
    }
    frame = frame.assign(words=frame["item_id"].map({pk: word_count(texts[pk][0]) for pk in texts}))
    if not campaign.mark_errors:
        return frame
    marks = defaultdict(list)
    made = Mark.objects.filter(assignment__in=rows.values("assignment"))
    for assignment, item, *mark in made.values_list("assignment", "item", *Marked._fields):
        marks[assignment, item].append(Marked(*mark))
    pairs = list(zip(frame["assignment"].tolist(), frame["item_id"].tolist(), strict=True))
    tallies = {
        (assignment, pk): tally(texts[pk][0], marks[assignment, pk], texts[pk][1])
        for assignment, pk in set(pairs)
    }
    counts = np.array([tallies[pair] for pair in pairs], int).reshape(-1, len(Tally._fields))
    return frame.assign(**dict(zip(Tally._fields, counts.T, strict=True)))


def _clips(campaign: Campaign, ratings: pd.DataFrame) -> pd.DataFrame:
    """A separate query: a clip's row is long, and a join to every rating triples the time."""
    clips = campaign.clips.all()
    if 0 < len(ratings) <= FEW_RATINGS:
        clips = Clip.objects.filter(pk__in=ratings["clip"].unique().tolist())
    return _fetch(clips, clip=("id", int), video=("name", object), video_seconds=("seconds", float))


def _fetch(rows: QuerySet[Any], **columns: tuple[str, type]) -> pd.DataFrame:
    """Each column from a field, as a type. The ORM's row handling would take most of the time."""
    query = rows.values_list(*(field for field, _ in columns.values())).query
    with connection.cursor() as cursor:
        cursor.execute(*query.sql_with_params())
        table = np.fromiter(cursor.cursor, [(name, kind) for name, (_, kind) in columns.items()])
    return pd.DataFrame({name: _compact(table[name]) for name in columns})


def _compact(column: NDArray[Any]) -> Any:
    """Text becomes categories, since a few names repeat over all rows."""
    if column.dtype != object:
        return column
    codes, texts = pd.factorize(column)
    return pd.Categorical.from_codes(codes, pd.Index(texts))


def _item_ids(frame: pd.DataFrame) -> ExtensionArray:
    hit, position = (pa.array(frame[name]).cast(pa.string()) for name in ("hit", "position"))
    ids: pd.Series[str] = binary_join_element_wise("h", hit, "i", position, "").to_pandas()
    return ids.array


def _credit(frame: pd.DataFrame, campaign: Campaign) -> pd.DataFrame:
    """Turn the JSON list in `system` into a row for each. Controls get a name of their own."""
    # Under a system's name, a degraded caption would be paired with that system's rating.
    shown = campaign.shown_systems
    source = (
        f"{shown[campaign.anchor]} (anchor)" if campaign.anchor else human_name([*shown.values()])
    )
    lists = frame["system"].cat
    credited = ([shown[name] for name in json.loads(text)] for text in lists.categories)
    names = pd.Series([own or [source] for own in credited], dtype=object)
    credits = names.explode().astype("category").rename("system")
    frame = frame.assign(system=lists.codes.astype(int)).rename(columns={"system": "list"})
    return frame.join(credits, on="list").reset_index(drop=True)
