"""YAML, in which most promptfoo tests are written."""

import re
from typing import Any

import yaml

from exchange.readers import limits
from exchange.readers.files.documents import RecordFile
from exchange.readers.files.text import TextFile
from exchange.readers.problems import ReadError

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # Every value stays text: "no" is no boolean.
_TESTS = re.compile(r"^[ -]*vars: *\r?\n +[\w-]+:", re.M)
_YAML_NAME = re.compile(r"\.ya?ml(\.gz)?$", re.I)


def open_yaml(file: TextFile) -> RecordFile | None:
    """None if the file is not YAML."""
    with file.open() as stream:
        text = stream.read(limits.YAML_CHARS + 1)
    opens_like_yaml = re.match(r"#|---|(?:- )?\w+:", text.lstrip())
    holds_tests = opens_like_yaml and _TESTS.search(text[:20_000])
    if not holds_tests and not _YAML_NAME.search(file.name):
        return None
    document = _load(file.name, text)
    records = document if isinstance(document, list) else [document]
    return RecordFile(file.name, "YAML", "item", lambda: enumerate(records, 1), document, "YAML")


def _load(name: str, text: str) -> Any:
    too_large = ReadError(f"{name}: larger than the limit of {limits.megabytes(limits.YAML_CHARS)} for YAML.")
    if len(text) > limits.YAML_CHARS:
        raise too_large
    try:
        _check_nesting(name, text)
        document = yaml.load(text, _LOADER)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())[:200]
        raise ReadError(f"{name}: this is not valid YAML. {cause}") from None
    if _spells_out_too_long(document):
        raise too_large
    return document


def _check_nesting(name: str, text: str) -> None:
    depth = 0
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > limits.NESTING:
            raise ReadError(f"{name}: the YAML is nested more than {limits.NESTING} levels deep, which is the limit.")


def _spells_out_too_long(document: Any) -> bool:
    """Aliases let a few lines stand for billions of values, or nest them without end."""
    level = [document]
    room = 2 * limits.YAML_CHARS
    for _ in range(limits.NESTING + 1):
        below: list[Any] = []
        for value in level:
            room -= len(value or "")
            if room < 0:
                return True
            if isinstance(value, dict):
                below += value.values()
            elif isinstance(value, list):
                below += value
        level = below
    return bool(level)
