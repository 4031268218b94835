"""Sending a form as a browser does, and seeing what is stored."""

import re

from django.apps import apps
from django.db import connection
from django.utils.crypto import get_random_string

# What records that a request came, whatever it did.
BOOKKEEPING_TABLES = {"django_session", "accounts_sentform"}
BOOKKEEPING_COLUMNS = {"last_login", "last_used_at", "updated_at", "revision", "pairs_revision"}


def from_a_page(**fields):
    """With the token that one drawing of a page carries."""
    return {"csrfmiddlewaretoken": get_random_string(64), **fields}


def hidden_fields(page):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text))


def everything_stored():
    """Each table's rows."""
    tables = {model._meta.db_table for model in apps.get_models(include_auto_created=True)} - BOOKKEEPING_TABLES
    return {table: _rows_of(table) for table in tables}


def _rows_of(table):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
        names = [column[0] for column in cursor.description]
        rows = [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
    for row in rows:
        for name in BOOKKEEPING_COLUMNS:
            row.pop(name, None)
    return sorted(map(repr, rows))
