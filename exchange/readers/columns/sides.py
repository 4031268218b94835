"""Vote files whose columns leave open which model won, or which wrote which answer."""

import re

from exchange.readers.cells.headings import SYNONYMS
from exchange.readers.cells.outcomes import is_ticked
from exchange.readers.cells.values import cell_text, quote
from exchange.readers.columns.matching import Matcher
from exchange.readers.problems import Code, ReadError
from exchange.readers.report import Role

_SHUFFLED = re.compile(r"(?:is|was|sides?|order|positions?)?(?:swap|swapped|flip|flipped|reversed)(?:sides|order)?")
_BY_PLACE = re.compile(r"\b(?:left|right)", re.I)
_BY_LETTER = re.compile(r"(?<![\w-])[ab12](?![\w.])", re.I)


def check_sides(matcher: Matcher) -> None:
    _leave_out_unassigned_answers(matcher)
    if matcher.guessed(Role.WINNER) and not matcher.layout.has(Role.LOSER):
        _check_shuffling(matcher)
        _mention_other_winners(matcher)


def _leave_out_unassigned_answers(matcher: Matcher) -> None:
    """Chosen and rejected answers go with a winner and a loser, and answers A and B with models A and B."""
    layout = matcher.layout
    name = matcher.guessed(Role.ANSWER_A)
    answers_by_outcome = name == "chosen"
    models_by_outcome = layout.has(Role.LOSER)
    if not name or answers_by_outcome == models_by_outcome:
        return
    indexes = [layout.index.pop(role) for role in (Role.ANSWER_A, Role.ANSWER_B) if layout.has(role)]
    columns = " and ".join(quote(matcher.table.columns[index]) for index in indexes)
    matcher.table.warn(f"the texts in {columns} are left out, because it is not clear which model wrote each.")


def _check_shuffling(matcher: Matcher) -> None:
    """A log may keep each pair in a fixed order, and note elsewhere how it was shown."""
    table = matcher.table
    name = matcher.guessed(Role.MODEL_A)
    if not name or "left" in name:
        return
    shuffled = [index for index in matcher.free() if _shows_a_swap(matcher, index)]
    if not shuffled:
        return
    winners = [cell_text(cell) for cell in table.sampled(matcher.layout.index[Role.WINNER])]
    first = quote(table.columns[matcher.layout.index[Role.MODEL_A]])
    column = quote(table.columns[shuffled[0]])
    if any(map(_BY_PLACE.search, winners)):
        raise ReadError(
            f"{table.title}: the winner is left or right, but by {column}, {first} was not always on the left. "
            f"Give the left model as model_a and the right one as model_b, or ignore {column} if that is so already."
        )
    if any(map(_BY_LETTER.search, winners)):
        table.warn(f"a vote for A counts for the model in {first}, whatever {column} says of the order shown.")


def _shows_a_swap(matcher: Matcher, index: int) -> bool:
    table = matcher.table
    name = matcher.names[index]
    if _SHUFFLED.fullmatch(name):
        return any(map(is_ticked, table.sampled(index)))
    model_b = matcher.layout.index.get(Role.MODEL_B)
    if "left" not in name or model_b is None:
        return False
    rows = [row for row in table.sample if len(row) > max(index, model_b)]
    return any(row[index] and row[index] == row[model_b] for row in rows)


def _mention_other_winners(matcher: Matcher) -> None:
    table = matcher.table
    used = quote(table.columns[matcher.layout.index[Role.WINNER]])
    for index in matcher.free():
        if matcher.names[index] in SYNONYMS[Role.WINNER] and table.sampled(index):
            other = quote(table.columns[index])
            table.warn(f"the winner is read from {used}, though it may be in {other}.", code=Code.COLUMNS_UNCLEAR)
