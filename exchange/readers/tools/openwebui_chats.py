"""Open WebUI's messages, and its export of chats."""

import html
import re
from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.messages import content_text
from exchange.readers.cells.reasoning import take_reasoning
from exchange.readers.cells.values import cell_text
from exchange.readers.files.documents import Record
from exchange.readers.tools.base import Remark, ToolFormat, dig, items, texts_of
from exchange.readers.tools.branches import Node, Tree

_FOLDED = re.compile(r'<details type="(reasoning|tool_calls|code_interpreter)"(.*?)(?:</details>|\Z)\n*', re.S)


def to_node(message: Any) -> Node:
    node = Node(
        parent=cell_text(dig(message, "parentId")),
        speaker=cell_text(dig(message, "role")),
        model=cell_text(dig(message, "selectedModelId") or dig(message, "model")),
        lacks_files=bool(dig(message, "files")),
    )
    node.text = content_text(dig(message, "content"))
    if node.speaker != "user":
        _take_folded_parts(node)
        if not node.text.strip():
            _take_output(node, items(dig(message, "output")))
    return node


def _take_folded_parts(node: Node) -> None:
    """The app keeps reasoning and tool steps in the content, as the HTML that folds them away."""
    thoughts = []
    for kind, inside in _FOLDED.findall(node.text):
        if kind == "reasoning":
            quoted = html.unescape(inside.partition("</summary>")[2])
            thoughts.append(re.sub(r"(?m)^> ?", "", quoted).strip())
        else:
            node.uses_tools = True
    split = take_reasoning(_FOLDED.sub("", node.text))
    node.text = split.text
    node.reasoning = "\n\n".join(filter(None, [*thoughts, split.reasoning]))


def _take_output(node: Node, output: list[Any]) -> None:
    """Newer versions leave the content empty, and keep items as OpenAI's Responses API has them."""
    said = []
    thoughts = []
    for item in output:
        if dig(item, "type") == "message":
            said.append(texts_of(items(item.get("content")), None, "text"))
        elif dig(item, "type") == "reasoning":
            thoughts.append(texts_of(items(item.get("summary") or item.get("content")), None, "text"))
        else:
            node.uses_tools = True
    node.text = "\n\n".join(filter(None, said)) or node.text
    node.reasoning = "\n\n".join(filter(None, thoughts)) or node.reasoning


def _chat_in(record: Record) -> Any:
    return record["chat"] if isinstance(record.get("chat"), dict) else record


def _nodes(chat: Record) -> dict[str, Node]:
    """`history` has every branch, and `messages` only the one on show."""
    history = dig(chat, "history", "messages")
    if history and isinstance(history, dict):
        return {key: to_node(message) for key, message in history.items()}
    nodes = {}
    for number, message in enumerate(items(chat.get("messages"))):
        node = to_node(message)
        node.parent = str(number - 1)
        nodes[str(number)] = node
    return nodes


def _conversation(record: Record) -> Iterator[Record | Remark]:
    chat = _chat_in(record)
    models = items(chat.get("models"))
    usual_model = cell_text(models[0]) if len(models) == 1 else ""
    tree = Tree(_nodes(chat), cell_text(dig(chat, "history", "currentId")), usual_model)
    system = cell_text(dig(chat, "params", "system") or chat.get("system"))
    for row in tree.rows():
        yield row | {"system_prompt": system} if system and isinstance(row, dict) else row


def _is_chat(record: Record) -> bool:
    chat = _chat_in(record)
    if isinstance(dig(chat, "history", "messages"), dict):
        return True
    if not isinstance(chat.get("models"), list) or not dig(chat, "messages", 0, "role"):
        return False
    # A logged request to OpenRouter has `models` and `messages` too.
    return "title" in chat or any(dig(message, "model") for message in chat["messages"])


FORMATS = [ToolFormat("Open WebUI chats", _is_chat, _conversation)]
