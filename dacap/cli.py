"""The `dacap` command. It imports a command's module only when that command runs."""

import atexit
import difflib
import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import cast

from captioning.support.garbage import without_collection
from captioning.version import VERSION

COMMANDS = {
    "Run": {
        "demo": "start a small study with simulated assessors",
        "serve": "serve the pages and the API, with a job worker",
        "worker": "run background jobs",
        "login": "print a link that signs a researcher in",
        "members": "share a dataset with colleagues, by link",
        "backup": "save everything in one file, also while serving",
        "restore": "fill an empty home from a backup",
    },
    "Captions": {
        "add": "add videos, references, captions, features or scores to a dataset",
        "split": "divide a dataset into train, validate and test",
        "rename": "rename a dataset, system, feature set, training set or captioner",
        "remove": "delete one of those, or videos, or references",
        "extract": "compute video features",
        "prune": "make a training set with fewer references",
        "train": "train an S2VT or SCN captioner",
        "caption": "caption a dataset or video files",
        "study": "prune three ways, train four captioners and compare them",
    },
    "Ratings": {
        "plan": "size and price a study",
        "campaign": "create, extend, steer and export a campaign",
        "texts": "print what assessors read, to edit or translate",
        "panel": "make a link for a panel that passes an id",
        "codes": "list who finished, with their completion codes",
        "prolific": "recruit and pay on Prolific",
        "mturk": "export, import or publish HITs for MTurk and Turkle",
        "results": "rank a campaign's systems",
        "export": "write its tables, figures, report and release bundle",
        "task": "take runs from teams, and release reports and a leaderboard",
    },
    "From files, with no database": {
        "score": "rank systems from a ratings file",
        "metrics": "score captions against references",
    },
}
WITHOUT_HOME = frozenset({"score", "metrics", "plan"})
# Options with which one of those reads the database after all.
FROM_HOME = ("--dataset", "--pilot")


def usage() -> str:
    lines = ["usage: dacap COMMAND [options]", "", "Which captioning system do people prefer?"]
    for heading, commands in COMMANDS.items():
        lines += ["", heading, *(f"  {name:<10}{text}" for name, text in commands.items())]
    lines += ["", "`dacap COMMAND --help` explains one. `dacap help` adds Django's own commands."]
    return "\n".join(lines)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Windows writes to a file or pipe in its code page, which lacks most scripts.
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="backslashreplace")
    # What torch cannot do on Apple's GPU, it then does on the CPU. It reads this on import.
    os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
    argv = ["dacap", *sys.argv[1:]]
    name = argv[1] if len(argv) > 1 else "--help"
    if name in ("score", "plan"):
        tune_for_one_calculation()
    if name in ("-h", "--help"):
        print(usage())
    elif name == "--version":
        print(VERSION)
    elif name in WITHOUT_HOME and not any(word.startswith(FROM_HOME) for word in argv):
        import_module(f"dacap.management.commands.{name}").Command().run_from_argv(argv)
    else:
        run_with_django(argv)


def tune_for_one_calculation() -> None:
    """For commands that make many objects and arrays, leave no tensors in cycles, and then end."""
    # Looking through the objects, as they go and again on the way out, takes a third of the time.
    gc.disable()
    atexit.register(gc.freeze)
    # Once it has freed a block this large, glibc reuses arrays' memory in place of returning it to
    # the system after every step, which takes a fifth of a large file's time.
    bytes(31 << 20)
    # What the reader frees can then serve those arrays too.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # The matrices are small, and idle threads would spin while the rest is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def run_with_django(argv: list[str]) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dacap.settings")
    import django
    from django.core.management import execute_from_command_line, get_commands

    from dacap.home.folder import make_home, prepare_home
    from dacap.management.command import reporting_mistakes

    name = argv[1]
    with reporting_mistakes():
        with without_collection():
            django.setup()
        known = get_commands()
        if name != "help" and name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"Did you mean `dacap {close[0]}`?" if close else "See `dacap --help`."
            sys.exit(f"There is no command {name!r}. {hint}")
        # dacap's own commands prepare the home themselves, once their options are parsed.
        if name in ("migrate", "makemigrations", "showmigrations", "check"):
            make_home()
        elif known.get(name, "dacap") != "dacap":
            prepare_home()
    execute_from_command_line(argv)
