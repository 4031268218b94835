"""The records of a JSON or YAML file, and a table with a column for each of their fields."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.values import quote, shorten
from exchange.readers.files.jsonstream import WRAPPING, json_records
from exchange.readers.files.text import TextFile
from exchange.readers.problems import ReadError
from exchange.readers.table import KeyPath, Row, Table, key_paths, too_many_rows

Record = dict[str, Any]
Numbered = Iterator[tuple[int, Record]]
_NESTING = (list, dict)
# "[Urgent] Reply to this" and "{name} is late" open lists of prompts, not JSON.
_JSON_START = re.compile(r'[\s\ufeff]*(?:(\[)\s*(?:[\[{"\]]|$|null\b|\d+\s*,)|\{\s*(?:["}]|\'\w+\':|$))')
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$", re.I)


@dataclass(frozen=True)
class RecordFile:
    name: str
    format: str
    unit: str  # What a record's number counts.
    records: Callable[[], Iterator[tuple[int, Any]]]  # Starts afresh at each call.
    # A file of one object, such as {"data": [...]}, may only be a wrapper around its records.
    document: Any = None
    document_format: str = ""


def open_json(file: TextFile) -> RecordFile | None:
    """None if the file is not JSON."""
    with file.open() as stream:
        top = stream.read(2**16)
    start = _JSON_START.match(WRAPPING.sub("", top, count=1))
    if not start and not _JSON_NAME.search(file.name):
        return None
    in_list = bool(start and start[1])

    def records() -> Iterator[tuple[int, Any]]:
        return json_records(file, in_list=in_list)

    if in_list:
        return RecordFile(file.name, "JSON", "item", records)
    first = [record for _, record in islice(records(), 2)]
    document = first[0] if len(first) == 1 else None
    return RecordFile(file.name, "JSON Lines", "line", records, document, "JSON")


def record_table(file: RecordFile, max_rows: int, rewrite: Callable[[Numbered, Table], Numbered] | None) -> Table:
    """`rewrite` changes the records on their way, and notes in the table what it leaves out."""
    places: dict[str, int] = {}
    nested: dict[int, set[KeyPath]] = {}  # By column, the keys met in its objects. A list counts as having none.

    def place(key: str) -> int:
        places[key] = _column_for(key, table.columns)
        if len(places) > limits.COLUMNS:
            raise ReadError(f"{file.name}: more than {limits.COLUMNS:,} different fields, which is the limit.")
        return places[key]

    def is_new(index: int, value: Any) -> bool:
        known = nested.setdefault(index, set())
        if len(known) > limits.NESTED_COLUMNS:  # Its keys are data, such as ids.
            return False
        count = len(known)
        known.update(key_paths(value))
        return len(known) > count

    def rows() -> Iterator[Row]:
        records = _objects(file, table, max_rows)
        if rewrite:
            records = rewrite(records, table)
        for number, record in records:
            indexes = [places[key] if key in places else place(key) for key in record]
            cells: list[Any] = [None] * len(table.columns)
            for index, value in zip(indexes, record.values(), strict=True):
                if value is not None:
                    cells[index] = value
                    if isinstance(value, _NESTING) and value and is_new(index, value):
                        table.newcomers[number] = cells
            yield number, cells

    table = Table(file.name, file.format, [], rows, unit=file.unit, has_nulls=True)
    return table


def column_label(key: str) -> str:
    return " ".join(shorten(key, 300).split())


def _column_for(key: str, columns: list[str]) -> int:
    """Adds the column if it is new. Fields that differ only in case or spacing share one."""
    label = column_label(key)
    known = [column.casefold() for column in columns]
    if label.casefold() in known:
        return known.index(label.casefold())
    columns.append(label)
    return len(columns) - 1


def _objects(file: RecordFile, table: Table, max_rows: int) -> Numbered:
    for count, (number, record) in enumerate(file.records(), 1):
        if count > max_rows:
            raise too_many_rows(file.name, max_rows)
        if isinstance(record, dict):
            if record:
                yield number, record
        elif _is_bare_prompt(record):
            yield number, {"prompt": record}
        elif record is not None:
            table.refuse(number, f"expected an object with named fields, but found {quote(record)}.")


def _is_bare_prompt(record: Any) -> bool:
    """A text, or a list of messages."""
    if isinstance(record, list):
        return bool(record) and isinstance(record[0], dict)
    return isinstance(record, str)
