"""What nested fields hold, going by the names along their paths. Where two could hold one thing, neither is taken."""

from collections import defaultdict
from collections.abc import Collection

from exchange.readers.cells.headings import ROLE_BY_NAME, SYNONYMS, heading_key, loose_name
from exchange.readers.columns.evidence import are_outcomes
from exchange.readers.columns.fields import Field, Turns, as_one_value
from exchange.readers.report import Role
from exchange.readers.table import Table

Rank = tuple[int, int]
# These say nothing themselves: `winner.value.choices` is the winner, and `rater.email` the rater.
_WRAPPERS = ("value", "choices", "selected", "text", "content", "message", "email", "name", "id")
_ROLE_BY_NAME = ROLE_BY_NAME | {"completedby": Role.VOTER}
_OF_SPEAKERS = {"user": Role.PROMPT, "assistant": Role.ANSWER}
_SIDES = {Role.MODEL: (Role.MODEL_A, Role.MODEL_B), Role.ANSWER: (Role.ANSWER_A, Role.ANSWER_B)}
_OF_PROMPTS = (Role.PROMPT, Role.PROMPT_ID, Role.TOPIC)
_OF_PAIRS = (Role.MODEL_A, Role.MODEL_B, Role.ANSWER_A, Role.ANSWER_B)


def guess_fields(
    table: Table, fields: list[Field], chosen: dict[Role, Field], known: Collection[Role]
) -> dict[Role, Field]:
    """For the roles that no column has yet. `chosen` holds the fields that the user has mapped."""
    found = _candidates(table, fields) | chosen
    if Role.ANSWER in known and Role.MODEL not in chosen:  # One answer has one model, whatever lists of calls say.
        single = _candidates(table, [field for field in fields if not field.list_in(table)])
        if Role.MODEL in single:
            found[Role.MODEL] = single[Role.MODEL]
    if Role.MODEL_A in found and Role.PROMPT not in chosen:  # A log's other events may have prompts of their own.
        beside_models = _candidates(table, [field for field in fields if field.column == found[Role.MODEL_A].column])
        if Role.PROMPT in beside_models:
            found[Role.PROMPT] = beside_models[Role.PROMPT]
    present = {*found, *known}
    once: tuple[Role, ...]
    if {Role.MODEL_A, Role.MODEL_B} <= present or {Role.ANSWER_A, Role.ANSWER_B} <= present:
        once, listed = (*_OF_PROMPTS, *_OF_PAIRS), (Role.WINNER, Role.VOTER)
    else:
        once, listed = _OF_PROMPTS, (Role.MODEL, Role.ANSWER)
    leader = found.get(listed[0]) if listed[0] not in known else None
    its_list = leader.list_in(table) if leader else None
    guesses = {}
    for role in (*once, *listed):
        if role not in found or role in known or role in chosen:
            continue
        allowed = (None, its_list) if role in listed else (None,)
        if found[role].list_in(table) in allowed:
            guesses[role] = found[role]
    return guesses


def _candidates(table: Table, fields: list[Field]) -> dict[Role, Field]:
    ranked: dict[Role, list[tuple[Rank, Field]]] = defaultdict(list)
    for field in fields:
        if found := _role_of(table, field):
            role, rank = found
            ranked[role].append((rank, field))
    best = {}
    for role, candidates in ranked.items():
        outside_lists = [candidate for candidate in candidates if not candidate[1].list_in(table)]
        if role in _OF_PROMPTS and outside_lists:
            candidates = outside_lists
        candidates.sort(key=lambda candidate: candidate[0])
        if len(candidates) == 1 or (role is not Role.WINNER and candidates[0][0] != candidates[1][0]):
            best[role] = candidates[0][1]
    return best


def _role_of(table: Table, field: Field) -> tuple[Role, Rank] | None:
    path = [table.columns[field.column], *field.steps]
    values = [as_one_value(value) for value in field.sampled(table)]
    if values and isinstance(values[0], Turns):
        role, rank = _OF_SPEAKERS.get(path[-1]), (len(_ROLE_BY_NAME), 0)
    else:
        role, rank = _named_role([step for step in path if not step.isdecimal()])
    if role is None and path[-1] in ("choices", "selected") and are_outcomes(values):
        role = Role.WINNER
    side = _side_of(path[:-1] if not path[-1].isdecimal() else path)
    if role in _SIDES and side is not None:
        return _SIDES[role][side], rank
    if field.is_numbered and not (role is Role.PROMPT and side == 0):  # It is one item of several.
        return None
    return (role, rank) if role else None


def _named_role(names: list[str]) -> tuple[Role | None, Rank]:
    """By the last name that says anything, or else by the very last."""
    if not names:
        return None, (0, 0)
    last = heading_key(names[-1])
    telling = list(names)
    while len(telling) > 1 and heading_key(telling[-1]) in _WRAPPERS:
        telling.pop()
    wrapping = _WRAPPERS.index(last) + 1 if last in _WRAPPERS else 0
    name = loose_name(telling[-1])
    if _ROLE_BY_NAME.get(name) is Role.PROMPT and last == "id":
        name = "promptid"
    elif _ROLE_BY_NAME.get(name) in (Role.PROMPT, Role.ANSWER, Role.ANSWER_A, Role.ANSWER_B) and last in ("id", "name"):
        return None, (0, 0)
    elif _ROLE_BY_NAME.get(name) in _SIDES[Role.MODEL] and last in ("text", "content"):
        name = "answer"
    elif name not in _ROLE_BY_NAME and last == "text":
        name = "text" if _side_of(names[:-1]) is None else "answer"
    role = _ROLE_BY_NAME.get(name)
    if role is None:
        return None, (0, 0)
    usual = SYNONYMS[role].index(name) if name in SYNONYMS[role] else 0
    return role, (usual, wrapping)


def _side_of(path: list[str]) -> int | None:
    """0 below `left` or the first item of a list, and 1 below `right` or the second."""
    for step in path:
        role = ROLE_BY_NAME.get(heading_key(step))
        if step == "0" or role in (Role.MODEL_A, Role.ANSWER_A):
            return 0
        if step == "1" or role in (Role.MODEL_B, Role.ANSWER_B):
            return 1
    return None
