"""Many rows at once. Several times faster than the ORM, which matters while SQLite's one lock is held."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model


def insert(model: type[Model], names: Sequence[str], rows: Iterable[tuple[Any, ...]], **shared: Any) -> None:
    """Each row holds the fields `names` as the database takes them. Other fields are `shared`, or get their default."""
    fields = {field.name: field for field in model._meta.concrete_fields if not field.primary_key}
    own = [fields.pop(name) for name in names]
    rest: tuple[Any, ...] = ()
    for name, field in fields.items():
        value = shared.get(name, field.get_default())
        rest += (field.get_db_prep_save(value, connection),)
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in (*own, *fields.values()))
    target = f"{quote(model._meta.db_table)} ({columns})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row + rest)
        else:
            marks = ", ".join(["%s"] * (len(own) + len(rest)))
            cursor.cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", (row + rest for row in rows))


def update(model: type[Model], names: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Each row holds the fields `names` as the database takes them, and then its id."""
    quote = connection.ops.quote_name
    columns = {field.name: quote(str(field.column)) for field in model._meta.concrete_fields}
    changes = ", ".join(f"{columns[name]} = %s" for name in names)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {changes} WHERE id = %s", list(rows))
