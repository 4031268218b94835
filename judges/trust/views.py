"""The list of a study's judges, and the page that says how far to trust one."""

from dataclasses import dataclass
from functools import cached_property

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts.access import Request
from judges.trust import habits
from judges.verdicts import OVERALL, judges_of
from rankings.boards import Board, Context, Json, Results
from rankings.stats.verdict import is_clear
from rankings.stats.win_rates import WinRate
from rankings.updating import render_results
from studies.access import get_study_results
from studies.models import Contestant
from voting.models import Voter
from voting.visibility import Viewer, natural_order

PART = "judges"
LEAST_PAIRS = 20  # Of votes, before an agreement is compared with another.
PEOPLE_A_PAGE = 100


@dataclass
class Trust:
    """What is known of one judge, on one of the things that it was asked."""

    results: Results
    judge: Voter
    asked: str = ""

    @cached_property
    def dimensions(self) -> Json:
        found = (self.results.team_part(PART) or {}).get("judges", {}).get(str(self.judge.pk), {})
        return {name: found[name] for name in sorted(found, key=lambda name: (name != OVERALL, name))}

    @property
    def dimension(self) -> str:
        return self.asked if self.asked in self.dimensions else next(iter(self.dimensions), OVERALL)

    @property
    def found(self) -> Json:
        found: Json = self.dimensions.get(self.dimension, {})
        return found

    @cached_property
    def board(self) -> Board:
        return Board(self.results.contestants, self.found.get("board"))

    @property
    def best(self) -> Contestant | None:
        return self.board.ranking[0].contestant if is_clear(self.board.ranking, self.board.votes) else None

    @property
    def among_people(self) -> Json | None:
        found: Json | None = (self.results.team_part(PART) or {}).get("people")
        return found

    @property
    def standing(self) -> str:
        """Its agreement beside people's own: "few", "alone", "worse", "unsure" or "level"."""
        own, people = self.found["agreement"]["decided"], self.among_people and self.among_people["decided"]
        if not own or own["pairs"] < LEAST_PAIRS:
            return "few"
        if not people or people["pairs"] < LEAST_PAIRS:
            return "alone"
        if own["high"] < people["low"]:
            return "worse"
        return "level" if own["low"] > people["percent"] - 5 else "unsure"

    @cached_property
    def position(self) -> Json | None:
        """The `percent` of its `picks` that went to the answer shown first, and how strong a `lean` that is."""
        if counts := habits.position_counts(self.judge):
            picks, both_orders = sum(counts), True
            share = counts[0] / max(picks, 1)
        elif self.found and (first := WinRate(**self.found["first"])).rate is not None:
            share, picks, both_orders = first.rate / 100, first.total, False
        else:
            return None
        lean = habits.position_lean(share, picks)
        side = "first" if share > 0.5 else "second"
        found = {"percent": 100 * share, "picks": picks, "lean": lean, "side": side, "both_orders": both_orders}
        return found if picks else None

    @property
    def length_lean(self) -> str:
        """Either "longer" or "shorter", if it picks such answers clearly more than people who saw the same ones."""
        own, people = (self.found.get(name) or {} for name in ("longer", "longer_by_people"))
        if own.get("rate") is None or people.get("rate") is None:
            return ""
        return "longer" if own["low"] > people["high"] else "shorter" if own["high"] < people["low"] else ""

    @cached_property
    def own_models(self) -> list[Contestant]:
        """Those that it has in fact judged."""
        boards = (Board(self.results.contestants, found["board"]) for found in self.dimensions.values())
        judged = {entry.contestant for board in boards for entry in board.ranking if entry.votes}
        return [model for model in habits.own_models(self.judge) if model in judged]

    @property
    def is_flagged(self) -> bool:
        return bool((self.position and self.position["lean"]) or self.length_lean or self.own_models)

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
        page = Paginator(_people(Viewer(study, request.user), trust), PEOPLE_A_PAGE).get_page(request.GET.get("page"))
        team = results.team().ranking
        return {"trust": trust, "page": page, "team_ranking": team}

    return render_results(request, study, "judges/trust/judge.html", build)


def _people(viewer: Viewer, trust: Trust) -> list[Json]:
    """The people whom the reader may see, and who voted on something that the judge saw; most in common first."""
    rows = [
        {"voter": viewer.name(pk), "judge": agreement, "people": part["people"]}
        for pk, part in trust.results.people_part(PART, viewer.readable).items()
        if (agreement := part["judges"].get(str(trust.judge.pk), {}).get(trust.dimension))
    ]
    return sorted(rows, key=lambda row: (-row["judge"]["with_ties"]["pairs"], natural_order(row["voter"])))
