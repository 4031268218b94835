"""What a file holds, as a table in Palate's own columns."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from exchange.readers.cells.former import traces_in, without_tool_steps
from exchange.readers.cells.messages import STRAY_RESULT, trace_of
from exchange.readers.files.documents import Numbered, Record, RecordFile, column_label, record_table
from exchange.readers.problems import BadValue
from exchange.readers.table import Table, is_blank, too_many_rows
from exchange.readers.tools import promptfoo
from exchange.readers.tools.base import FORMER, LeftOut, Remark, ToolFormat
from exchange.readers.tools.catalogue import recognise_tool
from exchange.readers.tools.wrappers import unwrap

RECORDS_TO_RECOGNISE = 20
_OF_OTHER_TOOLS = {"conversation_a", "messages", "conversations", "conversation", "chosen_model", "sibling_model_ids"}


def convert(content: Table | RecordFile, max_rows: int, *, expected: ToolFormat | None = None) -> Table:
    """The `expected` format is tried before the catalogue's."""
    if isinstance(content, Table):
        return _convert_table(content, max_rows, expected)
    return _convert_records(_unwrapped(content), max_rows, expected)


def _unwrapped(file: RecordFile) -> RecordFile:
    inner = unwrap(file.name, file.document)
    if inner is None:
        return file
    return RecordFile(file.name, file.document_format, "item", lambda: enumerate(inner, 1))


def _convert_records(file: RecordFile, max_rows: int, expected: ToolFormat | None) -> Table:
    numbered = islice(file.records(), RECORDS_TO_RECOGNISE)
    first = [record for _, record in numbered if isinstance(record, dict)]
    tool = _if_found(expected, first) or recognise_tool(first)
    if not tool:
        return record_table(file, max_rows, None)
    return _tool_table(file, tool, max_rows)


def _if_found(tool: ToolFormat | None, records: list[Record]) -> ToolFormat | None:
    return tool if tool and any(map(tool.matches, records)) else None


def _first_records(table: Table) -> list[Record]:
    return [dict(zip(table.columns, cells, strict=True)) for cells in table.sample[:RECORDS_TO_RECOGNISE]]


def _convert_table(table: Table, max_rows: int, expected: ToolFormat | None) -> Table:
    """A CSV file or a sheet may hold another tool's format too. Any other stays as it is."""
    tool = promptfoo.results_table(table)
    by_position = tool is not None  # Its headings repeat.
    if not tool and expected:
        tool = _if_found(expected, _first_records(table))
    if not tool and _OF_OTHER_TOOLS & set(table.columns):
        tool = recognise_tool(_first_records(table))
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
                if isinstance(flat, Remark):
                    table.warn(str(flat), number)
                    continue
                count += 1
                if count > max_rows:
                    raise too_many_rows(table.name, max_rows)
                if tool.reads_chats:
                    _note_tool_steps(tool, number, record, flat, table)
                elif FORMER in flat:  # It holds until the record's next row, so for as long as this one is read.
                    table.former_rows[number] = flat.pop(FORMER)
                yield number, flat
        except LeftOut as cause:
            table.warn(str(cause), number)
        except BadValue as cause:
            table.refuse(number, cause)


def _note_tool_steps(tool: ToolFormat, number: int, record: Record, flat: Record, table: Table) -> None:
    if number in table.former_rows:  # From an earlier pass.
        return
    read = {key: value for key, value in record.items() if flat.get(key) is not value}
    traces = list(traces_in(read))
    if not traces:
        return
    with suppress(BadValue, LeftOut):
        if any(trace_of(trace).has_stray_result for trace in traces):
            table.warn(STRAY_RESULT, number)
        former = next(iter(tool.flatten(record | without_tool_steps(read))))
        if isinstance(former, dict):
            cells = {column_label(key).casefold(): cell for key, cell in former.items() if cell is not None}
            table.former_rows[number] = cells
