"""Each model against each other, in plain counts of votes."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from rankings.boards import Context, Results
from rankings.wording import is_lopsided
from studies.models import Contestant
from voting.visibility import Viewer

LEADERS = 12  # As many columns as can hold a figure each.


@dataclass(frozen=True)
class Record:
    """One model's votes against another."""

    wins: int = 0
    losses: int = 0
    ties: int = 0
    both_bad: int = 0

    @property
    def votes(self) -> int:
        return self.wins + self.losses + self.ties + self.both_bad

    @property
    def percent(self) -> int:
        """A tie or "both bad" is half a win, as in the ranking."""
        return round(50 + 50 * (self.wins - self.losses) / max(self.votes, 1))

    @property
    def is_clear(self) -> bool:
        return is_lopsided(self.wins, self.losses)

    @property
    def shade(self) -> str:
        """A lead that chance could explain gets only a tint, however large it looks."""
        step = (3 if abs(self.percent - 50) >= 25 else 2) if self.is_clear else int(abs(self.percent - 50) >= 5)
        return f"{'up' if self.wins > self.losses else 'down'}{step}" if step else "even"


class Matchups:
    """The counts as one reader may see them."""

    def __init__(self, results: Results, viewer: Viewer) -> None:
        found = results.team_part("head_to_head") or {}
        self._pairs: dict[str, list[int]] = found.get("pairs", {})
        self.is_withheld = viewer.shows_one_colleague(found.get("voters", ()))
        # A count that went up by one would tell the reader what their last ballot held.
        self._own = results.person_part(viewer.own, "head_to_head") or {} if viewer.is_blind else {}
        self.models = [entry.contestant for entry in results.team().ranking] if self._pairs else []
        self.is_empty = not self.models or self._pairs == self._own

    def own_votes(self, model: Contestant) -> int:
        """How many of the reader's votes on this model are left out."""
        return sum(sum(counts) for key, counts in self._own.items() if str(model.pk) in key.split("-"))

    def record(self, model: Contestant, other: Contestant) -> Record:
        key = f"{min(model.pk, other.pk)}-{max(model.pk, other.pk)}"
        counts = zip(self._pairs.get(key, (0,) * 4), self._own.get(key, (0,) * 4), strict=True)
        first, second, *draws = (max(everyone - own, 0) for everyone, own in counts)
        return Record(first, second, *draws) if model.pk < other.pk else Record(second, first, *draws)


def matrix_report(results: Results, viewer: Viewer, *, show_all: bool = False, linked: bool = False) -> Context:
    """For reports/team/matrix.html."""
    matchups = Matchups(results, viewer)
    if matchups.is_withheld or matchups.is_empty:
        return {"is_withheld": matchups.is_withheld, "is_blind": viewer.is_blind}
    leader, *rest = matchups.models
    records = [record for other in rest if (record := matchups.record(leader, other)).votes]
    shown = matchups.models if show_all else matchups.models[:LEADERS]
    address = reverse("head_to_head", args=[results.study.slug]) if linked else ""
    names, is_dense = [escape(model.name) for model in shown], len(shown) > LEADERS
    rows = [
        (model, _cells(matchups, model, name, list(zip(shown, names, strict=True)), address, is_dense))
        for model, name in zip(shown, names, strict=True)
    ]
    return {
        "leader": leader,
        "met": len(records),
        "beats": sum(record.is_clear and record.wins > record.losses for record in records),
        "loses": sum(record.is_clear and record.wins < record.losses for record in records),
        "columns": shown,
        "rows": rows,
        "models": len(matchups.models),
        "is_dense": is_dense,
        "is_blind": viewer.is_blind,
        "linked": linked,
    }


def opponents_report(results: Results, viewer: Viewer, model: Contestant) -> Context:
    """For reports/team/opponents.html: one row of the matrix, in figures."""
    matchups = Matchups(results, viewer)
    others = [] if matchups.is_withheld else [other for other in matchups.models if other != model]
    rows = [(other, record) for other in others if (record := matchups.record(model, other)).votes]
    return {"model": model, "rows": rows, "is_withheld": matchups.is_withheld, "is_blind": viewer.is_blind}


def _cells(
    matchups: Matchups,
    model: Contestant,
    name: str,
    others: list[tuple[Contestant, SafeString]],
    address: str,
    is_dense: bool,
) -> SafeString:
    """A template would take a second over the 3,500 cells of 59 models. Names come escaped."""
    cells = []
    for other, other_name in others:
        record = matchups.record(model, other)
        if not record.votes:
            cells.append('<td class="self"></td>' if other is model else '<td class="blank"></td>')
            continue
        title = f"{name} against {other_name}: won {record.wins}, lost {record.losses}, of {record.votes}"
        text = f'<span class="sr">{record.percent}%</span>' if is_dense else f"{record.percent}%"
        text += "" if is_dense else f"<small>{record.votes:,}</small>"
        if address:  # By keyboard, a dense row is reached through its heading.
            text = f'<a href="{address}{model.pk}/{other.pk}/"{" tabindex=-1" * is_dense}>{text}</a>'
        cells.append(f'<td class="{record.shade}" title="{title}">{text}</td>')
    return mark_safe("".join(cells))
