"""Short ways to move files in and out of the test database."""

import io
import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from exchange.exports.catalogue import Kind, export
from exchange.exports.formats import Format


def import_files(slug, *arguments):
    out = io.StringIO()
    call_command("import", *map(str, arguments), "--study", slug, "--json", stdout=out, stderr=io.StringIO())
    return json.loads(out.getvalue())


def complaints(result):
    """An import's warnings, but for the one that there is no pair yet."""
    return [warning for warning in result["warnings"] if "nothing to compare" not in warning]


def totals(result):
    return tuple(result[kind] for kind in ("prompts", "answers", "models", "votes"))


def exported(study, kind, format="jsonl", reader=None, **options):
    return b"".join(export(study, Kind(kind), Format(format), reader=reader, **options))


def records(content):
    return [json.loads(line) for line in content.decode().splitlines()]


def file(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
