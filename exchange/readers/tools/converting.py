"""What a file holds, as a table in Palate's own columns."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from exchange.readers.files.documents import Numbered, RecordFile, record_table
from exchange.readers.problems import BadValue
from exchange.readers.table import Table, is_blank, too_many_rows
from exchange.readers.tools import promptfoo
from exchange.readers.tools.base import LeftOut, ToolFormat
from exchange.readers.tools.catalogue import recognise_tool
from exchange.readers.tools.wrappers import unwrap

RECORDS_TO_RECOGNISE = 20
_OF_OTHER_TOOLS = {"conversation_a", "messages", "conversations", "conversation", "chosen_model", "sibling_model_ids"}


def convert(content: Table | RecordFile, max_rows: int) -> Table:
    if isinstance(content, Table):
        return _convert_table(content, max_rows)
    return _convert_records(_unwrapped(content), max_rows)


def _unwrapped(file: RecordFile) -> RecordFile:
    inner = unwrap(file.name, file.document)
    if inner is None:
        return file
    return RecordFile(file.name, file.document_format, "item", lambda: enumerate(inner, 1))


def _convert_records(file: RecordFile, max_rows: int) -> Table:
    first = islice(file.records(), RECORDS_TO_RECOGNISE)
    tool = recognise_tool([record for _, record in first if isinstance(record, dict)])
    if not tool:
        return record_table(file, max_rows, None)
    return _tool_table(file, tool, max_rows)


def _convert_table(table: Table, max_rows: int) -> Table:
    """A CSV file or a sheet may hold another tool's format too. Any other stays as it is."""
    tool = promptfoo.results_table(table)
    by_position = tool is not None  # Its headings repeat.
    if not tool and _OF_OTHER_TOOLS & set(table.columns):
        first = table.sample[:RECORDS_TO_RECOGNISE]
        tool = recognise_tool([dict(zip(table.columns, cells, strict=True)) for cells in first])
    if not tool:
        return table

    def records() -> Iterator[tuple[int, Any]]:
        for number, cells in table.rows():
            if by_position:
                yield number, {"cells": cells}
            else:
                named = zip(table.columns, cells, strict=True)
                yield number, {key: cell for key, cell in named if not is_blank(cell)}

    converted = _tool_table(RecordFile(table.name, table.format, table.unit, records), tool, max_rows)
    converted.continue_from(table)
    return converted


def _tool_table(file: RecordFile, tool: ToolFormat, max_rows: int) -> Table:
    table = record_table(replace(file, format=tool.name), max_rows, partial(_flatten, tool, max_rows))
    if tool.caveat:
        table.warn(tool.caveat)
    return table


def _flatten(tool: ToolFormat, max_rows: int, records: Numbered, table: Table) -> Numbered:
    count = 0
    for number, record in tool.gather(records):
        try:
            for flat in tool.flatten(record):
                count += 1
                if count > max_rows:
                    raise too_many_rows(table.name, max_rows)
                yield number, flat
        except LeftOut as cause:
            table.warn(str(cause), number)
        except BadValue as cause:
            table.refuse(number, cause)
