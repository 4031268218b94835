"""Vote files whose columns leave open which model won, or which wrote which answer."""

import re

from exchange.readers.cells.headings import SYNONYMS, as_phrase, heading_key, words
from exchange.readers.cells.swaps import IN_ORDER
from exchange.readers.cells.values import cell_text, quote
from exchange.readers.columns.evidence import are_codes, are_ids, is_outcome
from exchange.readers.columns.matching import Matcher
from exchange.readers.problems import Code
from exchange.readers.report import Role
from exchange.readers.table import is_blank

_WHAT = r"(?:is|was|were|sides?|order|positions?|display|ui|answers|responses|models|ab|lr)*"
_SHUFFLED = re.compile(rf"{_WHAT}(?:swap|swapped|flip|flipped|reversed|switched){_WHAT}")
_SHOWN_FIRST = re.compile(r"left|(?:shown|displayed)first|first(?:shown|displayed)")
_OF_ORDER = re.compile(
    r"swap|flip|shuffl|revers|invert|randomi[sz]|permut|\b(?:position|side|placement)s?\b|\bpos [ab]|\b[ab] pos\b"
    r"|(?:^|(?:display|presentation|shown|answer|response|model) )order$|(?:on|is|was|[ab]) (?:left|right)$"
    r"|rotated|^(?:left|right|first|second) (?:is|was|model|shown|displayed)(?: model)?(?: [ab])?$"
    r"|(?:shown|displayed|presented|\b[ab]) (?:left|right|first|second)$"
)
_MARK_OF_ORDER = re.compile(
    r"true|false|yes|no|[tfynlr]|left|right|first|second|normal|original|swapped|flipped|reversed?"
    r"|[\[(]?\W?(?:model_)?[ab012](?:\.0)?(?:\W+(?:model_)?[ab012])?\W*"
)
_OTHER_WAY_ROUND = re.compile(r"swapped|flipped|\W*b\W+a\W*")
_BETWEEN_NAMES = re.compile(r"[,;|]| vs\.? ")
_ORDERS = {"ab", "ba"}
_LETTERS = {"a", "b", "model_a", "model_b"}
_BY_PLACE = re.compile(r"(?<![a-z])(?:left|right)|^\s*[lr]\s*$", re.I)
_BY_LETTER = re.compile(r"(?<![\w-])(?:[ab12]|first|second)(?![\w.])", re.I)


def check_sides(matcher: Matcher) -> None:
    _leave_out_unassigned_answers(matcher)
    _leave_out_answer_ids(matcher)
    layout = matcher.layout
    if layout.has(Role.LOSER):
        return
    if layout.has(Role.WINNER) or layout.has(Role.A_WON):
        _check_shuffling(matcher)
    if matcher.guessed(Role.WINNER):
        _mention_other_winners(matcher)


def tells_who_stood_there(matcher: Matcher, side: str) -> bool:
    """A column headed just "left" or "right" holds either the answer that was shown there, or whose it was."""
    if "left" in matcher.guessed(Role.MODEL_A):  # The models are given by side already.
        return False
    cells = matcher.table.sampled(*(index for index in matcher.free() if matcher.names[index] == side))
    owners = _LETTERS | {name.casefold() for name in matcher.model_names()}
    return bool(cells) and all(cell_text(cell).strip().casefold() in owners for cell in cells)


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


def _leave_out_answer_ids(matcher: Matcher) -> None:
    layout = matcher.layout
    if not (matcher.guessed(Role.ANSWER_A) and matcher.guessed(Role.ANSWER_B)):
        return
    indexes = [layout.index[Role.ANSWER_A], layout.index[Role.ANSWER_B]]
    columns = " and ".join(quote(matcher.table.columns[index]) for index in indexes)
    if are_ids(matcher.table.sampled(*indexes)):
        del layout.index[Role.ANSWER_A], layout.index[Role.ANSWER_B]
        matcher.table.warn(f"{columns} are left out, because they hold ids and no answers.", code=Code.COLUMNS_UNCLEAR)
    elif are_codes(matcher.table.sampled(*indexes)):
        matcher.table.warn(f"{columns} may hold ids. If they hold no answers, ignore them.", code=Code.COLUMNS_UNCLEAR)


def _check_shuffling(matcher: Matcher) -> None:
    """A log may keep each pair in a fixed order, and note elsewhere how it was shown."""
    table = matcher.table
    layout = matcher.layout
    first_index = layout.answer_columns[0] if layout.answer_columns else layout.index[Role.MODEL_A]
    if layout.has(Role.SWAPPED) or "left" in matcher.names[first_index]:
        return
    shuffled = [index for index in matcher.free() if _may_show_a_swap(matcher, index)]
    doubtful = [index for index in matcher.free() if _may_tell_the_order(matcher, index)]
    if not shuffled and not doubtful:
        return
    first = quote(table.columns[first_index])
    column = quote(table.columns[(shuffled or doubtful)[0]])
    if layout.has(Role.WINNER):
        winners = [cell_text(cell) for cell in table.sampled(layout.index[Role.WINNER]) if is_outcome(cell)]
    else:
        winners = [" ".join(words(table.columns[layout.index[Role.A_WON]]))]
    by_place = any(map(_BY_PLACE.search, winners))
    if by_place and not shuffled:
        layout.doubts[doubtful[0]] = (
            f"{table.title}: the winner is left or right, and by {column}, {first} may not always have been on the "
            f"left. If {column} is true where the sides were swapped, map it to swapped. If {first} is always the "
            f"model shown on the left, map {column} to ignore. Otherwise give the left model as model_a."
        )
        return
    if by_place:
        layout.index[Role.SWAPPED] = shuffled[0]
        message = (
            f"the winner is left or right, so {column} decides which model that was. "
            f"If {first} is always the model shown on the left, map {column} to ignore."
        )
    elif any(map(_BY_LETTER.search, winners)):
        proviso = "" if shuffled else f" and {column} is true where the sides were swapped"
        message = (
            f"a vote for A counts for the model in {first}, whatever {column} says of the order shown. "
            f"If A is whichever was shown first{proviso}, map {column} to swapped."
        )
    else:
        return
    table.warn(message, code=Code.COLUMNS_UNCLEAR)


def speaks_of_order(heading: str) -> bool:
    last_step = heading.rpartition(".")[2]
    return _names_a_swap(heading) or bool(_OF_ORDER.search(as_phrase(last_step)))


def _names_a_swap(heading: str) -> bool:
    last_step = heading.rpartition(".")[2]
    return bool(_SHUFFLED.fullmatch(heading_key(last_step)))


def _may_show_a_swap(matcher: Matcher, index: int) -> bool:
    """A log that is sorted may have its first swap below the rows looked at."""
    table = matcher.table
    cells = {cell_text(cell).strip().casefold() for cell in table.sampled(index)}
    has_more_rows = table.has_more_rows
    if _names_a_swap(table.columns[index]):
        return has_more_rows or not cells <= IN_ORDER
    if cells and cells <= _ORDERS:
        return has_more_rows or "ba" in cells
    if not _SHOWN_FIRST.search(matcher.names[index]) or not matcher.layout.has(Role.MODEL_A, Role.MODEL_B):
        return False
    if any(cell == model for cell, model in _beside(matcher, index, Role.MODEL_B)):
        return True
    return has_more_rows and bool(cells) and cells <= {name.casefold() for name in matcher.model_names()}


def _may_tell_the_order(matcher: Matcher, index: int) -> bool:
    """As `a_on_left` or `position` may, in a way that could be read either way round."""
    table = matcher.table
    if _names_a_swap(table.columns[index]):
        return False
    cells = {cell_text(cell).strip().casefold() for cell in table.sampled(index)}
    are_marks = bool(cells) and all(map(_MARK_OF_ORDER.fullmatch, cells))
    if speaks_of_order(table.columns[index]) or matcher.names[index] in ("left", "right"):
        return are_marks or _may_name_another_order(matcher, index)
    return are_marks and any(map(_OTHER_WAY_ROUND.fullmatch, cells))


def _may_name_another_order(matcher: Matcher, index: int) -> bool:
    """Its cells name the model on one side, or both in the order shown."""
    if not matcher.layout.has(Role.MODEL_A, Role.MODEL_B):
        return False
    side = Role.MODEL_B if re.search("right|second", matcher.names[index]) else Role.MODEL_A
    rows = [(_BETWEEN_NAMES.split(cell)[0].strip("[('\" "), model) for cell, model in _beside(matcher, index, side)]
    models = {name.casefold() for name in matcher.model_names()}
    if not rows or any(named not in models for named, _ in rows):
        return False
    return matcher.table.has_more_rows or any(named != model for named, model in rows)


def _beside(matcher: Matcher, index: int, side: Role) -> list[tuple[str, str]]:
    """The column's first filled cells, each with its row's model on that side."""
    model = matcher.layout.index[side]
    rows = [row for row in matcher.table.sample if len(row) > max(index, model) and not is_blank(row[index])]
    return [(cell_text(row[index]).strip().casefold(), cell_text(row[model]).strip().casefold()) for row in rows]


def _mention_other_winners(matcher: Matcher) -> None:
    table = matcher.table
    used = quote(table.columns[matcher.layout.index[Role.WINNER]])
    for index in matcher.free():
        if matcher.names[index] in SYNONYMS[Role.WINNER] and table.sampled(index):
            other = quote(table.columns[index])
            table.warn(f"the winner is read from {used}, though it may be in {other}.", code=Code.COLUMNS_UNCLEAR)
