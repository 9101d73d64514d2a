#!/usr/bin/env python3
"""Install dacap into .venv, then run its demo or its tests.

python3 run.py [--port 8000]          the demo
python3 run.py test [PYTEST OPTIONS]  the tests
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirements: str) -> None:
    """Install, unless that was done since the lists of packages last changed."""
    lists = ("requirements.txt", requirements, "pyproject.toml")
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in lists)).hexdigest()
    stamp = VENV / f"{requirements}.installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {VENV}. The first time takes a few minutes.", file=sys.stderr)
    if not any(VENV.glob("*.installed")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    # On an older system, an older wheel is better than a newer version that must be compiled.
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--prefer-binary"]
    if subprocess.call([*pip, "-r", requirements, "--editable", "."], cwd=ROOT):
        sys.exit("The install failed; pip's reason is above.")
    stamp.write_text(wanted)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("dacap needs Python 3.11 or newer.")
    arguments = sys.argv[1:]
    if arguments[:1] == ["test"]:
        install("requirements-dev.txt")
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", *arguments[1:]]
    else:
        install("requirements.txt")
        command = [str(PYTHON), "-m", "dacap", "demo", *arguments]
    if os.name == "nt":
        # Ctrl-C reaches dacap too. Interrupted here, `call` would kill it before it had stopped.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main()
