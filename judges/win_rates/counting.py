"""Every model's win rate over a baseline, by people or by judges. It only counts votes, so it needs no job."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import BigIntegerField, Count, F, Q, QuerySet
from django.db.models.functions import Coalesce

from judges.trust.habits import profile_dimensions
from judges.verdicts import OVERALL, verdicts
from rankings.stats.win_rates import Tally, Ties, WinRate, win_rate
from studies.models import Contestant, Study
from voting.models import Choice, Vote, Voter
from voting.visibility import Exporter

PEOPLE = "people"
JUDGES = "judges"
NO_JUDGE = 0  # Stands where a judge's id would, for people's votes.
COLUMNS = (
    *("model", "wins", "ties", "losses", "win_rate", "low", "high", "prompts"),
    *("baseline", "by", "judges", "dimensions", "formula"),
)

Tallies = dict[int, dict[int, dict[str, Tally]]]  # By model, then judge, then dimension.


@dataclass(frozen=True)
class Row:
    model: Contestant
    result: WinRate
    judges: list[Voter]  # Those whose verdicts count here.
    dimensions: list[str]


class WinRates:
    """The comparisons with one baseline. `judges` is None for people's votes, or the judges to average over.

    People's votes are counted as head to head counts them for the `viewer`, which for a command is the full record.
    """

    def __init__(self, study: Study, baseline: Contestant, ties: Ties, viewer: Exporter) -> None:
        self.study = study
        self.baseline = baseline
        self.ties = ties
        self.viewer = viewer
        self.models = list(study.contestants.shared().exclude(pk=baseline.pk))

    def rows(self, judges: list[Voter] | None, dimension: str = "") -> list[Row]:
        """Best first. With no `dimension`, each model is judged on what it was asked to be."""
        rows = [self.row(model, judges, dimension) for model in self.models]
        return sorted(rows, key=lambda row: 1 if row.result.rate is None else -row.result.rate)

    def row(self, model: Contestant, judges: list[Voter] | None, dimension: str = "") -> Row:
        if judges is None:
            people = self._people.get(model.pk, {}).get(NO_JUDGE, {})
            return Row(model, win_rate([list(people.values())], self.ties), [], [])
        counted_judges = []
        tallies_by_judge = []
        dimensions: set[str] = set()
        for judge in judges:
            judged = self._judges.get(model.pk, {}).get(judge.pk, {})
            names = _dimensions_to_use(judged, dimension, self._profiles.get(model.pk, ()))
            if names:
                counted_judges.append(judge)
                tallies_by_judge.append([judged[name] for name in names])
                dimensions.update(names)
        return Row(model, win_rate(tallies_by_judge, self.ties), counted_judges, sorted(dimensions))

    def tallies(self, model: Contestant, judge: Voter) -> list[Tally]:
        """One for each dimension that the judge was asked about."""
        return list(self._judges.get(model.pk, {}).get(judge.pk, {}).values())

    def dimensions(self, model: Contestant, judge: Voter) -> list[str]:
        return sorted(self._judges.get(model.pk, {}).get(judge.pk, {}))

    def records(self, judges: list[Voter] | None, dimension: str = "") -> list[dict[str, Any]]:
        """The rows as the command, the API and exports give them."""
        return [
            {
                "model": row.model.name,
                "wins": row.result.wins,
                "ties": row.result.ties,
                "losses": row.result.losses,
                "win_rate": row.result.rate,
                "low": row.result.low,
                "high": row.result.high,
                "prompts": row.result.prompts,
                "baseline": self.baseline.name,
                "by": PEOPLE if judges is None else JUDGES,
                "judges": [judge.name for judge in row.judges],
                "dimensions": row.dimensions,
                "formula": self.ties.formula,
            }
            for row in self.rows(judges, dimension)
        ]

    @property
    def withholds_people(self) -> bool:
        return self.viewer.is_team_one_colleague

    @cached_property
    def _people(self) -> Tallies:
        return _count(self.viewer.countable_votes(), self.baseline, by_voter=False)

    @cached_property
    def _judges(self) -> Tallies:
        return _count(verdicts(self.study), self.baseline, by_voter=True)

    @cached_property
    def _profiles(self) -> dict[int, Collection[str]]:
        return {model.pk: profile_dimensions(model) for model in self.models if model.pk in self._judges}


def judged_dimensions(study: Study) -> list[str]:
    return sorted(name or OVERALL for name in verdicts(study).values_list("dimension", flat=True).distinct())


def _dimensions_to_use(judged: Collection[str], asked: str, profile: Collection[str]) -> list[str]:
    if asked:
        return [asked] if asked in judged else []
    in_profile = [name for name in judged if name in profile]
    if in_profile:
        return in_profile
    # A reward model has no dimensions, and a plain model no profile; both still belong in the average.
    return [OVERALL] if OVERALL in judged else list(judged)


def _count(votes: QuerySet[Vote], baseline: Contestant, *, by_voter: bool) -> Tallies:
    found: dict[tuple[int, int, str], list[tuple[int, ...]]] = defaultdict(list)
    sides = (("left", "right", Choice.RIGHT, Choice.LEFT), ("right", "left", Choice.LEFT, Choice.RIGHT))
    source_fields = ("voter", "dimension") if by_voter else ()
    for side, other, won, lost in sides:
        rows = (
            votes.filter(**{side: baseline})
            # A vote on no known prompt stands alone.
            .annotate(cluster=Coalesce("prompt", -F("pk"), output_field=BigIntegerField()))
            .values_list(other, "cluster", *source_fields)
            .annotate(total=Count("pk"), won=Count("pk", filter=Q(choice=won)), lost=Count("pk", filter=Q(choice=lost)))
        )
        for model, cluster, *source, total, wins, losses in rows:
            judge, dimension = source or (NO_JUDGE, "")
            ties = total - wins - losses
            found[model, judge, dimension or OVERALL].append((cluster, wins, ties, losses))
    tallies: Tallies = {}
    for (model, judge, dimension), counts in found.items():
        table = np.array(counts, np.intp)
        by_dimension = tallies.setdefault(model, {}).setdefault(judge, {})
        by_dimension[dimension] = Tally(prompts=table[:, 0], counts=table[:, 1:])
    return tallies
