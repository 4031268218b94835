"""What an admin may enter for an endpoint or a live model. No message repeats a value that could be secret."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django.core.exceptions import ValidationError

from providers.calls import RESERVED_FIELDS
from studies.live.keys import OWN_VARIABLES
from studies.models import LiveModel

MAX_KEY_CHARS = 4000
MAX_SYSTEM_PROMPT_CHARS = 100_000
MAX_JSON_CHARS = 20_000
MAX_HEADERS = 20
MAX_PRICE = 100_000
MAX_CONCURRENCY = 64
SETTING_RANGES = {"temperature": (0, 2), "top_p": (0, 1), "max_tokens": (1, 10_000_000)}
# The name of a header or a query parameter that carries a credential.
CREDENTIAL = re.compile(r"auth|key|token|secret|password|^sig(nature)?$", re.IGNORECASE)
_RESERVED_HEADERS = ("host", "content-length", "content-type", "transfer-encoding", "accept-encoding", "connection")


def check_base_url(url: str) -> None:
    if "<" in url:
        raise ValidationError("Replace the part of the base URL in angle brackets with your own.")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or len(url) > 500 or " " in url or not url.isprintable():
        raise ValidationError("The base URL must start with http:// or https://, name a host and fit 500 characters.")
    has_key_in_query = any(CREDENTIAL.search(name) for name, _ in parse_qsl(parts.query))
    if "@" in parts.netloc or has_key_in_query:
        raise ValidationError(
            "The base URL must hold no login or key. Give the key by itself, so that it stays secret."
        )


def check_key(key: str, key_env: str, *, trusted: bool) -> None:
    """Someone at the server's command line is `trusted`: they can read its environment anyway."""
    if key and key_env:
        raise ValidationError("Give either a key or the name of an environment variable, not both.")
    if len(key) > MAX_KEY_CHARS or not (key.isascii() and key.isprintable()):
        raise ValidationError("The key is too long, or holds a character that cannot be sent. Copy it again.")
    if not key_env:
        return
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", key_env):
        raise ValidationError("Give the environment variable's name, such as OPENAI_API_KEY, not its value.")
    if OWN_VARIABLES.fullmatch(key_env):
        raise ValidationError("That environment variable is one of Palate's own, which are never sent anywhere.")
    is_named_as_key = re.search(r"(^|_)(KEY|TOKEN)(_\d+)?$", key_env) and "SECRET" not in key_env.upper()
    if not (trusted or is_named_as_key):
        raise ValidationError("The environment variable's name must end in _KEY or _TOKEN, and not contain SECRET.")


def check_headers(headers: Mapping[str, str]) -> None:
    if len(headers) > MAX_HEADERS:
        raise ValidationError(f"A model can have at most {MAX_HEADERS} extra headers.")
    for name, value in headers.items():
        is_valid_name = re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name)
        is_valid_value = re.fullmatch(rf"[ -~]{{1,{MAX_KEY_CHARS}}}", value)
        if not (is_valid_name and is_valid_value):
            raise ValidationError("Write each header as Name: value, in plain ASCII characters.")
        if name.lower() in _RESERVED_HEADERS:
            raise ValidationError(f"Palate sets the header {name} itself.")


def parse_extra_body(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError):
        fields = None
    _check_fields(fields, "Extra body fields")
    return fields


def check_live_model(model: LiveModel) -> None:
    if not 0 < len(model.model_id) <= 200 or not model.model_id.isprintable():
        raise ValidationError("A model id must have 1 to 200 characters.")
    if len(model.system_prompt) > MAX_SYSTEM_PROMPT_CHARS or "\0" in model.system_prompt:
        raise ValidationError(f"A system prompt must be text of at most {MAX_SYSTEM_PROMPT_CHARS:,} characters.")
    _check_characters(model.system_prompt, "A system prompt")
    for name, (low, high) in SETTING_RANGES.items():
        _check_number(model.settings.get(name), name, low, high)
    _check_fields(model.settings, "Settings")
    _check_fields(model.extra_body, "Extra body fields")
    for price in (model.input_price, model.output_price, model.cached_input_price):
        _check_number(price, "A price", 0, MAX_PRICE)
    if (model.input_price is None) != (model.output_price is None):
        raise ValidationError("Give both the input and the output price, or neither. A price may be 0.")
    if model.cached_input_price is not None and model.input_price is None:
        raise ValidationError("A price for cached input needs the input and the output price too.")


def _check_number(value: object, label: str, low: float, high: float) -> None:
    if value is not None and not (isinstance(value, int | float) and low <= value <= high):
        raise ValidationError(f"{label} must be a number from {low:,} to {high:,}.")


def _check_fields(fields: object, label: str) -> None:
    try:
        text = json.dumps(fields, allow_nan=False)
    except (ValueError, RecursionError):
        text = ""
    if not isinstance(fields, dict) or not text or r"\u0000" in text:
        raise ValidationError(f'{label} must be a JSON object, such as {{"seed": 1}}.')
    if len(text) > MAX_JSON_CHARS:
        raise ValidationError(f"{label} can have at most {MAX_JSON_CHARS:,} characters.")
    _check_characters(json.dumps(fields, ensure_ascii=False), label)
    for name in RESERVED_FIELDS:
        if name in fields:
            raise ValidationError(f"Palate sets the field '{name}' itself.")


def _check_characters(text: str, label: str) -> None:
    """JSON can spell half of a surrogate pair, which neither PostgreSQL nor a page can hold."""
    if re.search(r"[\ud800-\udfff]", text):
        raise ValidationError(f"{label} must not hold half of a surrogate pair, such as \\ud800.")
