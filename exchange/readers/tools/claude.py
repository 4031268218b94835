"""The conversations.json of Claude's data export."""

from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.values import cell_text
from exchange.readers.files.documents import Record
from exchange.readers.problems import BadValue
from exchange.readers.tools.base import Remark, ToolFormat, dig, items, texts_of
from exchange.readers.tools.branches import Node, Tree


def _node(message: Any, previous: str) -> Node:
    """`text` runs all blocks together, thinking too, so it counts only where there are none."""
    blocks = items(dig(message, "content"))
    text = texts_of(blocks, "text", "text") if blocks else cell_text(dig(message, "text"))
    attachments = items(dig(message, "attachments"))
    documents = [cell_text(dig(attachment, "extracted_content")) for attachment in attachments]
    sender = cell_text(dig(message, "sender"))
    return Node(
        parent=cell_text(dig(message, "parent_message_uuid")) or previous,
        speaker="user" if sender == "human" else sender,
        text="\n\n".join(filter(None, [text, *documents])),
        reasoning=texts_of(blocks, "thinking", "thinking"),
        lacks_files=not all(documents) or bool(_names(items(dig(message, "files"))) - _names(attachments)),
        uses_tools=any(dig(block, "type") == "tool_use" for block in blocks),
        is_cut_off=dig(message, "stop_reason") == "max_tokens",
    )


def _names(files: list[Any]) -> set[str]:
    return {cell_text(dig(file, "file_name")) for file in files}


def _conversation(record: Record) -> Iterator[Record | Remark]:
    messages = record.get("chat_messages")
    if not isinstance(messages, list):
        raise BadValue("the conversation has no list of chat_messages.")
    nodes = {}
    previous = ""
    for number, message in enumerate(messages):
        key = cell_text(dig(message, "uuid")) or f"#{number}"
        nodes[key] = _node(message, previous)
        previous = key
    current = cell_text(record.get("current_leaf_message_uuid"))
    return Tree(nodes, current, cell_text(record.get("model")) or "Claude").rows()


def _is_conversation(record: Record) -> bool:
    is_empty = record.get("chat_messages") == [] and "uuid" in record
    return is_empty or bool(dig(record, "chat_messages", 0, "sender"))


FORMATS = [ToolFormat("Claude conversations", _is_conversation, _conversation)]
