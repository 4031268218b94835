"""From the group that each row names to one group for each voter. No vote is ever refused over its group."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.values import cell_text, quote, to_name
from exchange.readers.problems import BadValue, Notice
from exchange.readers.rows.letter_case import SHOWN, commonest_spellings

_NO_GROUP = {"-", "–", "—", "n/a", "#n/a", "nan", "none", "null"}  # Not "NA", which is also North America.


def to_group(cell: Any, *, literally: bool) -> str:
    if not isinstance(cell, list | dict):
        return _group_named(cell_text(cell), literally)
    if cell:
        raise BadValue("the group is left out, because it is not one name.")
    return ""


@lru_cache(maxsize=limits.GROUPS)
def _group_named(text: str, literally: bool) -> str:
    if len(" ".join(text.split())) > limits.GROUP_CHARS:
        raise BadValue(f"the group is left out, because its name has more than {limits.GROUP_CHARS} characters.")
    name = to_name(text, "group")
    return "" if not literally and name.casefold() in _NO_GROUP else name


def settle_groups(rows: Iterable[tuple[str, str]], warnings: list[Notice]) -> dict[str, str]:
    """By voter, the last group that their rows name. `rows` hold a voter and a group, either of which may be empty."""
    named: dict[str, list[str]] = defaultdict(list)
    for voter, group in rows:
        if group:
            named[voter].append(group)
    if unnamed := named.pop("", None):
        warnings.append(Notice(f"Votes that name no voter ({len(unnamed):,} in all) count for no group."))
    spellings = Counter(group for groups in named.values() for group in groups)
    count = len({group.casefold() for group in spellings})
    movers = [voter for voter, groups in named.items() if len(set(map(str.casefold, set(groups)))) > 1]
    could_move = sum(len(groups) > 1 for groups in named.values())
    if len(movers) > max(1, could_move / 2):
        warnings.append(Notice("The groups are left out: most voters have several, so they are not groups of people."))
        return {}
    if count > limits.GROUPS:
        warnings.append(Notice(f"The groups are left out: there are {count:,}, and the limit is {limits.GROUPS:,}."))
        return {}
    changes = commonest_spellings(spellings.elements(), "group", warnings)
    group_of = {voter: changes.get(groups[-1], groups[-1]) for voter, groups in named.items()}
    if movers:
        listed = ", ".join(f"{quote(voter)} in {quote(group_of[voter])}" for voter in movers[:SHOWN])
        warnings.append(Notice(f"Voters with several groups ({len(movers):,} in all) count in their last: {listed}."))
    return group_of
