"""A request for win rates, as the page, the export, the API and the command all make it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, TypeVar

from django.core.exceptions import ValidationError

from accounts.models import Person
from judges.verdicts import judges_of, verdicts
from judges.win_rates.counting import JUDGES, PEOPLE, WinRates, judged_dimensions
from rankings.stats.win_rates import Ties
from studies.models import Contestant, Study
from studies.models.contestants import name_key
from voting.models import Voter
from voting.visibility import Exporter, FullRecord, Viewer, team_votes

Named = TypeVar("Named")

NO_SUCH_MODEL = "This study has no model '{name}'. Its models: {known}."
NO_SUCH_JUDGE = "This study has no judge '{name}'. Its judges: {known}."
NO_SUCH_DIMENSION = "This study has no dimension '{name}'. Its dimensions: {known}."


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
    viewer = Viewer(study, reader) if reader else FullRecord(study)
    if baseline or not models:
        model = _named(models, baseline, NO_SUCH_MODEL)
    else:
        model = _usual_baseline(study, models, viewer)
    everyone = list(judges_of(study))
    if by == PEOPLE and (judge or dimension):
        raise ValidationError("People's votes have no judge and no dimension. Ask for one or the other.")
    if by == JUDGES and not everyone:
        raise ValidationError("This study has no judges.")
    if dimension:
        dimension = _named(judged_dimensions(study), dimension, NO_SUCH_DIMENSION)
    judges = None
    if judge:
        judges = [_named(everyone, judge, NO_SUCH_JUDGE)]
    elif by == JUDGES or dimension or (not by and _has_only_judges(study, everyone)):
        judges = everyone
    return Question(WinRates(study, model, ties, viewer), judges, dimension)


def _has_only_judges(study: Study, judges: list[Voter]) -> bool:
    return bool(judges) and not team_votes(study).exists()


def _usual_baseline(study: Study, models: list[Contestant], viewer: Exporter) -> Contestant:
    """The model that has met the most others; among equals the oldest, which is seldom a prompted variant."""
    votes = verdicts(study)
    if not votes.exists():
        votes = viewer.countable_votes()
    pairs = {frozenset(sides) for sides in votes.values_list("left", "right").distinct()}
    opponents: Counter[int] = Counter()
    for pair in pairs:
        opponents.update(pair)
    return max(models, key=lambda model: opponents[model.pk])


def _named(candidates: list[Named], name: str, refusal: str) -> Named:
    for candidate in candidates:
        if name_key(str(candidate)) == name_key(name):
            return candidate
    known = ", ".join(map(str, candidates[:30])) or "none yet"
    raise ValidationError(refusal.format(name=name[:200], known=known))
