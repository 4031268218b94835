"""Deleting rows a few hundred at a time, dependants first, so that the database is whole after every write.

In plain SQL, since the ORM takes several times longer to build a query on 500 ids than the database takes to run it.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from graphlib import TopologicalSorter
from typing import Any

from django.db import connection
from django.db.models import CASCADE, RESTRICT, SET_NULL, BinaryField, ForeignKey, ManyToOneRel, Model, QuerySet

ROWS_A_WRITE = 500
FILES_A_WRITE = 8

Ids = list[Any]  # As the database takes them.


def deletions(rows: QuerySet[Any], *, clearing: Collection[object] = ()) -> Iterator[int]:
    """`rows.delete()` as writes for `jobs.turns`. It loads no row and sends no signal.

    A row that restricts the deletion fails the commit, unless its key is in `clearing`, and so is set to null.
    """

    def first_ids(limit: int) -> Ids:
        ids = rows.order_by().values_list("pk", flat=True)[:limit]
        return [rows.model._meta.pk.get_db_prep_value(pk, connection) for pk in ids]

    for ids in _lots(rows.model, first_ids):
        yield from dependant_deletions(rows.model, ids, clearing=clearing)
        yield _delete(rows.model, ids)


def dependant_deletions(
    model: type[Model], ids: Ids, *, with_restricted: bool = False, clearing: Collection[object] = ()
) -> Iterator[int]:
    """As `deletions`, but the rows with these ids themselves stay. `with_restricted`, those that restrict it go too."""
    for key in _keys_to(model):
        rule = key.remote_field.on_delete
        lots = _lots(key.model, partial(_ids_pointing, key, ids))
        if rule is SET_NULL or key in clearing:
            for some in lots:
                yield _clear(key, some)
        elif rule is CASCADE or (rule is RESTRICT and with_restricted):
            for some in lots:
                yield from dependant_deletions(key.model, some, with_restricted=with_restricted, clearing=clearing)
                yield _delete(key.model, some)


def _lots(model: type[Model], first_ids: Callable[[int], Ids]) -> Iterator[Ids]:
    """The caller takes each lot out of what `first_ids` finds, before it asks for the next."""
    holds_files = any(isinstance(field, BinaryField) for field in model._meta.concrete_fields)
    limit = FILES_A_WRITE if holds_files else ROWS_A_WRITE
    while ids := first_ids(limit):
        yield ids
        if len(ids) < limit:
            return


def _ids_pointing(key: ForeignKey[Any, Any], ids: Ids, limit: int) -> Ids:
    table, pk = _names(key.model)
    with connection.cursor() as cursor:
        cursor.execute(f'SELECT {pk} FROM {table} WHERE "{key.column}" IN ({_marks(ids)}) LIMIT {limit:d}', ids)
        return [found for (found,) in cursor.fetchall()]


def _delete(model: type[Model], ids: Ids) -> int:
    table, pk = _names(model)
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE {pk} IN ({_marks(ids)})", ids)
    return len(ids)


def _clear(key: ForeignKey[Any, Any], ids: Ids) -> int:
    table, pk = _names(key.model)
    with connection.cursor() as cursor:
        cursor.execute(f'UPDATE {table} SET "{key.column}" = NULL WHERE {pk} IN ({_marks(ids)})', ids)
    return len(ids)


def _names(model: type[Model]) -> tuple[str, str]:
    """Of its table and its primary key."""
    return f'"{model._meta.db_table}"', f'"{model._meta.pk.column}"'


def _marks(ids: Ids) -> str:
    return ", ".join(["%s"] * len(ids))


@cache
def _keys_to(model: type[Model]) -> list[ForeignKey[Any, Any]]:
    """A table comes before those that it points to, or its keys to them would be cleared only to be deleted."""
    keys = _unordered_keys_to(model)
    pointing_to = {}
    for key in keys:
        pointing_to[key.model] = [each.model for each in _unordered_keys_to(key.model) if each.model is not key.model]
    order = list(TopologicalSorter(pointing_to).static_order())
    return sorted(keys, key=lambda key: order.index(key.model))


def _unordered_keys_to(model: type[Model]) -> list[ForeignKey[Any, Any]]:
    relations = model._meta.get_fields(include_hidden=True)
    return [relation.field for relation in relations if isinstance(relation, ManyToOneRel)]
