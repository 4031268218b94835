"""JSON records to a table."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.headings import ROLE_BY_NAME, heading_key
from exchange.readers.cells.messages import as_messages
from exchange.readers.cells.values import quote, shorten
from exchange.readers.files.jsonstream import WRAPPING, json_records
from exchange.readers.files.text import TextFile
from exchange.readers.records import ReadError
from exchange.readers.table import BadValue, Row, Table, is_blank, too_many_rows
from exchange.readers.tools import promptfoo, recognise_tool
from exchange.readers.tools.base import LeftOut, Record, ToolFormat

Records = Callable[[], Iterator[tuple[int, Any]]]
# "[Urgent] Reply to this" and "{name} is late" open lists of prompts, not JSON.
_JSON_START = re.compile(r'[\s\ufeff]*(?:(\[)\s*(?:[\[{"\]]|$|null\b|\d+\s*,)|\{\s*(?:["}]|\'\w+\':|$))')
_OF_ONE_RECORD = ("prompt", "question", "instruction", "winner")
_OF_OTHER_TOOLS = {"conversation_a", "messages", "conversations", "conversation", "chosen_model", "sibling_model_ids"}
_WRAPPERS = ("results", "data", "rows", "records", "items", "votes", "answers", "prompts", "questions", "tests")


def json_table(file: TextFile, max_rows: int) -> Table | None:
    """None if the file is not JSON."""
    with file.open() as stream:
        top = stream.read(2**16)
    start = _JSON_START.match(WRAPPING.sub("", top, count=1))
    if not start and not re.search(r"\.(jsonl?|ndjson)(\.gz)?$", file.name, re.I):
        return None
    in_list = bool(start and start[1])

    def records() -> Iterator[tuple[int, Any]]:
        return json_records(file, in_list=in_list)

    if in_list:
        return record_table(file.name, "JSON", "item", records, max_rows)
    first = [record for _, record in islice(records(), 2)]
    if len(first) == 1 and (inner := unwrap(file.name, first[0])) is not None:
        return record_table(file.name, "JSON", "item", lambda: enumerate(inner, 1), max_rows)
    return record_table(file.name, "JSON Lines", "line", records, max_rows)


def unwrap(name: str, document: Any) -> list[Any] | None:
    """The records inside a document such as {"data": [...]}. None if the document is itself one record."""
    if not isinstance(document, dict) or not document or recognise_tool([document]):
        return None
    if any(heading_key(key) in _OF_ONE_RECORD and isinstance(value, str) for key, value in document.items()):
        return None
    if tests := promptfoo.tests_in(document):
        return tests
    if isinstance(document.get("results"), dict):
        return unwrap(name, document["results"])
    if isinstance(columns := document.get("columns"), list) and isinstance(rows := document.get("data"), list):
        return [dict(zip(map(shorten, columns), row, strict=False)) if isinstance(row, list) else row for row in rows]
    lists = [key for key, value in document.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if any(key == "turns" or as_messages(document[key]) for key in lists):
        return None
    if "results" in lists:
        lists = ["results"]
    if len(lists) > 1:
        raise ReadError(f"{name}: it holds several lists ({', '.join(map(quote, lists))}). Save each as a file.")
    if lists:
        # What stands beside the list, such as the model's name, holds for each record in it.
        shared = {key: value for key, value in document.items() if heading_key(key) in ("model", "modelname", "voter")}
        return [shared | item if isinstance(item, dict) else item for item in document[lists[0]]]
    values = list(document.values())
    if all(isinstance(value, dict) for value in values):
        if any(heading_key(key) in ROLE_BY_NAME for key in document):  # By column, as pandas writes it.
            labels = dict.fromkeys(label for value in values for label in value)
            return [{key: column.get(label) for key, column in document.items()} for label in labels]
        return [{"id": key} | record for key, record in document.items()]
    texts = [key for key in _WRAPPERS if isinstance(document.get(key), list)]
    if len(texts) == 1 and texts[0] != "answers":
        return document[texts[0]]
    by_column = "turns" not in document and not re.search(r"\.(jsonl|ndjson)(\.gz)?$", name, re.I)
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values) and by_column:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return None


def unfolded(table: Table, max_rows: int) -> Table:
    """A CSV file or a sheet that holds another tool's format, as that format. Any other stays as it is."""
    tool = promptfoo.results_table(table)
    by_position = tool is not None  # Its headings repeat.

    def records() -> Iterator[tuple[int, Any]]:
        for number, cells in table.rows():
            named = {key: cell for key, cell in zip(table.columns, cells, strict=True) if not is_blank(cell)}
            yield number, {"cells": cells} if by_position else named

    if not tool and _OF_OTHER_TOOLS & set(table.columns):
        tool = recognise_tool([dict(zip(table.columns, cells, strict=True)) for cells in table.sample[:20]])
    if not tool:
        return table
    inner = record_table(table.name, table.format, table.unit, records, max_rows, tool)
    inner.continue_from(table)
    return inner


def record_table(
    name: str, kind: str, unit: str, records: Records, max_rows: int, tool: ToolFormat | None = None
) -> Table:
    tool = tool or recognise_tool([record for _, record in islice(records(), 20) if isinstance(record, dict)])
    places: dict[str, int] = {}

    def place(key: str) -> int:
        """Fields that differ only in case or spacing share a column."""
        label = " ".join(shorten(key, 300).split())
        known = [column.casefold() for column in table.columns]
        if label.casefold() not in known:
            table.columns.append(label)
            known.append(label.casefold())
        places[key] = known.index(label.casefold())
        if len(places) > limits.COLUMNS:
            raise ReadError(f"{name}: more than {limits.COLUMNS:,} different fields, which is the limit.")
        return places[key]

    def objects() -> Iterator[tuple[int, Record]]:
        for count, (number, record) in enumerate(records(), 1):
            if count > max_rows:
                raise too_many_rows(name, max_rows)
            if isinstance(record, dict):
                if record:
                    yield number, record
            elif isinstance(record, str) or (isinstance(record, list) and record and isinstance(record[0], dict)):
                yield number, {"prompt": record}
            elif record is not None:
                table.refuse(number, f"expected an object with named fields, but found {quote(record)}.")

    def flattened() -> Iterator[tuple[int, Record]]:
        assert tool
        count = 0
        for number, record in tool.gather(objects()):
            try:
                for flat in tool.flatten(record):
                    if (count := count + 1) > max_rows:
                        raise too_many_rows(name, max_rows)
                    yield number, flat
            except LeftOut as cause:
                table.warn(f"left out, because {cause}.", number)
            except BadValue as cause:
                table.refuse(number, cause)

    def rows() -> Iterator[Row]:
        for number, record in flattened() if tool else objects():
            indexes = [places[key] if key in places else place(key) for key in record]
            cells: list[Any] = [None] * len(table.columns)
            for index, value in zip(indexes, record.values(), strict=True):
                if value is not None:
                    cells[index] = value
            yield number, cells

    table = Table(name, tool.name if tool else kind, [], rows, unit=unit, has_nulls=True)
    if tool and tool.caveat:
        table.warn(tool.caveat)
    return table
