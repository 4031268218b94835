"""Every other tool's format that Palate reads. The first that matches is taken."""

from exchange.readers.files.documents import Record
from exchange.readers.tools import benchmarks, chats, openwebui, promptfoo
from exchange.readers.tools.base import ToolFormat

FORMATS = [*benchmarks.FORMATS, *openwebui.FORMATS, *promptfoo.FORMATS, *chats.FORMATS]


def recognise_tool(first_records: list[Record]) -> ToolFormat | None:
    for tool in FORMATS:
        if any(map(tool.matches, first_records)):
            return tool
    return None
