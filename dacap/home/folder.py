"""The folder that holds an instance's database, files and secret."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from captioning.errors import UserError


def home() -> Path:
    return Path(os.environ.get("DACAP_HOME") or user_data_path("dacap")).expanduser().resolve()


def make_home() -> None:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)


@cache
def secret_key() -> str:
    from filelock import FileLock

    make_home()
    path = home() / "secret-key"
    with FileLock(home() / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def remember_address(url: str) -> None:
    # A full disk must not keep the server from saying where it is.
    with suppress(OSError):
        (home() / "address").write_text(url)


def served_address() -> str:
    """Where this home was last served, so that commands print links that work."""
    with suppress(OSError):
        if url := (home() / "address").read_text():
            return url
    return "http://127.0.0.1:8000"


@contextmanager
def migrating() -> Iterator[None]:
    """Keep other commands from changing the tables: two may start together on a new home."""
    from filelock import FileLock

    make_home()
    with FileLock(home() / "migrate.lock"):
        yield


def prepare_home() -> None:
    """Make the home, and bring its database up to this version."""
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from dacap.home.checks import refuse_bad_settings

    refuse_bad_settings()
    with migrating():
        executor = MigrationExecutor(connection)
        graph = executor.loader.graph
        unknown = executor.loader.applied_migrations.keys() - graph.nodes.keys()
        if any(app in ("captioning", "assessment") for app, _ in unknown):
            raise UserError("A newer dacap has used this database. Upgrade this one to open it.")
        if executor.migration_plan(graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
