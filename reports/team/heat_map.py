"""People by models. Ratings are pooled, so a row departs from the team's only as far as its votes justify."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from rankings.boards import Context, Results
from rankings.parts import DIFFERING, HEAT_MAP, PersonRatings
from rankings.stats.figures import Ranking
from reports.preferring import times_preferred
from reports.team.groups import rankings_by_voter
from reports.team.head_to_head import LEADERS
from studies.models import Contestant
from voting.visibility import Viewer, natural_order

PEOPLE_A_PAGE = 25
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

    def preferred(self, at: int) -> int:
        """Times in 100, for the model at this place against the others."""
        return times_preferred(self.ratings[at], self.ratings[:at] + self.ratings[at + 1 :])


Column = tuple[int, Contestant]  # With its place in a row's ratings.


def heat_rows(results: Results, viewer: Viewer) -> tuple[list[Column], Row | None, list[Row]]:
    """The models, best first; the team's row; and the rows that the reader may see, by name."""
    found = results.team_part(HEAT_MAP)
    if not found:
        return [], None, []
    columns = [(at, results.contestants[key]) for at, key in enumerate(found.models) if key in results.contestants]
    columns.sort(key=lambda column: -found.team[column[0]])
    team = Row(
        voter_id=0,
        name="The team",
        group="",
        is_excluded=False,
        votes=results.team().votes,
        differs=False,
        ratings=found.team,
        marks="=" * len(found.team),
    )
    rows = [_person_row(results, viewer, int(pk), own) for pk, own in found.people.items() if viewer.reads(pk)]
    rows.sort(key=lambda row: natural_order(row.name))
    return columns, team, rows


def _person_row(results: Results, viewer: Viewer, voter_id: int, found: PersonRatings) -> Row:
    marks = found.marks
    if voter_id == viewer.blind_voter_id:  # Which models they have not seen says which they have.
        marks = marks.replace("?", "=")
    return Row(
        voter_id=voter_id,
        name=viewer.name(voter_id),
        group=viewer.group_name(voter_id),
        is_excluded=voter_id in results.excluded,
        votes=found.votes,
        differs=found.differs,
        ratings=found.ratings,
        marks=marks,
    )


def heat_report(
    results: Results,
    viewer: Viewer,
    *,
    among: Container[int | None] | None = None,
    sort: str = "",
    show_all: bool = False,
    page: str | None = None,
) -> Context:
    """For reports/team/heat_map.html. `sort` is "name", "votes" or a model's id. With no `page`, it holds everyone."""
    all_columns, team, everyone = heat_rows(results, viewer)
    if not (team and everyone):
        return {}
    rows = [row for row in everyone if among is None or row.voter_id in among]
    rows.sort(key=_order(sort, all_columns))
    rows_a_page = len(everyone) if page is None else PEOPLE_A_PAGE
    shown = Paginator(rows, rows_a_page).get_page(page)
    columns = all_columns if show_all else all_columns[:LEADERS]
    is_dense = len(columns) > LEADERS
    # A record keeps the team's shades, since which groups a reader may see can change.
    of_groups = {} if page is None else rankings_by_voter(results, viewer)
    usual = {row.voter_id: _in_order(of_groups.get(row.voter_id, ()), all_columns, team) for row in shown}
    _fill_cells(team, shown, columns, usual, is_dense, in_points=page is None)
    differing = results.team_part(DIFFERING)
    counted = [row for row in everyone if not row.is_excluded]
    return {
        "people": len(counted),
        "excluded": len(everyone) - len(counted),
        "differing": sum(row.differs for row in counted),
        "beyond_chance": differing and differing.beyond_chance,
        "can_tell": differing and differing.people,
        "by_group": bool(of_groups),
        "columns": [model for _, model in columns],
        "team": team,
        "page": shown,
        "models": len(all_columns),
        "is_dense": is_dense,
        "linked": page is not None,
        "sort": sort,
    }


def _in_order(ranking: Ranking, columns: list[Column], team: Row) -> list[int]:
    """Its ratings as a row holds them, with the team's for any that it lacks."""
    by_model = {entry.model: round(entry.rating) for entry in ranking}
    ratings = list(team.ratings)
    for at, model in columns:
        ratings[at] = by_model.get(str(model.pk), ratings[at])
    return ratings


def _fill_cells(
    team: Row,
    people: Iterable[Row],
    columns: list[Column],
    usual: dict[int, list[int]],
    is_dense: bool,
    *,
    in_points: bool,
) -> None:
    """A whole report is `in_points`, so that a frozen one keeps the figures that it has always had."""
    names = [(at, escape(model.name)) for at, model in columns]
    # Shades follow the columns shown. Among the leaders of a long list, every cell would otherwise be the darkest blue.
    team_ratings = [team.ratings[at] for at, _ in columns]
    middle = sum(team_ratings) / max(len(columns), 1)
    furthest = max((abs(rating - middle) for rating in team_ratings), default=0)
    step = max(LEAST_STEP, furthest / 3)
    for row in (team, *people):
        # Someone whose votes chance could explain gets the usual shades: their group's, or else the team's.
        ratings = row.ratings if row.differs else usual.get(row.voter_id, team.ratings)
        levels = [round((rating - middle) / step) for rating in ratings]
        row.cells = _cells(row, levels, names, is_dense, in_points)


def _order(sort: str, columns: list[Column]) -> Callable[[Row], Any]:
    """Rows come in order of name, which settles ties."""
    for at, model in columns:
        if sort == str(model.pk):
            return lambda row: (-row.preferred(at), -row.ratings[at])
    if sort == "name":
        return lambda row: 0
    if sort == "votes":
        return lambda row: -row.votes
    return lambda row: (not row.differs, -row.votes)


def _cells(
    row: Row, levels: list[int], names: list[tuple[int, SafeString]], is_dense: bool, in_points: bool
) -> SafeString:
    """Too many for a template. Names come escaped."""
    cells = []
    for at, name in names:
        rating = row.ratings[at]
        mark = row.marks[at]
        level = max(-3, min(3, levels[at]))
        shade = "blank" if mark == "?" else SHADES[3 + level]
        value = rating if in_points else row.preferred(at)
        figure = f'<span class="sr">{value}</span>' if is_dense else value
        title = f"{name}: rated {rating}{MEANINGS[mark]}"
        cells.append(f'<td class="{shade}" title="{title}">{figure}{ARROWS.get(mark, "")}</td>')
    return mark_safe("".join(cells))
