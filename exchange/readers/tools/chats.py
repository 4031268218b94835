"""Chat logs, batch files, and records that list several models' answers."""

from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.messages import (
    CUT_OFF,
    STEPS_AFTER_REQUEST,
    as_messages,
    calls_in,
    content_text,
    is_plain_chat,
    split_turns,
    to_conversation,
    to_messages,
    to_reply,
    to_request,
)
from exchange.readers.cells.nested import nested_value
from exchange.readers.cells.spellings import has_speaker
from exchange.readers.cells.traces import Message
from exchange.readers.files.documents import Record
from exchange.readers.problems import BadValue
from exchange.readers.tools.base import LeftOut, ToolFormat, call_columns, dig, items, prompt_columns, without

_CHAT_FIELDS = ("messages", "conversations", "conversation", "items")
_ANSWER_LISTS = ("completions", "responses", "answers", "outputs")


def _messages(record: Record) -> list[Record] | None:
    for key in _CHAT_FIELDS:
        if messages := as_messages(record.get(key)):
            return messages
    return None


def _chat(record: Record) -> Iterator[Record]:
    messages = _messages(record)
    if not messages:
        if [] in map(record.get, _CHAT_FIELDS):
            raise LeftOut("left out, because the conversation is empty.")
        raise BadValue("the record has no list of messages.")
    if all(message.speaker != "user" for message in to_messages(messages)):
        raise LeftOut("left out, because the conversation has no message from the user.")
    chat = to_conversation(messages)
    row = without(record, *_CHAT_FIELDS) | prompt_columns(chat)
    if chat.replies:
        row["answer"] = chat.replies
    yield row | call_columns(tool_calls=chat.calls)


def _request(record: Record) -> Iterator[Record]:
    body = record.get("body") or record.get("params")
    text = dig(body, "messages") or dig(body, "input") or dig(body, "prompt")
    if not text:
        raise BadValue("the request has no messages.")
    prompt = {"prompt": [text]}
    has_further_steps = False
    if messages := as_messages(text):
        chat, has_further_steps = to_request(messages)
        prompt = prompt_columns(chat)
    if tools := dig(body, "tools") or dig(body, "functions"):
        prompt["tools"] = tools
    system = content_text(dig(body, "system") or dig(body, "instructions"))
    yield {"prompt_id": record.get("custom_id"), "system_prompt": system} | prompt
    if has_further_steps:
        raise LeftOut(STEPS_AFTER_REQUEST)


def _response(record: Record) -> Iterator[Record]:
    body = dig(record, "response", "body") or dig(record, "result", "message")
    choice = dig(body, "choices", 0)
    message = dig(choice, "message")
    calls = [*calls_in(message)] if isinstance(message, dict) else []
    output = []
    for item in items(dig(body, "output")):
        if dig(item, "type") == "message":
            output += items(item.get("content"))
        elif dig(item, "type") == "function_call":
            calls.append(item)
    found = (
        dig(choice, "message", "content"),
        dig(choice, "message", "refusal"),
        dig(choice, "text"),
        dig(body, "content"),
        output or None,
    )
    text = next((text for text in found if text is not None), None)
    if record.get("error") or (text is None and not calls):
        raise LeftOut("left out, because the request failed or brought no text.")
    finish = dig(choice, "finish_reason") or dig(body, "stop_reason") or dig(body, "incomplete_details", "reason")
    reply = to_reply(text, calls)
    yield {
        "prompt_id": record.get("custom_id"),
        "model": dig(body, "model"),
        "answer": [reply.text],
        "status": "truncated" if finish in CUT_OFF else None,
    } | call_columns(tool_calls=[reply.calls])


def _preference(record: Record) -> Iterator[Record]:
    """Each side holds the whole chat, or what follows `prompt`. All before the two part ways is fixed context."""
    chosen = to_messages(as_messages(record.get("chosen")) or [])
    rejected = to_messages(as_messages(record.get("rejected")) or [])
    if not chosen or not rejected:
        raise BadValue("chosen and rejected should both be lists of messages.")
    start = []
    if chosen[0].speaker == "assistant":
        prompt = record.get("prompt")
        start = to_messages(as_messages(prompt) or [{"role": "user", "content": prompt}])
        chosen = start + chosen
        rejected = start + rejected
    asked = _last_shared_question(chosen, rejected)
    if start and "retired" in record:  # Palate's own pairs count their files' turns from the end of `prompt`.
        asked = len(start) - 1
    chosen_chat = split_turns(chosen[asked:])._replace(context=chosen[:asked])
    rejected_chat = split_turns(rejected[asked:])
    answers = {"chosen": chosen_chat.replies, "rejected": rejected_chat.replies}
    calls = call_columns(tool_calls_a=chosen_chat.calls, tool_calls_b=rejected_chat.calls)
    yield without(record, *_CHAT_FIELDS) | prompt_columns(chosen_chat) | answers | calls


def _unnamed_preference(record: Record) -> Iterator[Record]:
    """LLaMA-Factory keeps the prompt as a chat, and each side as one message."""
    sides = {side: _as_list(record.get(side)) for side in ("chosen", "rejected")}
    prompt = record.get("prompt") or _messages(record)
    yield from _preference(record | sides | {"prompt": prompt})


def _as_list(side: Any) -> Any:
    value = nested_value(side)
    return [value] if has_speaker(value) else side


def _last_shared_question(chosen: list[Message], rejected: list[Message]) -> int:
    asked = None
    for at, (message, other) in enumerate(zip(chosen, rejected, strict=False)):
        if message != other:
            break
        if message.speaker == "user":
            asked = at
    if asked is None:
        raise BadValue("chosen and rejected should answer the same message from the user.")
    return asked


def _listed(record: Record) -> list[Any]:
    for value in map(record.get, _ANSWER_LISTS):
        if isinstance(value, dict) and value and not value.keys() & {"text", "content", "answer"}:
            return [{"answer": [text], "model": model} for model, text in value.items()]
        first = dig(value, 0)
        if isinstance(first, dict) and first.keys() & {"model", "model_name", "generator"}:
            return items(value)
    return []


def _several_answers(record: Record) -> Iterator[Record]:
    answers = _listed(record)
    if not answers or not all(isinstance(answer, dict) for answer in answers):
        raise BadValue("the record has no list of answers with their models.")
    shared = {"prompt_id": record.get("id")} | without(record, "id", *_ANSWER_LISTS)
    for answer in answers:
        yield shared | answer


def _is_request(record: Record) -> bool:
    return "custom_id" in record and ("body" in record or "params" in record)


def _is_response(record: Record) -> bool:
    outcome = dig(record, "response", "body") or dig(record, "result", "type") or dig(record, "error", "code")
    return "custom_id" in record and bool(outcome)


def _is_preference(record: Record) -> bool:
    return "chosen_model" in record and is_plain_chat(record.get("chosen"))


def _is_unnamed_preference(record: Record) -> bool:
    return is_plain_chat(_as_list(record.get("chosen")))


# Not among the FORMATS, since an import has no use for a pair without its models.
UNNAMED_PAIRS = ToolFormat("Preference pairs", _is_unnamed_preference, _unnamed_preference, reads_chats=True)
FORMATS = [
    ToolFormat("Batch requests", _is_request, _request, reads_chats=True),
    ToolFormat("Batch results", _is_response, _response),
    ToolFormat("Preference pairs", _is_preference, _preference, reads_chats=True),
    ToolFormat(
        "Conversations (OpenAI chat or ShareGPT)", lambda record: bool(_messages(record)), _chat, reads_chats=True
    ),
    ToolFormat("Prompts with several models' answers", lambda record: bool(_listed(record)), _several_answers),
]
