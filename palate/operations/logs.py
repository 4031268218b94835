"""Log lines that hold nobody's text and no secret."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

# Any other exception may quote its input, such as a row that a database refused, so only its type is logged.
SAFE_TO_QUOTE = {
    "AttributeError",
    "ImportError",
    "ModuleNotFoundError",
    "NameError",
    "NoReverseMatch",
    "PoolTimeout",
    "TemplateDoesNotExist",
    "TemplateSyntaxError",
    "ZeroDivisionError",
}


def route_of(request: Any) -> str:
    """The pattern rather than the path, because a one-time link is a path."""
    match = getattr(request, "resolver_match", None)
    return f"/{match.route}" if match else "(no route)"


def describe(error: BaseException | None) -> str:
    parts: list[str] = []
    while error and len(parts) < 5:
        name = type(error).__name__
        frames = "".join(traceback.format_tb(error.__traceback__))
        last_line = f"{name}: {error}" if name in SAFE_TO_QUOTE else name
        parts.insert(0, f"Traceback:\n{frames}{last_line}")
        context = None if error.__suppress_context__ else error.__context__
        error = error.__cause__ or context
    return "\n".join(parts)


class Formatter(logging.Formatter):
    """One JSON object on each line, or the same fields as text."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        request = getattr(record, "request", None)
        path = getattr(request, "path", None)
        if path:
            message = message.replace(path, route_of(request))
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields = {**getattr(record, "fields", {})}
        error = describe(record.exc_info[1]) if record.exc_info else ""
        if self.as_json:
            line = {"time": time, "level": record.levelname, "logger": record.name, "message": message}
            if error:
                fields["exception"] = error
            return json.dumps(line | fields)
        details = "".join(f" {name}={value}" for name, value in fields.items())
        return f"{time} {record.levelname} {record.name}: {message}{details}\n{error}".rstrip()
