"""Each model against each other, in plain counts of votes."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from rankings.boards import Context, Results
from rankings.parts import HEAD_TO_HEAD, HeadToHead, PairTally
from rankings.stats.taste import is_lopsided
from studies.models import Contestant
from voting.visibility import Viewer

LEADERS = 12  # As many columns as can hold a figure each.
NO_VOTES = PairTally()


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
        lead = abs(self.percent - 50)
        direction = "up" if self.wins > self.losses else "down"
        if self.is_clear:
            return f"{direction}3" if lead >= 25 else f"{direction}2"
        return f"{direction}1" if lead >= 5 else "even"


class Matchups:
    """The counts as one reader may see them."""

    def __init__(self, results: Results, viewer: Viewer) -> None:
        found = results.team_part(HEAD_TO_HEAD) or HeadToHead(pairs={}, voters=[])
        self._pairs = found.pairs
        self.is_withheld = viewer.shows_one_colleague(found.voters)
        self._own: dict[str, PairTally] = {}
        if viewer.is_blind:  # A count that went up by one would tell the reader what their last ballot held.
            self._own = results.person_part(viewer.own, HEAD_TO_HEAD) or {}
        self.models = [entry.contestant for entry in results.team().ranking] if self._pairs else []
        self.is_empty = not self.models or self._pairs == self._own

    def own_votes(self, model: Contestant) -> int:
        """How many of the reader's votes on this model are left out."""
        tallies = [tally for key, tally in self._own.items() if str(model.pk) in key.split("-")]
        return sum(map(sum, tallies))

    def record(self, model: Contestant, other: Contestant) -> Record:
        key = f"{min(model.pk, other.pk)}-{max(model.pk, other.pk)}"
        tally = self._pairs.get(key, NO_VOTES)
        if key in self._own:
            counts = zip(tally, self._own[key], strict=True)
            tally = PairTally._make(max(everyone - own, 0) for everyone, own in counts)
        if model.pk < other.pk:
            return Record(tally.first_wins, tally.second_wins, tally.ties, tally.both_bad)
        return Record(tally.second_wins, tally.first_wins, tally.ties, tally.both_bad)

    def opponents(self, model: Contestant) -> dict[Contestant, Record]:
        """The models that this one has met, best first."""
        records = {other: self.record(model, other) for other in self.models if other != model}
        return {other: record for other, record in records.items() if record.votes}


def matrix_report(results: Results, viewer: Viewer, *, show_all: bool = False, linked: bool = False) -> Context:
    """For reports/team/matrix.html."""
    matchups = Matchups(results, viewer)
    if matchups.is_withheld or matchups.is_empty:
        return {"is_withheld": matchups.is_withheld, "is_blind": viewer.is_blind}
    team = results.team()
    leader = team.leader.contestant if team.leader else None
    records = list(matchups.opponents(leader).values()) if leader else []
    shown = matchups.models if show_all else matchups.models[:LEADERS]
    is_dense = len(shown) > LEADERS
    address = reverse("head_to_head", args=[results.study.slug]) if linked else ""
    columns = [(model, escape(model.name)) for model in shown]
    rows = [(model, _cells(matchups, model, name, columns, address, is_dense)) for model, name in columns]
    return {
        "leader": leader,
        "is_split": team.is_split,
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
    rows = [] if matchups.is_withheld else list(matchups.opponents(model).items())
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
        if is_dense:
            text = f'<span class="sr">{record.percent}%</span>'
        else:
            text = f"{record.percent}%<small>{record.votes:,}</small>"
        if address:
            skip = " tabindex=-1" if is_dense else ""  # By keyboard, a dense row is reached through its heading.
            text = f'<a href="{address}{model.pk}/{other.pk}/"{skip}>{text}</a>'
        cells.append(f'<td class="{record.shade}" title="{title}">{text}</td>')
    return mark_safe("".join(cells))
