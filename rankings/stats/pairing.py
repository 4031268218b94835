"""Which pair to deal next, and how many more votes a person's top pick needs."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from rankings.stats.pooling import PooledFit
from rankings.stats.posterior import Belief
from rankings.stats.ranking import LEAST_DRAWS, best_first, chance_of_best, gap_variance, restrict
from rankings.stats.settling import votes_to_settle
from rankings.stats.table import Floats
from rankings.stats.wins import laplacian

# The share of ballots that serve the team's ranking and keep every pair possible. It grows as a top pick gets surer.
LEAST_EXPLORATION = 0.04
MOST_EXPLORATION = 0.4
NEW_MODEL_SHARE = 0.5  # The share that goes to a model with no votes, fading as it nears NEW_MODEL_VOTES.
NEW_MODEL_VOTES = 12
SHARPNESS = 16  # Weights go with this power of a pair's value, so only near-equals share the ballots.

CONTENDERS = 16  # The models that a forecast of votes looks at.


@dataclass(frozen=True)
class PairPriorities:
    """Positive weights that sum to 1, one for each of `pairs`."""

    pairs: tuple[tuple[str, str], ...]
    by_voter: dict[str, tuple[float, ...]]
    newcomer: tuple[float, ...]  # For anyone who is not in the table.


class PairMixer:
    """Shares a person's ballots among the pairs: most for what they teach about that person, some for the team."""

    def __init__(self, fit: PooledFit, models: Collection[str]) -> None:
        names = fit.table.models
        self.dealt = np.flatnonzero([name in models for name in names])
        self.first, self.second = np.triu_indices(len(self.dealt), 1)
        sides = zip(self.dealt[self.first], self.dealt[self.second], strict=True)
        self.pairs = tuple((names[one], names[other]) for one, other in sides)
        votes = (fit.everyone or fit).table.votes_by_model()[self.dealt]
        newness = np.maximum(1 - votes / NEW_MODEL_VOTES, 0)
        # While every model has a few votes, none is newer than the rest.
        self._new_share = NEW_MODEL_SHARE * (newness.max() - newness.min() * votes.all())
        self._for_new = _shares(newness[self.first] + newness[self.second])
        team_doubt = gap_variance(restrict(fit.team(), self.dealt).covariance)
        self._for_team = _shares(team_doubt[self.first, self.second] ** 2)

    def mix(self, value: Floats, chance: Floats, *, sharpness: int = SHARPNESS) -> Floats:
        """(people, pairs) weights, from each pair's value to each person and their models' chances of being best."""
        value = _shares(value)
        relative_value = value / value.max(axis=1, keepdims=True)
        for_person = _shares(relative_value**sharpness)
        sureness = chance.max(axis=1, keepdims=True) ** 6
        explore = LEAST_EXPLORATION + (MOST_EXPLORATION - LEAST_EXPLORATION) * sureness
        for_known = explore * self._for_team + (1 - explore) * for_person
        return self._new_share * self._for_new + (1 - self._new_share) * for_known


def pair_priorities(
    fit: PooledFit, voters: Collection[str] | None = None, *, models: Collection[str] | None = None
) -> PairPriorities:
    """Weights for a dealer to sample from, over the pairs of `models`: by default all of the table's, rated or not."""
    dealt = {name for name in fit.table.models if models is None or name in models}
    if len(dealt) < 2:
        everyone = fit.table.voters if voters is None else voters
        return PairPriorities(pairs=(), by_voter=dict.fromkeys(everyone, ()), newcomer=())
    mixer = PairMixer(fit, dealt)

    def weigh(beliefs: Belief) -> list[tuple[float, ...]]:
        beliefs = restrict(beliefs, mixer.dealt)
        chance = chance_of_best(beliefs)
        of_a_vote = _vote_information(beliefs.mean, fit.fitting.dispersion)
        value = _pair_value(beliefs, chance, of_a_vote)[:, mixer.first, mixer.second]
        return [tuple(row) for row in mixer.mix(value, chance).tolist()]

    by_voter: dict[str, tuple[float, ...]] = {}
    for source, wanted in fit.sources(voters):
        for batch, beliefs in source.people(wanted):
            batch_names = [source.table.voters[voter] for voter in batch]
            by_voter.update(zip(batch_names, weigh(beliefs), strict=True))
    stranger = fit.stranger()
    (newcomer,) = weigh(Belief(stranger.mean[None], stranger.covariance[None]))
    return PairPriorities(mixer.pairs, by_voter, newcomer)


def votes_needed(fit: PooledFit, voters: Collection[str] | None = None) -> dict[str, int | None]:
    """About how many more chosen pairs would settle each top pick: 0 if it is settled, None if over 500 or unknown."""
    needed: dict[str, int | None] = {}
    for source, wanted in fit.sources(voters):
        names = source.table.voters
        rated = np.flatnonzero(source.rated)
        needed |= {names[voter]: None for voter in np.flatnonzero(wanted)}
        if not rated.size:
            continue
        for batch, beliefs in source.people(wanted):
            _, ordered = best_first(restrict(beliefs, rated))
            leaders = restrict(ordered, np.arange(min(len(rated), CONTENDERS)))
            of_a_vote = _vote_information(leaders.mean, source.fitting.dispersion)
            value = _pair_value(leaders, chance_of_best(leaders, draws=LEAST_DRAWS), of_a_vote)
            share = 2 * _shares(value.reshape(len(batch), -1) ** 2).reshape(value.shape)
            information = laplacian(share * of_a_vote)
            needed.update(zip((names[voter] for voter in batch), votes_to_settle(leaders, information), strict=True))
    return needed


def _pair_value(beliefs: Belief, chance: Floats, information: Floats) -> Floats:
    """How far one vote on each pair would move the likely best models apart: a smooth knowledge gradient."""
    covariance = beliefs.covariance
    chance = _shares(chance + 1e-4)
    relative = covariance - chance[:, None, :] @ covariance
    moved = gap_variance(relative.mT @ (chance[:, :, None] * relative))
    return moved / (gap_variance(covariance) + 1 / information)


def vote_information(logit: Floats, dispersion: float) -> Floats:
    """A foregone conclusion teaches nearly nothing."""
    chance = expit(logit)
    return np.maximum(chance * (1 - chance), 1e-4) / dispersion


def _vote_information(mean: Floats, dispersion: float) -> Floats:
    return vote_information(mean[..., :, None] - mean[..., None, :], dispersion)


def _shares(values: Floats) -> Floats:
    values = values + 1e-30
    return values / values.sum(axis=-1, keepdims=True)
