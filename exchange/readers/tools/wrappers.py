"""The ways in which pandas, promptfoo and scripts wrap a list of records in one JSON or YAML object."""

import re
from typing import Any

from exchange.readers.cells.headings import ROLE_BY_NAME, heading_key
from exchange.readers.cells.messages import as_messages
from exchange.readers.cells.values import quote, shorten
from exchange.readers.files.documents import Record
from exchange.readers.problems import ReadError
from exchange.readers.report import Role
from exchange.readers.tools import promptfoo
from exchange.readers.tools.catalogue import recognise_tool

_OF_ONE_RECORD = ("prompt", "question", "instruction", "winner")
_OF_EVERY_RECORD = ("model", "modelname", "voter")
_PARTS_OF_A_RECORD = {"tools", "functions", "files", "tool_calls"}
_WRAPPERS = ("results", "data", "rows", "records", "items", "votes", "answers", "prompts", "questions", "tests")
_JSON_LINES_NAME = re.compile(r"\.(jsonl|ndjson)(\.gz)?$", re.I)


def unwrap(name: str, document: Any) -> list[Any] | None:
    """The records inside a document such as {"data": [...]}. None if the document is itself one record."""
    if not isinstance(document, dict) or not document or _is_one_record(document):
        return None
    if tests := promptfoo.tests_in(document):
        return tests
    if isinstance(document.get("results"), dict):
        return unwrap(name, document["results"])
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [_named(document["columns"], row) for row in document["data"]]
    if lists := [key for key, value in document.items() if _is_list_of_objects(value)]:
        return _from_list_of_objects(name, document, lists)
    if all(isinstance(value, dict) for value in document.values()):
        return _from_objects(document)
    return _from_lists_of_values(name, document)


def _is_one_record(document: Record) -> bool:
    if recognise_tool([document]):
        return True
    return any(heading_key(key) in _OF_ONE_RECORD and isinstance(value, str) for key, value in document.items())


def _named(columns: list[Any], row: Any) -> Any:
    if not isinstance(row, list):
        return row
    return dict(zip(map(shorten, columns), row, strict=False))


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _from_list_of_objects(name: str, document: Record, lists: list[str]) -> list[Any] | None:
    if any(key == "turns" or as_messages(document[key]) for key in lists):
        return None
    roles = {ROLE_BY_NAME.get(heading_key(key)) for key in document}
    if roles & {Role.PROMPT, Role.PROMPT_ID} and set(lists) <= _PARTS_OF_A_RECORD:
        return None
    if "results" in lists:
        lists = ["results"]
    if len(lists) > 1:
        keys = ", ".join(map(quote, lists))
        raise ReadError(f"{name}: it holds several lists ({keys}). Save each as a file.")
    # What stands beside the list, such as the model's name, holds for each record in it.
    shared = {key: value for key, value in document.items() if heading_key(key) in _OF_EVERY_RECORD}
    return [shared | item if isinstance(item, dict) else item for item in document[lists[0]]]


def _from_objects(document: Record) -> list[Record]:
    """An object for each record, under its id; or one for each column, as pandas writes it."""
    by_column = any(heading_key(key) in ROLE_BY_NAME for key in document)
    if not by_column:
        return [{"id": key} | record for key, record in document.items()]
    row_labels: Record = {}
    for column in document.values():
        row_labels |= column
    return [_row_labelled(label, document) for label in row_labels]


def _row_labelled(label: str, columns: Record) -> Record:
    return {key: column.get(label) for key, column in columns.items()}


def _from_lists_of_values(name: str, document: Record) -> list[Any] | None:
    """One list of texts under a name such as "prompts", or a list for each column."""
    wrappers = [key for key in _WRAPPERS if isinstance(document.get(key), list)]
    if len(wrappers) == 1 and wrappers[0] != "answers":
        return document[wrappers[0]]
    if "turns" in document or _JSON_LINES_NAME.search(name):
        return None
    columns = list(document.values())
    if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return None
    return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
