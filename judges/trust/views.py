"""The list of a study's judges, and the page that says how far to trust one."""

from dataclasses import dataclass
from functools import cached_property

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts.access import Request
from judges.parts import TRUST, JudgeFinding
from judges.trust import habits
from judges.verdicts import OVERALL, judges_of
from rankings.boards import Board, Context, Entry, Results
from rankings.parts import HEAD_START
from rankings.stats.agreement import Agreement
from rankings.stats.verdict import is_clear
from rankings.stats.win_rates import WinRate
from rankings.updating import render_results
from studies.access import get_study_results
from studies.head_start import head_start_name
from studies.models import Contestant
from voting.models import Voter
from voting.visibility import Viewer, natural_order

LEAST_PAIRS = 20  # Of votes, before an agreement is compared with another.
PEOPLE_A_PAGE = 100


@dataclass(frozen=True)
class Position:
    """How a judge's picks fall between the answer shown first and the one shown second."""

    percent: float  # For the first.
    picks: int
    lean: str  # A key of habits.LEANS, or nothing.
    side: str  # "first" or "second", whichever it picks more.
    both_orders: bool  # Whether it saw each pair both ways round.


@dataclass(frozen=True)
class PersonRow:
    voter: str
    judge: Agreement
    people: Agreement | None


@dataclass
class Trust:
    """What is known of one judge, on one of the things that it was asked."""

    results: Results
    judge: Voter
    asked: str = ""

    @cached_property
    def dimensions(self) -> dict[str, JudgeFinding]:
        team = self.results.team_part(TRUST)
        found = team.judges.get(str(self.judge.pk), {}) if team else {}
        overall_first = sorted(found, key=lambda name: (name != OVERALL, name))
        return {name: found[name] for name in overall_first}

    @property
    def dimension(self) -> str:
        if self.asked in self.dimensions:
            return self.asked
        return next(iter(self.dimensions), OVERALL)

    @property
    def found(self) -> JudgeFinding | None:
        return self.dimensions.get(self.dimension)

    @cached_property
    def board(self) -> Board:
        return self.results.person_board(self.found.board) if self.found else Board(self.results.contestants)

    @property
    def best(self) -> Contestant | None:
        return self.board.ranking[0].contestant if is_clear(self.board.ranking, self.board.votes) else None

    @property
    def among_people(self) -> Agreement | None:
        team = self.results.team_part(TRUST)
        return team.people if team else None

    @property
    def standing(self) -> str:
        """Its agreement beside people's own: "few", "alone", "worse", "unsure" or "level"."""
        own = self.found.agreement.decided if self.found else None
        people = self.among_people.decided if self.among_people else None
        if not own or own.pairs < LEAST_PAIRS:
            return "few"
        if not people or people.pairs < LEAST_PAIRS:
            return "alone"
        if own.high < people.low:
            return "worse"
        return "level" if own.low > people.percent - 5 else "unsure"

    @cached_property
    def position(self) -> Position | None:
        counts = habits.position_counts(self.judge)
        if counts:
            picks = sum(counts)
            share = counts[0] / max(picks, 1)
        elif self.found and self.found.first.rate is not None:
            picks = self.found.first.total
            share = self.found.first.rate / 100
        else:
            return None
        if not picks:
            return None
        return Position(
            percent=100 * share,
            picks=picks,
            lean=habits.position_lean(share, picks),
            side="first" if share > 0.5 else "second",
            both_orders=counts is not None,
        )

    @cached_property
    def length_lean(self) -> str:
        """Its `length_gap`, unless it was told to prefer just those answers."""
        gap = self.length_gap
        return gap if gap and gap != habits.asked_length(self.judge, self.dimension) else ""

    @property
    def length_gap(self) -> str:
        """Either "longer" or "shorter", if it picks such answers clearly more than people who saw the same ones."""
        if not self.found:
            return ""
        if _is_clearly_above(self.found.longer, self.found.longer_by_people):
            return "longer"
        if _is_clearly_above(self.found.longer_by_people, self.found.longer):
            return "shorter"
        return ""

    @cached_property
    def own_models(self) -> list[Contestant]:
        """Those that it has in fact judged."""
        judged: set[str] = set()
        for found in self.dimensions.values():
            judged.update(entry.model for entry in found.board.ranking if entry.votes)
        return [model for model in habits.own_models(self.judge) if str(model.pk) in judged]

    @property
    def is_flagged(self) -> bool:
        leans_by_position = self.position and self.position.lean
        return bool(leans_by_position or self.length_lean or self.own_models)

    @cached_property
    def failures(self) -> int:
        return habits.failure_count(self.judge)


def judge_list(request: Request, slug: str) -> HttpResponse:
    study = get_study_results(request.user, slug)

    def build(results: Results) -> Context:
        return {"judges": [Trust(results, judge) for judge in judges_of(study)]}

    return render_results(request, study, "judges/trust/judges.html", build)


def judge_trust(request: Request, slug: str, pk: int) -> HttpResponse:
    study = get_study_results(request.user, slug)
    judge = get_object_or_404(judges_of(study), pk=pk)

    def build(results: Results) -> Context:
        trust = Trust(results, judge, request.GET.get("dimension", ""))
        people = _people(Viewer(study, request.user), trust)
        page = Paginator(people, PEOPLE_A_PAGE).get_page(request.GET.get("page"))
        return {"trust": trust, "page": page, "team_ranking": _rank_by_people_alone(results)}

    return render_results(request, study, "judges/trust/judge.html", build)


def _rank_by_people_alone(results: Results) -> list[Entry]:
    """A judge would look better than it is beside a ranking that its own verdicts shaped."""
    if helped := results.team_part(HEAD_START):
        return results.entries(helped.people_alone)
    if head_start_name(results.study) is not None:  # Just named, so the analysis may be behind the ranking.
        return []
    return results.team().ranking


def _is_clearly_above(one: WinRate, other: WinRate) -> bool:
    return one.low is not None and other.high is not None and one.low > other.high


def _people(viewer: Viewer, trust: Trust) -> list[PersonRow]:
    """The people whom the reader may see, and who voted on something that the judge saw; most in common first."""
    rows = []
    for pk, found in trust.results.people_part(TRUST, viewer.readable).items():
        by_dimension = found.judges.get(str(trust.judge.pk), {})
        if trust.dimension in by_dimension:
            rows.append(PersonRow(viewer.name(pk), by_dimension[trust.dimension], found.people))
    return sorted(rows, key=lambda row: (-_count_pairs(row.judge), natural_order(row.voter)))


def _count_pairs(agreement: Agreement) -> int:
    return agreement.with_ties.pairs if agreement.with_ties else 0
