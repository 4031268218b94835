"""Every other tool's format that Palate reads. The first that matches is taken."""

from exchange.readers.files.documents import Record
from exchange.readers.tools import benchmarks, chatgpt, chats, claude, openwebui, openwebui_chats, promptfoo
from exchange.readers.tools.base import ToolFormat

FORMATS = [
    *benchmarks.FORMATS,
    *openwebui.FORMATS,
    *openwebui_chats.FORMATS,
    *chatgpt.FORMATS,
    *claude.FORMATS,
    *promptfoo.FORMATS,
    *chats.FORMATS,
]


def recognise_tool(first_records: list[Record]) -> ToolFormat | None:
    for tool in FORMATS:
        if any(map(tool.matches, first_records)):
            return tool
    return None
