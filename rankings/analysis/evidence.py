"""What a part of the analysis is given, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic

from rankings.loading import Votes, load_votes
from rankings.part_registry import OfPerson, OfTeam
from rankings.stats.pooling import PooledFit, fit_pooled
from studies.models import Study


@dataclass(frozen=True)
class Evidence:
    """What a part is given. It may read the database, and must not write to it."""

    study: Study
    votes: Votes  # `votes.table` holds everyone's votes; `fit.table` only those that count for the team.
    fit: PooledFit
    voted: frozenset[str]  # The voters with at least one vote.


@dataclass(frozen=True)
class Findings(Generic[OfTeam, OfPerson]):
    """What a part returns, in the types that it was declared with."""

    team: OfTeam | None = None
    people: Mapping[str, OfPerson] = field(default_factory=dict)  # By voter id.


def gather_evidence(study: Study) -> Evidence:
    votes = load_votes(study)
    table = votes.table
    voted = frozenset(table.voters[voter] for voter in set(table.voter.tolist()))
    fit = fit_pooled(table, excluded=votes.excluded)
    return Evidence(study, votes, fit, voted)
