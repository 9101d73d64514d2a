"""Saving ratings. A request may be repeated at any time, and stores its rating once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import groupby
from typing import Any, Literal, NamedTuple, TypedDict

from django.db import connection, transaction
from django.utils import timezone

from assessment.collection.group_commit import commit
from assessment.collection.tallies import may_take_up_again
from assessment.models import Assessor, Assignment, Hit, Item, Rating
from assessment.models.campaigns import ENDED
from assessment.models.locking import locked
from captioning.errors import UserError, count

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


@dataclass(frozen=True)
class Answer:
    """One screen's: a score from 0 to 100, or one for each slot, or `None` if it would not play."""

    score: int | Sequence[int] | None
    seconds_played: float | None = None
    changes: int = 0

    def __post_init__(self) -> None:
        for score in self._given() if self.score is not None else ():
            if type(score) is not int or not 0 <= score <= 100:
                raise UserError(f"A score is a whole number from 0 to 100, not {score!r}.")
        if self.seconds_played is not None and not 0 <= self.seconds_played <= 1e6:
            raise UserError(f"{self.seconds_played!r} is not a time in seconds.")

    def _given(self) -> list[Any]:
        return (
            list(self.score)
            if isinstance(self.score, list | tuple) and self.score
            else [self.score]
        )

    def for_slots(self, slots: int) -> list[int | None]:
        scores = [None] * slots if self.score is None else self._given()
        if len(scores) != slots:
            raise UserError(f"This screen takes {count(slots, 'score')}, not {len(scores):,}.")
        return scores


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
    items: list[int]  # by slot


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
    ratings = _ratings(place.assignment, place.items, answer, place.seconds, place.min_watch)
    if position == place.answered + 1:
        if late:
            raise OutOfTurn("This study has ended.", "ended")
        expires_at = now + timedelta(minutes=place.idle_minutes)
        store = partial(_store, ratings, position, expires_at, now if last else None)
        if _store_late(place.assignment, store) if place.nearly_expired else commit(store):
            return Saved(last)
    if answer.changes:
        _change(ratings, position, allowed=not last and not late)
    stored = Rating.objects.filter(assignment=place.assignment, item__in=place.items)
    sent = {rating.item_id: rating.score for rating in ratings}
    overtaken = dict(stored.values_list("item", "score")) != sent
    return Saved(last or place.answered == place.screens, overtaken)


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
                clip.seconds, campaign.state, campaign.idle_minutes, a.min_watch, item.id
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
            return Place._make([*rows[0][:-1], [row[-1] for row in rows]])
    raise UnknownItem("There is no such item.")


def _store(
    ratings: Sequence[Rating], position: int, expires_at: datetime, finished_at: datetime | None
) -> bool:
    with connection.cursor() as cursor:
        # Of two requests at once, only one moves the counter, and only that one inserts.
        cursor.execute(
            """UPDATE assessment_assignment SET answered = %s, expires_at = %s, finished_at = %s
            WHERE id = %s AND answered = %s""",
            [
                position,
                _stored(expires_at),
                _stored(finished_at),
                ratings[0].assignment_id,
                position - 1,
            ],
        )
        if not cursor.rowcount:
            return False
        cursor.executemany(
            """INSERT INTO assessment_rating
                (assignment_id, item_id, question, score, seconds_played, too_fast, changes,
                saved_at)
            VALUES (%s, %s, %s, %s, %s, %s, %s, %s)""",
            [
                [
                    rating.assignment_id,
                    rating.item_id,
                    rating.question,
                    rating.score,
                    rating.seconds_played,
                    rating.too_fast,
                    rating.changes,
                    _stored(rating.saved_at),
                ]
                for rating in ratings
            ],
        )
    return True


def _stored(time: datetime | None) -> str | None:
    return connection.ops.adapt_datetimefield_value(time)


@transaction.atomic
def _change(ratings: Sequence[Rating], position: int, allowed: bool) -> None:
    """Apply a change to the last screen. A repeated or older request does nothing."""
    first = ratings[0]
    # Locked, so that two changes cannot interleave and the next screen cannot overtake this.
    assignment = Assignment.objects.select_for_update().filter(pk=first.assignment_id).first()
    older = Rating.objects.filter(assignment=first.assignment_id, changes__lt=first.changes)
    if not older.filter(item=first.item_id).exists():
        return
    if not allowed or _still_there(assignment).answered != position:
        raise OutOfTurn("Only the last rating of an unfinished HIT can be changed.")
    for rating in ratings:
        older.filter(item=rating.item_id).update(
            score=rating.score,
            seconds_played=rating.seconds_played,
            too_fast=rating.too_fast,
            changes=rating.changes,
        )


def _ratings(
    assignment: int,
    items: Sequence[int],
    answer: Answer,
    video_seconds: float | None,
    min_watch: float | None,
) -> list[Rating]:
    needed = min((limit for limit in (video_seconds, min_watch) if limit is not None), default=0)
    played = answer.seconds_played
    hasty = played is not None and played < needed - WATCH_TOLERANCE_SECONDS
    return [
        Rating(
            assignment_id=assignment,
            item_id=item,
            score=score,
            seconds_played=played,
            too_fast=hasty and score is not None,
            changes=answer.changes,
        )
        for item, score in zip(items, answer.for_slots(len(items)), strict=True)
    ]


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
    rows = left.values_list("screen", "clip__seconds", "id")
    Rating.objects.bulk_create(
        rating
        for (screen, seconds), own in groupby(rows, lambda row: row[:2])
        for rating in _ratings(
            assignment.pk,
            [pk for *_, pk in own],
            answers[screen - 1],
            seconds,
            assignment.min_watch,
        )
    )
    assignment.answered, assignment.finished_at = hit.screens, finished
    assignment.claimed_at = min(assignment.claimed_at, started)
    assignment.save(update_fields=["answered", "claimed_at", "finished_at"])
    return True
