"""Backups. One is a SQLite database whatever it was made from, so a later release can migrate it before reading it."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError
from django.core.management.color import no_style
from django.db import DatabaseError, OperationalError, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from exchange.prompt_ids import keep_ids
from palate.operations.deleted_rows import drop_deleted_studies
from palate.operations.faults import Fault, fault_of
from palate.operations.kept_rows import drop_kept_requests
from palate.operations.saved_secrets import encrypt_again
from studies.revisions import highest_revision, mark_restored

FILE = "backup"  # The database alias of the file in hand.
ROWS_AT_ONCE = 500
KEEP_BEFORE_UPGRADE = 3
LOCK_ATTEMPTS = 120


def write_backup(path: Path, *, with_secret: bool = True) -> None:
    """A consistent copy of the running installation, readable by its owner alone."""
    try:
        _write_backup(path, with_secret)
    except (OSError, DatabaseError, sqlite3.DatabaseError) as error:
        if fault_of(error) in (Fault.FULL, Fault.DISK):
            problem = f"The disk of {path.parent.resolve()} is full or failing, so no backup was made."
        elif isinstance(error, OSError):
            problem = f"No backup can be written in {path.parent.resolve()}: {error.strerror}."
        else:
            raise
        raise CommandError(problem) from None


def _write_backup(path: Path, with_secret: bool) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / "draft"
        draft.touch(mode=0o600)
        if connection.vendor == "sqlite":
            with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=20)) as live:
                live.execute("VACUUM INTO ?", [str(draft)])
        else:
            with _opened(draft):
                _migrate_file()
                with transaction.atomic(), _streaming_rows(), connection.cursor() as cursor:
                    cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                    _replace_rows(source="default", target=FILE)
        drop_kept_requests(draft)
        drop_deleted_studies(draft)
        with closing(sqlite3.connect(draft)) as file, file:
            file.execute("CREATE TABLE palate_backup (made_at, secret_key)")
            secret = settings.SECRET_KEY if with_secret else ""
            file.execute("INSERT INTO palate_backup VALUES (?, ?)", [timezone.now().isoformat(), secret])
        draft.replace(path)


@contextmanager
def _streaming_rows() -> Iterator[None]:
    """Within one transaction even a pooler keeps a cursor, and without one each table would be read into memory."""
    options = connection.settings_dict
    were_disabled = options.get("DISABLE_SERVER_SIDE_CURSORS", False)
    options["DISABLE_SERVER_SIDE_CURSORS"] = False
    try:
        yield
    finally:
        options["DISABLE_SERVER_SIDE_CURSORS"] = were_disabled


def check_backup(path: Path) -> None:
    with _checked_copy(path):
        pass


def restore_backup(path: Path) -> None:
    """Replace everything with the backup's contents, in one transaction."""
    with _checked_copy(path) as (copy, secret), _opened(copy):
        _migrate_file()
        if secret and secret != settings.SECRET_KEY:
            encrypt_again(FILE, old_secret=secret)
            keep_ids(FILE, old_secret=secret)
        with transaction.atomic():
            _lock_tables()
            highest = highest_revision()
            _replace_rows(source=FILE, target="default")
            if highest is not None:
                mark_restored(highest_before=highest)


@contextmanager
def _checked_copy(path: Path) -> Iterator[tuple[Path, str]]:
    """A copy that can be migrated, and the secret key in it."""
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
        try:
            copy = Path(shutil.copyfile(path, Path(scratch) / "copy"))
        except OSError as error:
            if fault_of(error) is not Fault.FULL:
                raise
            raise CommandError(
                f"The disk of {settings.DATA_DIR} is too full to restore. Nothing was changed."
            ) from None
        yield copy, _check(copy, path.name)


def back_up_before_migrating(using: str, plan: list[Any], **_: Any) -> None:
    """Listens to `pre_migrate`, so that it holds for `palate migrate` too."""
    if plan and using == "default" and connection.vendor == "sqlite" and MigrationLoader(connection).applied_migrations:
        folder = settings.DATA_DIR / "backups"
        folder.mkdir(exist_ok=True)
        write_backup(folder / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3")
        for old in sorted(folder.glob("before-upgrade-*"))[:-KEEP_BEFORE_UPGRADE]:
            old.unlink()


def _check(path: Path, name: str) -> str:
    """Refuse what cannot be restored, and return the secret key that the backup holds, if any."""
    try:
        with closing(sqlite3.connect(path)) as file:
            secrets = file.execute("SELECT secret_key FROM palate_backup").fetchall()
            applied = set(file.execute("SELECT app, name FROM django_migrations"))
            is_whole = file.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError:
        is_whole = False
    if not is_whole or not secrets:
        raise CommandError(f"{name} is not a Palate backup, or is damaged. Nothing was changed.")
    if applied - set(MigrationLoader(None).graph.nodes):
        raise CommandError(f"{name} was made by a newer Palate. Upgrade this one first. Nothing was changed.")
    return secrets[0][0]


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"},
    }
    connections.settings[FILE] = connections.configure_settings({"default": database})["default"]
    try:
        yield
    finally:
        connections[FILE].close()
        del connections[FILE], connections.settings[FILE]


def _migrate_file() -> None:
    call_command("migrate", database=FILE, verbosity=0, interactive=False, skip_checks=True)


def _tables() -> list[type[Model]]:
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def _lock_tables() -> None:
    """Wait for a moment when no table is in use. In a deadlock with a vote, PostgreSQL would end one of the two."""
    if connection.vendor != "postgresql":  # On SQLite a transaction already has the database to itself.
        return
    tables = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in _tables())
    for _ in range(LOCK_ATTEMPTS):
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("SET LOCAL statement_timeout = '300ms'")  # A deadlock is declared after a second.
                cursor.execute(f"LOCK TABLE {tables} IN ACCESS EXCLUSIVE MODE")
                cursor.execute("SET LOCAL statement_timeout TO DEFAULT")
            return
        except OperationalError:
            time.sleep(0.2)  # So that those who waited can finish.
    raise CommandError("The database was busy for a minute. Stop Palate, and try again. Nothing was changed.")


def _replace_rows(*, source: str, target: str) -> None:
    database = connections[target]
    models = _tables()
    tables = [model._meta.db_table for model in models]
    with transaction.atomic(target), database.cursor() as cursor:
        for statement in database.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for model in models:
            _copy_table(model, source=source, target=target)
        for statement in database.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        # Deleted rows' ids stay used: an adopted plan keeps those of groups, and a round those of a job and a vote.
        for model in models:
            last_id = _last_id(model, source)
            if last_id > _last_id(model, target):
                _set_last_id(model, target, last_id)


def _last_id(model: type[Model], alias: str) -> int:
    """The highest that its table has handed out. 0 if there is none, or if the table does not count its rows."""
    if not model._meta.auto_field:
        return 0
    with connections[alias].cursor() as cursor:
        if connections[alias].vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            column = [model._meta.db_table, model._meta.auto_field.column]
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", column)
        return cursor.fetchone()[0] or 0


def _set_last_id(model: type[Model], alias: str, last_id: int) -> None:
    table = model._meta.db_table
    with connections[alias].cursor() as cursor:
        if connections[alias].vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last_id])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, model._meta.pk.column, last_id])


def _copy_table(model: type[Model], *, source: str, target: str) -> None:
    database = connections[target]
    quote = database.ops.quote_name
    fields = model._meta.concrete_fields
    columns = ", ".join(quote(str(field.column)) for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({marks})"

    def prepare(row: tuple[Any, ...]) -> list[Any]:
        return [field.get_db_prep_save(value, database) for field, value in zip(fields, row, strict=True)]

    # Uploads are stored in large pieces, of which few fit in memory.
    holds_uploads = any(field.get_internal_type() == "BinaryField" for field in fields)
    step = 8 if holds_uploads else ROWS_AT_ONCE
    names = [field.attname for field in fields]
    rows = model._base_manager.using(source).order_by().values_list(*names).iterator(step)
    with database.cursor() as cursor:
        while some := list(islice(rows, step)):
            cursor.executemany(insert, [prepare(row) for row in some])
