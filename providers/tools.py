"""Tools that a prompt offers a model, and the calls that a model makes. Palate runs none of them."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

MAX_TOOLS = 128  # As OpenAI's API.
MAX_TOOLS_CHARS = 200_000
MAX_DEPTH = 40

_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_STRING_OR_SPACE = re.compile(r'"(?:[^"\\]++|\\.)*+"|\s++')


class BadTools(ValueError):
    """`str()` says what is wrong with the definitions."""


class _Literal(str):
    """A number as it was written, which Python would round or respell."""


class _Members(list[tuple[str, Any]]):
    """An object's members in order, with any name that stands twice."""


@dataclass(frozen=True)
class ToolCall:
    """It has no id, since a provider's ids name the provider."""

    name: str
    arguments: str  # As the model wrote them, which need not be valid JSON.
    # These two come only from imported traces.
    result: str | None = None
    said: str = ""  # What the model wrote just before the call.

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)

    def to_stored(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def argument_rows(self) -> list[tuple[str, str]] | None:
        """Each value under its path, with texts in quotation marks. None unless the arguments are a JSON object."""
        try:
            members = json.loads(
                self.arguments.strip() or "{}",
                object_pairs_hook=_Members,
                parse_int=_Literal,
                parse_float=_Literal,
                parse_constant=_refuse_constant,
            )
            if not isinstance(members, _Members):
                return None
            return list(_rows_of("", members, depth=0)) if members else []
        except (ValueError, RecursionError):
            return None

    def rewritten(self, change: Callable[[str], str]) -> "ToolCall":
        """With each of its texts changed, and without the JSON's own spacing, by which a model could be known."""

        def change_token(token: re.Match[str]) -> str:
            if token[0].isspace():
                return ""
            return json.dumps(change(_storable(json.loads(token[0]))), ensure_ascii=False)

        said = change(self.said)
        name = change(self.name)
        if self.argument_rows is None:
            arguments = change(self.arguments)
        else:
            arguments = _STRING_OR_SPACE.sub(change_token, self.arguments) or "{}"
        result = None if self.result is None else change(self.result)
        return ToolCall(name, arguments, result, said)

    @property
    def spelled_out(self) -> str:
        """For a reader that takes only text."""
        tidy = self.rewritten(str)
        lines = [tidy.said, f"[Tool call: {tidy.name} {tidy.arguments}]"]
        if tidy.result is not None:
            lines.append(f"[Tool result: {tidy.result}]")
        return "\n\n".join(filter(None, lines))


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON.")


def _rows_of(path: str, value: Any, *, depth: int) -> Iterator[tuple[str, str]]:
    if depth > MAX_DEPTH:
        raise ValueError("Nested too deeply to lay out.")
    if isinstance(value, _Members):
        if not value:
            yield path, "{}"
        for name, member in value:
            yield from _rows_of(f"{path}.{_storable(name)}" if path else _storable(name), member, depth=depth + 1)
    elif isinstance(value, list):
        if not value:
            yield path, "[]"
        for index, item in enumerate(value):
            yield from _rows_of(f"{path}[{index}]", item, depth=depth + 1)
    elif isinstance(value, _Literal):
        yield path, str(value)
    elif isinstance(value, str):
        yield path, f'"{_storable(value)}"'
    else:
        yield path, json.dumps(value)


def _storable(text: str) -> str:
    """An escape can spell half of a surrogate pair, which no page can carry."""
    return text.encode(errors="replace").decode()


def read_tools(given: Any) -> list[dict[str, Any]]:
    """Definitions in OpenAI's, Anthropic's or MCP's spelling, or their JSON text, as OpenAI's chat API takes them."""
    if isinstance(given, str):
        given = _parse(given)
    if isinstance(given, dict):
        given = given.get("tools", [given])
    if given is None:
        return []
    if not isinstance(given, list):
        raise BadTools("The tools must be a list of definitions.")
    if len(given) > MAX_TOOLS:
        raise BadTools(f"There are {len(given):,} tools, and the limit is {MAX_TOOLS}.")
    _check_depth(given)
    tools = [_read_tool(number, tool) for number, tool in enumerate(given, start=1)]
    names = [tool["function"]["name"] for tool in tools]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise BadTools(f"Two tools are named {twice}.")
    _check_storable(tools)
    return tools


def _parse(text: str) -> Any:
    if len(text) > MAX_TOOLS_CHARS:
        raise BadTools(f"The tools have {len(text):,} characters, and the limit is {MAX_TOOLS_CHARS:,}.")
    try:
        return json.loads(text) if text.strip() else None
    except json.JSONDecodeError as error:
        raise BadTools(f"The tools are not valid JSON: {error}.") from None
    except (ValueError, RecursionError):
        raise BadTools("The tools hold a number that is too long, or are nested too deeply.") from None


def _check_depth(value: Any, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise BadTools(f"The tools are nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, depth + 1)


def _read_tool(number: int, tool: Any) -> dict[str, Any]:
    if not isinstance(tool, dict):
        raise BadTools(f"Tool {number} is not a JSON object.")
    if tool.get("type") not in (None, "function", "custom"):
        raise BadTools(f"Tool {number} is not a function. Tools that a provider runs itself cannot be compared.")
    given = tool.get("function", tool)
    name = given.get("name") if isinstance(given, dict) else None
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise BadTools(f"Tool {number} needs a name of up to 64 letters, digits, dots, hyphens and underscores.")
    function = {"name": name}
    function |= {key: given[key] for key in ("description", "strict") if given.get(key) is not None}
    if not isinstance(function.get("description", ""), str):
        raise BadTools(f"The description of {name} must be text.")
    schemas = [given[key] for key in ("parameters", "input_schema", "inputSchema") if given.get(key) is not None]
    if schemas and not isinstance(schemas[0], dict):
        raise BadTools(f"The parameters of {name} must be a JSON object.")
    parameters = {"parameters": schemas[0]} if schemas else {}
    return {"type": "function", "function": function | parameters}


def _check_storable(tools: list[dict[str, Any]]) -> None:
    try:
        text = json.dumps(tools, ensure_ascii=False, allow_nan=False)
        text.encode()
    except (ValueError, TypeError):
        raise BadTools("The tools hold a value that JSON cannot carry, such as NaN or a date.") from None
    if len(text) > MAX_TOOLS_CHARS:
        raise BadTools(f"The tools have {len(text):,} characters, and the limit is {MAX_TOOLS_CHARS:,}.")
    if "\\u0000" in text.replace("\\\\", ""):
        raise BadTools("The tools hold a null character.")
