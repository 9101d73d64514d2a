"""How long work tells a terminal or a job row where it stands."""

from collections.abc import Callable

# Called with (stage, done, total). It may raise to cancel the work.
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """Report to nobody."""
