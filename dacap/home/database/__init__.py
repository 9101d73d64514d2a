"""The database's settings: SQLite in the home, or what DATABASE_URL names."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url

from captioning.errors import UserError


def database_from(url: str, home: Path) -> dict[str, Any]:
    if not url:
        return _sqlite(home / "dacap.sqlite3")
    hint = "DATABASE_URL should look like postgres://USER:PASSWORD@HOST/NAME."
    try:
        given = dict(dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True))
    except ValueError:
        raise UserError(hint) from None
    if given["ENGINE"] == "django.db.backends.sqlite3" and given["NAME"] != ":memory:":
        return _sqlite(Path(str(given["NAME"])))
    if given["ENGINE"] != "django.db.backends.postgresql":
        raise UserError(hint)
    if not find_spec("psycopg"):
        raise UserError("PostgreSQL needs `pip install '.[postgres]'`, run in dacap's source.")
    return given


def _sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "dacap.home.database",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Full sync puts a rating on disk before it is acknowledged; macOS needs fullfsync too.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON",
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
        },
        "TEST": {"NAME": path.with_name("test.sqlite3")},
    }
