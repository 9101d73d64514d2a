import re
from collections.abc import Iterable


class UserError(ValueError):
    """A mistake that the user can mend. Its message is shown as it is, with no traceback."""


def without_flags(message: str) -> str:
    """Messages also serve the command line, whose options mean nothing on a page or in the API."""
    return re.sub(r" \(--[a-z][a-z -]*\)", "", message)


def name_some(names: Iterable[object], most: int = 5) -> str:
    """List names for a message: 'a, b, c and 4 more'."""
    listed = [str(name) for name in names]
    rest = len(listed) - most
    return ", ".join(listed[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def count(number: int, noun: str, plural: str = "") -> str:
    """Count things for a message: '1 video', '1,200 videos'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
