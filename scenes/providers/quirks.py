"""The ways in which real servers answer a chat request, for the fake provider to replay.

A stream is a list of events: a dict is sent as JSON, bytes as they are, a number is a pause in seconds, and DROP
breaks the connection.
"""

import re

REASONING = "Secret reasoning about the task."
ERROR = "Upstream trouble, code 7731."
REFUSAL = "I cannot help with that."
DONE = b"data: [DONE]\n\n"
DROP = object()
SILENCE_S = 30


def delta(finish_reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def tokens(text, field="content"):
    return [delta(**{field: word}) for word in re.findall(r"\s*\S+|\s+", text)]


def letters(text):
    return [event for letter in text for event in (delta(content=letter), 0.002)]


STOP, LENGTH, FILTER = delta("stop"), delta("length"), delta("content_filter")
USAGE = {"choices": [], "usage": "counted by the server"}
END = [STOP, USAGE, DONE]
KEEP_ALIVE = [b": PROCESSING\n\n", 0.02] * 50 * SILENCE_S

STREAMS = {
    "": lambda text: [delta(role="assistant", content=""), *tokens(text), *END],
    "empty_choices": lambda text: [{"choices": [], "model": "", "prompt_filter_results": []}, *tokens(text), *END],
    "missing_delta": lambda text: [{"choices": [{"index": 0}]}, {"choices": [{"delta": None}]}, *tokens(text), *END],
    "chunks_after_stop": lambda text: [*tokens(text), STOP, delta(content=""), delta(content=ERROR), USAGE, DONE],
    "comments": lambda text: [b": PROCESSING\n\n", b"event: ping\ndata:\n\n", *tokens(text), *END],
    "no_done": lambda text: [*tokens(text), STOP, USAGE],
    "no_usage": lambda text: [*tokens(text), STOP, DONE],
    "zero_usage": lambda text: [*tokens(text), STOP, {"usage": {"prompt_tokens": 0, "completion_tokens": 0}}, DONE],
    "open_after_stop": lambda text: [*tokens(text), STOP, *KEEP_ALIVE],
    "open_after_done": lambda text: [*tokens(text), *END, SILENCE_S],
    "dropped_after_stop": lambda text: [*tokens(text), STOP, DROP],
    "keep_alive": lambda text: KEEP_ALIVE,
    "stall": lambda text: [*tokens(text), SILENCE_S],
    "mid_stream_error": lambda text: [*tokens(text), {"error": {"code": 502, "message": ERROR}, **delta("error")}],
    "error_finish": lambda text: [*tokens(text), delta("error", content=ERROR), DONE],
    "error_first": lambda text: [{"error": {"code": 502, "message": ERROR}}, DONE],
    "no_finish_reason": lambda text: [*tokens(text), DONE],
    "dropped": lambda text: [*tokens(text), DROP],
    "garbage": lambda text: [*tokens(text), b"data: {not json\n\n", *END],
    "length": lambda text: [*tokens(text), LENGTH, USAGE, DONE],
    "empty": lambda text: [delta(content=" \n"), *END],
    "reasoning": lambda text: [*tokens(REASONING, "reasoning"), *tokens(text), *END],
    "reasoning_content": lambda text: [*tokens(REASONING, "reasoning_content"), *tokens(text), *END],
    "reasoning_twice": lambda text: [delta(reasoning=REASONING, reasoning_content=REASONING), *tokens(text), *END],
    "reasoning_parts": lambda text: [
        delta(content=[{"type": "thinking", "thinking": [{"type": "text", "text": REASONING}]}]),
        delta(content=[{"type": "text", "text": text}]),
        *END,
    ],
    "think_tags": lambda text: [*tokens(f"<think>\n{REASONING}\n</think>\n\n{text}"), *END],
    "split_tags": lambda text: [*letters(f"<think>{REASONING}</think>{text}"), *END],
    "unopened_think": lambda text: [*tokens(REASONING), 0.2, *tokens(f"\n</think>\n\n{text}"), *END],
    "unopened_think_capped": lambda text: [*tokens(REASONING), LENGTH, USAGE, DONE],
    "unclosed_think": lambda text: [*tokens(f"<think>{REASONING}"), *END],
    "reasoning_uses_cap": lambda text: [*tokens(REASONING, "reasoning_content"), LENGTH, USAGE, DONE],
    "refusal": lambda text: [*tokens(REFUSAL, "refusal"), *END],
    "content_filter": lambda text: [*tokens(text), FILTER, DONE],
    "filter_after_stop": lambda text: [*tokens(text), STOP, FILTER, DONE],
}


def error(status, message, code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def gemini_quota(delay, quota_id="GenerateRequestsPerMinutePerProjectPerModel-FreeTier"):
    """The wait is in the body alone."""
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota_id}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    message = "You exceeded your current quota, please check your plan and billing details."
    return 429, [{"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}], {}


def openrouter_error(status, message, **metadata):
    return status, {"error": {"code": status, "message": message, "metadata": metadata}}, {}


_ANTHROPIC_SPEND_CAP = {
    "type": "rate_limit_error",
    "message": "You have reached your API usage limits: your organization has crossed its monthly API usage threshold.",
    "details": {"error_code": "enforced_spend_limit_reached"},
}

# Status, body and headers of the replies that are not streams.
RESPONSES = {
    "server_error": error(500, ERROR),
    "bad_request": error(400, ERROR),
    "rate_limit": error(429, "Rate limit reached.", "rate_limit_exceeded"),
    "quota_per_minute": (429, [{"error": {"message": "You exceeded your current quota, check your billing."}}], {}),
    "insufficient_quota": error(429, "You exceeded your current quota.", "insufficient_quota"),
    "payment_required": error(402, "Add more credits."),
    "low_balance": error(400, "Your credit balance is too low to access the API."),
    "budget_exceeded": error(400, "Budget has been exceeded! Current cost: 10.1, Max budget: 10"),
    "gemini_minute_quota": gemini_quota("44s"),
    "gemini_daily_quota": gemini_quota("44s", "GenerateRequestsPerDayPerProjectPerModel-FreeTier"),
    "anthropic_spend_cap": (429, {"type": "error", "error": _ANTHROPIC_SPEND_CAP}, {}),
    "openrouter_in_flight": openrouter_error(
        402,
        "Too many in-flight requests for the available credits.",
        reason="in_flight_budget_exhausted",
        limit_source="openrouter_in_flight_budget",
    ),
    "openrouter_budget": openrouter_error(403, "Budget limit exceeded (monthly limit). Contact your org admin."),
    "no_endpoints": openrouter_error(404, "No endpoints found for maker/retired."),
    "responses_only": error(404, "This model is only supported in v1/responses and not in v1/chat/completions."),
    "temperature_with_top_p": error(
        400, "`temperature` and `top_p` cannot both be specified for this model. Please use only one."
    ),
    "prompt_filtered": error(400, "The response was filtered.", "content_filter"),
    "too_long": error(400, "This model's maximum context length is 4096 tokens."),
    "error_under_200": error(200, ERROR),
    "html": (200, "<!doctype html><title>Sign in</title>", {"Content-Type": "text/html"}),
    "bad_gateway": (502, "<html><h1>502 Bad Gateway</h1></html>", {"Content-Type": "text/html"}),
    "not_a_chat": (200, {"status": "ok"}, {}),
    "plain_text": (200, "The server is running", {"Content-Type": "text/plain"}),
    "redirect": (307, "", {"Location": "/elsewhere/chat/completions"}),
}


def tool_call(name, arguments, *, call_id="toolu_01Maker", index=0):
    """The events of one call, whose arguments arrive a few characters at a time."""
    opening = {"index": index, "id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
    pieces = [{"index": index, "function": {"arguments": piece}} for piece in re.findall(r"(?s).{1,5}", arguments)]
    return [delta(tool_calls=[piece]) for piece in (opening, *pieces)]


CALLS_END = [delta("tool_calls"), USAGE, DONE]
