"""Finding the header among the first rows of a grid: under any title, and perhaps two rows high."""

from collections import Counter
from collections.abc import Collection
from itertools import zip_longest
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.headings import ROLE_BY_NAME, heading_key, loose_name, names_a_model
from exchange.readers.cells.values import cell_text
from exchange.readers.report import Role
from exchange.readers.table import is_blank

TOP_ROWS = 50
Stack = list[tuple[str, str]]  # For each column, the text above and the text below.


def count_filled(cells: list[Any]) -> int:
    if cells.count("") == len(cells):  # Far quicker for the empty rows that pad a sheet.
        return 0
    return sum(not is_blank(cell) for cell in cells)


def known_headings(cells: list[Any], mapped: Collection[str]) -> set[str]:
    """The roles that these cells would name as headings, and those of them that the user has mapped."""
    known: set[str] = set()
    for cell in cells[: limits.COLUMNS]:
        if not isinstance(cell, str) or len(cell) >= 200:
            continue
        key = heading_key(cell)
        name = key if key in mapped else loose_name(cell)
        if name in ROLE_BY_NAME or name in mapped or name == "id":
            known.add(ROLE_BY_NAME.get(name, name))
    return known


def find_header(top: list[list[Any]], mapped: Collection[str]) -> int | None:
    """The position of the header among the first rows. None for a bare list of prompts."""
    widths = [count_filled(cells) for cells in top]
    widest = max(widths, default=0)
    if widest <= 1:
        return _find_lone_heading(top, widths, mapped)
    first_full = next(at for at, width in enumerate(widths) if width > max(1, widest // 2))
    best = first_full
    best_score = 0
    for at, cells in enumerate(top):
        score = len(known_headings(cells, mapped)) if widths[at] > 1 else 0
        # Further down, one familiar word is more likely a value than a heading, unless that row opens a wider block.
        is_likely = score > 2 or at <= first_full or _opens_wider_block(widths, at)
        if is_likely and score > best_score:
            best = at
            best_score = score
    return best


def _opens_wider_block(widths: list[int], at: int) -> bool:
    return not widths[at - 1] and widths[at] > max(widths[:at])


def _find_lone_heading(top: list[list[Any]], widths: list[int], mapped: Collection[str]) -> int | None:
    """In one column, a heading stands at the top or is set off from a title by a gap."""
    starts = [at for at, width in enumerate(widths) if width and (at < 3 or not widths[at - 1])]
    for at in starts[:3]:
        if known_headings(top[at], mapped) & {Role.PROMPT, *mapped}:
            return at
    return None


def join_header_rows(upper: list[Any], lower: list[Any]) -> list[str] | None:
    """One header from two rows. None unless they are one."""
    stack = [(cell_text(above).strip(), cell_text(below).strip()) for above, below in zip_longest(upper, lower)]
    if any(len(below) > 60 for _, below in stack):
        return None
    if _has_models_above(stack):
        return _join_under_models(stack)
    if _has_models_below(stack):
        return [below or above for above, below in stack]
    return None


def _has_models_above(stack: Stack) -> bool:
    """Each model stands above its own "Answer" and "Score"."""
    groups = [above for above, below in stack if ROLE_BY_NAME.get(heading_key(below)) is Role.ANSWER]
    other_roles = known_headings(groups, ()) - {Role.MODEL_A, Role.MODEL_B}
    return len(set(groups)) > 1 and all(groups) and not other_roles


def _join_under_models(stack: Stack) -> list[str] | None:
    repeats = Counter(below for _, below in stack if below)
    if max(repeats.values()) == 1:
        return None
    header = []
    model = ""
    for above, below in stack:
        model = above or model
        if repeats[below] > 1:
            header.append(f"{model} {below}".strip())
        else:
            header.append(below or above)
    return header


def _has_models_below(stack: Stack) -> bool:
    """One "Answers" stands above all the models."""
    over_models = [above for above, below in stack if names_a_model(below)]
    spans_them = len(over_models) > 1 and bool(over_models[0]) and not any(over_models[1:])
    return spans_them and Role.ANSWER in known_headings(over_models, ())
