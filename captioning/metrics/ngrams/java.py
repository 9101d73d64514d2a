"""Running the two Java programs that come with pycocoevalcap."""

import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from captioning.errors import UserError

# A decimal-comma locale breaks METEOR's numbers, and the JVM's warnings must stay off stdout.
OPTIONS = (
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+DisplayVMOutputToStderr",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
)
SECONDS_TO_ANSWER = 300.0


class JavaError(UserError):
    """Java is missing, failed or hung."""


def java_available() -> bool:
    return _java() is not None


def _java() -> str | None:
    home = os.environ.get("JAVA_HOME")
    return shutil.which("java") or (shutil.which("java", path=Path(home, "bin")) if home else None)


def jar(name: str) -> str:
    """The path of a file inside pycocoevalcap."""
    package = find_spec("pycocoevalcap")
    if package is None or not package.submodule_search_locations:
        raise JavaError("pycocoevalcap, which holds the Java programs, is not installed.")
    return str(Path(next(iter(package.submodule_search_locations)), name))


class Jvm:
    """A Java program that answers each line with a line. It ends when its input is closed,
    so it does not outlive even a parent that is killed."""

    def __init__(self, arguments: Sequence[str], seconds: float = SECONDS_TO_ANSWER) -> None:
        java = _java()
        if java is None:
            raise JavaError("Java is not installed: there is no `java` on PATH or in JAVA_HOME.")
        self.seconds = seconds
        self._timed_out = False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self.process = subprocess.Popen(
                [java, *OPTIONS, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
            )
        except OSError as error:
            self._errors.close()
            raise JavaError(f"Java could not start: {error}") from error
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout

    def ask(self, lines: Sequence[str], *, last: bool = False) -> list[str]:
        """Send lines and read as many, within the time limit. `last` also ends the input."""
        # Writing in this thread would block once both pipes are full.
        writer = threading.Thread(target=self._write, args=(lines, last), daemon=True)
        watchdog = threading.Timer(self.seconds, self._time_out)
        watchdog.daemon = True
        writer.start()
        watchdog.start()
        try:
            answers = [self._output.readline() for _ in lines]
            if not all(answers) or (last and (self._output.read().strip() or self.process.wait())):
                raise self._failure(answers[0])
        except BaseException:
            # Unread answers would be taken for those of the next question.
            self.close()
            raise
        finally:
            watchdog.cancel()
        return [answer.decode(errors="replace").rstrip("\r\n") for answer in answers]

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        for stream in (self._input, self._output, self._errors):
            with suppress(OSError):
                stream.close()

    def _write(self, lines: Sequence[str], last: bool) -> None:
        # If the program has died, the reader finds out and says why.
        with suppress(OSError, ValueError):
            self._input.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))
            self._input.flush()
            if last:
                self._input.close()

    def _time_out(self) -> None:
        self._timed_out = True
        self.process.kill()

    def _failure(self, output: bytes) -> JavaError:
        if self._timed_out:
            return JavaError(f"Java gave no answer in {self.seconds:g} seconds, and was stopped.")
        self._errors.seek(0)
        said = (self._errors.read(2000) or output).decode(errors="replace")
        return JavaError(f"Java failed: {' '.join(said.split())[:300] or 'it gave no reason'}")
