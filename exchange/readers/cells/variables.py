"""{{variables}} in a text."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from exchange.readers import limits
from exchange.readers.problems import BadValue

_VARIABLE = re.compile(r"\{\{[ \t]{0,20}(\w[\w .-]{0,99}?)[ \t]{0,20}\}\}")
_MORE_THAN_A_VARIABLE = re.compile(r"\{%|\{\{(?:\{ ?\w|[#^/]\w| ?[\w.]{1,100} ?[|\[(])")  # Of Jinja and Mustache.


def needs_a_template_engine(text: str) -> bool:
    return bool(_MORE_THAN_A_VARIABLE.search(text))


def variables_in(cell: Any) -> Iterator[str]:
    """With repeats."""
    if isinstance(cell, str):
        if "{{" in cell:
            yield from _VARIABLE.findall(cell)
    elif isinstance(cell, list | dict):
        for item in cell.values() if isinstance(cell, dict) else cell:
            yield from variables_in(item)


def fill_variables(template: str, value_of: Callable[[str], str], spelling: re.Pattern[str] = _VARIABLE) -> str:
    """In one pass, so that a value which looks like a variable stays as it is."""
    names = spelling.findall(template)
    values = {name: value_of(name) for name in dict.fromkeys(names)}
    if sum(len(values[name]) for name in names) > limits.CELL_CHARS:  # Known before the text is built.
        raise BadValue(f"a text is longer than the limit of {limits.CELL_CHARS:,} characters.")
    return spelling.sub(lambda name: values[name[1]], template)
