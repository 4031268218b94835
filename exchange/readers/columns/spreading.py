"""Rows that hold several people's votes, in a column for each or in a list, to a row for each vote."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.headings import words
from exchange.readers.cells.nested import nested_value
from exchange.readers.cells.values import cell_text, listed, quote
from exchange.readers.columns.evidence import are_outcomes
from exchange.readers.columns.matching import Matcher
from exchange.readers.columns.view import View
from exchange.readers.problems import BadValue, Code
from exchange.readers.records import Winner
from exchange.readers.report import Role
from exchange.readers.table import Table, is_blank

_PERSON = r"annotator|rater|reviewer|labell?er|voter|evaluator|worker|human|expert"
# After "label" or "vote" only a number counts, since `vote_clarity` is a criterion and no person.
_OF_A_VOTER = re.compile(
    rf"({_PERSON}) ?(?:\d+|[a-z])(?: (?:vote|choice|label|preference))?|(label|vote|annotation) ?\d+"
)
_BESIDE_EACH_VOTE = (Role.VOTER, Role.COMMENT, Role.TIME, Role.GROUP)


def spread_votes(view: View) -> None:
    matcher = view.matcher()
    if columns := view.mapped_to(Role.VOTER_VOTES) or _find_voter_columns(matcher):
        _spread_columns(view, matcher, columns)
    elif not view.table.is_spread and _holds_lists_of_votes(matcher):
        _spread_lists(view, matcher)


def _find_voter_columns(matcher: Matcher) -> list[int]:
    layout = matcher.layout
    has_sides = layout.has(Role.MODEL_A, Role.MODEL_B) or layout.has(Role.ANSWER_A, Role.ANSWER_B)
    if layout.has(Role.WINNER) or layout.has(Role.A_WON) or not (has_sides or len(layout.answer_columns) == 2):
        return []
    table = matcher.table
    by_stem = defaultdict(list)
    for index in matcher.free():
        if match := _OF_A_VOTER.fullmatch(" ".join(words(table.columns[index]))):
            by_stem[match[1] or match[2]].append(index)
    models = matcher.model_names()
    found = [columns for columns in by_stem.values() if are_outcomes(table.sampled(*columns), models)]
    if len(found) != 1 or len(found[0]) < 2:
        return []
    headings = listed(table.columns[index] for index in found[0])
    table.warn(f"took {headings} for voters, each with their votes below.", code=Code.COLUMNS_UNCLEAR)
    return found[0]


def _spread_columns(view: View, matcher: Matcher, columns: list[int]) -> None:
    table = view.table
    voters = _voter_names(table, columns)
    zero_is_tie = _numbers_its_sides(matcher, columns)

    def derive(number: int, cells: list[Any]) -> Iterator[list[Any]]:
        voted = [index for index in columns if not is_blank(cells[index])]
        for index in voted:
            vote = cells[index]
            if zero_is_tie and cell_text(vote).strip() in ("0", "0.0"):
                table.warn("took 0 for a tie, as 1 and 2 stand for the two answers.", number)
                vote = Winner.TIE
            yield [voters[index], vote]
        if not voted:
            yield [None, None]

    view.set_aside(matcher.layout, Role.WINNER, Role.VOTER)
    view.replace_columns(dict.fromkeys(columns, Role.VOTER_VOTES), [Role.VOTER, Role.WINNER], derive)
    view.table.is_spread = True


def _voter_names(table: Table, columns: list[int]) -> dict[int, str]:
    """`votes.ann` is Ann's, unless that would give two voters one name."""
    headings = {index: table.columns[index] for index in columns}
    short = {index: name.partition(".")[2] if name in table.nested else name for index, name in headings.items()}
    return short if len(set(short.values())) == len(short) else headings


def _numbers_its_sides(matcher: Matcher, columns: list[int]) -> bool:
    """Only where the headings count from 1 and a 2 is cast can 0 not be the first answer."""
    index = matcher.layout.index
    second = [index[role] for role in (Role.MODEL_B, Role.ANSWER_B) if role in index]
    cast = {cell_text(cell).strip() for cell in matcher.table.sampled(*columns)}
    return bool(cast & {"2", "2.0"}) and any("2" in matcher.names[column] for column in second)


def _holds_lists_of_votes(matcher: Matcher) -> bool:
    """A lone vote in a list reads as it is, unless its voter is in a list too."""
    index = matcher.layout.index
    if Role.WINNER not in index:
        return False
    lists = _lists_in(matcher, index[Role.WINNER])
    has_listed_voters = Role.VOTER in index and bool(_lists_in(matcher, index[Role.VOTER]))
    return any(len(votes) > 1 or has_listed_voters for votes in lists)


def _lists_in(matcher: Matcher, column: int) -> list[list[Any]]:
    return [value for value in map(nested_value, matcher.table.sampled(column)) if isinstance(value, list)]


def _spread_lists(view: View, matcher: Matcher) -> None:
    table = view.table
    index = matcher.layout.index
    beside = [role for role in _BESIDE_EACH_VOTE if role in index and _lists_in(matcher, index[role])]
    sources = {index[role]: role for role in (Role.WINNER, *beside)}

    def derive(number: int, cells: list[Any]) -> Iterator[list[Any]]:
        votes, *others = (_as_list(cells[column]) for column in sources)
        for role, values in zip(beside, others, strict=True):
            if values and len(values) != len(votes):
                column = quote(table.columns[index[role]])
                raise BadValue(f"{column} should have an item for each vote, but has {len(values)} for {len(votes)}.")
        for place, vote in enumerate(votes or [None]):
            yield [vote, *(values[place] if values else None for values in others)]

    table.warn(f"each item in {quote(table.columns[index[Role.WINNER]])} counts as a vote.")
    view.replace_columns(sources, list(sources.values()), derive)
    view.table.is_spread = True


def _as_list(cell: Any) -> list[Any]:
    value = nested_value(cell)
    if isinstance(value, list):
        return value
    return [] if is_blank(value) else [value]
