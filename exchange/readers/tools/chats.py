"""Chat logs, batch files, and records that list several models' answers."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from exchange.readers.cells.messages import as_messages, content_text, split_turns, to_conversation, to_messages
from exchange.readers.table import BadValue
from exchange.readers.tools.base import LeftOut, Record, ToolFormat, dig, items, prompt_columns, without

_CHAT_FIELDS = ("messages", "conversations", "conversation", "items")
_ANSWER_LISTS = ("completions", "responses", "answers", "outputs")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")


def _messages(record: Record) -> list[Record] | None:
    return next(filter(None, (as_messages(record.get(key)) for key in _CHAT_FIELDS)), None)


def _chat(record: Record) -> Iterator[Record]:
    if not (messages := _messages(record)):
        if [] in map(record.get, _CHAT_FIELDS):
            raise LeftOut("the conversation is empty")
        raise BadValue("the record has no list of messages.")
    if all(speaker != "user" for speaker, _ in to_messages(messages)):
        raise LeftOut("the conversation has no message from the user")
    chat = to_conversation(messages)
    yield without(record, *_CHAT_FIELDS) | prompt_columns(chat) | ({"answer": chat.replies} if chat.replies else {})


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
    output = [
        part
        for item in items(dig(body, "output"))
        if dig(item, "type") == "message"
        for part in items(item.get("content"))
    ]
    found = (
        dig(choice, "message", "content"),
        dig(choice, "message", "refusal"),
        dig(choice, "text"),
        dig(body, "content"),
        output or None,
    )
    text = next((text for text in found if text is not None), None)
    if record.get("error") or text is None:
        raise LeftOut("the request failed or brought no text")
    finish = dig(choice, "finish_reason") or dig(body, "stop_reason") or dig(body, "incomplete_details", "reason")
    yield {
        "prompt_id": record.get("custom_id"),
        "model": dig(body, "model"),
        "answer": [content_text(text)],
        "status": "truncated" if finish in _CUT_OFF else None,
    }


def _preference(record: Record) -> Iterator[Record]:
    """Each side holds the whole chat, or what follows `prompt`. All before the two part ways is fixed context."""
    sides = [to_messages(as_messages(record.get(key)) or []) for key in ("chosen", "rejected")]
    if not all(sides):
        raise BadValue("chosen and rejected should both be lists of messages.")
    if sides[0][0][0] == "assistant":
        prompt = record.get("prompt")
        start = to_messages(as_messages(prompt) or [{"role": "user", "content": prompt}])
        sides = [start + side for side in sides]
    shared = [speaker for (speaker, _), _ in takewhile(lambda pair: pair[0] == pair[1], zip(*sides, strict=False))]
    if "user" not in shared:
        raise BadValue("chosen and rejected should answer the same message from the user.")
    asked = max(at for at, speaker in enumerate(shared) if speaker == "user")
    chosen, rejected = (split_turns(side[asked:]) for side in sides)
    prompt = prompt_columns(chosen._replace(context=sides[0][:asked]))
    yield without(record, *_CHAT_FIELDS) | prompt | {"chosen": chosen.replies, "rejected": rejected.replies}


def _listed(record: Record) -> list[Any]:
    for value in map(record.get, _ANSWER_LISTS):
        if isinstance(value, dict) and value and not value.keys() & {"text", "content", "answer"}:
            return [{"answer": [text], "model": model} for model, text in value.items()]
        if isinstance(first := dig(value, 0), dict) and first.keys() & {"model", "model_name", "generator"}:
            return items(value)
    return []


def _several_answers(record: Record) -> Iterator[Record]:
    if not (answers := _listed(record)) or not all(isinstance(answer, dict) for answer in answers):
        raise BadValue("the record has no list of answers with their models.")
    shared = {"prompt_id": record.get("id")} | without(record, "id", *_ANSWER_LISTS)
    for answer in answers:
        yield shared | answer


FORMATS = [
    ToolFormat("Batch requests", lambda r: "custom_id" in r and ("body" in r or "params" in r), _request),
    ToolFormat(
        "Batch results",
        lambda r: (
            "custom_id" in r and bool(dig(r, "response", "body") or dig(r, "result", "type") or dig(r, "error", "code"))
        ),
        _response,
    ),
    ToolFormat("Preference pairs", lambda r: "chosen_model" in r and bool(as_messages(r.get("chosen"))), _preference),
    ToolFormat("Conversations (OpenAI chat or ShareGPT)", lambda r: bool(_messages(r)), _chat),
    ToolFormat("Prompts with several models' answers", lambda r: bool(_listed(r)), _several_answers),
]
