"""Asking a model from the terminal."""

import os
import sys

import django
from django.apps import apps

from captioning.prompted.asking import Asker, Due
from captioning.support.memo import Memo
from dacap.home.folder import prepare_home
from dacap.management.command import DacapCommand


def home_memo() -> Memo:
    """It opens the home, for a command that otherwise does without."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dacap.settings")
    if not apps.ready:
        django.setup()
        prepare_home()
    from captioning.models import StoredMemo

    return StoredMemo()


def asker_for(command: DacapCommand, yes: bool) -> Asker:
    """A person is asked before any request is sent. A script is only told their number."""

    def confirm(due: Due) -> None:
        if due.requests and not yes and sys.stdin.isatty():
            command.confirm(due.statement, yes=False)
        else:
            command.note(due.statement)

    return Asker(home_memo(), confirm)
