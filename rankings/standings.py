"""From a fit to the rows that people's pages and ballots read."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

from rankings.models import PersonAnalysis, Standing
from rankings.stats.classic import classic
from rankings.stats.pairing import votes_needed
from rankings.stats.plain import fields_of
from rankings.stats.pooling import PooledFit
from rankings.stats.results import each_person, team_result
from rankings.stored import Json, PersonStanding, TeamStanding
from rankings.storing import storing_results
from voting.models import PairPriorities, Voter

T = TypeVar("T")

ROWS_A_TRANSACTION = 25  # Voters wait for SQLite's one writer.


def team_standing(fit: PooledFit) -> TeamStanding:
    return TeamStanding(**fields_of(team_result(fit)), classic=classic(fit.table))


def pooled_results(fit: PooledFit, voters: Collection[str]) -> dict[str, PersonStanding]:
    needed = votes_needed(fit, voters)
    standings = {}
    for voter, result in each_person(fit, voters):
        standings[voter] = PersonStanding(**fields_of(result), votes_needed=needed[voter])
    return standings


def store_rows(
    model: type[Standing | PersonAnalysis], study_id: int, revision: int, rows: Mapping[str, Json], *, add: bool = True
) -> None:
    """Write each voter's fields, unless their row is from a later revision. Without `add`, only rows that exist."""
    for batch in _batches(rows):
        with storing_results(study_id, revision) as is_valid:
            if not is_valid:
                return
            stored = set(model.objects.filter(pk__in=batch).values_list("pk", flat=True))
            for pk in sorted(stored):
                model.objects.filter(pk=pk, revision__lte=revision).update(revision=revision, **batch[pk])
            missing = batch.keys() - stored
            if add and missing:
                new: list[Any] = [model(voter_id=pk, revision=revision, **batch[pk]) for pk in _living(missing)]
                model.objects.bulk_create(new, ignore_conflicts=True)


def store_priorities(study_id: int, revision: int, priorities: Mapping[str, Json]) -> None:
    for batch in _batches(priorities):
        with storing_results(study_id, revision) as is_valid:
            if not is_valid:
                return
            newer = set(Standing.objects.filter(pk__in=batch, revision__gt=revision).values_list("pk", flat=True))
            PairPriorities.objects.bulk_create(
                [PairPriorities(voter_id=pk, weights=batch[pk]) for pk in _living(batch.keys() - newer)],
                update_conflicts=True,
                unique_fields=["voter"],
                update_fields=["weights"],
            )


def _batches(rows: Mapping[str, T]) -> Iterator[dict[int, T]]:
    """In order of id, so that two jobs never wait for each other's locks."""
    ids = sorted(map(int, rows))
    for start in range(0, len(ids), ROWS_A_TRANSACTION):
        yield {pk: rows[str(pk)] for pk in ids[start : start + ROWS_A_TRANSACTION]}


def _living(voter_ids: Collection[int]) -> list[int]:
    """A voter may have been deleted during the fit."""
    return list(Voter.objects.filter(pk__in=voter_ids).order_by("pk").values_list("pk", flat=True))
