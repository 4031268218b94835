"""An empty installation in this process, for a script that needs Django's models but no server."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.management import call_command
from django.db import connection


@contextmanager
def scratch_installation() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PALATE_DATA=folder, DATABASE_URL="", REDIS_URL="", PALATE_EMBEDDINGS="off")
        os.environ["DJANGO_SETTINGS_MODULE"] = "palate.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA synchronous=OFF")
        yield
