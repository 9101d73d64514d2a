"""Every table as lines of JSON, which either kind of database can write and read."""

import base64
import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import islice
from typing import IO

from django.apps import apps
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from captioning.errors import UserError

Migration = tuple[str, str]

BATCH = 500
TOO_NEW = "The backup comes from a newer dacap. Upgrade this one, then restore it."


def saved_models(registry: Apps = apps) -> list[type[Model]]:
    """Sessions are left out: a restored copy has a secret of its own."""
    models = registry.get_models(include_auto_created=True)
    return [m for m in models if not m._meta.proxy and m._meta.app_label != "sessions"]


def applied_migrations() -> list[Migration]:
    return sorted(MigrationRecorder(connection).applied_migrations())


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as of one moment, while others write. `atomic` would lock SQLite."""
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def write_table(model: type[Model], file: IO[bytes]) -> int:
    """A line of column names, then lines that each hold some rows. Returns the count of rows."""
    names = [field.attname for field in model._meta.concrete_fields]
    file.write(json.dumps(names).encode() + b"\n")
    rows = model._base_manager.order_by("pk").values_list(*names).iterator(BATCH)
    written = 0
    while batch := list(islice(rows, BATCH)):
        file.write(json.dumps(batch, default=_as_text).encode() + b"\n")
        written += len(batch)
    return written


def _as_text(value: object) -> str:
    """In the forms that each field's `to_python` reads back."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else str(value)


def rebuild_schema(migrations: Collection[Migration]) -> list[type[Model]]:
    """Replace the tables with empty ones, as these migrations left them. Returns their models."""
    present = set(connection.introspection.table_names())
    own = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    with connection.schema_editor() as editor:
        for table in present & (own | {"django_migrations"}):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if set(migrations) - set(graph.nodes):
        raise UserError(TOO_NEW)
    whole = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
    plan = [step for step in whole if (step[0].app_label, step[0].name) in migrations]
    return saved_models(executor.migrate([], plan).apps)


def read_table(model: type[Model], lines: Iterable[bytes]) -> None:
    """Insert rows as they were. The ORM would give them new dates."""
    batches = map(json.loads, lines)
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in next(batches)]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({marks})"
    with connection.cursor() as cursor:
        database = cursor.db
        for batch in batches:
            rows = [
                [
                    field.get_db_prep_save(field.to_python(value), database)
                    for field, value in zip(fields, row, strict=True)
                ]
                for row in batch
            ]
            cursor.executemany(insert, rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)
