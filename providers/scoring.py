"""Have a reward model score an answer, through vLLM or Text Embeddings Inference."""

import time
from dataclasses import replace
from typing import Any

from providers import transport
from providers.calls import CallError, Completion, Fault, Outcome, Target
from providers.conversations import Conversation
from providers.presets import SCORING_ROUTES
from providers.usage import token_count


def score(
    target: Target,
    conversation: Conversation,
    answer: str,
    *,
    route: str,
    deadline_s: float | None = None,
    leaves_pauses: bool = False,
) -> Completion:
    """Score `answer` as the next reply; a higher `value` is better. A fault gives no value, and is never raised.

    `deadline_s` and `leaves_pauses` are as in `complete`.
    """
    if route not in SCORING_ROUTES:
        raise ValueError(f"Unknown scoring route {route!r}; choose from {', '.join(SCORING_ROUTES)}.")
    deadline_s = target.time_allowed(deadline_s)
    body = {**_request_body(target, conversation, answer, route), **target.extra_body}
    asked_at = time.monotonic()

    async def attempt() -> Any:
        nonlocal asked_at
        asked_at = time.monotonic()
        root = replace(target, base_url=_server_root(target.base_url))
        return await transport.fetch_json(root, route, body)

    try:
        call = transport.with_retries(attempt, deadline_s, leaves_pauses=leaves_pauses)
        reply = transport.run(call, deadline_s)
        result = Completion(Outcome.COMPLETE, value=_read_value(reply, route), input_tokens=_read_tokens(reply))
    except CallError as error:
        failure = Completion(Outcome.FAILED).with_error(error, is_put_off=leaves_pauses and error.asks_for_a_pause)
        result = replace(failure, error=_explain(error, route))
    latency_ms = round((time.monotonic() - asked_at) * 1000)
    return replace(result, output_tokens=0, latency_ms=latency_ms)


def _server_root(base_url: str) -> str:
    """The scoring routes sit beside /v1, not under it."""
    url = transport.parse_base_url(base_url)
    return str(url.copy_with(path=url.path.rstrip("/").removesuffix("/v1")))


def _request_body(target: Target, conversation: Conversation, answer: str, route: str) -> dict[str, Any]:
    # Raw scores, because a softmax over one label is always 1, and a sigmoid rounds high scores to ties.
    if route in ("classify", "pooling"):
        answered = conversation.with_system_prompt(target.system_prompt).with_reply(answer)
        return {"model": target.model, "messages": answered.to_json(), "use_activation": False}
    prompt = _transcript(conversation)
    pair = {"inputs": [prompt, answer]} if route == "predict" else {"query": prompt, "texts": [answer]}
    # Truncating would score two answers to a long prompt on the prompt alone.
    return {**pair, "raw_scores": True, "truncate": False}


def _transcript(conversation: Conversation) -> str:
    messages = conversation.messages
    if len(messages) == 1:
        return messages[0].text
    return "\n\n".join(f"{message.role.title()}: {message.spelled_out}" for message in messages)


def _read_value(reply: Any, route: str) -> float:
    match route, reply:
        case "classify", {"data": [{"probs": [*values]}]}:
            pass
        case "pooling", {"data": [{"data": [*_, [*values]]}]} | {"data": [{"data": [*values]}]}:
            pass
        case "predict" | "rerank", [*results] if all(isinstance(result, dict) for result in results):
            values = [result.get("score") for result in results]
        case _:
            values = []
    if len(values) > 1:
        raise CallError(Fault.UNREADABLE, f"It holds {len(values)} numbers, where a reward model gives one.")
    # The comparison is false for NaN too.
    if not values or type(values[0]) not in (int, float) or not abs(values[0]) < 1e300:
        raise CallError(Fault.UNREADABLE, "It holds no score.")
    return float(values[0])


def _read_tokens(reply: Any) -> int | None:
    match reply:
        case {"usage": {"prompt_tokens": count}}:
            return token_count(count)
    return None


def _explain(error: CallError, route: str) -> str:
    if error.fault is Fault.WRONG_PATH:
        return f"The server has no /{route} route. Check the base URL, and that it serves a reward model."
    return str(error)
