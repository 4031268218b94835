"""Results as the lists and dictionaries that JSON holds."""

import json
from dataclasses import fields
from functools import cache
from typing import Any


def to_plain(result: Any) -> Any:
    """Any result of this package, or containers of them. Several times quicker than `dataclasses.asdict`."""
    return json.loads(to_json(result))


def to_json(result: Any) -> str:
    return _ENCODER.encode(result)


def fields_of(result: Any) -> dict[str, Any]:
    """One level of a result."""
    kind: type = type(result)
    return {name: getattr(result, name) for name in _field_names(kind)}


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


_ENCODER = json.JSONEncoder(default=fields_of, allow_nan=False, check_circular=False)
