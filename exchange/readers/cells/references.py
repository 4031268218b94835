"""A reference answer, as people, MT-Bench and promptfoo write it."""

import re
from typing import Any

from exchange.readers.cells.escaping import listed_turns
from exchange.readers.cells.messages import as_messages, to_messages
from exchange.readers.cells.values import cell_text, to_text
from exchange.readers.table import is_blank

PROMPTFOO_COLUMN = "__expected"
# Of promptfoo's assertions, only these compare an answer with a whole good one.
ASSERTIONS_OF_ANSWERS = ("equals", "similar", "factuality")
_NO_REFERENCE = ("-", "–", "—", "n/a", "#n/a")
_ASSERTION = re.compile(r"([a-z][a-z0-9-]*)(?:\([\d.]+\))?:\s*(.*)", re.S)
_BARE_ASSERTION = re.compile(r"(?:not-)?(?:is|contains)-[a-z-]+|(?:latency|cost|perplexity\S*|moderation)(?:\(.*\))?")


def to_reference(cell: Any, turns: int, *, literally: bool = False) -> str:
    """A list has an answer for each turn or, for a prompt of one turn, several that would do."""
    if is_blank(cell):
        return ""
    if isinstance(cell, str) and not literally and cell.strip().lower() in _NO_REFERENCE:
        return ""
    if isinstance(cell, str) and turns > 1 and not literally:
        listed = listed_turns(cell) or ()
        cell = list(listed) if len(listed) == turns else cell
    if not isinstance(cell, list):
        return to_text(cell)
    if messages := as_messages(cell):
        cell = [message.spelled_out for message in to_messages(messages) if message.speaker == "assistant"]
    if not all(item is None or isinstance(item, str) for item in cell):
        return to_text(cell)
    texts = list(map(cell_text, cell))
    if turns > 1 and len(texts) == turns:
        texts = [f"Turn {turn}:\n\n{text}" for turn, text in enumerate(texts, start=1) if text.strip()]
    return to_text("\n\n".join(text for text in texts if text.strip()))


def expected_answer(cell: Any) -> str:
    """From promptfoo's column, in which plain text asks for just that answer. Empty for any other check."""
    text = cell_text(cell).strip()
    if _BARE_ASSERTION.fullmatch(text):
        return ""
    assertion = _ASSERTION.fullmatch(text)
    if not assertion:
        return text
    return assertion[2] if assertion[1] in ASSERTIONS_OF_ANSWERS else ""
