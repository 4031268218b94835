"""Tool calls and tool definitions, in any provider's spelling."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.nested import nested_value
from exchange.readers.cells.values import cell_text, to_name, to_text
from exchange.readers.problems import BadValue
from exchange.readers.records import Calls
from exchange.readers.table import is_blank
from providers.tools import BadTools, ToolCall, read_tools

UNNAMED = "unnamed"
_NOTHING = ("", "null", "none", "nan")
_ARGUMENTS = ("arguments", "input", "args", "parameters")


def listed_calls(value: Any) -> list[Any]:
    """One call or several, as such or as JSON text."""
    value = nested_value(value)
    given = value if isinstance(value, list) else [value]
    return [call for call in given if isinstance(call, list) or not _is_placeholder(call)]


def _is_placeholder(call: Any) -> bool:
    """A file that was once a table gives every message a call, whose fields are all empty."""
    if not isinstance(call, dict):
        return _is_nothing(call)
    function = call.get("function")
    fields = function if isinstance(function, dict) else call
    return not any(field for key, field in fields.items() if key != "type")


def _is_nothing(value: Any) -> bool:
    return not value or (isinstance(value, str | float) and cell_text(value).strip().lower() in _NOTHING)


def is_named_call(given: Any) -> bool:
    """As OpenAI writes one. Its arguments tell it from a definition."""
    function = given.get("function") if isinstance(given, dict) else None
    return isinstance(function, dict) and function.keys() >= {"name", "arguments"} and "id" in given


def to_call(given: Any) -> ToolCall:
    """Of a call that is built in no known way, all that was written counts as its arguments."""
    function = _function_of(given)
    if function is None:
        return ToolCall(UNNAMED, to_text(given))
    arguments = next((function[key] for key in _ARGUMENTS if key in function), None)
    result = given.get("result")
    return ToolCall(
        name=to_name(function["name"], "tool's name") or UNNAMED,
        arguments=to_text(arguments),
        result=None if result is None else to_text(result),
        said=to_text(given.get("said")),
    )


def _function_of(given: Any) -> dict[str, Any] | None:
    if not isinstance(given, dict):
        return None
    function = given.get("function") or given.get("custom") or given
    return function if isinstance(function, dict) and isinstance(function.get("name"), str) else None


def is_stored_call(given: Any) -> bool:
    """As Palate writes one, with its result inside it."""
    return isinstance(given, dict) and "said" in given and "result" in given


def check_call_count(count: int) -> None:
    if count > limits.TOOL_CALLS:
        raise BadValue(f"more than {limits.TOOL_CALLS:,} tool calls, which is the limit.")


def check_calls(calls: Sequence[ToolCall]) -> None:
    """Those of one conversation."""
    check_call_count(len(calls))
    characters = sum(len(call.said) + len(call.arguments) + len(call.result or "") for call in calls)
    if characters > limits.TOOL_CALL_CHARS:
        raise BadValue(f"the tool calls are longer than the limit of {limits.TOOL_CALL_CHARS:,} characters.")


def calls_by_reply(cell: Any, replies: int) -> Calls | None:
    """From a list for each reply, or one list for the last. None if the cell holds something else."""
    given = listed_calls(cell)
    if not given:
        return ()
    if not all(isinstance(item, list) for item in given):
        given = [[]] * (replies - 1) + [given]
    if len(given) > limits.TURNS:
        return None
    check_call_count(sum(map(len, given)))
    if not all(_function_of(call) for calls in given for call in calls):
        return None
    by_reply = tuple(tuple(map(to_call, calls)) for calls in given)
    check_calls([call for calls in by_reply for call in calls])
    return by_reply if any(by_reply) else ()


def calls_to_cell(by_reply: Sequence[Sequence[ToolCall]]) -> list[list[dict[str, Any]]] | None:
    """What `calls_by_reply` reads."""
    if not any(by_reply):
        return None
    return [[call.to_stored() for call in calls] for calls in by_reply]


def to_tools(cell: Any) -> str:
    """The definitions as JSON text; empty if there are none. Raises BadTools."""
    return "" if is_blank(cell) else _tools_in(cell_text(cell))


@lru_cache(maxsize=64)
def _tools_in(text: str) -> str:
    value = nested_value(text)
    if isinstance(value, dict) and not value:
        return ""
    try:
        tools = read_tools(value)
    except TypeError:
        raise BadTools("The tools are not definitions of functions.") from None
    return json.dumps(tools, ensure_ascii=False) if tools else ""


@lru_cache(maxsize=64)
def comparable_tools(tools: str) -> str:
    """The same for one set of tools as it is written for different providers."""
    if not tools:
        return ""
    functions = [tool["function"] for tool in json.loads(tools)]
    for function in functions:
        function.pop("strict", None)
    functions.sort(key=lambda function: function["name"])
    return json.dumps(functions, sort_keys=True)
