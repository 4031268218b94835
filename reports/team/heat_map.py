"""People by models. Ratings are pooled, so a row departs from the team's only as far as its votes justify."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from rankings.boards import Context, Results
from reports.team.head_to_head import LEADERS
from studies.models import Contestant
from voting.visibility import Viewer, natural_order

PEOPLE_A_PAGE = 100
LEAST_STEP = 60  # Rating points from one shade to the next.
SHADES = ("down3", "down2", "down1", "even", "up1", "up2", "up3")
ARROWS = {"+": "▲", "-": "▼"}
MEANINGS = {"+": ", clearly above the team", "-": ", clearly below the team", "?": ", not seen yet", "=": ""}


@dataclass
class Row:
    voter_id: int
    name: str
    group: str
    is_excluded: bool
    votes: int
    differs: bool
    ratings: list[int]
    marks: str  # For each model, a key of MEANINGS.
    cells: str = ""


Column = tuple[int, Contestant]  # With its place in a row's ratings.


def heat_rows(results: Results, viewer: Viewer) -> tuple[list[Column], Row | None, list[Row]]:
    """The models, best first; the team's row; and the rows that the reader may see, by name."""
    if not (found := results.team_part("heat_map")):
        return [], None, []
    columns = [(at, results.contestants[key]) for at, key in enumerate(found["models"]) if key in results.contestants]
    rows = [
        Row(int(pk), viewer.name(pk), viewer.group_name(pk), int(pk) in results.excluded, **figures)
        for pk, figures in found["people"].items()
        if viewer.reads(pk)
    ]
    for row in rows:
        if row.voter_id == viewer.blind_voter_id:  # Which models they have not seen says which they have.
            row.marks = row.marks.replace("?", "=")
    team = Row(0, "The team", "", False, results.team().votes, False, found["team"], "=" * len(found["team"]))
    columns.sort(key=lambda column: -team.ratings[column[0]])
    return columns, team, sorted(rows, key=lambda row: natural_order(row.name))


def heat_report(
    results: Results,
    viewer: Viewer,
    *,
    search: str = "",
    sort: str = "",
    show_all: bool = False,
    page: str | None = None,
) -> Context:
    """For reports/team/heat_map.html. `sort` is "name", "votes" or a model's id. With no `page`, it holds everyone."""
    columns, team, everyone = heat_rows(results, viewer)
    if not (team and everyone):
        return {}
    rows = [row for row in everyone if search.casefold() in f"{row.name}\n{row.group}".casefold()]
    rows.sort(key=_order(sort, columns))
    shown = Paginator(rows, len(everyone) if page is None else PEOPLE_A_PAGE).get_page(page)
    models, columns = len(columns), columns if show_all else columns[:LEADERS]
    is_dense, names = len(columns) > LEADERS, [(at, escape(model.name)) for at, model in columns]
    # Among the leaders of a long list, every cell would otherwise be the darkest blue.
    middle = sum(team.ratings[at] for at, _ in columns) / max(len(columns), 1)
    step = max([LEAST_STEP, *(abs(team.ratings[at] - middle) / 3 for at, _ in columns)])
    for row in (team, *shown):
        # Someone whose votes chance could explain gets the team's shades.
        levels = [round((rating - middle) / step) for rating in (row if row.differs else team).ratings]
        row.cells = _cells(row, levels, names, is_dense)
    differing = results.team_part("differing") or {}
    return {
        "people": len(everyone),
        "differing": sum(row.differs for row in everyone),
        "beyond_chance": differing.get("beyond_chance"),
        "can_tell": differing.get("people"),
        "columns": [model for _, model in columns],
        "team": team,
        "page": shown,
        "models": models,
        "is_dense": is_dense,
        "linked": page is not None,
        "sort": sort,
    }


def _order(sort: str, columns: list[Column]) -> Callable[[Row], Any]:
    for at, model in columns:
        if sort == str(model.pk):
            return lambda row: -row.ratings[at]
    orders: dict[str, Callable[[Row], Any]] = {"name": lambda row: 0, "votes": lambda row: -row.votes}
    return orders.get(sort, lambda row: (not row.differs, -row.votes))


def _cells(row: Row, levels: list[int], names: list[tuple[int, SafeString]], is_dense: bool) -> SafeString:
    """Too many for a template. Names come escaped."""
    cells = []
    for at, name in names:
        rating, mark = row.ratings[at], row.marks[at]
        shade = "blank" if mark == "?" else SHADES[3 + max(-3, min(3, levels[at]))]
        figure = f'<span class="sr">{rating}</span>' if is_dense else rating
        title = f"{name}: {rating}{MEANINGS[mark]}"
        cells.append(f'<td class="{shade}" title="{title}">{figure}{ARROWS.get(mark, "")}</td>')
    return mark_safe("".join(cells))
