"""How a round stands and how it ended, as a manager may see it. Pages and the API both read this."""

import math
from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from accounts.models import Person
from jobs.models import Job
from plans.rounds.models import Verdict
from plans.rounds.running import awaited_job
from studies.access import get_study_results
from studies.live.budget import as_of_now
from studies.models import Study
from voting.cover import CROWD
from voting.models import Round
from voting.rounds import everyones_progress
from voting.withholding import is_under_floor

ROUGH_STEP = 5  # In 100.
MOST_SURE = 99  # Votes never make anything certain.


def get_study_for_rounds(reader: Person, slug: str) -> Study:
    if not reader.reads_reports:
        raise PermissionDenied("Only managers and admins can see a round.")
    return get_study_results(reader, slug)


def get_round(study: Study, pk: int) -> Round:
    return get_object_or_404(study.rounds.select_related("challenger"), pk=pk)


@dataclass(frozen=True)
class ShownVerdict:
    group: str
    people: int
    present: str
    call: Verdict.Call
    basis: Verdict.Basis
    preferred: int | None = None  # Times in 100.
    sure: int | None = None  # In percent, rounded down.


@dataclass(frozen=True)
class Turnout:
    asked: int
    done: int
    votes: int


class Outcome:
    """No figure appears before the end, or two looks would show the votes that were cast between them."""

    def __init__(self, round_: Round) -> None:
        self.round = round_

    @cached_property
    def job(self) -> Job | None:
        return None if self.round.is_over else awaited_job(self.round)

    @cached_property
    def problem(self) -> str:
        """Empty unless it waits for an admin."""
        if not self.round.problem:
            return ""
        return as_of_now(self.round.problem, self.round.study) or "It stopped at the spend cap, and can now go on."

    @cached_property
    def turnout(self) -> Turnout:
        if self.round.state != Round.State.VOTING:
            return Turnout(self.round.people_asked, self.round.people_done, self.round.votes)
        progress = everyones_progress(self.round).values()
        done = sum(not each.left for each in progress)
        return Turnout(len(progress), done, sum(each.votes for each in progress))

    @cached_property
    def verdicts(self) -> list[ShownVerdict]:
        """Those that call for a change come first."""
        shown = [self._show(verdict) for verdict in self._stored]
        return sorted(shown, key=lambda each: list(Verdict.Call).index(each.call))

    @property
    def switching(self) -> list[ShownVerdict]:
        return [each for each in self.verdicts if each.call == Verdict.Call.SWITCH]

    @property
    def undecided(self) -> list[ShownVerdict]:
        return [each for each in self.verdicts if each.call == Verdict.Call.NOT_YET_KNOWN]

    @property
    def lacks_voters(self) -> bool:
        return self.turnout.done < CROWD and any(each.basis == Verdict.Basis.TOO_FEW_VOTES for each in self.verdicts)

    @property
    def people_switching(self) -> int:
        return sum(each.people for each in self.switching)

    @property
    def people(self) -> int:
        return sum(each.people for each in self.verdicts)

    @cached_property
    def is_rough(self) -> bool:
        """Whether exact figures for the groups, taken from the team's, would show the few voters who are left."""
        shown = [each for each in self._stored if each.basis == Verdict.Basis.OWN_VOTES and not self._is_hidden(each)]
        if not shown:
            return False
        others = shown[0].team_voters - sum(each.voters for each in shown)
        return others > 0 and (others < CROWD or is_under_floor(self.round.study, others))

    @cached_property
    def _stored(self) -> list[Verdict]:
        return list(self.round.verdicts.all())

    def _is_hidden(self, verdict: Verdict) -> bool:
        """The study's reports may have been made private since the round ended."""
        return verdict.basis == Verdict.Basis.OWN_VOTES and is_under_floor(self.round.study, verdict.voters)

    def _show(self, verdict: Verdict) -> ShownVerdict:
        about = (verdict.group, verdict.people, verdict.present)
        if self._is_hidden(verdict):
            return ShownVerdict(*about, Verdict.Call.NOT_YET_KNOWN, Verdict.Basis.TOO_FEW_VOTES)
        call = Verdict.Call(verdict.call)
        basis = Verdict.Basis(verdict.basis)
        if verdict.preferred is None or verdict.sure is None:
            return ShownVerdict(*about, call, basis)
        step = ROUGH_STEP if self.is_rough else 1
        rounded = step * round(100 * verdict.preferred / step)
        preferred = min(max(rounded, step), 100 - step)  # Never 0 or 100, as on every other page.
        sure = step * math.floor(min(100 * verdict.sure, MOST_SURE) / step)
        return ShownVerdict(*about, call, basis, preferred, sure)
