"""A whole instance in one zip: a manifest, the tables, and the stored files."""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.apps import apps
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, connection, transaction
from django.utils import timezone

from captioning.errors import UserError, count
from captioning.support.progress import Progress, silent
from captioning.support.storage import is_local, stored_names
from captioning.version import VERSION
from dacap.home.backup import tables
from dacap.home.folder import home, migrating, prepare_home

FORMAT = 1
MANIFEST = "dacap.json"
FILES = "files/"


def back_up(target: Path, replace: bool = False, progress: Progress = silent) -> str:
    """Write a backup, whole or not at all, without holding up a server. Returns a summary."""
    if target.exists() and not replace:
        raise UserError(f"{target} exists. Choose another name, or replace it (--replace).")
    if not target.parent.is_dir():
        raise UserError(f"There is no folder {target.parent}.")
    if is_local() and target.resolve().is_relative_to(default_storage.path("")):
        raise UserError("A backup cannot go among the files that it saves.")
    # Only its owner can read a file made this way. It holds API tokens and panel ids.
    handle, partial = tempfile.mkstemp(".partial", f"{target.name}.", target.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                manifest = _write_tables(archive)
                # A file is stored before its row, so all that the tables name are there by now.
                manifest["files"] = _write_files(archive, progress)
                archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
            file.flush()
            os.fsync(handle)
        Path(partial).replace(target)
    finally:
        Path(partial).unlink(missing_ok=True)
    return _summary(manifest)


def _write_tables(archive: ZipFile) -> dict[str, Any]:
    rows = {}
    with tables.snapshot():
        migrations = tables.applied_migrations()
        for model in tables.saved_models():
            table = model._meta.db_table
            with archive.open(f"tables/{table}.jsonl", "w", force_zip64=True) as file:
                rows[table] = tables.write_table(model, file)
    made = timezone.now().isoformat()
    return {
        "format": FORMAT,
        "version": VERSION,
        "made": made,
        "migrations": migrations,
        "rows": rows,
    }


def _write_files(archive: ZipFile, progress: Progress) -> int:
    names, written = list(stored_names("")), 0
    for done, name in enumerate(names, 1):
        # A job may have removed it since, as it does each checkpoint but the last.
        with (
            suppress(FileNotFoundError),
            default_storage.open(name) as stored,
            archive.open(ZipInfo(FILES + name), "w", force_zip64=True) as file,
        ):
            shutil.copyfileobj(stored, file)
            written += 1
        progress("Saving files", done, len(names))
    return written


def _summary(manifest: Mapping[str, Any]) -> str:
    shown = ("captioning_dataset", "assessment_campaign", "assessment_rating")
    counts = [count(manifest["rows"][table], table.partition("_")[2]) for table in shown]
    return f"{', '.join(counts)} and {count(manifest['files'], 'file')}"


def restore(source: Path, progress: Progress = silent) -> str:
    """Fill an empty home from a backup of this version or an older one. Returns a summary."""
    prepare_home()
    try:
        with ZipFile(source) as archive, migrating():
            manifest = _read_manifest(archive)
            _refuse_used_home()
            _restore(archive, manifest, progress)
    except (BadZipFile, EOFError, KeyError, SuspiciousFileOperation, zlib.error) as error:
        raise UserError(f"{source} is damaged, or is not a dacap backup: {error}") from error
    except (DataError, IntegrityError) as error:
        raise UserError(f"This database refuses a row of {source}: {error}") from error
    prepare_home()
    return _summary(manifest)


def _read_manifest(archive: ZipFile) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise UserError(tables.TOO_NEW)
    return manifest


def _refuse_used_home() -> None:
    """The account that `dacap serve` makes does not count until someone has used it."""
    own = [m for app in ("captioning", "assessment") for m in apps.get_app_config(app).get_models()]
    used = User.objects.exclude(last_login=None, password__startswith=UNUSABLE_PASSWORD_PREFIX)
    if used.exists() or any(model._base_manager.exists() for model in own):
        raise UserError(
            f"The home {home()} is not empty, and nothing in it was changed. Point DACAP_HOME "
            "at a new folder (and DATABASE_URL, if it is set, at a new database)."
        )


def _restore(archive: ZipFile, manifest: Mapping[str, Any], progress: Progress) -> None:
    added: list[str] = []
    try:
        # SQLite changes tables within a transaction only if its checks were off beforehand.
        with connection.constraint_checks_disabled(), transaction.atomic():
            models = tables.rebuild_schema({(app, name) for app, name in manifest["migrations"]})
            for done, model in enumerate(models, 1):
                with archive.open(f"tables/{model._meta.db_table}.jsonl") as lines:
                    tables.read_table(model, lines)
                progress("Restoring tables", done, len(models))
            connection.check_constraints()
            entries = [entry for entry in archive.infolist() if entry.filename.startswith(FILES)]
            for done, entry in enumerate(entries, 1):
                _restore_file(archive, entry, added)
                progress("Restoring files", done, len(entries))
    except BaseException:
        for name in added:
            default_storage.delete(name)
        raise


def _restore_file(archive: ZipFile, entry: ZipInfo, added: list[str]) -> None:
    name = entry.filename.removeprefix(FILES)
    # The bucket may have outlived the database, or a restore may have been killed.
    if default_storage.exists(name):
        if default_storage.size(name) == entry.file_size:
            return
        default_storage.delete(name)
    added.append(name)
    with archive.open(entry) as content:
        default_storage.save(name, File(content))
