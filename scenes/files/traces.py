"""One trace with two parallel tool calls, in each provider's spelling."""

import json
from typing import Any

from providers.tools import ToolCall

Messages = list[dict[str, Any]]

QUESTION = "Is Oslo or Rome warmer?"
SAID = "Let me look."
ANSWER = "Rome."
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
OPENAI_TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}]
ANTHROPIC_TOOLS = [{"name": "weather", "input_schema": SCHEMA}]
STEPS = (ToolCall("weather", '{"city": "Oslo"}', "3", SAID), ToolCall("weather", '{"city": "Rome"}', "18"))


def openai_call(city: str) -> dict[str, Any]:
    function = {"name": "weather", "arguments": json.dumps({"city": city})}
    return {"id": f"call_{city}", "type": "function", "function": function}


def anthropic_call(city: str) -> dict[str, Any]:
    return {"type": "tool_use", "id": f"toolu_{city}", "name": "weather", "input": {"city": city}}


OPENAI: Messages = [
    {"role": "user", "content": QUESTION},
    {"role": "assistant", "content": SAID, "tool_calls": [openai_call("Oslo"), openai_call("Rome")]},
    {"role": "tool", "tool_call_id": "call_Rome", "content": "18"},
    {"role": "tool", "tool_call_id": "call_Oslo", "content": "3"},
    {"role": "assistant", "content": ANSWER},
]
LEGACY: Messages = [
    {"role": "user", "content": QUESTION},
    {"role": "assistant", "content": SAID, "function_call": openai_call("Oslo")["function"]},
    {"role": "function", "name": "weather", "content": "3"},
    {"role": "assistant", "content": None, "function_call": openai_call("Rome")["function"]},
    {"role": "function", "name": "weather", "content": "18"},
    {"role": "assistant", "content": ANSWER},
]
ANTHROPIC: Messages = [
    {"role": "user", "content": QUESTION},
    {"role": "assistant", "content": [{"type": "text", "text": SAID}, anthropic_call("Oslo"), anthropic_call("Rome")]},
    {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": "toolu_Rome", "content": [{"type": "text", "text": "18"}]},
            {"type": "tool_result", "tool_use_id": "toolu_Oslo", "content": "3"},
        ],
    },
    {"role": "assistant", "content": [{"type": "text", "text": ANSWER}]},
]
_BOTH_CALLS = [{"name": "weather", "arguments": {"city": city}} for city in ("Oslo", "Rome")]
SHAREGPT: Messages = [
    {"from": "human", "value": QUESTION},
    {"from": "gpt", "value": SAID},
    {"from": "function_call", "value": json.dumps(_BOTH_CALLS)},
    {"from": "observation", "value": "[3, 18]"},
    {"from": "gpt", "value": ANSWER},
]
_TAGGED_CALLS = "".join(f"\n<tool_call>\n{json.dumps(call)}\n</tool_call>" for call in _BOTH_CALLS)
HERMES: Messages = [
    {"from": "human", "value": QUESTION},
    {
        "from": "gpt",
        "value": SAID + _TAGGED_CALLS,
    },
    {"from": "tool", "value": "<tool_response>\n3\n</tool_response>\n<tool_response>\n18\n</tool_response>"},
    {"from": "gpt", "value": ANSWER},
]
_RESULTS = {"Oslo": "3", "Rome": "18"}
_LANGCHAIN_CALLS = [{"name": "weather", "args": {"city": city}, "id": f"toolu_{city}"} for city in _RESULTS]
LANGCHAIN: Messages = [  # In each of its three forms, and with Anthropic's calls twice, as it keeps them.
    {"lc": 1, "type": "constructor", "id": ["langchain", "HumanMessage"], "kwargs": {"content": QUESTION}},
    {"type": "ai", "data": {"content": ANTHROPIC[1]["content"], "tool_calls": _LANGCHAIN_CALLS}},
    *({"type": "tool", "content": result, "tool_call_id": f"toolu_{city}"} for city, result in _RESULTS.items()),
    {"type": "ai", "content": ANSWER, "tool_calls": []},
]
RESPONSES: Messages = [
    {"role": "user", "content": QUESTION},
    {"type": "reasoning", "summary": []},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SAID}]},
    *({"type": "function_call", "id": "fc", "call_id": city} | openai_call(city)["function"] for city in _RESULTS),
    *({"type": "function_call_output", "call_id": city, "output": _RESULTS[city]} for city in ("Rome", "Oslo")),
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
]
_BEDROCK_CALLS = [{"toolUse": {"toolUseId": city, "name": "weather", "input": {"city": city}}} for city in _RESULTS]
_BEDROCK_RESULTS = [{"toolResult": {"toolUseId": city, "content": [{"text": _RESULTS[city]}]}} for city in _RESULTS]
BEDROCK: Messages = [
    {"role": "user", "content": [{"text": QUESTION}]},
    {"role": "assistant", "content": [{"text": SAID}, *_BEDROCK_CALLS]},
    {"role": "user", "content": _BEDROCK_RESULTS},
    {"role": "assistant", "content": [{"text": ANSWER}]},
]
_SDK_CALLS = [{"type": "tool-call", "toolCallId": at, "toolName": "weather", "input": {"city": at}} for at in _RESULTS]
_SDK_RESULTS = [{"type": "tool-result", "toolCallId": city, "result": _RESULTS[city]} for city in _RESULTS]
AI_SDK: Messages = [
    {"role": "user", "content": QUESTION},
    {"role": "assistant", "content": [{"type": "text", "text": SAID}, *_SDK_CALLS]},
    {"role": "tool", "content": _SDK_RESULTS},
    {"role": "assistant", "content": ANSWER},
]
TRACES = {
    "openai": OPENAI,
    "legacy": LEGACY,
    "anthropic": ANTHROPIC,
    "sharegpt": SHAREGPT,
    "hermes": HERMES,
    "langchain": LANGCHAIN,
    "responses": RESPONSES,
    "bedrock": BEDROCK,
    "ai_sdk": AI_SDK,
}
