"""The conversations.json of ChatGPT's data export."""

import re
from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.values import cell_text
from exchange.readers.files.documents import Record
from exchange.readers.problems import BadValue
from exchange.readers.tools.base import Remark, ToolFormat, dig, items
from exchange.readers.tools.branches import Node, Tree

# The app draws these marks as links. As text they would tell whose answer it is.
_CITATION = re.compile(r" ?(?:\ue200(?!entity)[^\ue200\ue201]*\ue201|【[\d:]+†[^【】]*】)|[\ue203\ue204\ue206]")
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_SHOWN_CONTENT = (None, "text", "multimodal_text")


def _node(entry: Any) -> Node:
    node = Node(parent=cell_text(dig(entry, "parent")))
    message = dig(entry, "message")
    role = dig(message, "author", "role")
    content = dig(message, "content")
    metadata = dig(message, "metadata")
    if role == "tool" or dig(message, "recipient") not in (None, "all"):
        node.uses_tools = True
    elif dig(content, "content_type") == "thoughts":
        thoughts = [cell_text(dig(thought, "content")) for thought in items(content.get("thoughts"))]
        node.reasoning = "\n\n".join(thoughts)
    elif dig(metadata, "is_thinking_preamble_message") or dig(message, "channel") not in (None, "final"):
        node.reasoning = _text(content)
    elif dig(content, "content_type") in _SHOWN_CONTENT and not dig(metadata, "is_visually_hidden_from_conversation"):
        node.speaker = cell_text(role)
        node.text = _without_marks(_text(content)) if role == "assistant" else _text(content)
        node.model = cell_text(dig(metadata, "model_slug"))
        node.lacks_files = bool(dig(metadata, "attachments")) or any(map(_is_picture, items(dig(content, "parts"))))
        node.is_cut_off = dig(metadata, "finish_details", "type") == "max_tokens"
    return node


def _text(content: Any) -> str:
    """A spoken message has its transcript in a part's `text`."""
    parts = [part if isinstance(part, str) else dig(part, "text") for part in items(dig(content, "parts"))]
    return "\n\n".join(cell_text(part) for part in parts if part)


def _without_marks(text: str) -> str:
    return _CITATION.sub("", _ENTITY.sub(r"\1", text))


def _is_picture(part: Any) -> bool:
    return "image" in cell_text(dig(part, "content_type"))


def _conversation(record: Record) -> Iterator[Record | Remark]:
    mapping = record.get("mapping")
    if not isinstance(mapping, dict):
        raise BadValue("the conversation has no mapping of messages.")
    nodes = {key: _node(entry) for key, entry in mapping.items()}
    usual_model = cell_text(record.get("default_model_slug"))
    if usual_model in ("", "auto"):
        usual_model = "ChatGPT"
    return Tree(nodes, cell_text(record.get("current_node")), usual_model).rows()


def _is_conversation(record: Record) -> bool:
    mapping = record.get("mapping")
    return isinstance(mapping, dict) and any(dig(entry, "message", "author") for entry in mapping.values())


FORMATS = [ToolFormat("ChatGPT conversations", _is_conversation, _conversation)]
