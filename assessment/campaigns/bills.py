"""Stating a cost, and having it agreed to, before it is incurred."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from captioning.errors import UserError


@dataclass(frozen=True)
class Bill:
    # Says what would be done, and states the total.
    question: str
    total: Decimal
    # What it pays for, so that a confirmation cannot be used for anything else.
    covers: Sequence[str]
    # A wasteful bill needs confirming even by a script, which is otherwise only told the cost.
    wasteful: bool = False

    @property
    def key(self) -> str:
        return hashlib.sha256("\n".join([self.question, *self.covers]).encode()).hexdigest()[:16]


# Shown the bill before any money moves. It raises to say no.
Confirm = Callable[[Bill], None]


class Unconfirmed(UserError):
    def __init__(self, bill: Bill) -> None:
        super().__init__(bill.question)
        self.bill = bill


def agreed_to(key: str, always_ask: bool = True) -> Confirm:
    """For pages and the API, which show a bill in one request and pay it in the next."""

    def confirm(bill: Bill) -> None:
        if key != bill.key and (always_ask or key or bill.wasteful):
            raise Unconfirmed(bill)

    return confirm
