"""What a plan needs to know of a fit: the team's and each group's taste, and where a person clearly departs from them.

These are small enough to store, so a plan can follow prices, a budget and headcounts without another fit.
"""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rankings.stats.decision import CLEAR_CHANCE
from rankings.stats.pooling import PooledFit
from rankings.stats.posterior import Belief
from rankings.stats.scale import POINTS_PER_LOGIT
from rankings.stats.table import Bools, Floats, Ints
from rankings.stats.verdict import GOOD_ENOUGH_POINTS

MOST_MODELS = 40
FAVOURITES = 5  # A person is made an exception only for one of their first few models.
_NORMAL = NormalDist()
_CLEAR_ERRORS = _NORMAL.inv_cdf(CLEAR_CHANCE)


@dataclass(frozen=True)
class Taste:
    """The average voter's, in the team or in one group. Figures are in rating points, in the order of the models."""

    voters: int
    ratings: list[float]
    errors: list[list[float]]  # The standard error of the gap between each two models.

    def gap(self, model: int, other: int) -> float:
        return self.ratings[model] - self.ratings[other]

    def chance_better(self, model: int, other: int) -> float:
        error = self.errors[model][other]
        return _NORMAL.cdf(self.gap(model, other) / error) if error else 0.5

    def clearly_prefers(self, model: int, other: int) -> bool:
        return bool(is_clear_gain(self.gap(model, other), self.errors[model][other]))


class Gain(NamedTuple):
    """One person clearly does better with one model than with another."""

    better: str
    worse: str
    points: int


@dataclass(frozen=True)
class Tastes:
    models: list[str]  # The team's best first.
    team: Taste
    groups: dict[str, Taste]


def is_clear_gain(gap: Floats | float, error: Floats | float) -> Bools:
    """Very likely real, and too large to call the other model good enough."""
    return np.greater(gap, np.maximum(GOOD_ENOUGH_POINTS, _CLEAR_ERRORS * error))


def find_tastes(fit: PooledFit, *, in_play: Collection[str], also: Collection[str] = ()) -> Tastes | None:
    """None until two models have been compared. `also` names models to keep, though they are retired or far behind."""
    columns = _choose_models(fit, in_play, also)
    if len(columns) < 2:
        return None
    voted = fit.votes_by_voter > 0
    team = _taste(fit.team(), columns, voters=int(voted.sum()))
    groups = {}
    for group in fit.groups:
        voters = fit.posterior.voters_of(fit.group_number(group))
        groups[group] = _taste(fit.team(group=group), columns, voters=int(voters.sum()))
    return Tastes([fit.table.models[column] for column in columns], team, groups)


def find_own_gains(fit: PooledFit, tastes: Tastes) -> dict[str, list[Gain]]:
    """For each voter who counts for the team. What both their group and the team clearly prefer is left out."""
    table = fit.table
    columns = np.array([table.models.index(model) for model in tastes.models])
    clear_for_team = clear_pairs(tastes.team)
    shared_with = {group: clear_for_team & clear_pairs(taste) for group, taste in tastes.groups.items()}
    found = {}
    for voters, belief in fit.people(fit.votes_by_voter > 0):
        ratings, errors = _in_points(_restrict(belief, columns))
        gaps = ratings[:, :, None] - ratings[:, None, :]
        is_favourite = (gaps < 0).sum(axis=2) < FAVOURITES
        is_clear = is_clear_gain(gaps, errors) & is_favourite[:, :, None]
        for row, number in enumerate(voters.tolist()):
            voter = table.voters[number]
            is_shared = shared_with.get(table.group_of.get(voter, ""), clear_for_team)
            pairs = np.argwhere(is_clear[row] & ~is_shared).tolist()
            found[voter] = [
                Gain(tastes.models[better], tastes.models[worse], round(gaps[row, better, worse]))
                for better, worse in pairs
            ]
    return found


def _restrict(belief: Belief, columns: Ints) -> Belief:
    return Belief(belief.mean[..., columns], belief.covariance[..., columns[:, None], columns])


def _choose_models(fit: PooledFit, in_play: Collection[str], also: Collection[str]) -> Ints:
    """Of those that have met the most models in play. A vast study keeps the ones that some group puts near its top."""
    is_in_play = np.array([model in in_play for model in fit.table.models], bool) & fit.rated
    is_asked_for = np.array([model in also for model in fit.table.models], bool)
    if not is_in_play.any():
        return np.flatnonzero(is_in_play)
    have_met = fit.model_group == np.bincount(fit.model_group[is_in_play]).argmax()
    team = fit.team().mean
    at_best = np.max([team, *(fit.team(group=group).mean for group in fit.groups)], axis=0)
    priority = np.where(is_asked_for, np.inf, at_best)
    columns = np.flatnonzero(have_met & (is_in_play | is_asked_for))
    kept = np.sort(columns[np.argsort(-priority[columns], kind="stable")][:MOST_MODELS])
    return kept[np.argsort(-team[kept].round(9), kind="stable")]


def _taste(belief: Belief, columns: Ints, *, voters: int) -> Taste:
    ratings, errors = _in_points(_restrict(belief, columns))
    return Taste(voters, ratings.round(2).tolist(), errors.round(1).tolist())


def _in_points(belief: Belief) -> tuple[Floats, Floats]:
    """Ratings, and the standard errors of their gaps."""
    own = np.diagonal(belief.covariance, axis1=-2, axis2=-1)
    variances = own[..., :, None] + own[..., None, :] - 2 * belief.covariance
    return POINTS_PER_LOGIT * belief.mean, POINTS_PER_LOGIT * np.sqrt(variances.clip(0))


def clear_pairs(taste: Taste) -> Bools:
    ratings = np.array(taste.ratings)
    return is_clear_gain(ratings[:, None] - ratings, np.array(taste.errors))
