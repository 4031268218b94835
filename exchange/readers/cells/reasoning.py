"""A model's reasoning, which would give it away. In a cell it comes before the answer, in think tags."""

import re

from providers.reasoning import Split, split_reasoning

_CLOSING_LINE = re.compile(r"\n</think>[ \t\r]*\n")


def with_reasoning(text: str, reasoning: str) -> str:
    """One cell for a tool that keeps the two in its own way."""
    if not reasoning.strip():
        return text
    thoughts = reasoning.replace("</think>", "")
    return f"<think>{thoughts}</think>{text}"


def take_reasoning(cell: str) -> Split:
    """Only from the start: further on, a tag may be what the answer is about. Any other text stays as it is."""
    if _starts_inside_reasoning(cell):
        return split_reasoning(cell, starts_inside=True, quoted=True)
    if not cell.lstrip().startswith(("<", "[")):
        return Split(cell, "")
    split = split_reasoning(cell, quoted=True)
    return Split(cell, "") if split.text == cell.strip() else split


def _starts_inside_reasoning(cell: str) -> bool:
    """Some models' templates write the opening tag, so that the reply has only the closing one, on its own line."""
    closing = _CLOSING_LINE.search(cell)
    if not closing:
        return False
    before = cell[: closing.start()]
    return "think>" not in before and before.count("```") % 2 == 0
