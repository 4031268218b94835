"""A list or an object that a cell holds as text."""

import ast
import json
import warnings
from typing import Any

from exchange.readers import limits


def parsed(text: str) -> Any:
    """None unless the text spells a value within the limits."""
    value = _spelled_by(text)
    could_be_too_deep = text.count("[") + text.count("{") > limits.NESTING
    return None if could_be_too_deep and is_too_deep(value) else value


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.NESTING):
        below = []
        for container in level:
            members = container.values() if isinstance(container, dict) else container
            below += [member for member in members if isinstance(member, dict | list)]
        if not below:
            return False
        level = below
    return True


def _spelled_by(text: str) -> Any:
    """JSON, or the Python literal that pandas writes into a CSV cell, with or without commas between objects."""
    if len(text) > limits.LINE_BYTES:
        return None
    try:
        if not text.startswith(("[{'", "{'")):
            return json.loads(text)
        if len(text) > limits.CELL_CHARS:  # Python's parser takes far more memory.
            return None
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(text.replace("}\n {", "}, {"))))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def nested_value(cell: Any) -> Any:
    """The list or object that a text spells. Any other cell stays as it is."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    value = parsed(cell.strip())
    return cell if value is None else value


def is_nested(cell: Any) -> bool:
    """Also true of text that only sets out to be JSON, so that its fault can be reported."""
    if isinstance(cell, str):
        return cell.lstrip().startswith(("[", "{"))
    return isinstance(cell, list | dict)
