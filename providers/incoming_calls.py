"""Gather a reply's tool calls from their pieces."""

import json
from dataclasses import dataclass, field
from typing import Any

from providers import faults
from providers.tools import ToolCall

# Each call counts for so many characters more, which bounds their number.
CALL_SIZE = 200


@dataclass
class _Draft:
    index: Any
    id: Any
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class IncomingCalls:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []

    def add(self, delta: dict[str, Any], *, room: int) -> int:
        """Take the calls in one chunk, keep at most `room` characters of them, and return how many they had."""
        size = 0
        for piece in _pieces_of(delta):
            if size > room:
                break
            function = piece["function"]
            name = function["name"] if isinstance(function.get("name"), str) else ""
            arguments = _as_text(function.get("arguments"))
            draft = self._continued_by(piece, name, arguments)
            if not draft:
                draft = _Draft(piece.get("index"), piece.get("id"))
                self._drafts.append(draft)
                size += CALL_SIZE
            if name != draft.name:  # Some servers repeat it in every piece.
                draft.name += name[:CALL_SIZE]
                size += len(name)
            draft.arguments.append(arguments[: max(0, room - size)])
            size += len(arguments)
        return size

    def _continued_by(self, piece: dict[str, Any], name: str, arguments: str) -> _Draft | None:
        """Servers differ: some give every call the index 0, or none, and some give every piece an id of its own."""
        draft = next((each for each in reversed(self._drafts) if each.index == piece.get("index")), None)
        if not (draft and draft.name and name):
            return draft
        if piece.get("id") and draft.id:
            return draft if piece["id"] == draft.id else None
        is_whole = ToolCall(draft.name, "".join(draft.arguments) or "…").argument_rows is not None
        return None if is_whole and arguments else draft

    def finished(self) -> tuple[ToolCall, ...]:
        calls = []
        for draft in self._drafts:
            arguments = "".join(draft.arguments)
            if draft.name or arguments:
                calls.append(ToolCall(faults.storable(draft.name), faults.storable(arguments)))
        return tuple(calls)


def _pieces_of(delta: dict[str, Any]) -> list[dict[str, Any]]:
    given = delta.get("tool_calls")
    if not (isinstance(given, list) and given):
        given = [{"function": delta.get("function_call")}]  # The older spelling.
    return [piece for piece in given if isinstance(piece, dict) and isinstance(piece.get("function"), dict)]


def _as_text(arguments: Any) -> str:
    """Some servers send the object itself."""
    if arguments is None:
        return ""
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
