"""Columns that seem to hold votes, though none is read from them."""

import re

from exchange.readers.cells.headings import SYNONYMS
from exchange.readers.cells.values import cell_text, is_number, listed, quote
from exchange.readers.columns.evidence import are_outcomes, look_like_votes
from exchange.readers.columns.matching import Matcher
from exchange.readers.report import Role

_SCORE = re.compile(r"(?:score|rating|grade)(?:model|answer|response)?([ab12])|(?:model|answer|response)?([ab12])score")


def note_on_unread_votes(matcher: Matcher, *, can_be_read: bool = True) -> str:
    """Whole sentences, with the mapping that reads them. Empty if there are none."""
    models = matcher.model_names()
    columns = _unused_columns(matcher)
    are_sought = not matcher.layout.has(Role.WINNER) and not matcher.layout.has(Role.A_WON)
    found = [name for name, cells in columns.items() if look_like_votes(name, cells, models, are_sought=are_sought)]
    if found and not can_be_read:
        return f"The votes in {listed(found)} cannot be read until then."
    if len(found) == 1:
        return f"{quote(found[0])} seems to hold votes, which are not read. To read them, map it to winner."
    if found:
        return (
            f"{listed(found)} seem to hold votes, which are not read. "
            "Map one to winner or, if each is one person's, all to voter_votes."
        )
    return ""


def note_on_winners_of_single_answers(matcher: Matcher) -> str:
    """No mapping reads these, as a row does not say which answer was its rival."""
    index = matcher.layout.index
    if Role.WINNER not in index or Role.MODEL not in index:
        return ""
    table = matcher.table
    models = {cell_text(cell).strip() for cell in table.sampled(index[Role.MODEL])}
    if not are_outcomes(table.sampled(index[Role.WINNER]), models):
        return ""
    return (
        f"{quote(table.columns[index[Role.WINNER]])} seems to hold votes, which are not read. "
        "To read them, give each vote a row with model_a, model_b and winner."
    )


def note_on_scores(matcher: Matcher) -> str:
    sides = {}
    for name, cells in _unused_columns(matcher).items():
        last_step = re.sub(r"[\W_]", "", name.rpartition(".")[2].lower())
        match = _SCORE.fullmatch(last_step)
        if match and all(map(is_number, cells)):
            sides[(match[1] or match[2]) in "b2"] = quote(name)
    if len(sides) < 2:
        return ""
    return (
        f"{sides[False]} and {sides[True]} seem to score the two sides, and are not read. "
        "To count the higher score as a vote, map them to score_a and score_b."
    )


def _unused_columns(matcher: Matcher) -> dict[str, list[object]]:
    """Their filled cells, by name. An object's fields stand for it."""
    table = matcher.table
    roles = matcher.layout.roles()
    free = [index for index in matcher.free() if index not in roles]
    if matcher.layout.has(Role.WINNER):  # A second column of that name has a warning of its own.
        free = [index for index in free if matcher.names[index] not in SYNONYMS[Role.WINNER]]
    columns = {table.columns[index]: table.sampled(index) for index in free} | table.unused_fields
    return {name: cells for name, cells in columns.items() if cells and not isinstance(cells[0], dict)}
