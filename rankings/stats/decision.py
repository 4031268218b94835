"""Which models to give a team, who gets which, and what that choice costs the others.

Choices are made on the posterior mean and valued on posterior draws. A draw already discounts a lucky run of votes, and
"the best" is taken afresh in every draw, so having picked the winner from the same votes does not flatter it.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from rankings.stats.figures import Estimate, Outcome
from rankings.stats.pooling import PooledFit
from rankings.stats.ranking import chances_among
from rankings.stats.table import Floats, Ints

LARGEST_SET = 3
CANDIDATES = 16  # Sets are searched among this many models, those that are near the top for the most people.
# A further model must very likely add this much for the average person: about one more win in a hundred comparisons.
WORTHWHILE_POINTS = 7.0
WORTHWHILE_CHANCE = 0.8
CLEAR_CHANCE = 0.9
PROMISING_POINTS = 14.0  # With a larger expected gain, however unsure, one model is not said to be enough.
UNDECIDED_POINTS = 25.0  # A leader that is expected to trail the true best by more is not recommended.
LEAST_VOTES = 20
DRAW_CELLS = 8_000_000
LEAST_DRAWS = 100
MOST_DRAWS = 2000


@dataclass(frozen=True)
class Loser:
    voter: str
    better: str  # The model that suits them most.
    loss: Estimate


@dataclass(frozen=True)
class ForEveryone:
    """What follows if everyone gets this model."""

    model: str
    p_best: float  # Among the models on offer. If that is all of them, it is the team ranking's figure.
    behind_best: Estimate  # The team's rating of its true best model, less its rating of this one.
    at_most_behind: float  # With 95% certainty.
    loss: Estimate  # For the average person, against the model that suits them most.
    prefer_another: int  # People whose own ranking puts another model first.
    losers: tuple[Loser, ...]  # Those who are at least 90% likely to lose, the hardest hit first.


@dataclass(frozen=True)
class Assignment:
    model: str
    chance: float  # That it is this person's best within the set.


@dataclass(frozen=True)
class ModelSet:
    models: tuple[str, ...]  # The one that most people get comes first.
    people: dict[str, Assignment]
    gain: Estimate | None  # For the average person, over the best set with one model fewer.
    worthwhile: float | None  # The chance that this gain is above WORTHWHILE_POINTS.


@dataclass(frozen=True)
class Decision:
    people: int
    for_everyone: tuple[ForEveryone, ...]  # Best first.
    sets: tuple[ModelSet, ...]  # Of one, two and three models, as far as anyone would get the further model.
    recommended: int  # How many models are worth having.
    outcome: Outcome


def decide(fit: PooledFit, *, models: Collection[str] | None = None) -> Decision | None:
    """Among `models` (by default all) that can be compared. None if fewer than two can."""
    columns = _comparable(fit, models)
    rows = np.flatnonzero(fit.votes_by_voter)
    if len(columns) < 2:
        return None
    affordable = DRAW_CELLS // (len(fit.table.voters) * len(columns))
    count = int(np.clip(affordable, LEAST_DRAWS, MOST_DRAWS))
    expected = np.empty((len(fit.table.voters), len(columns)))
    for voters, belief in fit.people():
        expected[voters] = belief.mean[:, columns]
    team = _Team(
        fit.draws(count, models=columns)[:, rows],
        expected[rows],
        [fit.table.voters[n] for n in rows],
        [fit.table.models[n] for n in columns],
    )
    chances = chances_among(fit.team(), columns)
    for_everyone = tuple(team.for_everyone(model, p_best) for model, p_best in enumerate(chances))
    sets = team.best_sets()
    recommended, outcome = _advise(len(fit.table), for_everyone[0], sets)
    return Decision(len(rows), for_everyone, sets, recommended, outcome)


def _comparable(fit: PooledFit, models: Collection[str] | None) -> Ints:
    """The offered models of the group that has most of them, best first. A vast study keeps only its leaders."""
    wanted = np.array([models is None or name in models for name in fit.table.models], bool)
    offered = fit.rated & wanted
    largest_group = np.bincount(fit.model_group[offered], minlength=1).argmax()
    columns = np.flatnonzero(offered & (fit.model_group == largest_group))
    affordable = DRAW_CELLS // LEAST_DRAWS // max(len(fit.table.voters), 1)
    kept = max(LARGEST_SET + 1, affordable)
    best_first = np.argsort(-fit.team().mean[columns].round(9), kind="stable")
    return columns[best_first][:kept]


def _advise(votes: int, leader: ForEveryone, sets: tuple[ModelSet, ...]) -> tuple[int, Outcome]:
    if votes < LEAST_VOTES:
        return 1, "too_few_votes"
    size = 1
    for larger in sets[1:]:
        if (larger.worthwhile or 0) < WORTHWHILE_CHANCE:
            break
        size += 1
    if size > 1:
        return size, "several"
    if leader.behind_best.value > UNDECIDED_POINTS:
        return 1, "too_few_votes"
    promising = any(each.gain and each.gain.value > PROMISING_POINTS for each in sets[:2])
    return 1, "maybe_several" if promising else "one"


@dataclass
class _Team:
    draws: Floats  # (draws, people, models) ratings, with the team's best model first.
    expected: Floats  # (people, models), used only to choose.
    voters: list[str]
    models: list[str]

    def __post_init__(self) -> None:
        self.favourite = self.expected.argmax(axis=1)
        self.with_favourite = self.ratings(self.favourite)
        self.team_ratings = self.draws.mean(axis=1)

    def ratings(self, given: Ints) -> Floats:
        """(draws, people): how each person rates the model that they are given."""
        return self.draws[:, np.arange(len(given)), given]

    def for_everyone(self, model: int, p_best: float) -> ForEveryone:
        losses = self.with_favourite - self.draws[:, :, model]
        behind = self.team_ratings.max(axis=1) - self.team_ratings[:, model]
        losing = np.flatnonzero((losses > 0).mean(axis=0) >= CLEAR_CHANCE)
        losers = [
            Loser(self.voters[person], self.models[self.favourite[person]], loss)
            for person, loss in zip(losing, _estimates(losses[:, losing]), strict=True)
        ]
        return ForEveryone(
            model=self.models[model],
            p_best=p_best,
            behind_best=_estimate(behind),
            at_most_behind=round(float(np.quantile(behind, 0.95)), 2),
            loss=_estimate(losses.mean(axis=1)),
            prefer_another=int(np.count_nonzero(self.favourite != model)),
            losers=tuple(sorted(losers, key=lambda loser: -loser.loss.value)),
        )

    def best_sets(self) -> tuple[ModelSet, ...]:
        candidates = self._find_candidates()
        sets: list[ModelSet] = []
        before = None
        for size in range(1, min(LARGEST_SET, len(candidates)) + 1):
            chosen = np.array(max(combinations(candidates, size), key=self._total_rating))
            given = chosen[self.expected[:, chosen].argmax(axis=1)]
            if len(set(given)) < size:
                break
            after = self.ratings(given)
            best_in_set = self.draws[:, :, chosen].max(axis=2)
            chances = (after >= best_in_set).mean(axis=0)
            people = {
                voter: Assignment(self.models[model], round(float(chance), 3))
                for voter, model, chance in zip(self.voters, given, chances, strict=True)
            }
            by_takers = sorted(chosen, key=lambda model: -np.count_nonzero(given == model))
            names = tuple(self.models[model] for model in by_takers)
            if before is None:
                sets.append(ModelSet(names, people, gain=None, worthwhile=None))
            else:
                gains = (after - before).mean(axis=1)
                worthwhile = float((gains > WORTHWHILE_POINTS).mean())
                sets.append(ModelSet(names, people, _estimate(gains), round(worthwhile, 3)))
            before = after
        return tuple(sets)

    def _find_candidates(self) -> list[int]:
        """The team's leader, and the models that are near the top for the most people."""
        behind_favourite = self.expected - self.expected.max(axis=1, keepdims=True)
        closeness = np.exp(2 * behind_favourite).sum(axis=0)
        closest = np.argsort(-closeness, kind="stable")[:CANDIDATES]
        return sorted({0, *closest.tolist()})

    def _total_rating(self, models: tuple[int, ...]) -> float:
        """If each person gets their first choice among these."""
        return self.expected[:, models].max(axis=1).sum()


def _estimate(draws: Floats) -> Estimate:
    return _estimates(draws[:, None])[0]


def _estimates(draws: Floats) -> list[Estimate]:
    """One for each column."""
    bounds = np.quantile(draws, [0.025, 0.975], axis=0)
    columns = np.vstack([draws.mean(axis=0), bounds]).round(2).T.tolist()
    return [Estimate(value, low, high, clear=low > 0 or high < 0) for value, low, high in columns]
