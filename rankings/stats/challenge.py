"""Whether each group should switch to a challenger, read from the pooled fit that every ranking comes from."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from rankings.stats.pooling import PooledFit
from rankings.stats.scale import POINTS_PER_LOGIT
from rankings.stats.verdict import GOOD_ENOUGH_POINTS
from voting.cover import COVER_VOTES, CROWD

Call = Literal["switch", "stay", "not_yet_known"]
Basis = Literal["own_votes", "team", "too_few_votes", "has_it"]

# The doubt that all of a round's switches may leave between them. Each group that might switch takes an equal share,
# or with many groups one would win by luck.
DOUBT_ALLOWED = 0.07
# Staying changes nothing and a later round can overturn it, so it needs less proof than switching.
SURE_TO_STAY = 0.8


@dataclass(frozen=True)
class GroupVerdict:
    call: Call
    basis: Basis
    voters: int = 0  # Behind the figures: the group's or the team's.
    preferred: float | None = None  # The share of votes that the challenger is expected to win.
    # For "stay", the chance that the present model is good enough. Otherwise, that the challenger is better.
    sure: float | None = None


@dataclass(frozen=True)
class Verdicts:
    by_group: dict[str, GroupVerdict]
    voters: int  # All who have voted on the challenger.


class _Gap(NamedTuple):
    """The challenger's lead over a present model, in logits."""

    mean: float
    error: float

    def chance_above(self, logits: float) -> float:
        return float(ndtr((self.mean - logits) / self.error))


class _Question(NamedTuple):
    """Groups that follow the team and have the same model ask the same one."""

    group: str  # Empty for the team.
    present: str


def weigh_challenge(fit: PooledFit, challenger: str, present: Mapping[str, str], *, floor: int = CROWD) -> Verdicts:
    """`present` has each group's model, under "" for people in none.

    A group follows the team unless `floor` of its people have voted on the challenger, and enough to hide each other.
    """
    voted, covering = _count_voters(fit, challenger)
    shown = {group for group in fit.groups if voted[group] >= floor and covering[group] >= CROWD}
    questions = {}
    for group, model in present.items():
        if covering.total() >= CROWD and _can_compare(fit, challenger, model):
            questions[group] = _Question(group if group in shown else "", model)
    gaps = {question: _measure(fit, challenger, question) for question in set(questions.values())}
    might_switch = sum(gap.chance_above(0) > 1 - SURE_TO_STAY for gap in gaps.values())
    sure_to_switch = 1 - DOUBT_ALLOWED / max(might_switch, 1)

    by_group = {}
    for group, model in present.items():
        if model == challenger:
            by_group[group] = GroupVerdict("stay", "has_it")
        elif group not in questions:
            by_group[group] = GroupVerdict("not_yet_known", "too_few_votes")
        else:
            gap = gaps[questions[group]]
            call, sure = _call(gap, sure_to_switch)
            basis: Basis = "own_votes" if group in shown else "team"
            voters = voted[group] if group in shown else voted.total()
            by_group[group] = GroupVerdict(call, basis, voters, float(expit(gap.mean)), sure)
    return Verdicts(by_group, voted.total())


def _call(gap: _Gap, sure_to_switch: float) -> tuple[Call, float]:
    good_enough = 1 - gap.chance_above(GOOD_ENOUGH_POINTS / POINTS_PER_LOGIT)
    if good_enough >= SURE_TO_STAY:
        return "stay", good_enough
    better = gap.chance_above(0)
    return ("switch" if better >= sure_to_switch else "not_yet_known"), better


def _count_voters(fit: PooledFit, challenger: str) -> tuple[Counter[str], Counter[str]]:
    """By group: those with any vote on the challenger, and those with enough to hide a colleague."""
    table = fit.table
    model = table.models.index(challenger)
    on_challenger = (table.a == model) | (table.b == model)
    votes = np.bincount(table.voter[on_challenger], minlength=len(table.voters))
    voted: Counter[str] = Counter()
    covering: Counter[str] = Counter()
    for voter, count in zip(table.voters, votes.tolist(), strict=True):
        group = table.group_of.get(voter, "")
        voted[group] += count > 0
        covering[group] += count >= COVER_VOTES
    return voted, covering


def _can_compare(fit: PooledFit, challenger: str, present: str) -> bool:
    """Whether they differ, and votes link them."""
    met = dict(zip(fit.table.models, fit.model_group.tolist(), strict=True))
    return present != challenger and met.get(present) == met[challenger]


def _measure(fit: PooledFit, challenger: str, question: _Question) -> _Gap:
    belief = fit.team(group=question.group)
    contrast = np.zeros(len(fit.table.models))
    contrast[fit.table.models.index(challenger)] = 1
    contrast[fit.table.models.index(question.present)] = -1
    return _Gap(float(contrast @ belief.mean), float(np.sqrt(contrast @ belief.covariance @ contrast)))
