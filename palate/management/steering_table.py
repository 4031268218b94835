"""The table that `palate steer compare` prints."""

import json
from dataclasses import asdict
from typing import Any

from exchange.terminal import draw_table
from judges.steered.table import Row
from rankings.stats.win_rates import Ties, WinRate
from steering.names import Method
from steering.preferences import spell

COLUMNS = {"reward": "Reward model", "language": "Language model", "average": "Average", "rules": "Rules"}
NOT_INDEPENDENT = (
    "The reward models also picked the training answers and the strengths, so they favour guided, soup and tuned.\n"
    "The rules (length, and syllables per word) had no part in training."
)


def as_json(rows: list[Row]) -> str:
    return json.dumps(list(map(_record, rows)), indent=2)


def as_text(rows: list[Row], ties: Ties) -> str:
    columns = [name for name in COLUMNS if any(getattr(row, name).total for row in rows)]
    headings = ["", *(COLUMNS[name] for name in columns)]
    lines = []
    for profiles in dict.fromkeys(tuple(row.profiles) for row in rows):
        own = [row for row in rows if tuple(row.profiles) == profiles]
        cells = [[_contest(row), *(_cell(getattr(row, name)) for name in columns)] for row in own]
        lines.append(f"{', '.join(map(spell, profiles))}, on {_prompt_count(own)} prompts")
        lines.append(draw_table(headings, cells, left={""}) + "\n")
    lines.append(f"Win rates in percent, with 95% intervals: {ties.formula}.")
    return "\n".join([*lines, NOT_INDEPENDENT])


def _prompt_count(rows: list[Row]) -> str:
    """A failed answer leaves its prompt out of some rows only."""
    counts = [row.reward.prompts for row in rows]
    fewest = min(counts)
    most = max(counts)
    return f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"


def _contest(row: Row) -> str:
    is_one_adapter = len(row.profiles[0]) == 1
    names = [f"{side} = tuned" if side is Method.SOUP and is_one_adapter else side for side in (row.method, row.over)]
    return " over ".join(names)


def _cell(result: WinRate) -> str:
    return "-" if result.rate is None else f"{result.rate:.1f} ({result.low:.0f} to {result.high:.0f})"


def _record(row: Row) -> dict[str, Any]:
    rates = {name: asdict(getattr(row, name)) for name in COLUMNS}
    return {"profiles": list(map(spell, row.profiles)), "method": row.method, "over": row.over} | rates
