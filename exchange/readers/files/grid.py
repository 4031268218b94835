"""Rows of cells, from CSV or a sheet, to a table: find the header under any title, and drop empty rows."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import islice, zip_longest
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.headings import ROLE_BY_NAME, heading_key, loose_name, names_a_model
from exchange.readers.cells.values import cell_text, is_number, shorten
from exchange.readers.records import ReadError
from exchange.readers.report import Role
from exchange.readers.table import Row, Table, is_blank, too_many_rows

TOP_ROWS = 50
_TOTALS = {"total", "totals", "grand total", "average", "mean", "total:", "average:"}
Grid = Callable[[], Iterator[list[Any]]]


def count_filled(cells: list[Any]) -> int:
    return 0 if cells.count("") == len(cells) else sum(not is_blank(cell) for cell in cells)


def known_headings(cells: list[Any], mapped: Collection[str]) -> set[str]:
    texts = [cell for cell in cells[: limits.COLUMNS] if isinstance(cell, str) and len(cell) < 200]
    names = {heading_key(text) if heading_key(text) in mapped else loose_name(text) for text in texts}
    return {ROLE_BY_NAME.get(name, name) for name in names if name in ROLE_BY_NAME or name in mapped or name == "id"}


def find_header(top: list[list[Any]], mapped: Collection[str]) -> int | None:
    """The position of the header among the first rows. None for a bare list of prompts."""
    widths = [count_filled(cells) for cells in top]
    widest = max(widths, default=0)
    if widest <= 1:
        # In one column, a heading stands at the top or is set off from a title by a gap.
        starts = [at for at, width in enumerate(widths) if width and (at < 3 or not widths[at - 1])][:3]
        return next((at for at in starts if known_headings(top[at], mapped) & {Role.PROMPT, *mapped}), None)
    first_full = next(at for at, width in enumerate(widths) if width > max(1, widest // 2))
    scores = [len(known_headings(cells, mapped)) if widths[at] > 1 else 0 for at, cells in enumerate(top)]
    # Further down, one familiar word is more likely a value than a heading, unless that row is the widest yet.
    candidates = [
        at
        for at, score in enumerate(scores)
        if score > 2 or (score and (at <= first_full or (widths[at] > max(widths[:at]) and not widths[at - 1])))
    ]
    return max(candidates, key=lambda at: (scores[at], -at), default=first_full)


def _stacked(upper: list[Any], lower: list[Any]) -> list[str] | None:
    """One header from two rows: each model above its "Answer" and "Score", or "Answers" above the models."""
    pairs = [(cell_text(above).strip(), cell_text(below).strip()) for above, below in zip_longest(upper, lower)]
    if any(len(below) > 60 for _, below in pairs):
        return None
    groups = [above for above, below in pairs if ROLE_BY_NAME.get(heading_key(below)) is Role.ANSWER]
    if len(set(groups)) > 1 and all(groups) and not known_headings(groups, ()) - {Role.MODEL_A, Role.MODEL_B}:
        repeats = Counter(below for _, below in pairs if below)
        if max(repeats.values()) == 1:
            return None
        group, header = "", []
        for above, below in pairs:
            group = above or group
            header.append(f"{group} {below}".strip() if repeats[below] > 1 else below or above)
        return header
    over_models = [above for above, below in pairs if names_a_model(below)]
    if len(over_models) > 1 and over_models[0] and not any(over_models[1:]):
        return [below or above for above, below in pairs] if Role.ANSWER in known_headings(over_models, ()) else None
    return None


def _only_figures(cells: list[Any]) -> bool:
    return count_filled(cells) > 1 and all(map(is_number, cells[1:]))


def grid_table(name: str, kind: str, grid: Grid, mapped: Collection[str], max_rows: int, sheet: str = "") -> Table:
    top = list(islice(grid(), TOP_ROWS))
    if any(len(cells) > limits.COLUMNS and count_filled(cells[limits.COLUMNS :]) for cells in top):
        raise ReadError(f"{name}: more than {limits.COLUMNS:,} columns, which is the limit.")
    at = find_header(top, mapped)
    if at is None and sheet:  # Among several sheets, one without a heading is likelier notes than prompts.
        at = next((at for at, cells in enumerate(top) if count_filled(cells)), 0)
    if at is None:
        first = next((cells for cells in top if count_filled(cells)), [""])
        header = [""] * next((index for index, cell in enumerate(first) if not is_blank(cell)), 0) + ["prompt"]
    else:
        header = top[at][: limits.COLUMNS]
    start = 0 if at is None else at + 1
    for upper in () if at is None else range(max(at - 1, 0), min(at + 1, len(top) - 1)):
        if stacked := _stacked(top[upper], top[upper + 1]):
            header, at, start = stacked[: limits.COLUMNS], upper, upper + 2
            break
    width = len(header)

    def rows() -> Iterator[Row]:
        for number, cells in enumerate(islice(grid(), start, None), start + 1):
            if number - start > max_rows:
                raise too_many_rows(name, max_rows)
            if len(cells) != width:
                if cells == ["```"]:  # The end of a table pasted from a chat.
                    continue
                if count_filled(cells[width:]):
                    table.refuse(number, f"{len(cells)} cells under {width} headings. Is a pair of quotes missing?")
                    continue
                cells = cells[:width] + [""] * (width - len(cells))
            first = cells[0]
            if (first and str(first).strip()) or count_filled(cells):
                if cells == header:
                    table.warn("left out, because it repeats the header.", number)
                elif isinstance(first, str) and len(first) < 12 and first.lower() in _TOTALS and _only_figures(cells):
                    table.warn("left out, because it is a row of totals.", number)
                else:
                    yield number, cells

    columns = [" ".join(shorten(cell_text(cell).lstrip("\ufeff"), 300).split()) for cell in header]
    table = Table(name, kind, columns, rows, sheet=sheet, headings=[cell_text(cell) for cell in header])
    if at is None and any(map(count_filled, top)):
        table.warn("there is no heading such as prompt, so the first row is read as a prompt too.")
    for number, cells in enumerate(top[: at or 0], 1):
        if count_filled(cells):
            table.warn("left out, because it stands above the header.", number)
    return table
