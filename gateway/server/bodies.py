"""A client's request, and what of it goes to a model: everything, with the little that the study adds."""

import asyncio
from typing import Any

from pydantic_core import from_json
from starlette.requests import Request

from gateway.server.errors import GatewayError
from providers.calls import RESERVED_FIELDS, Target
from providers.presets import preset_named

Body = dict[str, Any]

MAX_BYTES = 32 * 2**20
UPLOAD_SECONDS = 120
# Providers refuse both of a pair, so a client that gives one has settled the other too.
_ALTERNATIVES = ({"max_tokens", "max_completion_tokens"}, {"temperature", "top_p"})


async def read_body(request: Request) -> Body:
    try:
        body = from_json(await _receive(request), allow_inf_nan=False, cache_strings=False)  # To 200 levels.
    except ValueError as error:
        raise GatewayError(400, "invalid_json", f"The request is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise GatewayError(400, "invalid_json", "The request must be a JSON object.")
    if not isinstance(body.get("model"), str):
        raise _invalid("model", "Give a study's slug as `model`. /v1/models lists yours.")
    if not isinstance(body.get("messages"), list) or not body["messages"]:
        raise _invalid("messages", "`messages` must be a list of at least one message.")
    if not isinstance(body.get("stream"), bool | None):
        raise _invalid("stream", "`stream` must be true or false.")
    if not isinstance(body.get("stream_options"), dict | None):
        raise _invalid("stream_options", "`stream_options` must be an object.")
    return body


def _invalid(param: str, message: str) -> GatewayError:
    return GatewayError(400, "invalid_value", message, param=param)


async def _receive(request: Request) -> bytearray:
    too_large = GatewayError(
        413, "request_too_large", f"A request may hold {MAX_BYTES // 2**20} MB, with its pictures."
    )
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_large
    data = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for piece in request.stream():
                data += piece
                if len(data) > MAX_BYTES:
                    raise too_large
    except TimeoutError:
        raise GatewayError(408, "request_too_slow", f"The request took over {UPLOAD_SECONDS} s to arrive.") from None
    return data


def body_for(target: Target, body: Body, instructions: str) -> Body:
    """The model as people voted on it, with its prompt and settings, except where the client says otherwise."""
    settled = {name for name, value in body.items() if value is not None}  # Some clients send null for "not set".
    for pair in _ALTERNATIVES:
        if settled & pair:
            settled |= pair
    cap = preset_named(target.preset).token_cap_parameter
    settings = {cap if name == "max_tokens" else name: value for name, value in target.settings.items()}
    chosen = {**settings, **target.extra_body}
    left_out = {*settled, *RESERVED_FIELDS, "stream_options"}
    added = {name: value for name, value in chosen.items() if value is not None and name not in left_out}
    outgoing = dict(body)
    # A client cannot know which provider it reaches, and OpenAI's reasoning models refuse the older name.
    if "max_tokens" in outgoing and outgoing.get(cap) is None:
        outgoing[cap] = outgoing.pop("max_tokens")
    outgoing |= added
    system_prompt = "\n\n".join(text for text in (target.system_prompt, instructions) if text.strip())
    return outgoing | {"model": target.model, "messages": _with_system_prompt(body["messages"], system_prompt)}


def _with_system_prompt(messages: list[Any], text: str) -> list[Any]:
    """It joins the client's own, since many chat templates allow only one."""
    if not text:
        return messages
    first, *rest = messages
    is_system = isinstance(first, dict) and first.get("role") in ("system", "developer")
    content = first.get("content") if is_system else None
    if isinstance(content, str):
        return [first | {"content": f"{text}\n\n{content}"}, *rest]
    if isinstance(content, list):
        return [first | {"content": [{"type": "text", "text": text}, *content]}, *rest]
    return [{"role": "system", "content": text}, *messages]


def asks_for_usage(body: Body) -> bool:
    return bool((body.get("stream_options") or {}).get("include_usage"))


def asking_for_usage(body: Body) -> Body:
    options = body.get("stream_options") or {}
    return body | {"stream_options": options | {"include_usage": True}}
