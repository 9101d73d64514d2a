"""Working on the next items in threads, while the caller deals with this one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def ahead(
    work: Callable[[Item], Result], items: Iterable[Item], at_once: int
) -> Iterator[Callable[[], Result]]:
    """For each item in order, a call that gives its result or raises its error.

    At most `at_once` results are held, and with 1 there are no threads.
    """
    if at_once == 1:
        yield from (partial(work, item) for item in items)
        return
    started: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(at_once) as pool:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) == at_once:
                yield started.popleft().result
        yield from (future.result for future in started)
