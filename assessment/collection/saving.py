"""Saving ratings. A request may be repeated at any time, and stores its rating once."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import groupby
from typing import Literal, NamedTuple, TypedDict

from django.db import connection, transaction
from django.utils import timezone

from assessment.collection.answers import Answer as Answer
from assessment.collection.group_commit import commit
from assessment.collection.tallies import may_take_up_again
from assessment.models import Assessor, Assignment, Hit, Item, Mark, Rating
from assessment.models.campaigns import ENDED
from assessment.models.locking import locked
from captioning.errors import UserError

# Browsers report playing time coarsely, and end a video a frame or two early.
WATCH_TOLERANCE_SECONDS = 0.5
MOST_CHANGES = 10_000
# A claim this near its end could be given away between the look-up and the write.
NEARLY_EXPIRED = timedelta(seconds=30)

Reason = Literal["out_of_turn", "ended", "lapsed"]


class UnknownItem(UserError):
    """No HIT has this token, or the HIT has no such position."""


class OutOfTurn(UserError):
    """The rating cannot be taken now: it skips an item, changes an old one, or comes too late."""

    def __init__(self, message: str, reason: Reason = "out_of_turn") -> None:
        super().__init__(message)
        self.reason = reason


class Place(NamedTuple):
    """All that is needed to judge and store the answer to one screen."""

    assignment: int
    answered: int
    expired: bool
    nearly_expired: bool
    screens: int
    seconds: float | None
    state: str
    idle_minutes: int
    min_watch: float | None
    questions: int
    items: dict[int, str | None]  # by slot: the id, and the text if errors are marked in it


class Rows(NamedTuple):
    """What one screen stores."""

    ratings: list[Rating]
    marks: list[Mark]


class Terms(TypedDict, total=False):
    """What is known of the terms on which a HIT was done elsewhere."""

    reward: Decimal
    min_watch: float | None


class Saved(NamedTuple):
    finished: bool
    # The item already had another score, as from a second device, and that one stands.
    rated_elsewhere: bool = False


def save_rating(token: str, position: int, answer: Answer) -> bool:
    """As `submit_rating`, but it only says whether the HIT is finished."""
    return submit_rating(token, position, answer).finished


def submit_rating(token: str, position: int, answer: Answer) -> Saved:
    """Store the answer to a screen of the assignment with this token, or change the last one.

    When it returns, the rating is committed. A second score for an item is no error, so that any
    request can be repeated: the reply says `rated_elsewhere`, and the page must catch up.
    """
    now = timezone.now()
    place = _look_up(token, position, now)
    if position > place.answered + 1:
        raise OutOfTurn(f"Item {place.answered + 1} has not been rated yet.")
    late = place.state in ENDED and place.expired
    last = position == place.screens
    rows = _rows(
        place.assignment, place.items, place.questions, answer, place.seconds, place.min_watch
    )
    if position == place.answered + 1:
        if late:
            raise OutOfTurn("This study has ended.", "ended")
        expires_at = now + timedelta(minutes=place.idle_minutes)
        store = partial(_store, rows, position, expires_at, now if last else None)
        if _store_late(place.assignment, store) if place.nearly_expired else commit(store):
            return Saved(last)
    if answer.changes:
        _change(rows, position, allowed=not last and not late)
    return Saved(last or place.answered == place.screens, _differ_from_stored(rows, place))


def _differ_from_stored(rows: Rows, place: Place) -> bool:
    own = {"assignment": place.assignment, "item__in": list(place.items)}
    scores = Rating.objects.filter(**own).values_list("item", "question", "score")
    if set(scores) != {(row.item_id, row.question, row.score) for row in rows.ratings}:
        return True
    if not any(place.items.values()):
        return False
    marks = Mark.objects.filter(**own).values_list("item", "start", "end", "severity")
    return set(marks) != {(row.item_id, row.start, row.end, row.severity) for row in rows.marks}


def _store_late(pk: int, store: Callable[[], bool]) -> bool:
    """Under the lock that HITs are offered under, so that no place goes to two people."""
    assignments = Assignment.objects.filter(pk=pk).select_related("hit__campaign")
    campaign = _still_there(assignments.first()).hit.campaign
    with locked(campaign):
        idle = _still_there(assignments.first())
        if idle.expires_at <= timezone.now() and not may_take_up_again(idle, campaign):
            raise OutOfTurn("This HIT was left idle, and has gone to other people.", "lapsed")
        return store()


def _still_there(assignment: Assignment | None) -> Assignment:
    if assignment is None:
        raise UnknownItem("There is no such item.")
    return assignment


# The next two use raw SQL, since the ORM takes ten times longer to build a query than to run it.


def _look_up(token: str, position: int, now: datetime) -> Place:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT a.id, a.answered, a.expires_at <= %s, a.expires_at <= %s, hit.screens,
                clip.seconds, campaign.state, campaign.idle_minutes, a.min_watch,
                campaign.questions, item.id, CASE WHEN campaign.mark_errors THEN item.caption END
            FROM assessment_assignment a
            JOIN assessment_hit hit ON hit.id = a.hit_id
            JOIN assessment_campaign campaign ON campaign.id = hit.campaign_id
            JOIN assessment_item item ON item.hit_id = hit.id AND item.screen = %s
            JOIN assessment_clip clip ON clip.id = item.clip_id
            WHERE a.token = %s ORDER BY item.slot""",
            # No HIT has a position of 0, and a larger number than this could overflow.
            [
                _stored(now),
                _stored(now + NEARLY_EXPIRED),
                position if 0 < position < 2**15 else 0,
                token,
            ],
        )
        if rows := cursor.fetchall():
            *shared, questions, _, _ = rows[0]
            items = {row[-2]: row[-1] for row in rows}
            return Place._make([*shared, len(json.loads(questions)) or 1, items])
    raise UnknownItem("There is no such item.")


def _store(rows: Rows, position: int, expires_at: datetime, finished_at: datetime | None) -> bool:
    with connection.cursor() as cursor:
        # Of two requests at once, only one moves the counter, and only that one inserts.
        cursor.execute(
            """UPDATE assessment_assignment SET answered = %s, expires_at = %s, finished_at = %s
            WHERE id = %s AND answered = %s""",
            [
                position,
                _stored(expires_at),
                _stored(finished_at),
                rows.ratings[0].assignment_id,
                position - 1,
            ],
        )
        if not cursor.rowcount:
            return False
        cursor.executemany(
            """INSERT INTO assessment_rating
                (assignment_id, item_id, question, score, seconds_played, seconds_on_screen,
                too_fast, changes, saved_at)
            VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)""",
            [
                [
                    rating.assignment_id,
                    rating.item_id,
                    rating.question,
                    rating.score,
                    rating.seconds_played,
                    rating.seconds_on_screen,
                    rating.too_fast,
                    rating.changes,
                    _stored(rating.saved_at),
                ]
                for rating in rows.ratings
            ],
        )
    Mark.objects.bulk_create(rows.marks)
    return True


def _stored(time: datetime | None) -> str | None:
    return connection.ops.adapt_datetimefield_value(time)


@transaction.atomic
def _change(rows: Rows, position: int, allowed: bool) -> None:
    """Apply a change to the last screen. A repeated or older request does nothing."""
    first = rows.ratings[0]
    # Locked, so that two changes cannot interleave and the next screen cannot overtake this.
    assignment = Assignment.objects.select_for_update().filter(pk=first.assignment_id).first()
    older = Rating.objects.filter(assignment=first.assignment_id, changes__lt=first.changes)
    if not older.filter(item=first.item_id).exists():
        return
    if not allowed or _still_there(assignment).answered != position:
        raise OutOfTurn("Only the last rating of an unfinished HIT can be changed.")
    for rating in rows.ratings:
        older.filter(item=rating.item_id, question=rating.question).update(
            score=rating.score,
            seconds_played=rating.seconds_played,
            seconds_on_screen=rating.seconds_on_screen,
            too_fast=rating.too_fast,
            changes=rating.changes,
        )
    items = {rating.item_id for rating in rows.ratings}
    Mark.objects.filter(assignment=first.assignment_id, item__in=items).delete()
    Mark.objects.bulk_create(rows.marks)


def _rows(
    assignment: int,
    items: dict[int, str | None],
    questions: int,
    answer: Answer,
    video_seconds: float | None,
    min_watch: float | None,
) -> Rows:
    needed = min((limit for limit in (video_seconds, min_watch) if limit is not None), default=0)
    played = answer.seconds_played
    hasty = played is not None and played < needed - WATCH_TOLERANCE_SECONDS
    ratings = [
        Rating(
            assignment_id=assignment,
            item_id=item,
            question=question,
            score=score,
            seconds_played=played,
            seconds_on_screen=answer.seconds_on_screen,
            too_fast=hasty and score is not None,
            changes=answer.changes,
        )
        for item, scores in zip(items, answer.scores(len(items), questions), strict=True)
        for question, score in enumerate(scores)
    ]
    marks = [
        Mark(assignment_id=assignment, item_id=item, start=start, end=end, severity=str(severity))
        for item, own in zip(items, answer.marks_on(list(items.values())), strict=True)
        for start, end, severity in own
    ]
    return Rows(ratings, marks)


@transaction.atomic
def record_hit(
    assessor: Assessor,
    hit: Hit,
    answers: Sequence[Answer],
    started: datetime,
    finished: datetime,
    terms: Terms | None = None,
) -> bool:
    """Store a whole HIT that was done elsewhere, by default on the campaign's present terms.

    Returns False if it was stored before.
    """
    campaign = assessor.campaign
    terms = terms or {}
    if len(answers) != hit.screens:
        raise UserError(f"{hit} has {hit.screens} screens, but there are {len(answers)} answers.")
    assignment, _ = assessor.assignments.select_for_update().get_or_create(
        assessor=assessor,
        hit=hit,
        defaults={
            "claimed_at": started,
            "expires_at": finished,
            "reward": terms.get("reward", campaign.reward),
            "min_watch": terms.get("min_watch", campaign.min_watch),
        },
    )
    if assignment.finished_at:
        return False
    left = Item.objects.filter(hit=hit, screen__gt=assignment.answered).order_by("position")
    items = left.values_list("screen", "clip__seconds", "id", "caption")
    screens = [
        _rows(
            assignment.pk,
            {pk: text if campaign.mark_errors else None for *_, pk, text in own},
            len(campaign.questions) or 1,
            answers[screen - 1],
            seconds,
            assignment.min_watch,
        )
        for (screen, seconds), own in groupby(items, lambda row: row[:2])
    ]
    Rating.objects.bulk_create(rating for rows in screens for rating in rows.ratings)
    Mark.objects.bulk_create(mark for rows in screens for mark in rows.marks)
    assignment.answered, assignment.finished_at = hit.screens, finished
    assignment.claimed_at = min(assignment.claimed_at, started)
    assignment.save(update_fields=["answered", "claimed_at", "finished_at"])
    return True
