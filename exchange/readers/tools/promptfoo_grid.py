"""promptfoo's results are a grid: a row for each test, and a column for each provider with each template.

Mostly a filled template is the prompt and a provider is the model. Where that would merge two tests or two
columns, or leave a column without a rival, the place in the grid decides.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.values import cell_text, listed, quote
from exchange.readers.cells.variables import variables_in
from exchange.readers.files.documents import Numbered, Record
from exchange.readers.table import too_many_rows
from exchange.readers.tools.base import Remark, dig

_BY_VARIABLES = Remark("the models got different wordings of each test, so voters see its variables as the prompt.")


@dataclass
class Place:
    """What a result counts as."""

    model: Any
    prompt: str = ""  # In place of what the provider was sent.
    appended: str = ""
    remarks: list[Remark] = field(default_factory=list)


@dataclass
class _Cell:
    test: tuple[str, str]  # With its variables, since a file of lines may hold several runs.
    column: str
    provider: str
    template: str
    sent: str
    variables: dict[str, str]
    for_graders: set[str]
    place: Place


def with_places(results: Numbered) -> Numbered:
    """Each result gains its `place`."""
    placed: list[tuple[int, Record]] = []
    cells = []
    for number, result in results:
        if len(placed) == limits.IMPORT_ROWS:  # The whole grid is held at once, before any row is counted.
            raise too_many_rows("promptfoo's results", limits.IMPORT_ROWS)
        provider = result.get("provider")
        place = Place(dig(provider, "label") or dig(provider, "id") or provider)
        placed.append((number, result | {"place": place}))
        if result.get("testIdx") is not None and result.get("promptIdx") is not None:
            cells.append(_cell(result, place))
    by_test = _lacks_rivals(cells)
    if by_test:
        _ask_by_variables(cells)
    else:
        _append_unsent_variables(cells)
    _name_columns(cells, by_test)
    return iter(placed)


def _cell(result: Record, place: Place) -> _Cell:
    given = result.get("vars")
    variables = {}
    for name, value in given.items() if isinstance(given, dict) else ():
        if not name.startswith("_") and name != "sessionId":  # promptfoo adds these as it runs.
            variables[name] = cell_text(value)
    return _Cell(
        test=(cell_text(result["testIdx"]), json.dumps(variables, sort_keys=True)),
        column=cell_text(result["promptIdx"]),
        provider=cell_text(place.model),
        template=cell_text(dig(result, "prompt", "label")),
        sent=cell_text(dig(result, "prompt", "raw")),
        variables=variables,
        for_graders=set(variables_in([cell_text(dig(result, "testCase", "assert"))])),
        place=place,
    )


def _lacks_rivals(cells: list[_Cell]) -> bool:
    """Whether some column is always alone with its wording, in tests that other columns answer too."""
    in_test = defaultdict(set)
    with_wording = defaultdict(set)
    for cell in cells:
        in_test[cell.test].add(cell.column)
        with_wording[cell.test, cell.sent].add(cell.column)
    comparable = [cell for cell in cells if cell.provider and cell.variables and len(in_test[cell.test]) > 1]
    rivalled = {cell.column for cell in comparable if len(with_wording[cell.test, cell.sent]) > 1}
    return any(cell.column not in rivalled for cell in comparable)


def _ask_by_variables(cells: list[_Cell]) -> None:
    """Any one wording would favour the model that got it. What no model got, such as the right answer, stays out."""
    sent: dict[tuple[str, str], set[str]] = defaultdict(set)
    for cell in cells:
        sent[cell.test] |= {name for name, value in cell.variables.items() if _was_sent(name, value, cell)}
    unsent = _unsent_variables(cells)
    for cell in cells:
        shown = _only(cell.variables, sent[cell.test] | unsent) or cell.variables
        cell.place.prompt = next(iter(shown.values())) if len(shown) == 1 else _written_out(shown)
        cell.place.remarks.append(_BY_VARIABLES)


def _was_sent(name: str, value: str, cell: _Cell) -> bool:
    """A chat is sent as JSON text, with its values escaped."""
    escaped = json.dumps(value, ensure_ascii=False)[1:-1]
    return name in variables_in([cell.template]) or value in cell.sent or escaped in cell.sent


def _unsent_variables(cells: list[_Cell]) -> set[str]:
    """Those that alone tell two tests apart. A provider that is a script can read them for itself."""
    first: dict[tuple[str, str], dict[str, str]] = {}
    names: set[str] = set()
    for cell in cells:
        other = first.setdefault((cell.column, cell.sent), cell.variables)
        differing = {name for name, _ in cell.variables.items() ^ other.items()}
        names |= differing - cell.for_graders
    return names


def _append_unsent_variables(cells: list[_Cell]) -> None:
    if names := _unsent_variables(cells):
        remark = Remark(f"tests differ in variables that the prompt lacks ({listed(names)}), so these are added to it.")
        for cell in cells:
            cell.place.appended = _written_out(_only(cell.variables, names))
            cell.place.remarks.append(remark)


def _only(variables: dict[str, str], names: set[str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if name in names and value.strip()}


def _written_out(variables: dict[str, str]) -> str:
    return "\n\n".join(f"{name}: {value}" for name, value in variables.items())


def _name_columns(cells: list[_Cell], by_test: bool) -> None:
    """A provider that answers one prompt in several columns is a model in each."""

    def rivals_key(cell: _Cell) -> tuple[str, str]:
        return cell.provider, "" if by_test else cell.template

    columns = defaultdict(set)
    for cell in cells:
        columns[rivals_key(cell)].add(cell.column)
    numbers = {}
    for key, alike in columns.items():
        in_order = sorted(alike, key=lambda column: (len(column), column))
        numbers[key] = {column: number for number, column in enumerate(in_order, start=1)}
    for cell in cells:
        number = numbers[rivals_key(cell)][cell.column]
        if number > 1 and cell.provider:
            name = f"{cell.provider} ({number})"
            cell.place.model = name
            remark = f"a provider has several columns, so the one with {quote(cell.template)} is the model {name}."
            cell.place.remarks.append(Remark(remark))
