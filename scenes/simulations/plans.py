"""Simulated companies of five groups in which a third of the people vote, and the plans that they are given."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from rankings.stats.allocations import Allocator, Unit
from rankings.stats.planning import choose
from rankings.stats.pooling import fit_pooled
from rankings.stats.table import Floats, Ints, VoteTable
from rankings.stats.tastes import find_own_gains, find_tastes
from scenes.simulations.teams import Team

PEOPLE = 150
GROUPS = 5
VOTERS = 50
VOTES_EACH = 20
PROMPTS = 100
OTHERS_BEHIND = 0.5  # How far the remaining models are behind the middle of the first two, on average.


@dataclass
class Company:
    team: Team
    group: Ints
    voters: Ints

    @classmethod
    def draw(cls, seed: int, *, gap: float, personal: float, models: int = 4, luck: float = 0.0) -> "Company":
        """Three groups put model 0 ahead of model 1 by `gap` logits, and two the reverse."""
        team = Team.draw(seed, people=PEOPLE, models=models, team=0, personal=personal, prompts=PROMPTS, luck=luck)
        group = np.arange(PEOPLE) % GROUPS
        side = np.where(group < 3, gap / 2, -gap / 2)
        team.taste[:, :2] += np.outer(side, [1, -1])
        team.taste[:, 2:] += team.random.normal(-OTHERS_BEHIND, 0.2, models - 2)
        return cls(team, group, team.random.choice(PEOPLE, VOTERS, replace=False))

    @property
    def right(self) -> Ints:
        """Each person's true best."""
        return self.team.truth.argmax(axis=1)

    @property
    def models(self) -> int:
        return self.team.taste.shape[1]

    def prefers(self, person: int, model: int, other: int, prompt: int) -> bool:
        appeal = self.team.taste[person] + self.team.luck[prompt]
        return self.team.random.random() < expit(appeal[model] - appeal[other])

    def random_votes(self) -> VoteTable:
        random = self.team.random
        voter = np.tile(self.voters, VOTES_EACH)
        a = random.integers(self.models, size=len(voter))
        b = (a + random.integers(1, self.models, len(voter))) % self.models
        table = self.team.vote(voter, a, b)
        return replace(table, group_of={name: str(group) for name, group in zip(table.voters, self.group, strict=True)})

    def planned(self, table: VoteTable, prices: Floats | None = None) -> Ints:
        """Each person's model under the recommended plan."""
        fit = fit_pooled(table)
        tastes = find_tastes(fit, in_play=table.models)
        gains = find_own_gains(fit, tastes)
        units = []
        for group in map(str, range(GROUPS)):
            own = {voter: found for voter, found in gains.items() if table.group_of[voter] == group}
            units.append(Unit(PEOPLE // GROUPS, tastes.groups.get(group, tastes.team), group in tastes.groups, own))
        column = np.array([table.models.index(model) for model in tastes.models])
        allocator = Allocator(tastes.models, units, np.full(len(column), np.nan) if prices is None else prices[column])
        plan = choose(allocator, range(len(column))).recommended
        given = plan.by_unit[self.group]
        given[[table.voters.index(voter) for voter in allocator.voters]] = plan.by_voter
        return column[given]
