"""Other libraries' messages and tool steps, respelled as OpenAI's chat messages and Anthropic's blocks."""

import re
from typing import Any

from exchange.readers.cells.values import cell_text

Raw = dict[str, Any]

_LANGCHAIN_SPEAKERS = ("human", "ai", "system", "tool", "function")
_CALLS_OF_RESPONSES = ("function_call", "custom_tool_call")
_TAG = re.compile(r"<(/?)(tool_call|tool_response)>")


def has_speaker(item: Any) -> bool:
    return isinstance(item, dict) and ("role" in item or "from" in item)


def respelled(items: list[Any]) -> list[Raw] | None:
    """LangChain's messages, or the items of OpenAI's Responses API. None if the list holds anything else."""
    messages = []
    for item in items:
        if not isinstance(item, dict):
            return None
        if item.get("type") == "reasoning":
            continue
        message = item if has_speaker(item) else _from_langchain(item) or _from_responses(item)
        if not message:
            return None
        messages.append(message)
    return messages or None


def _from_langchain(item: Raw) -> Raw | None:
    """As `model_dump`, `messages_to_dict` or `dumpd` writes a message."""
    speaker = item.get("type")
    fields = item.get("data", item)
    path = item.get("id")
    if speaker == "constructor" and isinstance(path, list) and path:
        speaker = cell_text(path[-1]).removesuffix("Chunk").removesuffix("Message").lower()
        fields = item.get("kwargs")
    if speaker not in _LANGCHAIN_SPEAKERS or not isinstance(fields, dict):
        return None
    if not fields.keys() & {"content", "tool_calls"}:
        return None
    message = fields | {"role": speaker}
    as_sent = fields.get("additional_kwargs")
    if isinstance(as_sent, dict) and not fields.get("tool_calls"):  # Older releases keep the calls only there.
        message["tool_calls"] = as_sent.get("tool_calls") or as_sent.get("function_call")
    return message


def _from_responses(item: Raw) -> Raw | None:
    kind = cell_text(item.get("type"))
    if kind in _CALLS_OF_RESPONSES:
        return {"role": "assistant", "tool_calls": [item | {"id": item.get("call_id")}]}
    if kind.removesuffix("_output") in _CALLS_OF_RESPONSES:
        return {"role": "tool", "tool_call_id": item.get("call_id"), "content": item.get("output")}
    if kind in ("web_search_call", "file_search_call"):  # The provider ran it, and need not say what it found.
        call = {
            "id": item.get("id"),
            "name": kind.removesuffix("_call"),
            "arguments": item.get("action") or item.get("queries"),
            "result": item.get("results") or "",
        }
        return {"role": "assistant", "tool_calls": [call]}
    return None


def as_tool_block(block: Any) -> Raw | None:
    """From Anthropic's, Bedrock's, LangChain's or the AI SDK's spelling. None for any other part of a message."""
    if not isinstance(block, dict):
        return None
    kind = cell_text(block.get("type"))
    if kind.endswith(("tool_use", "tool_result")):
        return block
    if kind == "tool_call":
        return block | {"type": "tool_use"}
    if kind == "tool-call":
        return block | {"type": "tool_use", "id": block.get("toolCallId"), "name": block.get("toolName")}
    if kind == "tool-result":
        output = block.get("output", block.get("result"))
        if isinstance(output, dict) and output.keys() == {"type", "value"}:
            output = output["value"]
        return {"type": "tool_result", "tool_use_id": block.get("toolCallId"), "content": output}
    if isinstance(call := block.get("toolUse"), dict):
        return call | {"type": "tool_use", "id": call.get("toolUseId")}
    if isinstance(result := block.get("toolResult"), dict):
        content = result.get("content")
        if isinstance(content, list):
            content = list(map(_from_bedrock_part, content))
        return {"type": "tool_result", "tool_use_id": result.get("toolUseId"), "content": content}
    return None


def _from_bedrock_part(part: Any) -> Raw:
    if isinstance(part, dict) and "image" in part:
        return {"type": "image", "source": None}
    value = part.get("text", part.get("json", part)) if isinstance(part, dict) else part
    return {"type": "text", "text": value}


def split_at_tags(text: str, tag: str) -> list[tuple[str, bool]] | None:
    """Hermes writes calls and results between tags. Each piece, and whether it stood so; None unless they pair up."""
    pieces = []
    start = 0
    is_inside = False
    for found in _TAG.finditer(text):
        if found[2] != tag:
            continue
        if bool(found[1]) != is_inside:
            return None
        pieces.append((text[start : found.start()].strip(), is_inside))
        start = found.end()
        is_inside = not is_inside
    if is_inside or not pieces:
        return None
    pieces.append((text[start:].strip(), False))
    return [(piece, is_tagged) for piece, is_tagged in pieces if piece or is_tagged]
