"""What to say on a machine that has no torch, such as an Intel Mac."""

from collections.abc import Iterator
from contextlib import contextmanager

from captioning.errors import UserError


class NoTorch(UserError):
    pass


@contextmanager
def explaining_missing_torch() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "transformers"):
            raise
        raise NoTorch(
            f"This needs {error.name}, which is not installed. On an Intel Mac it cannot be, so "
            "train, caption, extract pretrained features and compute STS, WMD, Match and Facts on "
            "another machine. Rating, ranking, endpoints and the other metrics work here."
        ) from error
