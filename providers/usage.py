"""The token counts in a reply's `usage`, however the provider spells them."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int | None
    cached_tokens: int  # Among the input tokens.
    tokens_read: int  # Also those that a server leaves out of `input_tokens`.


def read_usage(usage: Any) -> Usage | None:
    if not isinstance(usage, dict):
        return None
    input_tokens = token_count(usage.get("prompt_tokens"))
    # Servers that do not count send zeros, and no prompt is zero tokens long.
    if not input_tokens:
        return None
    output_tokens = token_count(usage.get("completion_tokens"))
    total = token_count(usage.get("total_tokens"))
    # Gemini bills thinking but leaves it out of completion_tokens.
    if output_tokens is not None and total:
        output_tokens = max(output_tokens, total - input_tokens)
    details = usage.get("prompt_tokens_details")
    details = details if isinstance(details, dict) else {}
    # OpenAI's name, then DeepSeek's, then Moonshot's.
    reported = (details.get("cached_tokens"), usage.get("prompt_cache_hit_tokens"), usage.get("cached_tokens"))
    cached = next(filter(None, map(token_count, reported)), 0)
    tokens_read = input_tokens if cached <= input_tokens else input_tokens + cached
    # Gateways differ on whether Anthropic's own counts are part of prompt_tokens.
    for name in ("cache_read_input_tokens", "cache_creation_input_tokens"):
        tokens_read += token_count(usage.get(name)) or 0
    tokens_read += token_count(details.get("cache_write_tokens")) or 0
    return Usage(input_tokens, output_tokens, min(cached, input_tokens), tokens_read)


def token_count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None
