"""What all of dacap's commands share: the home, short errors, and progress on standard error."""

import json
import os
import sys
import time
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from captioning.errors import UserError
from captioning.support.without_torch import explaining_missing_torch
from dacap.home.folder import prepare_home


@contextmanager
def reporting_mistakes() -> Iterator[None]:
    """End the process with a line on standard error in place of a traceback."""
    try:
        with explaining_missing_torch():
            yield
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would complain again on its last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (UserError, CommandError) as error:
        sys.exit(f"dacap: {error}")
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        sys.exit(f"dacap: {error.strerror or error}{place}")
    except OperationalError as error:
        sys.exit(f"dacap: the database failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


class DacapCommand(BaseCommand):
    needs_home = True
    requires_system_checks = []  # noqa: RUF012
    suppressed_base_arguments = {  # noqa: RUF012
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
    _stage = ""
    _reported_at = 0.0

    def run_from_argv(self, argv: list[str]) -> None:
        with reporting_mistakes():
            super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> Any:
        if not self.needs_home:
            return super().execute(*args, **options)
        prepare_home()
        from captioning.support.scratch import own_scratch
        from dacap.home.tidying import tidy_up

        with own_scratch():
            output = super().execute(*args, **options)
        tidy_up()
        return output

    def note(self, *messages: str) -> None:
        """Tell the user something without touching the command's output."""
        for message in messages:
            self.stderr.write(message, style_func=str)

    def progress(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._stage or done == total or now - self._reported_at > 5:
            self._stage, self._reported_at = stage, now
            self.note(f"{stage}: {done:,}/{total:,}")

    def confirm(self, question: str, yes: bool) -> None:
        """Go on only with the user's word, given here or beforehand by --yes."""
        if yes:
            return
        self.stderr.write(f"{question} [y/N] ", style_func=str, ending="")
        self.stderr.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError("Nothing was done. Answer y, or pass --yes.")

    def print_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, indent=1, allow_nan=False))


def positive(text: str) -> int:
    """An option's type: a whole number from 1."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def seed(text: str) -> int:
    """An option's type: a seed that numpy, torch and both databases accept."""
    if not text.isdecimal() or int(text) >= 2**31:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**31 - 1}")
    return int(text)
