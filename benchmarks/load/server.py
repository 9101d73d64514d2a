"""A real `dacap serve`, to be loaded and killed."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

DACAP = [sys.executable, str(Path(__file__).resolve().parents[2] / "manage.py")]


class Server:
    def __init__(self, environment: Mapping[str, str], *options: str) -> None:
        self.environment, self.options = environment, options
        self.port = 0

    def start(self) -> None:
        """Returns once it answers: on any free port the first time, and then on the same one."""
        self.process = subprocess.Popen(
            [*DACAP, "serve", "--port", str(self.port), *self.options],
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        assert self.process.stdout is not None
        if not (greeting := self.process.stdout.readline()):
            raise RuntimeError(f"dacap serve ended with status {self.process.wait()}")
        self.address = greeting.split()[3].rstrip(",")
        self.port = int(self.address.rpartition(":")[2])

    def kill(self, children: bool = True) -> None:
        with suppress(ProcessLookupError):
            (os.killpg if children else os.kill)(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def family(self) -> list[int]:
        """The ids of its living processes. Linux only."""
        return list(self._stats())

    def cpu_seconds(self) -> float:
        ticks = sum(sum(map(int, stat[11:15])) for stat in self._stats().values())
        return ticks / os.sysconf("SC_CLK_TCK")

    def _stats(self) -> dict[int, list[str]]:
        found = {}
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                stat = path.read_text().rpartition(") ")[2].split()
                if int(stat[2]) == self.process.pid and stat[0] != "Z":
                    found[int(path.parent.name)] = stat
        return found

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
