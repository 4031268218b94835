"""Chat logs, batch files, and records that list several models' answers."""

from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.messages import (
    Message,
    as_messages,
    content_text,
    split_turns,
    to_conversation,
    to_messages,
)
from exchange.readers.files.documents import Record
from exchange.readers.problems import BadValue
from exchange.readers.tools.base import LeftOut, ToolFormat, dig, items, prompt_columns, without

_CHAT_FIELDS = ("messages", "conversations", "conversation", "items")
_ANSWER_LISTS = ("completions", "responses", "answers", "outputs")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")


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
    if all(speaker != "user" for speaker, _ in to_messages(messages)):
        raise LeftOut("left out, because the conversation has no message from the user.")
    chat = to_conversation(messages)
    row = without(record, *_CHAT_FIELDS) | prompt_columns(chat)
    if chat.replies:
        row["answer"] = chat.replies
    yield row


def _request(record: Record) -> Iterator[Record]:
    body = record.get("body") or record.get("params")
    text = dig(body, "messages") or dig(body, "input") or dig(body, "prompt")
    if not text:
        raise BadValue("the request has no messages.")
    messages = as_messages(text)
    prompt = prompt_columns(to_conversation(messages)) if messages else {"prompt": [text]}
    system = content_text(dig(body, "system") or dig(body, "instructions"))
    yield {"prompt_id": record.get("custom_id"), "system_prompt": system} | prompt


def _response(record: Record) -> Iterator[Record]:
    body = dig(record, "response", "body") or dig(record, "result", "message")
    choice = dig(body, "choices", 0)
    output = []
    for item in items(dig(body, "output")):
        if dig(item, "type") == "message":
            output += items(item.get("content"))
    found = (
        dig(choice, "message", "content"),
        dig(choice, "message", "refusal"),
        dig(choice, "text"),
        dig(body, "content"),
        output or None,
    )
    text = next((text for text in found if text is not None), None)
    if record.get("error") or text is None:
        raise LeftOut("left out, because the request failed or brought no text.")
    finish = dig(choice, "finish_reason") or dig(body, "stop_reason") or dig(body, "incomplete_details", "reason")
    yield {
        "prompt_id": record.get("custom_id"),
        "model": dig(body, "model"),
        "answer": [content_text(text)],
        "status": "truncated" if finish in _CUT_OFF else None,
    }


def _preference(record: Record) -> Iterator[Record]:
    """Each side holds the whole chat, or what follows `prompt`. All before the two part ways is fixed context."""
    chosen = to_messages(as_messages(record.get("chosen")) or [])
    rejected = to_messages(as_messages(record.get("rejected")) or [])
    if not chosen or not rejected:
        raise BadValue("chosen and rejected should both be lists of messages.")
    first_speaker, _ = chosen[0]
    if first_speaker == "assistant":
        prompt = record.get("prompt")
        start = to_messages(as_messages(prompt) or [{"role": "user", "content": prompt}])
        chosen = start + chosen
        rejected = start + rejected
    asked = _last_shared_question(chosen, rejected)
    chosen_chat = split_turns(chosen[asked:])._replace(context=chosen[:asked])
    rejected_chat = split_turns(rejected[asked:])
    answers = {"chosen": chosen_chat.replies, "rejected": rejected_chat.replies}
    yield without(record, *_CHAT_FIELDS) | prompt_columns(chosen_chat) | answers


def _last_shared_question(chosen: list[Message], rejected: list[Message]) -> int:
    asked = None
    for at, (message, other) in enumerate(zip(chosen, rejected, strict=False)):
        if message != other:
            break
        if message[0] == "user":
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
    return "chosen_model" in record and bool(as_messages(record.get("chosen")))


FORMATS = [
    ToolFormat("Batch requests", _is_request, _request),
    ToolFormat("Batch results", _is_response, _response),
    ToolFormat("Preference pairs", _is_preference, _preference),
    ToolFormat("Conversations (OpenAI chat or ShareGPT)", lambda record: bool(_messages(record)), _chat),
    ToolFormat("Prompts with several models' answers", lambda record: bool(_listed(record)), _several_answers),
]
