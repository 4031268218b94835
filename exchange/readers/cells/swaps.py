"""The closed list of ways to say that a pair was shown the other way round."""

from typing import Any

from exchange.readers.cells.values import cell_text, quote
from exchange.readers.problems import BadValue

IN_ORDER = {"", "0", "0.0", "false", "f", "no", "n", "ab"}
_SWAPPED = {"1", "1.0", "true", "t", "yes", "y", "x", "ba", "swapped"}


def is_swapped(cell: Any, model_a: str, model_b: str) -> bool:
    """The cell may also name the model that was on the left."""
    text = " ".join(cell_text(cell).split()).casefold()
    if text in (model_a.casefold(), model_b.casefold()):
        return text != model_a.casefold()
    if text in IN_ORDER or text in _SWAPPED:
        return text in _SWAPPED
    raise BadValue(f"{quote(cell)} does not say whether the sides were swapped. Use true or false.")
