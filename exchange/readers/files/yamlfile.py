"""YAML, in which most promptfoo tests are written."""

import re
from typing import Any

import yaml

from exchange.readers import limits
from exchange.readers.files.documents import record_table, unwrap
from exchange.readers.files.text import TextFile
from exchange.readers.records import ReadError
from exchange.readers.table import Table

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # Every value stays text: "no" is no boolean.
_TESTS = re.compile(r"^[ -]*vars: *\r?\n +[\w-]+:", re.M)


def yaml_table(file: TextFile, max_rows: int) -> Table | None:
    """None if the file is not YAML."""
    with file.open() as stream:
        text = stream.read(limits.YAML_CHARS + 1)
    opens_like_yaml = re.match(r"#|---|(?:- )?\w+:", text.lstrip())
    if not re.search(r"\.ya?ml(\.gz)?$", file.name, re.I) and not (opens_like_yaml and _TESTS.search(text[:20_000])):
        return None
    too_large = ReadError(f"{file.name}: larger than the limit of {limits.megabytes(limits.YAML_CHARS)} for YAML.")
    if len(text) > limits.YAML_CHARS:
        raise too_large
    try:
        _check_nesting(file.name, text)
        document = yaml.load(text, _LOADER)
    except yaml.YAMLError as error:
        raise ReadError(f"{file.name}: this is not valid YAML. {' '.join(str(error).split())[:200]}") from None
    if _spells_out_too_long(document):
        raise too_large
    records = document if isinstance(document, list) else unwrap(file.name, document) or [document]
    return record_table(file.name, "YAML", "item", lambda: enumerate(records, 1), max_rows)


def _check_nesting(name: str, text: str) -> None:
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.NESTING:
            raise ReadError(f"{name}: the YAML is nested more than {limits.NESTING} levels deep, which is the limit.")


def _spells_out_too_long(document: Any) -> bool:
    """Aliases let a few lines stand for billions of values, or nest them without end."""
    level, room = [document], 2 * limits.YAML_CHARS
    for _ in range(limits.NESTING + 1):
        below: list[Any] = []
        for value in level:
            if (room := room - len(value or "")) < 0:
                return True
            below += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        level = below
    return bool(level)
