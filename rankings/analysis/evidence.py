"""What a part of the analysis is given, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rankings.loading import Votes, load_votes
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
class Findings:
    """What a part returns: JSON or dataclasses, which `Results.team_part` and `person_part` give back as JSON.

    Frozen reports keep it for good, so whatever reads a part must go on accepting each shape that it was released with.
    """

    team: Any = None
    people: Mapping[str, Any] = field(default_factory=dict)


def gather_evidence(study: Study) -> Evidence:
    votes = load_votes(study)
    voted = frozenset(votes.table.voters[voter] for voter in set(votes.table.voter.tolist()))
    return Evidence(study, votes, fit_pooled(votes.table, excluded=votes.excluded), voted)
