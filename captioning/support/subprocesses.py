"""Child processes that never outlive their parent, even when it is killed outright."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.utils.module_loading import import_string

from captioning.support.garbage import without_collection
from captioning.support.scratch import own_scratch


@contextmanager
def holding_ctrl_c() -> Iterator[None]:
    """SIGINT waits meanwhile, also in a child started here, which cannot yet ignore it."""
    if sys.platform == "win32":
        yield
        return
    # The first child would start the tracker, which lets the signal through again.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@holding_ctrl_c()
def start_child(function: str, *arguments: object) -> BaseProcess:
    """Call the function at a dotted path in a fresh interpreter, with Django set up."""
    # A fork would share the parent's database connections, and whatever it has imported.
    child = multiprocessing.get_context("spawn").Process(
        target=call_in_child, args=(function, *arguments)
    )
    child.start()
    return child


def call_in_child(function: str, *arguments: object) -> Any:
    return load_in_child(function)(*arguments)


@without_collection()
def load_in_child(path: str) -> Any:
    """A child's first act: tie itself to its parent, set Django up, and import its task."""
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # Ctrl-C reaches every process of a terminal. The parent decides what stops, and when.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    django.setup()
    lifetime = ExitStack()
    lifetime.enter_context(own_scratch())
    atexit.register(lifetime.close)
    return import_string(path)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    # Exit with no clean-up: everything stored must survive a kill in any case.
    os._exit(1)
