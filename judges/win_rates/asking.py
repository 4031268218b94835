"""A request for win rates, as the page, the export, the API and the command all make it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError

from accounts.models import Person
from judges.verdicts import judges_of, verdicts
from judges.win_rates.counting import JUDGES, PEOPLE, WinRates, judged_dimensions
from rankings.stats.win_rates import Ties
from studies.models import Contestant, Study
from studies.models.contestants import name_key
from voting.models import Voter
from voting.visibility import Viewer, team_votes


@dataclass(frozen=True)
class Question:
    """What was asked for, with its names looked up."""

    rates: WinRates
    judges: list[Voter] | None
    dimension: str

    @property
    def is_withheld(self) -> bool:
        return self.judges is None and self.rates.withholds_people

    def records(self) -> list[dict[str, Any]]:
        return self.rates.records(self.judges, self.dimension)


def ask(
    study: Study,
    baseline: str,
    *,
    by: str = "",
    judge: str = "",
    dimension: str = "",
    ties: Ties = Ties.HALF,
    reader: Person | None = None,
) -> Question:
    """Unless told whose, it counts people's votes; or judges', if no person has voted or a dimension is named."""
    models = list(study.contestants.shared())
    model = _named(models, baseline, "model") if baseline or not models else _usual_baseline(study, models)
    everyone = list(judges_of(study))
    if by == PEOPLE and (judge or dimension):
        raise ValidationError("People's votes have no judge and no dimension. Ask for one or the other.")
    if by == JUDGES and not everyone:
        raise ValidationError("This study has no judges.")
    if dimension:
        dimension = _named(judged_dimensions(study), dimension, "dimension")
    by_judges = by == JUDGES or dimension or (not by and everyone and not team_votes(study).exists())
    judges = [_named(everyone, judge, "judge")] if judge else everyone if by_judges else None
    return Question(WinRates(study, model, ties, Viewer(study, reader) if reader else None), judges, dimension)


def _usual_baseline(study: Study, models: list[Contestant]) -> Contestant:
    """The model that has met the most others; among equals the oldest, which is seldom a prompted variant."""
    votes = verdicts(study) if verdicts(study).exists() else team_votes(study)
    met = Counter(pk for pair in set(map(frozenset, votes.values_list("left", "right").distinct())) for pk in pair)
    return max(models, key=lambda model: met[model.pk])


def _named(candidates: list[Any], name: str, what: str) -> Any:
    for candidate in candidates:
        if name_key(str(candidate)) == name_key(name):
            return candidate
    known = ", ".join(map(str, candidates[:30])) or "none yet"
    raise ValidationError(f"This study has no {what} '{name[:200]}'. Its {what}s: {known}.")
