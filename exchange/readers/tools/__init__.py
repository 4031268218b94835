"""Other tools' nested formats, each recognised by its fields and flattened into Palate's own columns."""

from exchange.readers.tools import benchmarks, chats, openwebui, promptfoo
from exchange.readers.tools.base import Record, ToolFormat

FORMATS = [*benchmarks.FORMATS, *openwebui.FORMATS, *promptfoo.FORMATS, *chats.FORMATS]


def recognise_tool(first_records: list[Record]) -> ToolFormat | None:
    return next((tool for tool in FORMATS if any(map(tool.matches, first_records))), None)
