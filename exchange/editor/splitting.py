"""Cutting typed or pasted text into prompts, where the person has said to."""

import re

from django.core.exceptions import ValidationError
from django.db.models import TextChoices

from exchange.editor.content import check_text, plain_lines

MOST_PROMPTS = 1000
MOST_CHARACTERS = 1_000_000

_DASHES = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)


class Separator(TextChoices):
    LINE = "line", "Each line is a prompt"
    DASHES = "dashes", "A line with only --- stands between prompts"


def split_prompts(typed: str, separator: str) -> list[str]:
    typed = plain_lines(typed)
    check_text(typed, "The text", most=MOST_CHARACTERS)
    pieces = _DASHES.split(typed) if separator == Separator.DASHES else typed.split("\n")
    texts = [_without_blank_lines_around(piece) for piece in pieces if piece.strip()]
    if not texts:
        raise ValidationError("Type or paste some prompts.")
    if len(texts) > MOST_PROMPTS:
        raise ValidationError(f"These are {len(texts):,} prompts, and the limit is {MOST_PROMPTS:,}. Upload a file.")
    for number, text in enumerate(texts, start=1):
        check_text(text, f"Prompt {number}")
    return texts


def _without_blank_lines_around(text: str) -> str:
    """The first line keeps its indent, which may be code's."""
    indent = text[: len(text) - len(text.lstrip())]
    return indent.rpartition("\n")[2] + text.strip()


def doubt_about(typed: str, separator: str) -> str:
    """Why the text may have been meant otherwise; empty if nothing suggests it."""
    typed = plain_lines(typed).strip()
    has_dashes = bool(_DASHES.search(typed))
    if separator == Separator.DASHES:
        return "" if has_dashes else "No line has only ---, so all of the text is one prompt."
    if has_dashes:
        return "Some lines have only ---. If those stand between your prompts, choose that and check again."
    if "\t" in typed:
        return "Some lines have tabs. If these are a table’s columns, paste them under Upload instead."
    return ""
