"""Chat messages, in OpenAI's, Anthropic's or ShareGPT's spelling, to context, turns and replies."""

import re
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from exchange.readers import limits
from exchange.readers.cells.calls import check_call_count, is_named_call, is_stored_call, listed_calls, to_call
from exchange.readers.cells.nested import nested_value, parsed
from exchange.readers.cells.spellings import as_tool_block, has_speaker, respelled, split_at_tags
from exchange.readers.cells.traces import Message, Trace, id_of
from exchange.readers.cells.values import cell_text, quote, to_text
from exchange.readers.problems import BadValue
from providers.tools import ToolCall

STEPS_AFTER_REQUEST = "the tool steps after the user's last message are left out, because a prompt ends with the user."
STRAY_RESULT = "a tool's result is left out, because it answers no call."
CUT_OFF = ("length", "max_tokens", "max_output_tokens")
CALLERS = ("function_call", "tool_call")
RESPONDERS = ("tool", "function", "observation", "tool_response", "ipython")
_SPEAKER_FIELD = re.compile(r"""(["'])(?:role|from|type)\1""")
_MOST_MESSAGES = 2 * limits.TURNS + 1
_SPEAKERS = {
    **dict.fromkeys(("user", "human", "prompter"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "bot", "model", "ai", "bard", "bing"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}


class Conversation(NamedTuple):
    context: list[Message]
    turns: list[str]
    replies: list[str]
    calls: list[tuple[ToolCall, ...]]  # Those of each reply.


def replies_in(cell: Any) -> list[Message]:
    """What the assistant says in a stored completion or a chat. Empty if the cell is itself the answer."""
    if isinstance(cell, dict):
        return _replies_in_object(cell)
    if not isinstance(cell, list):
        return []
    if messages := as_messages(cell):
        return [message for message in to_messages(messages) if message.speaker == "assistant"]
    if cell and all(map(is_named_call, cell)):
        return [to_reply(None, cell)]
    if any(map(is_tool_block, cell)):
        return [to_reply(cell, [])]
    said = [block for block in cell if not _is_reasoning_block(block)]
    return [to_reply(said, [])] if len(said) < len(cell) else []


def _is_reasoning_block(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") in ("thinking", "redacted_thinking", "reasoning")


def _replies_in_object(cell: dict[str, Any]) -> list[Message]:
    if cell.get("object") == "response" and (parts := replies_in(cell.get("output"))):
        text = to_text("\n\n".join(part.text for part in parts))
        return [Message("assistant", text, parts[0].calls)]  # Parts with calls are one already.
    state = cell.get("messages")
    if isinstance(state, list) and not any(map(has_speaker, state)):  # LangGraph's. A model may write plain ones.
        return replies_in(state)
    if not has_speaker(cell) and (messages := respelled([cell])):
        return replies_in(messages) if speaker_of(messages[0]) == "ai" else []
    reply = _completion_in(cell)
    return [reply] if reply else []


def _completion_in(cell: dict[str, Any]) -> Message | None:
    choices = cell.get("choices")
    first = cell
    if isinstance(choices, list) and choices and isinstance(choices[0], dict):
        first = choices[0]
    message = first.get("message", first)
    if not isinstance(message, dict) or message.get("role") != "assistant":
        return None
    if "content" not in message and not calls_in(message):
        return None
    return to_reply(message.get("content"), calls_in(message))


def is_cut_off(cell: Any) -> bool:
    """Whether a stored completion says that it ran out of tokens."""
    if not isinstance(cell, dict):
        return False
    choices = cell.get("choices")
    first = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else cell
    return (first.get("finish_reason") or first.get("stop_reason")) in CUT_OFF


def to_reply(content: Any, calls: list[Any]) -> Message:
    return to_messages([{"role": "assistant", "content": content, "tool_calls": calls}])[0]


def as_messages(cell: Any) -> list[dict[str, Any]] | None:
    """The cell's messages, if it holds a list of them, as such or as JSON text."""
    if isinstance(cell, str) and cell.startswith("[") and _SPEAKER_FIELD.search(cell):
        cell = parsed(cell)
    if not isinstance(cell, list) or not cell:
        return None
    return cell if all(map(has_speaker, cell)) else respelled(cell)


def is_plain_chat(cell: Any) -> bool:
    """Votes on other spellings are read from their columns, as release 0.1 did, so that they keep their keys."""
    messages = nested_value(cell)
    return isinstance(messages, list) and bool(messages) and all(map(has_speaker, messages))


def is_text_blocks(cell: Any) -> bool:
    """As Anthropic takes a system prompt."""
    if not isinstance(cell, list) or not cell:
        return False
    return all(isinstance(block, dict) and block.get("type") == "text" and "text" in block for block in cell)


def content_text(content: Any) -> str:
    if isinstance(content, dict):
        texts = [content[key] for key in ("answer", "text", "content") if key in content]
        return cell_text(texts[0] if texts else content)
    if not isinstance(content, list):
        return cell_text(content)
    parts = [part if isinstance(part, dict) else {"text": part} for part in content]
    for part in parts:
        kind = cell_text(part.get("type"))
        if "image" in kind or "audio" in kind:
            raise BadValue("a message holds an image or sound, and Palate compares text only.")
    return "\n\n".join(cell_text(part["text"]) for part in parts if "text" in part)


def speaker_of(message: dict[str, Any]) -> str:
    return cell_text(message.get("role", message.get("from"))).strip().lower()


def content_of(message: dict[str, Any]) -> Any:
    return next((message[key] for key in ("content", "value", "text", "refusal") if message.get(key)), "")


def calls_in(message: dict[str, Any]) -> list[Any]:
    """Those that stand beside its content."""
    if not mentions_calls(message):
        return []
    return listed_calls(message.get("tool_calls")) or listed_calls(message.get("function_call"))


def mentions_calls(message: dict[str, Any]) -> bool:
    return bool(message.get("tool_calls") or message.get("function_call"))


def is_tool_block(block: Any) -> bool:
    return as_tool_block(block) is not None


def to_messages(raw: list[dict[str, Any]]) -> list[Message]:
    """Tool calls, with their results, become part of the assistant's message."""
    messages = trace_of(raw).messages()
    if len(messages) > _MOST_MESSAGES:
        raise BadValue(f"more than {limits.TURNS} turns, which is the limit.")
    return messages


def trace_of(raw: list[dict[str, Any]]) -> Trace:
    if len(raw) > _MOST_MESSAGES + 3 * limits.TOOL_CALLS:  # A step may be words, a call and a result.
        raise BadValue(f"more than {limits.TURNS} turns or {limits.TOOL_CALLS} tool calls, which are the limits.")
    trace = Trace()
    speakers = list(map(speaker_of, raw))
    for message, speaker, following in zip_longest(raw, speakers, speakers[1:]):
        if following in RESPONDERS and _SPEAKERS.get(speaker) == "assistant" and (pieces := _tagged_calls(message)):
            _add_tagged_calls(trace, pieces)
        elif speaker in _SPEAKERS:
            _add_message(trace, _SPEAKERS[speaker], message)
        elif speaker in CALLERS:
            trace.call(listed_calls(content_of(message)))
        elif speaker in RESPONDERS:
            _add_result(trace, speaker, message)
        else:
            raise BadValue(f"a message is from {quote(speaker)}; expected system, user or assistant.")
    return trace


def _tagged_calls(message: dict[str, Any]) -> list[tuple[str, bool]] | None:
    content = content_of(message)
    return split_at_tags(content, "tool_call") if isinstance(content, str) and not calls_in(message) else None


def _add_tagged_calls(trace: Trace, pieces: list[tuple[str, bool]]) -> None:
    """Only where a result follows: otherwise the tags are just what the model wrote."""
    for text, is_call in pieces:
        if is_call:
            trace.call([nested_value(text)])
        else:
            trace.say(Message("assistant", to_text(text)))


def _add_message(trace: Trace, speaker: str, message: dict[str, Any]) -> None:
    content = content_of(message)
    calls = calls_in(message)
    if calls and all(map(is_stored_call, calls)):
        check_call_count(len(calls))
        trace.say(Message(speaker, to_text(content_text(content)), tuple(map(to_call, calls))))
        return
    if isinstance(content, list) and any(map(is_tool_block, content)):
        _add_blocks(trace, speaker, content)
        calls = _not_among(content, calls)
    elif content or not mentions_calls(message):
        trace.say(Message(speaker, to_text(content_text(content))))
    if calls:
        trace.call(calls)


def _not_among(blocks: list[Any], calls: list[Any]) -> list[Any]:
    """LangChain lists a call beside the content even where it is a block of that too."""
    known = {id_of(block) for block in map(as_tool_block, blocks)} - {""}
    return [call for call in calls if id_of(call) not in known]


def _add_blocks(trace: Trace, speaker: str, blocks: list[Any]) -> None:
    """Anthropic puts results in a message from the user, which is no turn unless it also has words."""
    for is_of_tools, run in groupby(blocks, key=is_tool_block):
        if is_of_tools:
            for block in filter(None, map(as_tool_block, run)):
                _add_tool_block(trace, block)
        elif text := to_text(content_text(list(run))):
            trace.say(Message(speaker, text))


def _add_tool_block(trace: Trace, block: dict[str, Any]) -> None:
    if block["type"].endswith("tool_use"):
        trace.call([block])
    else:
        trace.answer(block.get("content"), call_id=cell_text(block.get("tool_use_id")))


def _add_result(trace: Trace, speaker: str, message: dict[str, Any]) -> None:
    given = (message.get(key) for key in ("content", "value", "text"))
    result = next((value for value in given if value is not None), "")  # A result of 0 or false is one too.
    if isinstance(result, list) and result and all(map(is_tool_block, result)):
        _add_blocks(trace, "user", result)
    elif not message.get("tool_call_id") and (pieces := _tagged_results(result)):
        for text in pieces:
            trace.answer(text)
    elif speaker == "observation":
        trace.observe(result)
    else:
        trace.answer(result, call_id=cell_text(message.get("tool_call_id")), name=cell_text(message.get("name")))


def _tagged_results(result: Any) -> list[str]:
    pieces = split_at_tags(result, "tool_response") if isinstance(result, str) else None
    if not pieces or not all(is_tagged for _, is_tagged in pieces):
        return []
    return [text for text, _ in pieces]


def to_conversation(raw: list[dict[str, Any]]) -> Conversation:
    return _conversation(to_messages(raw))


def to_request(raw: list[dict[str, Any]]) -> tuple[Conversation, bool]:
    """For a chat that is sent to be answered; and whether it broke off amid tool steps, which are left out."""
    messages = to_messages(raw)
    last = messages[-1] if messages else None
    breaks_off = bool(last and last.calls and (not last.text or last.calls[-1].result is None))
    return _conversation(messages[:-1] if breaks_off else messages), breaks_off


def _conversation(messages: list[Message]) -> Conversation:
    """A chat that ends with the user is a request: all before its last message is fixed context."""
    speakers = [message.speaker for message in messages]
    if "user" not in speakers:
        raise BadValue("the conversation has no message from the user.")
    if speakers[-1] == "user":
        return Conversation(messages[:-1], [messages[-1].text], [], [])
    return split_turns(messages)


def split_turns(messages: list[Message]) -> Conversation:
    """Split a chat into user turns and the reply to each, after whatever precedes the first turn."""
    chat = Conversation([], [], [], [])
    last = ""
    for message in messages:
        speaker, text, calls = message
        if speaker == "system" or (speaker == "assistant" and not chat.turns):
            chat.context.append(message)
            continue
        side = chat.turns if speaker == "user" else chat.replies
        if speaker == last:
            side[-1] += f"\n\n{text}"
        else:
            side.append(text)
        if len(chat.calls) < len(chat.replies):
            chat.calls.append(())
        if calls and speaker == "assistant":
            chat.calls[-1] += calls
        last = speaker
    return chat
